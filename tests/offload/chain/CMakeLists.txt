# The chain is the same with and without LLVM's extensions. Its one kernel stands apart, so that Boost is not compiled
# for every image.
add_library(twintrack_chain_kernel OBJECT kernels/increment.cpp)
twintrack_has_device_code(twintrack_chain_kernel)
target_link_libraries(twintrack_chain_kernel PRIVATE twintrack_offload_device)
twintrack_add_test(chain twintrack_chain_kernel twintrack_offload_device twintrack_parallel)
# Its tasks wait for each other on purpose, so none may be left to the thread that gives them.
set_tests_properties(chain PROPERTIES ENVIRONMENT_MODIFICATION OMP_WAIT_POLICY=unset:)
