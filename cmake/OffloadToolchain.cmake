# Sets up OpenMP offload for this compiler. Defines twintrack_has_device_code(TARGET), and sets `gpu_images` to words
# for messages.

set(TWINTRACK_OFFLOAD_FLAGS "" CACHE STRING "The compiler's flags for its GPU images; Clang 19 and later need none")
set(chooses_images OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19
   AND NOT TWINTRACK_OFFLOAD_FLAGS)
  set(chooses_images ON)
endif()
option(TWINTRACK_LLVM_EXTENSIONS "Use LLVM's extensions of OpenMP, for speed and unified memory" ${chooses_images})
if(TWINTRACK_LLVM_EXTENSIONS AND NOT chooses_images)
  message(FATAL_ERROR "TWINTRACK_LLVM_EXTENSIONS needs Clang 19 or later and empty TWINTRACK_OFFLOAD_FLAGS, but this is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} with '${TWINTRACK_OFFLOAD_FLAGS}'. "
    "For standard OpenMP, give -DTWINTRACK_LLVM_EXTENSIONS=OFF.")
endif()

add_library(twintrack_openmp INTERFACE)
target_link_libraries(twintrack_openmp INTERFACE twintrack_parallel ${CMAKE_DL_LIBS})

set(TWINTRACK_GPU_ARCHITECTURES "")
if(chooses_images)
  include(${CMAKE_CURRENT_LIST_DIR}/OffloadClang.cmake)
else()
  include(${CMAKE_CURRENT_LIST_DIR}/OffloadOther.cmake)
endif()
set(TWINTRACK_GPU_ARCHITECTURES "${TWINTRACK_GPU_ARCHITECTURES}" CACHE INTERNAL "The GPU images that CMake has chosen")

# LLVM 19's OpenMP pass silently loses additions that a loop makes to a member of a local struct in device code.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(twintrack_openmp INTERFACE "SHELL:-mllvm -openmp-opt-disable")
endif()

function(twintrack_has_device_code target)
  # Only Clang has to be told that the host's architecture is not the GPU's.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set_target_properties(${target} PROPERTIES TWINTRACK_HAS_DEVICE_CODE ON)
  endif()
  target_link_libraries(${target} PRIVATE twintrack_openmp)
endfunction()
