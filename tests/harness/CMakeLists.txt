add_test(NAME golden COMMAND ${PROJECT_SOURCE_DIR}/scripts/golden $<TARGET_FILE:twintrack> ${PROJECT_BINARY_DIR}/golden)

# The faulty devices take the place of the offload library, and contraction needs a processor with FMA.
if(NOT TWINTRACK_OFFLOAD OR NOT TWINTRACK_HOST_ARCH)
  return()
endif()

twintrack_add_test(harness twintrack_validation twintrack_test_support)
target_compile_options(test_harness PRIVATE -O0)
add_dependencies(test_harness twintrack)
target_compile_definitions(test_harness PRIVATE
  TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" TWINTRACK_FAULTY_DEVICES="${CMAKE_CURRENT_BINARY_DIR}")

foreach(kind planted contracted)
  add_library(twintrack_${kind} MODULE faulty/plugin.cpp)
  target_link_libraries(twintrack_${kind} PRIVATE twintrack_reference)
  target_link_options(twintrack_${kind} PRIVATE LINKER:-Bsymbolic)
  set_target_properties(twintrack_${kind} PROPERTIES
    OUTPUT_NAME twintrack_offload LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${kind} UNITY_BUILD OFF)
  add_dependencies(test_harness twintrack_${kind})
endforeach()
# Only a source file's options come after the project's -ffp-contract=off.
set_source_files_properties(faulty/plugin.cpp PROPERTIES COMPILE_OPTIONS
  "-O1;$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,twintrack_contracted>:-ffp-contract=fast>")
# Without this, GCC contracts only from -O2 on.
target_compile_options(twintrack_contracted PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fexpensive-optimizations>)
set_target_properties(twintrack_contracted PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # clang-tidy reads it once
