file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(twintrack_reference STATIC ${sources})
target_link_libraries(twintrack_reference PUBLIC twintrack_core)
set_target_properties(twintrack_reference PROPERTIES UNITY_BUILD OFF)  # the methods share little
