# The offload library holds a linked image for every configured GPU.
cmake_minimum_required(VERSION 3.25)

file(STRINGS ${LIBRARY} marks REGEX "^sm_[0-9]+[a-z]?$|amdgcn-amd-amdhsa--gfx")
foreach(architecture ${ARCHITECTURES})
  if(NOT marks MATCHES "(^|;|amdhsa--)${architecture}")
    message(SEND_ERROR "${LIBRARY} has no image for ${architecture}")
  endif()
endforeach()
