# Chooses the device images of Clang 19, and gives their flags to twintrack_openmp.

set(TWINTRACK_NVIDIA_ARCHITECTURES "sm_80;sm_90" CACHE STRING "NVIDIA GPUs to build for; empty for none")
set(TWINTRACK_AMD_ARCHITECTURES "gfx90a" CACHE STRING "AMD GPUs to build for; empty for none")
set(TWINTRACK_CUDA_PATH "" CACHE PATH "CUDA 12, for ptxas and nvlink; empty to search")

file(REAL_PATH ${CMAKE_CXX_COMPILER} clang)
cmake_path(GET clang PARENT_PATH llvm_bin)
find_library(TWINTRACK_OMPTARGET omptarget HINTS ${llvm_bin}/../lib)
if(NOT TWINTRACK_OMPTARGET)
  message(FATAL_ERROR "LLVM's offload runtime is missing. On Debian, install libomp-19-dev, or run scripts/setup.")
endif()
cmake_path(GET TWINTRACK_OMPTARGET PARENT_PATH llvm_lib)

set(triples ${CMAKE_SYSTEM_PROCESSOR}-pc-linux-gnu)
set(image_flags "")

macro(add_gpu_images triple architectures)
  list(APPEND triples ${triple})
  list(APPEND TWINTRACK_GPU_ARCHITECTURES ${${architectures}})
  list(JOIN ${architectures} "," joined)
  list(APPEND image_flags "SHELL:-Xopenmp-target=${triple} --offload-arch=${joined}")
  # A call that is not inlined puts the kernel's arguments and the track's state into the thread's slow memory.
  list(APPEND image_flags "SHELL:-Xopenmp-target=${triple} -mllvm=-inline-threshold=10000")
endmacro()

if(TWINTRACK_NVIDIA_ARCHITECTURES)
  include(${CMAKE_CURRENT_LIST_DIR}/CudaTools.cmake)
  twintrack_find_cuda(cuda "${TWINTRACK_CUDA_PATH}" ${CMAKE_CXX_COMPILER_VERSION})
  if(cuda)
    add_gpu_images(nvptx64-nvidia-cuda TWINTRACK_NVIDIA_ARCHITECTURES)
    list(APPEND image_flags --cuda-path=${cuda} -Wno-unknown-cuda-version)
  endif()
endif()
if(TWINTRACK_AMD_ARCHITECTURES)
  add_gpu_images(amdgcn-amd-amdhsa TWINTRACK_AMD_ARCHITECTURES)
endif()
message(STATUS "GPU images: ${TWINTRACK_GPU_ARCHITECTURES}")
if(TWINTRACK_GPU_ARCHITECTURES)
  list(JOIN TWINTRACK_GPU_ARCHITECTURES ", " gpu_images)
endif()

list(JOIN triples "," triples)
# Kernels call no maths library, so they need neither libdevice nor ROCm. CUDA mode keeps every local on its thread's
# stack: otherwise one whose address escapes goes to the device runtime, which a bare kernel never starts, and the linker
# silently empties the kernel.
set(flags -fopenmp -fopenmp-targets=${triples} ${image_flags} -nogpulib -foffload-lto -fopenmp-cuda-mode
  -fopenmp-assume-no-thread-state -fopenmp-assume-no-nested-parallelism)
if(TWINTRACK_LLVM_EXTENSIONS)
  # With offload mandatory there is no copy of a kernel that could run on the host unnoticed.
  list(APPEND flags -fopenmp-extensions -fopenmp-offload-mandatory)
else()
  list(APPEND flags -fno-openmp-extensions)
endif()
# Loops are unrolled at link time, so the compiler would report each hint as missed.
target_compile_options(twintrack_openmp INTERFACE ${flags} -Wno-pass-failed)
if(TWINTRACK_HOST_ARCH)
  target_compile_options(twintrack_openmp INTERFACE "SHELL:-Xopenmp-target=x86_64-pc-linux-gnu ${TWINTRACK_HOST_ARCH}")
endif()
target_link_options(twintrack_openmp INTERFACE ${flags} -ffp-contract=off -L${llvm_lib})
target_link_libraries(twintrack_openmp INTERFACE ${TWINTRACK_OMPTARGET} omptarget.devicertl)
# The pass that OffloadToolchain.cmake switches off runs again here. The AMD image does not link without it, so it is only
# kept from deducing anything.
target_link_options(twintrack_openmp INTERFACE LINKER:--offload-opt=-openmp-opt-max-iterations=0)
