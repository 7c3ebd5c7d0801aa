file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(twintrack_test_support STATIC ${sources})
target_link_libraries(twintrack_test_support PUBLIC twintrack_test_main twintrack_scheduling)
