# The target myoscale_hdf5. Debian's shared HDF5 loads curl and thirty more libraries, which takes
# longer than a short run. So programs take the static library, where it links by itself.
pkg_search_module(HDF5 REQUIRED IMPORTED_TARGET hdf5-serial>=1.10.2 hdf5>=1.10.2)
find_library(HDF5_STATIC libhdf5.a PATHS ${HDF5_LIBRARY_DIRS} NO_DEFAULT_PATH
    NO_CMAKE_FIND_ROOT_PATH)
find_library(HDF5_SZIP sz HINTS ${HDF5_LIBRARY_DIRS})
find_package(Threads REQUIRED)

if(HDF5_STATIC)
    set(static_libraries ${HDF5_STATIC} $<$<BOOL:${HDF5_SZIP}>:${HDF5_SZIP}> ZLIB::ZLIB
        Threads::Threads m ${CMAKE_DL_LIBS})
    include(CheckCSourceCompiles)
    set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
    set(CMAKE_REQUIRED_LIBRARIES ${static_libraries})
    check_c_source_compiles("#include <hdf5.h>
        int main(void) { return H5Fopen(\"\", 0, H5P_DEFAULT) < 0; }" HDF5_LINKS_STATICALLY)
    unset(CMAKE_REQUIRED_INCLUDES)
    unset(CMAKE_REQUIRED_LIBRARIES)
endif()

add_library(myoscale_hdf5 INTERFACE)
target_include_directories(myoscale_hdf5 SYSTEM INTERFACE ${HDF5_INCLUDE_DIRS})
if(HDF5_LINKS_STATICALLY)
    # The shared library shares HDF5 with the program that loads it.
    set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
    foreach(library IN LISTS static_libraries)
        target_link_libraries(myoscale_hdf5 INTERFACE $<${is_program}:${library}>)
    endforeach()
    target_link_libraries(myoscale_hdf5 INTERFACE $<$<NOT:${is_program}>:PkgConfig::HDF5>)
else()
    target_link_libraries(myoscale_hdf5 INTERFACE PkgConfig::HDF5)
endif()
