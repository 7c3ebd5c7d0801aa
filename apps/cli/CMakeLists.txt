find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp)
add_executable(twintrack ${sources} ${PROJECT_SOURCE_DIR}/runtime/processor_check.cpp)
if(TARGET twintrack_mpi)
  add_dependencies(twintrack twintrack_mpi)
endif()
target_compile_definitions(twintrack PRIVATE
  TWINTRACK_VERSION="${PROJECT_VERSION}" TWINTRACK_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
target_link_libraries(twintrack PRIVATE
  twintrack_calibration twintrack_validation twintrack_files CLI11::CLI11 nlohmann_json::nlohmann_json)
# Optimising CLI11 takes longer than all the rest, and gains nothing.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
