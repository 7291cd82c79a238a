# Defines the target cuda_runtime if there is a working CUDA compiler.

include(CheckLanguage)
if(NOT CMAKE_CUDA_COMPILER)
  # Look again each time: the user may have loaded the module since.
  unset(CMAKE_CUDA_COMPILER CACHE)
endif()
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

set(generation_flags "")
set(sibling_flags "")
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # A login node has no GPU to ask, so build for all that this nvcc names, plus PTX for later ones.
  set(CMAKE_CUDA_ARCHITECTURES OFF)
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --help OUTPUT_VARIABLE nvcc_help)
  string(REGEX MATCHALL "'sm_[0-9]+'" generations "${nvcc_help}")
  string(REGEX MATCHALL "[0-9]+" generations "${generations}")
  list(REMOVE_DUPLICATES generations)
  set(newest 0)
  foreach(generation IN LISTS generations)
    set(flag "-gencode=arch=compute_${generation},code=sm_${generation}")
    # Code for the first of a family, such as sm_80, runs on the later ones, such as sm_86.
    math(EXPR first_of_family "${generation} / 10 * 10")
    if(generation EQUAL first_of_family OR NOT first_of_family IN_LIST generations)
      list(APPEND generation_flags ${flag})
    else()
      list(APPEND sibling_flags ${flag})
    endif()
    if(generation GREATER newest)
      set(newest ${generation})
    endif()
  endforeach()
  list(APPEND generation_flags "-gencode=arch=compute_${newest},code=compute_${newest}"
       -Wno-deprecated-gpu-targets)
endif()

enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 14)

add_library(cuda_runtime STATIC common/gpu.cpp)
target_include_directories(cuda_runtime SYSTEM PUBLIC ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
# A target whose code is slow to compile sets the property ONE_GENERATION_A_FAMILY.
target_compile_options(cuda_runtime INTERFACE "$<$<COMPILE_LANGUAGE:CUDA>:${generation_flags}>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<NOT:$<BOOL:$<TARGET_PROPERTY:ONE_GENERATION_A_FAMILY>>>>:${sibling_flags}>")
