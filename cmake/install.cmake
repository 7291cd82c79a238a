# Nothing installed holds its own path, so the prefix and the archive can be moved.
install(TARGETS jobkit env-check DESTINATION bin)
install(DIRECTORY "${PROJECT_BINARY_DIR}/share/" DESTINATION share PATTERN doc EXCLUDE)
install(DIRECTORY docs/ DESTINATION share/doc/jobkit)
install(FILES LICENSE CHANGELOG.md DESTINATION share/doc/jobkit)
install(FILES cmake/modulefile DESTINATION share/modulefiles/jobkit RENAME ${PROJECT_VERSION})

# As in the checkout, so that the job files find the sources, and an offline cluster can build them.
install(DIRECTORY jobs DESTINATION share/jobkit FILES_MATCHING REGEX "\\.(toml|sbatch|pbs)$")
install(DIRECTORY src/programs DESTINATION share/jobkit/src)
install(DIRECTORY "${CLI11_INCLUDE_DIR}" DESTINATION share/jobkit)

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "jobkit-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
