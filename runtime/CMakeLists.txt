file(GLOB sources CONFIGURE_DEPENDS scheduling/*.cpp)
add_library(twintrack_scheduling STATIC ${sources})
target_link_libraries(twintrack_scheduling PUBLIC twintrack_io twintrack_reference twintrack_offload_loader)

# The public interface. The command and the benchmarks link it statically, as they use io/ and validation/ besides.
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_library(twintrack_api STATIC ${sources})
target_include_directories(twintrack_api PUBLIC include)
target_compile_definitions(twintrack_api PUBLIC TWINTRACK_USES_INTERNALS PRIVATE TWINTRACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(twintrack_api PUBLIC twintrack_scheduling)
set_target_properties(twintrack_api PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD_BATCH_SIZE 0)

# libtwintrack, which is the same target twintrack::twintrack in a parent's build and after find_package.
add_library(twintrack_library SHARED processor_check.cpp)
add_library(twintrack::twintrack ALIAS twintrack_library)
target_sources(twintrack_library PUBLIC
  FILE_SET HEADERS BASE_DIRS include FILES include/twintrack/twintrack.hpp include/twintrack/columns.hpp)
target_compile_features(twintrack_library PUBLIC cxx_std_17)
target_link_libraries(twintrack_library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,twintrack_api>)
target_link_options(twintrack_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
# A minor release may add members to the public structs, so it has a name of its own.
set_target_properties(twintrack_library PROPERTIES
  OUTPUT_NAME twintrack EXPORT_NAME twintrack
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  BUILD_RPATH "$ORIGIN" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)

# Runs from file to file, alone or in MPI ranks. Only the command has them.
if(TWINTRACK_CLI OR TWINTRACK_TESTS OR TWINTRACK_BENCHMARKS)
  add_subdirectory(ranks/mpi)
  file(GLOB sources CONFIGURE_DEPENDS files/*.cpp ranks/*.cpp)
  add_library(twintrack_files STATIC ${sources})
  target_compile_definitions(twintrack_files PUBLIC TWINTRACK_MPI=$<TARGET_EXISTS:twintrack_mpi>)
  target_link_libraries(twintrack_files PUBLIC twintrack_api)
endif()
