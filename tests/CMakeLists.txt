file(GLOB sources CONFIGURE_DEPENDS unit/*.cpp)
# Where conda builds the tools, the programs are a build of their own.
if(NOT TARGET count3s_core)
  list(FILTER sources EXCLUDE REGEX count3s)
endif()
add_library(readers STATIC fuzz/readers.cpp)
target_link_libraries(readers PUBLIC jobkit_explain jobkit_results)
if(JOBKIT_FUZZ)
  add_executable(fuzz-target fuzz/target.cpp)
  target_link_libraries(fuzz-target PRIVATE readers -fsanitize=fuzzer)
endif()

add_executable(unit-tests ${sources})
target_compile_definitions(unit-tests PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_link_libraries(unit-tests PRIVATE readers GTest::gmock_main rapidcheck $<TARGET_NAME_IF_EXISTS:count3s_core>)
target_include_directories(unit-tests PRIVATE "${PROJECT_SOURCE_DIR}/src/programs")
target_compile_options(unit-tests PRIVATE -O0)

add_test(NAME unit COMMAND unit-tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
add_test(NAME end-to-end
         COMMAND "${JOBKIT_PYTHON}" -m pytest "${CMAKE_CURRENT_SOURCE_DIR}" --bin "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
