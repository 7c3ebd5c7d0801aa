file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The oracles need Eigen, which is slow to compile, and only tests use them.
list(FILTER sources EXCLUDE REGEX "/validation/oracle/[^/]*$")
add_library(twintrack_validation STATIC ${sources})
find_package(nlohmann_json REQUIRED)
target_link_libraries(twintrack_validation PUBLIC twintrack_core $<TARGET_NAME_IF_EXISTS:twintrack_io>
                      nlohmann_json::nlohmann_json)

if(TWINTRACK_TESTS)
  find_package(Eigen3 REQUIRED NO_MODULE)
  file(GLOB oracle_sources CONFIGURE_DEPENDS oracle/*.cpp)
  add_library(twintrack_oracle STATIC ${oracle_sources})
  target_link_libraries(twintrack_oracle PUBLIC twintrack_options PRIVATE Eigen3::Eigen)
  # The matrices are small, and vector code would only lengthen the build.
  target_compile_definitions(twintrack_oracle PRIVATE EIGEN_DONT_VECTORIZE)
endif()
