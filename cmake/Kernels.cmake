# Generated kernels: what the library needs to compile them at run time, and those of models/.
set(MYO_KERNEL_FLAGS -O2)
set(MYO_KERNELS_FROM "" CACHE PATH
    "For a cross build with no emulator: a finished native build, whose generated kernels are used")

set(MYO_KERNELS_LIBRARY "" CACHE FILEPATH
    "Another build's libmyoscale_kernels.a, to save compiling them again; they are never sanitized")
myo_embed(myoscale_lower FOLDER src/lane NAMES lane* maths real rows generated EXTENSION h
    SUMMARY "^/\\* ([^\r\n]+)" HEADER kernel/toolchain.h TYPE lane_header TABLE lane_header)
foreach(flags MYO_KERNEL_FLAGS MYO_FLAGS_avx2 MYO_FLAGS_avx512)
    string(TOUPPER ${flags} macro)
    list(JOIN ${flags} " " words)
    set_property(SOURCE src/kernel/toolchain.c APPEND PROPERTY
        COMPILE_DEFINITIONS ${macro}="${words}")
endforeach()

if(MYO_SANITIZE)
    # With both sanitizers, these unrolled loops take longer to compile than all else together.
    set_source_files_properties(src/kernel/float_engine_lanes.c src/kernel/double_engine_lanes.c
        PROPERTIES COMPILE_OPTIONS "-Og;-fno-sanitize=undefined")
endif()

function(myo_add_built_in_kernels target)
    set(folder ${PROJECT_BINARY_DIR}/generated/kernels)
    if(MYO_KERNELS_FROM)
        set(folder ${MYO_KERNELS_FROM}/generated/kernels)
    endif()
    file(GLOB models CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/models/*.mmt)
    set(sources "")
    foreach(model IN LISTS models)
        get_filename_component(name ${model} NAME_WLE)
        list(APPEND sources ${folder}/${name}-float.c ${folder}/${name}-double.c)
    endforeach()

    add_library(${target} STATIC ${folder}/table.c)
    target_link_libraries(${target} PRIVATE myoscale_settings)
    myo_add_lane_sources(${target} ${sources})
    # As at run time, whatever the kind of build.
    set_source_files_properties(${sources} PROPERTIES
        COMPILE_OPTIONS "${MYO_KERNEL_FLAGS};-g0;-fno-sanitize=all;-Wno-unused-variable")
    if(MYO_KERNELS_FROM)
        return()
    endif()

    add_executable(write_kernels scripts/write_kernels.c)
    target_link_libraries(write_kernels PRIVATE myoscale_lower)
    add_custom_command(OUTPUT ${folder}/written BYPRODUCTS ${sources} ${folder}/table.c
        COMMAND write_kernels ${folder} ${models}
        COMMAND ${CMAKE_COMMAND} -E touch ${folder}/written
        DEPENDS write_kernels ${models}
        COMMENT "Writing the kernels of the built-in models" VERBATIM)
    add_custom_target(${target}_sources DEPENDS ${folder}/written)
    add_dependencies(${target} ${target}_sources)
    foreach(isa IN LISTS MYO_ISAS)
        add_dependencies(${target}_${isa} ${target}_sources)
    endforeach()
endfunction()

if(MYO_KERNELS_LIBRARY)
    add_library(myoscale_kernels STATIC IMPORTED)
    set_target_properties(myoscale_kernels PROPERTIES IMPORTED_LOCATION ${MYO_KERNELS_LIBRARY})
else()
    myo_add_built_in_kernels(myoscale_kernels)
endif()
