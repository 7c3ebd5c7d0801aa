find_package(nlohmann_json REQUIRED)
twintrack_add_test(cli twintrack_io nlohmann_json::nlohmann_json)
add_dependencies(test_cli twintrack)
target_compile_definitions(test_cli PRIVATE
  TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" TWINTRACK_HAS_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}>)
