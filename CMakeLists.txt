cmake_minimum_required(VERSION 3.18)
project(myoscale VERSION 0.4.0 LANGUAGES C)

option(MYO_TESTS "Build the tests" OFF)
option(MYO_WERROR "Treat compiler warnings as errors" OFF)
option(MYO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Compiler.cmake)
include(cmake/Embed.cmake)
include(cmake/Layers.cmake)

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
include(cmake/Hdf5.cmake)

# What every source of the library is compiled and linked with.
add_library(myoscale_settings INTERFACE)
target_include_directories(myoscale_settings INTERFACE include src)
target_link_libraries(myoscale_settings INTERFACE
    OpenMP::OpenMP_C PNG::PNG ZLIB::ZLIB PkgConfig::YAML PkgConfig::JANSSON PkgConfig::EXPAT
    myoscale_hdf5 m ${CMAKE_DL_LIBS})

# Each layer may use only those before it. These suffice to write the built-in kernels.
add_library(myoscale_lower STATIC)
target_link_libraries(myoscale_lower PUBLIC myoscale_settings)
foreach(layer base lane device grid formats cells dyad model kernel compiler)
    myo_add_folders(myoscale_lower src/${layer})
endforeach()
include(cmake/DeviceTexts.cmake)
include(cmake/Kernels.cmake)

# The whole library with its private names visible, for the command and the tests.
add_library(myoscale_core STATIC)
target_link_libraries(myoscale_core PUBLIC myoscale_lower myoscale_kernels)
foreach(layer dense anatomy ionic measure report solver tissue markov sparks fdtd study)
    myo_add_folders(myoscale_core src/${layer})
endforeach()
include(cmake/Mpi.cmake)
myo_embed(myoscale_core FOLDER models NAMES * EXTENSION mmt SUMMARY "\nname: *([^\r\n]+)"
    HEADER model/embedded.h TYPE embedded_model TABLE embedded_model)
myo_embed(myoscale_core FOLDER examples NAMES * EXTENSION yaml SUMMARY "^# ([^\r\n]+)"
    HEADER study/examples.h TYPE example TABLE embedded_example)
target_compile_definitions(myoscale_core PRIVATE MYO_VERSION="${PROJECT_VERSION}")

# The same objects for other programs, which see only what myoscale.h declares.
add_library(myoscale SHARED $<TARGET_OBJECTS:myoscale_core>)
target_link_libraries(myoscale PRIVATE myoscale_core)
target_include_directories(myoscale INTERFACE include)
set_target_properties(myoscale PROPERTIES
    LINKER_LANGUAGE C VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(myoscale_command)
myo_add_folders(myoscale_command cli bench)
target_include_directories(myoscale_command PRIVATE .)
target_link_libraries(myoscale_command PRIVATE myoscale_core)
set_target_properties(myoscale_command PROPERTIES OUTPUT_NAME myoscale)

add_executable(study_keys scripts/study_keys.c)
target_link_libraries(study_keys PRIVATE myoscale_core)

if(MYO_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
