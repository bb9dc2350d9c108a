# libmyoscale_mpi.so, the only part that links MPI. The library loads it when a launcher started it.
option(MYO_MPI "Build the MPI module, if MPI is found" ON)
if(MYO_MPI AND NOT CMAKE_CROSSCOMPILING)
    find_package(MPI QUIET COMPONENTS C)
endif()
if(MYO_MPI AND MPI_C_FOUND)
    add_library(myoscale_mpi MODULE src/base/mpi/transport.c)
    target_include_directories(myoscale_mpi PRIVATE include src)
    target_link_libraries(myoscale_mpi PRIVATE MPI::MPI_C)
    add_dependencies(myoscale_core myoscale_mpi)
else()
    # The command would load the module of an earlier build.
    file(REMOVE ${CMAKE_BINARY_DIR}/libmyoscale_mpi.so)
endif()
