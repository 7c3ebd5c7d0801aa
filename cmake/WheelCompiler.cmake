# Makes `pip install` take Clang 19, and with it the GPU backend, unless the user has named a compiler.
if(CMAKE_CXX_COMPILER OR DEFINED ENV{CXX})
  return()
endif()

# Debian packages the tools and the runtime of offloading apart from the compiler.
function(twintrack_can_offload result compiler)
  file(REAL_PATH ${compiler} clang)
  cmake_path(GET clang PARENT_PATH bin)
  execute_process(COMMAND ${compiler} -dumpversion OUTPUT_VARIABLE version ERROR_QUIET)
  file(GLOB runtime ${bin}/../lib/libomptarget.so ${bin}/../lib/*/libomptarget.so)
  if(NOT (version MATCHES "^19\\." AND runtime AND EXISTS ${bin}/clang-linker-wrapper AND EXISTS ${bin}/ld.lld))
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(TWINTRACK_CLANG NAMES clang++-19 clang++ VALIDATOR twintrack_can_offload)
if(TWINTRACK_CLANG)
  set(CMAKE_CXX_COMPILER ${TWINTRACK_CLANG})
else()
  message(WARNING "Building WITHOUT GPU images, for want of Clang 19 and its offload runtime. scripts/setup installs them.")
endif()
