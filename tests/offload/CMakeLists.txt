if(TWINTRACK_OFFLOAD)
  add_library(twintrack_device_checks SHARED device_checks.cpp)
  twintrack_has_device_code(twintrack_device_checks)
  target_link_libraries(twintrack_device_checks PRIVATE twintrack_offload_device)

  add_executable(test_offload devices_test.cpp)
  target_link_libraries(test_offload PRIVATE twintrack_test_main twintrack_device_checks)
  add_test(NAME offload COMMAND test_offload --report_level=short)
endif()
