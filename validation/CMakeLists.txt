file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# The oracles need Eigen, which is slow to compile, and only tests use them.
list(FILTER sources EXCLUDE REGEX "/validation/oracle/[^/]*$")
add_library(twintrack_validation STATIC ${sources})
find_package(nlohmann_json REQUIRED)
target_link_libraries(twintrack_validation PUBLIC twintrack_core $<TARGET_NAME_IF_EXISTS:twintrack_io>
                      nlohmann_json::nlohmann_json)
