# Finds CUDA tools whose output this LLVM's runtime can load.

set(TWINTRACK_CUDA_ADVICE
  "Install micromamba or conda and run scripts/setup, or get CUDA 12.9's tools yourself with\n"
  "  micromamba create -y -p DIR -c conda-forge cuda-nvcc-tools=12.9 cuda-nvvm-impl=12.9 && mkdir DIR/include\n"
  "and configure with -DTWINTRACK_CUDA_PATH=DIR. To build without NVIDIA GPUs, give -DTWINTRACK_NVIDIA_ARCHITECTURES=\"\".")
string(JOIN "" TWINTRACK_CUDA_ADVICE ${TWINTRACK_CUDA_ADVICE})

# Sets `result` to the reason why the CUDA in `root` cannot serve LLVM `llvm_version`, or to "" if it can.
function(twintrack_cuda_fault result root llvm_version)
  set(fault "")
  execute_process(COMMAND ${root}/bin/ptxas --version OUTPUT_VARIABLE banner ERROR_QUIET)
  if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
    set(fault "${root} has no working bin/ptxas.")
  elseif(CMAKE_MATCH_1 VERSION_GREATER_EQUAL 13 AND llvm_version VERSION_LESS 21)
    set(fault "${root} is CUDA ${CMAKE_MATCH_1}, whose GPU images LLVM ${llvm_version} cannot load: the program would "
              "build, and then crash with 'No images found compatible'.")
  elseif(CMAKE_MATCH_1 VERSION_LESS 12.5 AND NOT EXISTS ${root}/include/cuda.h)
    set(fault "${root} is CUDA ${CMAKE_MATCH_1} without cuda.h, so Clang would write newer PTX than it accepts.")
  elseif(NOT EXISTS ${root}/include OR NOT EXISTS ${root}/nvvm/libdevice)
    set(fault "Clang does not take ${root} for a CUDA installation without include/ and nvvm/libdevice/.")
  endif()
  string(JOIN "" fault ${fault})
  set(${result} "${fault}" PARENT_SCOPE)
endfunction()

# Sets `result` to a usable CUDA, or to "" if there is none. A `requested` one that is unusable is an error.
function(twintrack_find_cuda result requested llvm_version)
  if(requested)
    twintrack_cuda_fault(fault ${requested} ${llvm_version})
    if(fault)
      message(FATAL_ERROR "${fault}\n${TWINTRACK_CUDA_ADVICE}")
    endif()
    set(${result} ${requested} PARENT_SCOPE)
    return()
  endif()

  set(cache "$ENV{XDG_CACHE_HOME}")
  if(NOT cache)
    set(cache "$ENV{HOME}/.cache")
  endif()
  file(GLOB candidates /usr/local/cuda-* /usr/local/cuda)
  set(faults "")
  foreach(root ${cache}/twintrack/cuda-12 $ENV{CUDA_HOME} ${candidates})
    if(EXISTS ${root}/bin/ptxas)
      twintrack_cuda_fault(fault ${root} ${llvm_version})
      if(NOT fault)
        set(${result} ${root} PARENT_SCOPE)
        return()
      endif()
      string(APPEND faults "${fault}\n")
    endif()
  endforeach()
  message(WARNING "Building WITHOUT the NVIDIA image, for want of usable CUDA tools.\n${faults}${TWINTRACK_CUDA_ADVICE}")
  set(${result} "" PARENT_SCOPE)
endfunction()
