# The offload library holds a linked image for every configured GPU.
cmake_minimum_required(VERSION 3.25)

file(STRINGS ${LIBRARY} marks REGEX "-arch sm_[0-9]+|amdgcn-amd-amdhsa--gfx")
foreach(architecture ${ARCHITECTURES})
  if(NOT marks MATCHES "(-arch |amdhsa--)${architecture}")
    message(SEND_ERROR "${LIBRARY} has no image for ${architecture}")
  endif()
endforeach()
