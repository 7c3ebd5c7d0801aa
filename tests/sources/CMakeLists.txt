twintrack_add_test(sources twintrack_validation)
add_dependencies(test_sources twintrack)
target_compile_definitions(test_sources PRIVATE TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" ${TWINTRACK_HEPMC3_DEFINITION})
