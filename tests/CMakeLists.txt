pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One cmocka program for each NAME.c. If there is a NAME_lanes.c beside it, that is compiled for
# every instruction set and linked in.
function(myo_add_tests folder label)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER sources EXCLUDE REGEX "_lanes\\.c$")
    foreach(source IN LISTS sources)
        get_filename_component(name ${source} NAME_WE)
        add_executable(${name} ${source})
        # The tests' own code takes longer to optimise than to run.
        set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -O1)
        target_link_libraries(${name} PRIVATE myoscale_core PkgConfig::CMOCKA)
        if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${name}_lanes.c)
            myo_add_lane_sources(${name} ${folder}/${name}_lanes.c)
        endif()
        add_test(NAME ${name} COMMAND ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${label}
            ENVIRONMENT MYOSCALE_CACHE=${PROJECT_BINARY_DIR}/cache)
    endforeach()
endfunction()

include_directories(.)
myo_add_tests(unit quick)
myo_add_tests(validate slow)

foreach(driver cuda OpenCL)
    string(TOLOWER mock_${driver} mock)
    add_library(${mock} MODULE support/${mock}.c)
    target_include_directories(${mock} PRIVATE ../src)
    set_target_properties(${mock} PROPERTIES
        OUTPUT_NAME ${driver} SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock)
endforeach()
