# Configuring refuses CUDA tools whose images this LLVM cannot load, and says how to mend it.
cmake_minimum_required(VERSION 3.25)

function(expect cuda llvm wanted_status wanted_text)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/mock-cuda-${cuda})
  file(MAKE_DIRECTORY ${root}/include ${root}/nvvm/libdevice)
  file(WRITE ${root}/bin/ptxas "#!/bin/sh\necho 'Cuda compilation tools, release ${cuda}, V${cuda}.1'\n")
  file(CHMOD ${root}/bin/ptxas PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
  file(WRITE ${root}/find.cmake "cmake_minimum_required(VERSION 3.25)\ninclude(${SOURCE}/cmake/CudaTools.cmake)\n"
    "twintrack_find_cuda(found ${root} ${llvm})\nmessage(\"found \${found}\")\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -P ${root}/find.cmake RESULT_VARIABLE status ERROR_VARIABLE text)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  if(NOT status EQUAL wanted_status OR NOT text MATCHES "${wanted_text}")
    message(FATAL_ERROR "CUDA ${cuda} with LLVM ${llvm} gave status ${status}: ${text}")
  endif()
endfunction()

expect(13.0 19.1.7 1 "CUDA 13.0, whose GPU images LLVM 19.1.7 cannot load.*cuda-nvcc-tools=12.9.*TWINTRACK_CUDA_PATH")
expect(12.9 19.1.7 0 "found .*mock-cuda-12.9")
expect(13.0 21.1.0 0 "found .*mock-cuda-13.0")
