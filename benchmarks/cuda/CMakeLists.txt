# Clang compiles the baseline too, so that it differs from the product in its runtime and primitives alone.
set(toolkit ${TWINTRACK_CUDA_BASELINE}/targets/${CMAKE_SYSTEM_PROCESSOR}-linux)
find_library(TWINTRACK_CUDART cudart_static PATHS ${toolkit}/lib NO_DEFAULT_PATH)
if(NOT TWINTRACK_CUDART OR NOT EXISTS ${toolkit}/include/cub)
  message(FATAL_ERROR "TWINTRACK_CUDA_BASELINE must be a whole CUDA 12 toolkit, with CUB; see docs/performance.md.")
endif()

set(sources backend.cpp device.cpp primitives.cpp)
# The methods that follow have their kernels in the pipeline of `folder`, and share one file.
function(add_methods folder)
  set(instances "")
  foreach(method ${ARGN})
    string(APPEND instances
      "template void twintrack::run_method(cuda::Executor&, const Job&, const ${method}::Settings&, const BatchView&);\n")
  endforeach()
  configure_file(method.cpp.in ${ARGV1}.cpp @ONLY)
  set(sources ${sources} ${CMAKE_CURRENT_BINARY_DIR}/${ARGV1}.cpp PARENT_SCOPE)
endfunction()
add_methods(matching its tpc matching)
add_methods(finding/ckf gbts ckf)
add_methods(finding/triplets triplets)
add_library(twintrack_cuda STATIC ${sources})
set_target_properties(twintrack_cuda PROPERTIES TWINTRACK_HAS_DEVICE_CODE ON UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
set(architectures ${TWINTRACK_GPU_ARCHITECTURES})
list(FILTER architectures INCLUDE REGEX "^sm_")
list(JOIN architectures "," architectures)
target_compile_options(twintrack_cuda PRIVATE "SHELL:-x cuda" --cuda-path=${TWINTRACK_CUDA_BASELINE}
  --offload-arch=${architectures} -Wno-unknown-cuda-version -Wno-pass-failed
  "SHELL:-Xarch_device -mllvm=-inline-threshold=10000")
target_include_directories(twintrack_cuda SYSTEM PRIVATE ${toolkit}/include)
target_compile_definitions(twintrack_cuda INTERFACE TWINTRACK_CUDA_BASELINE)
target_link_libraries(twintrack_cuda PUBLIC twintrack_parallel ${TWINTRACK_CUDART} ${CMAKE_DL_LIBS} rt)
