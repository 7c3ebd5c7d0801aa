if(NOT TARGET twintrack_python)
  return()
endif()
get_target_property(python twintrack_python TWINTRACK_INTERPRETER)
add_test(NAME python COMMAND ${python} -m pytest --quiet -p no:cacheprovider WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(python PROPERTIES COST 50
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;TWINTRACK_BUILD=${PROJECT_BINARY_DIR};OPENBLAS_NUM_THREADS=1")
