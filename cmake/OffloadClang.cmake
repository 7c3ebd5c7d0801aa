# Chooses the device images of Clang 19 or later, and gives their flags to twintrack_openmp.
include(${CMAKE_CURRENT_LIST_DIR}/CudaTools.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LlvmRuntime.cmake)

set(TWINTRACK_NVIDIA_ARCHITECTURES default CACHE STRING "NVIDIA GPUs to build for, such as sm_90; empty for none")
set(TWINTRACK_AMD_ARCHITECTURES default CACHE STRING "AMD GPUs to build for, such as gfx90a; empty for none")
set(TWINTRACK_CUDA_PATH "" CACHE PATH "CUDA, for ptxas and nvlink; empty to search")

# The compiler is asked, as its path may be a wrapper's.
set(llvm_version ${CMAKE_CXX_COMPILER_VERSION})
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-target-triple OUTPUT_VARIABLE host_triple OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(llvm_lib ${resources}/../.. ABSOLUTE)
if(NOT TWINTRACK_OMPTARGET)
  twintrack_find_omptarget(TWINTRACK_OMPTARGET ${llvm_lib} ${host_triple})
endif()
if(NOT TWINTRACK_OMPTARGET)
  message(FATAL_ERROR "Clang ${llvm_version} has no offload runtime: there is no libomptarget.so in ${llvm_lib}. On Debian, "
    "install libomp-19-dev, or run scripts/setup. If it lies elsewhere, give its path as TWINTRACK_OMPTARGET. For the serial "
    "reference alone, give -DTWINTRACK_OFFLOAD=OFF.")
endif()
cmake_path(GET TWINTRACK_OMPTARGET PARENT_PATH runtime_folder)

set(triples ${host_triple})
set(image_flags "")
set(link_flags -ffp-contract=off -L${runtime_folder})

# `setting` names the user's list, and `architectures` is what it stands for.
macro(add_gpu_images triple setting architectures)
  twintrack_find_device_runtime(device_runtime ${llvm_lib} ${host_triple} ${triple})
  set(lack "LLVM ${llvm_version} in ${llvm_lib} was built without OpenMP's runtime for ${triple}, as Debian's 22 is.")
  if(device_runtime)
    list(APPEND triples ${triple})
    list(APPEND TWINTRACK_GPU_ARCHITECTURES ${architectures})
    string(REPLACE ";" "," joined "${architectures}")
    list(APPEND image_flags "SHELL:-Xopenmp-target=${triple} --offload-arch=${joined}")
    # A call that is not inlined puts the kernel's arguments and the track's state into the thread's slow memory.
    list(APPEND image_flags "SHELL:-Xopenmp-target=${triple} -mllvm=-inline-threshold=10000")
    if(device_runtime MATCHES "libompdevice")
      list(APPEND link_flags "SHELL:-Xoffload-linker-${triple} ${device_runtime}")
    else()
      set(runtime_for_all_gpus ${device_runtime})
    endif()
  elseif(${setting} STREQUAL "default")
    message(WARNING "Building WITHOUT images for ${triple}: ${lack} To be quiet about it, give -D${setting}=\"\".")
  else()
    message(FATAL_ERROR "${setting} cannot be met: ${lack} Use an LLVM that has it, such as Debian's 19.")
  endif()
endmacro()

if(TWINTRACK_NVIDIA_ARCHITECTURES)
  twintrack_find_cuda(cuda "${TWINTRACK_CUDA_PATH}" ${llvm_version})
  if(cuda)
    twintrack_nvidia_architectures(nvidia "${TWINTRACK_NVIDIA_ARCHITECTURES}" ${cuda} ${llvm_version})
    add_gpu_images(nvptx64-nvidia-cuda TWINTRACK_NVIDIA_ARCHITECTURES "${nvidia}")
    if(device_runtime)
      list(APPEND image_flags --cuda-path=${cuda} -Wno-unknown-cuda-version)
      if(TWINTRACK_LLVM_EXTENSIONS)
        # A team of 512 threads must fit a multiprocessor's registers, and Clang gives a bare kernel no launch bounds.
        list(APPEND link_flags "SHELL:-Xcuda-ptxas --maxrregcount=128")
        # Lower limits need a script in the place of ptxas, which Clang takes only from a folder that looks like CUDA's.
        set(linking ${CMAKE_CURRENT_BINARY_DIR}/cuda)
        configure_file(${CMAKE_CURRENT_LIST_DIR}/ptxas.sh ${linking}/bin/ptxas @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
        foreach(part bin/nvlink include lib64 nvvm)
          file(CREATE_LINK ${cuda}/${part} ${linking}/${part} SYMBOLIC)
        endforeach()
        list(APPEND link_flags --cuda-path=${linking})
        if(llvm_version VERSION_LESS 20)  # which hands the flag for ptxas to every image's linker
          list(APPEND link_flags "SHELL:-Xoffload-linker -Qunused-arguments")
        endif()
      endif()
    endif()
  endif()
endif()
if(TWINTRACK_AMD_ARCHITECTURES)
  string(REPLACE default "gfx90a;gfx942" amd "${TWINTRACK_AMD_ARCHITECTURES}")
  add_gpu_images(amdgcn-amd-amdhsa TWINTRACK_AMD_ARCHITECTURES "${amd}")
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
  # One round leaves a parallel loop's body as a call, with its arguments on the stack and twice the registers.
  if(llvm_version VERSION_LESS 20)
    list(APPEND link_flags "SHELL:-Xlinker --offload-opt=-passes=lto<O3>,lto<O3>")
  endif()
endif()
# The pass that OffloadToolchain.cmake switches off runs again here. The AMD image does not link without it, so it is only
# kept from deducing anything.
list(APPEND link_flags -Wl,--offload-opt=-openmp-opt-max-iterations=0)

# Loops are unrolled at link time, so the compiler would report each hint as missed.
target_compile_options(twintrack_openmp INTERFACE ${flags} -Wno-pass-failed)
if(TWINTRACK_HOST_ARCH)
  target_compile_options(twintrack_openmp INTERFACE "SHELL:-Xopenmp-target=${host_triple} ${TWINTRACK_HOST_ARCH}")
endif()
target_link_options(twintrack_openmp INTERFACE ${flags} ${link_flags})
target_link_libraries(twintrack_openmp INTERFACE ${TWINTRACK_OMPTARGET} ${runtime_for_all_gpus})

# Images are assembled last, so a compiler or an architecture that cannot serve would otherwise fail after many minutes.
set(command ${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS} ${flags} ${link_flags} -O3 -fPIC -shared image.cpp ${runtime_for_all_gpus})
list(JOIN command " " command)
string(REPLACE "SHELL:" "" command "${command}")
if(NOT command STREQUAL "${TWINTRACK_PROVEN_COMMAND}")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/image)
  file(WRITE ${folder}/image.cpp "void number(int* n) {\n#pragma omp target teams distribute parallel for map(n[0 : 9])\n"
    "  for (int i = 0; i < 9; ++i) n[i] = i;\n}\n")
  separate_arguments(arguments UNIX_COMMAND "${command}")
  execute_process(COMMAND ${arguments} WORKING_DIRECTORY ${folder} RESULT_VARIABLE status ERROR_VARIABLE complaint)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Clang ${llvm_version} cannot build a kernel for the host device and '${gpu_images}':\n${complaint}")
  endif()
  set(TWINTRACK_PROVEN_COMMAND "${command}" CACHE INTERNAL "What has built a kernel for every image")
endif()
