# Embeds examples/*.yaml in the library, as the table that src/study/examples.h declares.

# A C string literal of escaped bytes, so that any text survives.
function(myo_c_string out content)
    string(HEX "${content}" hex)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    set(${out} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

function(myo_embed_examples target)
    file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.yaml)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    list(TRANSFORM files REPLACE "^.*/(.*)\\.yaml$" "\\1" OUTPUT_VARIABLE names)
    list(SORT names)
    list(LENGTH names count)

    set(rows "")
    foreach(name IN LISTS names)
        file(READ ${PROJECT_SOURCE_DIR}/examples/${name}.yaml yaml)
        if(NOT yaml MATCHES "^# ([^\r\n]+)")
            message(FATAL_ERROR "examples/${name}.yaml must begin with a comment that sums it up")
        endif()
        myo_c_string(summary "${CMAKE_MATCH_1}")
        myo_c_string(study "${yaml}")
        string(APPEND rows "    {\"${name}\",\n     ${summary},\n     ${study}},\n")
    endforeach()

    set(source ${PROJECT_BINARY_DIR}/generated/embedded_examples.c)
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
/* Written by cmake/Examples.cmake. */
#include "study/examples.h"

const example embedded_examples[] = {
@rows@};
const int embedded_example_count = @count@;
]])
    target_sources(${target} PRIVATE ${source})
endfunction()

myo_embed_examples(myoscale_core)
