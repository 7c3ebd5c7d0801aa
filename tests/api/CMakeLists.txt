twintrack_add_test(api twintrack::twintrack twintrack_io)
add_dependencies(test_api twintrack)
target_compile_options(test_api PRIVATE -O0)
target_compile_definitions(test_api PRIVATE TWINTRACK_USES_INTERNALS
  TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" TWINTRACK_HAS_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}>)

add_executable(test_api_lifetimes lifetimes/main.cpp)
target_link_libraries(test_api_lifetimes PRIVATE twintrack::twintrack twintrack_options)
add_dependencies(test_api test_api_lifetimes)
target_compile_definitions(test_api PRIVATE TWINTRACK_LIFETIMES="$<TARGET_FILE:test_api_lifetimes>")
