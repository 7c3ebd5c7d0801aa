file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(twintrack_core STATIC ${sources})
target_link_libraries(twintrack_core PUBLIC twintrack_options)
