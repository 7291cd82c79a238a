# Built on the cluster with the site's own tools, so: CMake 3.15, and C++17 as GCC 8 has it.
cmake_minimum_required(VERSION 3.15...3.25)
project(jobkit_programs LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(NOT CMAKE_RUNTIME_OUTPUT_DIRECTORY)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
include_directories("${PROJECT_SOURCE_DIR}")

# Leaves a program out of the default build. Asking for it by name fails with the reason.
function(turn_off program missing)
  string(REPLACE ";" " and " missing "${missing}")
  set(reason "${program} is not built: it needs ${missing}")
  message(STATUS "${reason}")
  add_custom_target(${program}
    COMMAND "${CMAKE_COMMAND}" -E echo "${reason}"
    COMMAND false
    VERBATIM)
endfunction()

include(cmake/cuda.cmake)
include(cmake/libraries.cmake)
add_subdirectory(gpu_add)
add_subdirectory(count3s)
add_subdirectory(gpu_bench)
add_subdirectory(selftest)

foreach(program gpu-add count3s gpu-bench selftest)
  get_target_property(type ${program} TYPE)
  if(type STREQUAL "EXECUTABLE")
    # They go on finding the libraries of the modules that they were built with.
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${program} DESTINATION bin)
  endif()
endforeach()

option(COUNT3S_BENCHMARKS "Build tests/bench too, from a full checkout" OFF)
if(COUNT3S_BENCHMARKS AND TARGET count3s_core)
  add_subdirectory(../../tests/bench bench)
endif()
