# No GPU kernel asks the device runtime for a local variable. Only a real GPU would show the harm; see
# cmake/OffloadClang.cmake.
cmake_minimum_required(VERSION 3.25)

foreach(object ${OBJECTS})
  file(STRINGS ${object} calls REGEX "__kmpc_alloc_shared")
  if(calls)
    message(SEND_ERROR "${object} calls __kmpc_alloc_shared")
  endif()
endforeach()
