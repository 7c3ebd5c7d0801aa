# The flags that every target shares, as the interface library twintrack_options.

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12
   OR CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} lacks parts of C++20 and OpenMP that twintrack "
    "uses. Give -DCMAKE_CXX_COMPILER a Clang from 19 on, or a GCC from 12 on.")
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH "$ORIGIN/../lib")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(flag_variables CMAKE_CXX_FLAGS CMAKE_EXE_LINKER_FLAGS CMAKE_SHARED_LINKER_FLAGS CMAKE_MODULE_LINKER_FLAGS)
foreach(configuration ${CMAKE_BUILD_TYPE} ${CMAKE_CONFIGURATION_TYPES})
  string(TOUPPER CMAKE_CXX_FLAGS_${configuration} variable)
  list(APPEND flag_variables ${variable})
endforeach()

add_library(twintrack_options INTERFACE)
if(PROJECT_IS_TOP_LEVEL)
  foreach(variable ${flag_variables})
    if("${${variable}}" MATCHES "-Ofast|-ffp-model=fast|-f(fast|unsafe|associative|reciprocal|finite)-math[a-z-]*")
      message(FATAL_ERROR "${variable} has '${CMAKE_MATCH_0}', which breaks bit identity. Remove it.")
    endif()
  endforeach()
else()
  include(${CMAKE_CURRENT_LIST_DIR}/Subproject.cmake)
endif()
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
