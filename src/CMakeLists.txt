# One library for each folder. A part uses only those above it.
function(add_part name)
  cmake_parse_arguments(part "" "" "USES;LIBRARIES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "_main\\.cpp$")
  list(TRANSFORM part_USES PREPEND jobkit_)
  add_library(jobkit_${name} STATIC ${sources})
  target_link_libraries(jobkit_${name} PUBLIC ${part_USES} PRIVATE ${part_LIBRARIES})
endfunction()

# These tools wait for processes and files, not for the CPU; -O3 would only slow the build on a login node.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Most of a file's compile time goes to the same headers, so this builds about four times as fast.
# It asks that the private names within one part differ.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()
set_source_files_properties(base/toml.cpp cli/parser.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# toml++ 3.3 reaches code that it calls unreachable, for some letters outside quotes. It refuses such a file all the same.
set_source_files_properties(base/toml.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=unreachable)
add_compile_options(-ffunction-sections -fdata-sections)

add_part(base LIBRARIES toml_headers)
add_part(sys USES base)
add_part(job USES sys)
add_part(site USES sys)
add_part(shell USES base)
add_part(binary USES sys)
add_part(header USES job)
add_part(sched USES header site shell)
add_part(host USES binary site shell)
add_part(check USES sched host LIBRARIES nlohmann_json::nlohmann_json)
add_part(convert USES check)
add_part(logs USES sys)
add_part(records USES sched LIBRARIES nlohmann_json::nlohmann_json)
add_part(explain USES check logs records)
add_part(pack USES sys shell)
add_part(run USES explain pack LIBRARIES nlohmann_json::nlohmann_json)
add_part(results USES logs records LIBRARIES nlohmann_json::nlohmann_json)
add_part(cli USES run convert results LIBRARIES cli11_headers nlohmann_json::nlohmann_json)
add_part(manual USES cli LIBRARIES nlohmann_json::nlohmann_json)

# The exception: a log can have gigabytes.
target_compile_options(jobkit_logs PRIVATE $<$<CONFIG:Release>:-O3>)

target_include_directories(jobkit_base PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(jobkit_base PUBLIC fmt::fmt-header-only tl::expected)
target_compile_definitions(jobkit_cli PUBLIC JOBKIT_VERSION="${PROJECT_VERSION}")

embed_folder(jobkit_base fault_files "${CMAKE_CURRENT_SOURCE_DIR}/base/faults")
embed_folder(jobkit_job job_templates "${CMAKE_CURRENT_SOURCE_DIR}/job/templates")
embed_folder(jobkit_site shipped_sites "${PROJECT_SOURCE_DIR}/env/sites")
embed_folder(jobkit_run cli11_headers "${CLI11_INCLUDE_DIR}")

# Static, so that they start under a broken LD_LIBRARY_PATH and on an old login node.
foreach(tool jobkit env-check)
  string(REPLACE "-" "_" stem ${tool})
  add_executable(${tool} cli/${stem}_main.cpp)
  target_link_libraries(${tool} PRIVATE jobkit_cli)
  target_link_options(${tool} PRIVATE $<$<NOT:$<BOOL:${JOBKIT_SANITIZE}>>:-static> LINKER:--gc-sections)
  set_target_properties(${tool} PROPERTIES SKIP_BUILD_RPATH ON)
endforeach()

add_executable(write-manual manual/manual_main.cpp)
target_link_libraries(write-manual PRIVATE jobkit_manual)
set_target_properties(write-manual PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
add_custom_command(OUTPUT "${PROJECT_BINARY_DIR}/share/doc/jobkit/faults.md"
                   COMMAND write-manual "${PROJECT_BINARY_DIR}/share" DEPENDS write-manual)
add_custom_target(manual ALL DEPENDS "${PROJECT_BINARY_DIR}/share/doc/jobkit/faults.md")
