# One libFuzzer program for all targets. scripts/fuzz runs it, and the tests replay its seeds.
option(TWINTRACK_FUZZ "Instrument the readers for libFuzzer, as scripts/fuzz does" OFF)
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LINK_OPTIONS -fsanitize=fuzzer)
check_cxx_source_compiles([[
#include <fuzzer/FuzzedDataProvider.h>
extern "C" int LLVMFuzzerTestOneInput(const uint8_t*, size_t) { return 0; }
]] TWINTRACK_HAS_LIBFUZZER)
if(NOT TWINTRACK_HAS_LIBFUZZER)
  message(STATUS "This Clang has no libFuzzer, so the fuzz targets are left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(fuzz ${sources})
target_compile_definitions(fuzz PRIVATE TWINTRACK_SOURCE_DIR="${PROJECT_SOURCE_DIR}" ${TWINTRACK_HEPMC3_DEFINITION})
target_compile_options(fuzz PRIVATE -O0)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz PRIVATE twintrack_calibration twintrack_reference)
if(TWINTRACK_FUZZ)
  foreach(library twintrack_core twintrack_io twintrack_validation twintrack_calibration)
    target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
endif()

foreach(target csv acts toml geometry tables hdf5 checkpoint hepmc)
  add_test(NAME fuzz_${target} COMMAND fuzz --target=${target} --folder=${target} -runs=0)
endforeach()
