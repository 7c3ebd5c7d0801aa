# What every executor builds on: its memory, its statistics and its output.
find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS executor/*.cpp)
add_library(twintrack_executor STATIC ${sources})
target_link_libraries(twintrack_executor PUBLIC twintrack_core Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(twintrack_reference STATIC ${sources})
target_link_libraries(twintrack_reference PUBLIC twintrack_executor)
set_target_properties(twintrack_reference PROPERTIES UNITY_BUILD OFF)  # the methods share little
