if(TWINTRACK_OFFLOAD)
  twintrack_add_test(offload twintrack_reference twintrack_offload_loader)
  add_subdirectory(standard)
endif()
