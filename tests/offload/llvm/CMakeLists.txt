# In a library of its own, so that the test is not compiled for every image.
add_library(twintrack_llvm_runtime SHARED ${PROJECT_SOURCE_DIR}/offload/llvm/runtime.cpp)
twintrack_has_device_code(twintrack_llvm_runtime)
set_target_properties(twintrack_llvm_runtime PROPERTIES
  EXPORT_COMPILE_COMMANDS OFF LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
twintrack_add_test(llvm twintrack_llvm_runtime twintrack_core)

# NVIDIA's images record each kernel's register limit as the bytes 03 1b and a 16-bit number, here kSearchRegisters.
if(TWINTRACK_GPU_ARCHITECTURES MATCHES "sm_")
  add_test(NAME register_limits COMMAND sh -c [[test "$(LC_ALL=C grep -aoP '\x03\x1b\x50\x00' "$0" | wc -l)" -ge 40]]
    $<TARGET_FILE:twintrack_offload>)
endif()
