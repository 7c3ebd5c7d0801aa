file(GLOB sources CONFIGURE_DEPENDS scheduling/*.cpp)
add_library(twintrack_scheduling STATIC ${sources})
target_link_libraries(twintrack_scheduling PUBLIC twintrack_io twintrack_reference twintrack_offload_loader)

# libtwintrack, which is the same target twintrack::twintrack in a parent's build and after find_package.
file(GLOB sources CONFIGURE_DEPENDS api/*.cpp)
add_library(twintrack_library SHARED ${sources} processor_check.cpp)
add_library(twintrack::twintrack ALIAS twintrack_library)
target_sources(twintrack_library PUBLIC
  FILE_SET HEADERS BASE_DIRS include FILES include/twintrack/twintrack.hpp)
target_compile_features(twintrack_library PUBLIC cxx_std_17)
target_compile_definitions(twintrack_library PRIVATE TWINTRACK_USES_INTERNALS TWINTRACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(twintrack_library PRIVATE twintrack_scheduling)
target_link_options(twintrack_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
# A minor release may add members to the public structs, so it has a name of its own.
set_target_properties(twintrack_library PROPERTIES
  OUTPUT_NAME twintrack EXPORT_NAME twintrack
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD_BATCH_SIZE 0
  BUILD_RPATH "$ORIGIN" LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
