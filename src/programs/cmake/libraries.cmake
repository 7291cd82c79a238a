# Finds what several programs use. For each that is absent, missing_NAME says what to get.

set(MPI_CXX_SKIP_MPICXX ON)
# The first on PATH is the loaded module's. FindMPI would take the one beside mpiexec, which may be the system's.
find_program(MPI_CXX_COMPILER mpicxx NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH NO_CMAKE_SYSTEM_PATH)
find_package(MPI QUIET COMPONENTS CXX)
find_package(OpenMP QUIET COMPONENTS CXX)
# jobkit passes its own copy through CMAKE_INCLUDE_PATH. For plain sbatch and qsub, a built checkout and an
# installation each have one too.
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp
          PATHS "${PROJECT_SOURCE_DIR}/../../build/include" "${PROJECT_SOURCE_DIR}/../../include")

if(NOT MPI_CXX_FOUND)
  set(missing_mpi "MPI (mpicxx on PATH)")
endif()
if(NOT OpenMP_CXX_FOUND)
  set(missing_openmp "a compiler with OpenMP")
endif()
if(NOT CLI11_INCLUDE_DIR)
  set(missing_cli11 "the CLI11 headers, which jobkit build and env/quickstart supply")
endif()

if(MPI_CXX_FOUND AND OpenMP_CXX_FOUND)
  add_library(mpi_world STATIC common/world.cpp)
  target_link_libraries(mpi_world PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX)
endif()
