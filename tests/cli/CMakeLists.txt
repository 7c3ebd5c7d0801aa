find_package(nlohmann_json REQUIRED)

function(twintrack_has_h5py result python)
  execute_process(COMMAND ${python} -c "import h5py" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(TWINTRACK_PYTHON python3 VALIDATOR twintrack_has_h5py)
if(NOT TWINTRACK_PYTHON)
  message(STATUS "No python3 has h5py, so the suite h5py of test_cli will fail")
endif()

twintrack_add_test(cli twintrack_validation nlohmann_json::nlohmann_json)
add_dependencies(test_cli twintrack)
target_compile_definitions(test_cli PRIVATE TWINTRACK_PYTHON="${TWINTRACK_PYTHON}"
  TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" TWINTRACK_HAS_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}>)
