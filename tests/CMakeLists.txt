pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# One cmocka program for each unit/test_NAME.c.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE myoscale_core PkgConfig::CMOCKA)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
