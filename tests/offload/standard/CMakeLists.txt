# Clang runs this beside its extensions too, as only its host devices have memory of their own. The kernels stand apart,
# so that Boost is not compiled for every image.
add_library(twintrack_standard_kernels OBJECT kernels/examine.cpp)
twintrack_has_device_code(twintrack_standard_kernels)
twintrack_add_test(standard twintrack_standard_kernels twintrack_offload_standard twintrack_validation)
# On a busy host, threads that spin at the end of every team would take minutes.
set_tests_properties(standard PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
