twintrack_add_test(api twintrack::twintrack twintrack_io)
add_dependencies(test_api twintrack)
target_compile_options(test_api PRIVATE -O0)
target_compile_definitions(test_api PRIVATE TWINTRACK_USES_INTERNALS
  TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" TWINTRACK_HAS_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}>)
