# Embeds the kernels for devices, and all that they include, as device/texts.h declares.
file(GLOB waiting CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src src/*/*.cl src/*/*_gpu.h)
set(seen lane/isa.h lane/lane_avx512.h lane/lane_avx2.h lane/lane_neon.h) # for processors only
set(rows "")
while(waiting)
    list(POP_FRONT waiting name)
    if(name IN_LIST seen)
        continue()
    endif()
    list(APPEND seen ${name})
    set(file ${PROJECT_SOURCE_DIR}/src/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(STRINGS ${file} includes REGEX "^#include \"[a-z]+/")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND waiting ${includes})
    file(READ ${file} content)
    myo_c_string(content "${content}")
    string(APPEND rows "    {\"${name}\",\n     ${content}},\n")
endwhile()

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/device_texts.c @ONLY CONTENT [[
/* Written by cmake/DeviceTexts.cmake. */
#include "device/texts.h"

const device_text device_texts[] = {
@rows@    {0}};
]])
target_sources(myoscale_lower PRIVATE ${PROJECT_BINARY_DIR}/generated/device_texts.c)
