# Configuring refuses CUDA tools whose images this LLVM cannot load, and says how to mend it.
cmake_minimum_required(VERSION 3.25)

function(expect cuda llvm wanted wanted_status wanted_text)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/mock-cuda-${cuda})
  file(MAKE_DIRECTORY ${root}/include ${root}/nvvm/libdevice)
  file(WRITE ${root}/bin/ptxas "#!/bin/sh\necho 'Cuda compilation tools, release ${cuda}, V${cuda}.1'\n")
  file(CHMOD ${root}/bin/ptxas PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  file(WRITE ${root}/find.cmake "cmake_minimum_required(VERSION 3.25)\ninclude(${SOURCE}/cmake/CudaTools.cmake)\n"
    "twintrack_find_cuda(found ${root} ${llvm})\ntwintrack_nvidia_architectures(images ${wanted} ${root} ${llvm})\n"
    "message(\"found \${found} for \${images}.\")\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -P ${root}/find.cmake RESULT_VARIABLE status ERROR_VARIABLE text)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  if(NOT status EQUAL wanted_status OR NOT text MATCHES "${wanted_text}")
    message(FATAL_ERROR "CUDA ${cuda} with LLVM ${llvm} gave status ${status}: ${text}")
  endif()
endfunction()

expect(13.0 19.1.7 default 1 "CUDA 13.0, whose GPU images LLVM 19.1.7 cannot load.*cuda-nvcc-tools=12.9.*TWINTRACK_CUDA_PATH")
expect(12.9 19.1.7 default 0 "found .*mock-cuda-12.9 for sm_70.sm_80.sm_90\\.")
expect(13.0 21.1.0 default 0 "found .*mock-cuda-13.0 for sm_80.sm_90\\.")
expect(13.0 22.1.8 default 0 "for sm_80.sm_90.sm_100.sm_120\\.")
expect(12.9 19.1.7 sm_100 1 "sm_100 needs LLVM 22")
expect(13.0 22.1.8 sm_70 1 "sm_70 needs CUDA 12")
