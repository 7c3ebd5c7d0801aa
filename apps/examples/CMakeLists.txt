# A project of its own that uses twintrack: an installed one, or with TWINTRACK_GIT one that it fetches and builds.
cmake_minimum_required(VERSION 3.25)
project(twintrack_examples LANGUAGES CXX)

set(TWINTRACK_GIT "" CACHE STRING "The URL of twintrack's repository; empty to use an installed package")
set(TWINTRACK_GIT_TAG main CACHE STRING "The commit, tag or branch to fetch")
if(TWINTRACK_GIT)
  include(FetchContent)
  FetchContent_Declare(twintrack GIT_REPOSITORY ${TWINTRACK_GIT} GIT_TAG ${TWINTRACK_GIT_TAG})
  FetchContent_MakeAvailable(twintrack)
else()
  find_package(twintrack 0.1 REQUIRED)
endif()

foreach(example from_memory from_file from_columns)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE twintrack::twintrack)
endforeach()
