# What `cmake --install` gives. Each file finds the others by a relative path, so the tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The command and the library load the modules by name alone. The folders of outside libraries, such as LLVM's runtime,
# follow the relative path.
foreach(target twintrack_library twintrack_offload twintrack_mpi)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  endif()
endforeach()
install(TARGETS twintrack_library EXPORT twintrack FILE_SET HEADERS INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
foreach(module twintrack_offload twintrack_mpi)
  if(TARGET ${module})
    install(TARGETS ${module} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endforeach()

# The library's interface needs no other package, so its targets are the whole configuration. The build folder serves
# find_package too.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/twintrack)
install(EXPORT twintrack NAMESPACE twintrack:: FILE twintrackConfig.cmake DESTINATION ${package_folder})
export(EXPORT twintrack NAMESPACE twintrack:: FILE ${PROJECT_BINARY_DIR}/twintrackConfig.cmake)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/twintrackConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/twintrackConfigVersion.cmake DESTINATION ${package_folder})

if(TARGET twintrack)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(twintrack PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET twintrack APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  install(TARGETS twintrack)
  install(DIRECTORY data/detectors DESTINATION ${CMAKE_INSTALL_DATADIR}/twintrack)
  # CMAKE_INSTALL_DOCDIR would be a parent project's own.
  set(manual_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/twintrack)
  install(FILES README.md DESTINATION ${manual_folder})
  install(DIRECTORY docs apps/examples DESTINATION ${manual_folder})
endif()
