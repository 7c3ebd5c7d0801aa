# Gives twintrack_openmp the OpenMP of any compiler, and the user's TWINTRACK_OFFLOAD_FLAGS.

find_package(OpenMP COMPONENTS CXX)
if(NOT OpenMP_CXX_FOUND)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} has no working OpenMP. Install its runtime, or give -DTWINTRACK_OFFLOAD=OFF "
    "for the serial reference alone.")
endif()
foreach(setting TWINTRACK_NVIDIA_ARCHITECTURES TWINTRACK_AMD_ARCHITECTURES TWINTRACK_CUDA_PATH)
  if(${setting} AND NOT ${setting} STREQUAL "default")
    message(WARNING "${setting} has no effect: in this build, TWINTRACK_OFFLOAD_FLAGS alone chooses the GPU images.")
  endif()
endforeach()
if(TWINTRACK_OFFLOAD_FLAGS MATCHES "-Ofast|-ffast-math|-funsafe-math|-fassociative-math|-freciprocal-math")
  message(FATAL_ERROR "TWINTRACK_OFFLOAD_FLAGS has '${CMAKE_MATCH_0}', which breaks bit identity. Remove it.")
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  if(NOT TWINTRACK_OFFLOAD_FLAGS)
    # Left to itself, GCC builds for every GPU whose compiler happens to be installed.
    set(TWINTRACK_OFFLOAD_FLAGS -foffload=disable)
  elseif(TWINTRACK_OFFLOAD_FLAGS MATCHES nvptx)
    message(WARNING "GCC 12 lets NVIDIA's assembler fuse multiplications and additions, which breaks bit identity. "
      "Use Clang 19: twintrack refuses a GPU that does so.")
  endif()
endif()

set(gpu_images "its compiler's defaults")
if(TWINTRACK_OFFLOAD_FLAGS)
  string(REGEX REPLACE "[\"\\;]" "" gpu_images "those of ${TWINTRACK_OFFLOAD_FLAGS}")
  target_compile_options(twintrack_openmp INTERFACE "SHELL:${TWINTRACK_OFFLOAD_FLAGS}")
endif()
message(STATUS "GPU images: ${gpu_images}")

# Images are compiled when the library is linked, so the linker needs the flags too.
target_link_options(twintrack_openmp INTERFACE
  "SHELL:${OpenMP_CXX_FLAGS} ${TWINTRACK_OFFLOAD_FLAGS}" -ffp-contract=off -fno-math-errno)
target_link_libraries(twintrack_openmp INTERFACE OpenMP::OpenMP_CXX)
