# The flags that every target shares, as the interface library twintrack_options.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")

if("${CMAKE_CXX_FLAGS}" MATCHES "-Ofast|-ffast-math|-funsafe-math|-fassociative-math|-freciprocal-math")
  message(FATAL_ERROR "CMAKE_CXX_FLAGS has '${CMAKE_MATCH_0}', which breaks bit identity. Remove it.")
endif()

add_library(twintrack_options INTERFACE)
target_compile_features(twintrack_options INTERFACE cxx_std_20)
target_include_directories(twintrack_options INTERFACE ${PROJECT_SOURCE_DIR})
# Contraction would round differently on each target. Without errno, a square root is one instruction.
target_compile_options(twintrack_options INTERFACE -ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow)
# In a unity build, GCC takes each source file for a header.
target_compile_options(twintrack_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
if(TWINTRACK_WERROR)
  target_compile_options(twintrack_options INTERFACE -Werror)
endif()

# Without x86-64-v3, each fused multiply-add is a library call.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT TWINTRACK_PORTABLE)
  set(TWINTRACK_HOST_ARCH -march=x86-64-v3)
  target_compile_definitions(twintrack_options INTERFACE TWINTRACK_NEEDS_X86_64_V3)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(host_only "SHELL:-Xarch_host ${TWINTRACK_HOST_ARCH}")
  endif()
  target_compile_options(twintrack_options INTERFACE
    "$<IF:$<BOOL:$<TARGET_PROPERTY:TWINTRACK_HAS_DEVICE_CODE>>,${host_only},${TWINTRACK_HOST_ARCH}>")
endif()

if(TWINTRACK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(twintrack_options INTERFACE ${sanitizers} -D_GLIBCXX_ASSERTIONS -DTWINTRACK_SANITIZE)
  target_link_options(twintrack_options INTERFACE ${sanitizers})
endif()
