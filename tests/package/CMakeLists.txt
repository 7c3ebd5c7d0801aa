# Built only on request, but clang-tidy reads them.
foreach(example from_memory from_file from_columns)
  add_executable(example_${example} EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/apps/examples/${example}.cpp)
  target_link_libraries(example_${example} PRIVATE twintrack::twintrack)
endforeach()

# These build with g++ whatever made the package, so one build's tests suffice.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR TWINTRACK_SANITIZE)
  return()
endif()
set(routes installed fetched)
if(TWINTRACK_DPKG_SHLIBDEPS)
  list(APPEND routes debian)
endif()
foreach(route ${routes})
  add_test(NAME package_${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${route}.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
    ${CMAKE_INSTALL_LIBDIR} $<IF:$<BOOL:${TWINTRACK_OFFLOAD}>,host,auto>)
endforeach()
# Installing writes its manifest into the build folder.
set_tests_properties(package_installed PROPERTIES RESOURCE_LOCK install)
if(TEST package_debian)
  set_tests_properties(package_debian PROPERTIES RESOURCE_LOCK install)
endif()
set_tests_properties(package_fetched PROPERTIES COST 100)  # the longest test starts first
