find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

# Every description in data/detectors is compiled in, under its file's name.
file(GLOB descriptions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/data/detectors/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
set(entries "")
foreach(description ${descriptions})
  cmake_path(GET description STEM LAST_ONLY name)
  file(READ ${description} text)
  string(APPEND entries "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/builtin_detectors.inc CONTENT "@entries@" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(twintrack_io STATIC ${sources})
set_source_files_properties(events/checksum.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(twintrack_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(twintrack_io SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(twintrack_io
  PUBLIC twintrack_executor fmt::fmt
  PRIVATE HDF5::HDF5 tomlplusplus::tomlplusplus ZLIB::ZLIB ${XXHASH_LIBRARY})
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(twintrack_io PUBLIC FMT_DEPRECATED_HEAVY_CORE)  # or fmt/core.h lacks fmt::format
endif()
