set(missing ${missing_mpi} ${missing_openmp} ${missing_cli11})
if(missing)
  turn_off(selftest "${missing}")
  return()
endif()

add_executable(selftest main.cpp checks.cpp verdicts.cpp)
target_link_libraries(selftest PRIVATE mpi_world)
# It only starts other programs, and a job waits for the build.
target_compile_options(selftest PRIVATE -O0)

# A program that is turned off fails its own check, and leaves the others to run.
foreach(program count3s gpu-add gpu-bench)
  get_target_property(type ${program} TYPE)
  if(type STREQUAL "EXECUTABLE")
    add_dependencies(selftest ${program})
  endif()
endforeach()

# Many sites start a job with a PATH of their own, which lacks it.
find_path(ENV_CHECK_FOLDER env-check NO_DEFAULT_PATH
          PATHS ENV PATH "${PROJECT_SOURCE_DIR}/../../build/bin" "${PROJECT_SOURCE_DIR}/../../../../bin")
if(ENV_CHECK_FOLDER)
  target_compile_definitions(selftest PRIVATE "ENV_CHECK_FOLDER=\"${ENV_CHECK_FOLDER}\"")
endif()
