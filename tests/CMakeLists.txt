find_package(Boost REQUIRED COMPONENTS unit_test_framework)

add_library(twintrack_test_main STATIC main.cpp)
target_compile_definitions(twintrack_test_main PUBLIC BOOST_TEST_DYN_LINK TWINTRACK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(twintrack_test_main PUBLIC twintrack_options Boost::unit_test_framework)

# Builds the calling folder's sources into bin/test_NAME, linked to the libraries that follow.
function(twintrack_add_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE twintrack_test_main ${ARGN})
  # The work is in the libraries, and optimising Boost's macros would take longer than the tests do.
  target_compile_options(test_${name} PRIVATE $<IF:$<BOOL:${TWINTRACK_SANITIZE}>,-O0,-O1>)
  add_test(NAME ${name} COMMAND test_${name} --report_level=short)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
