# Checks of the build itself, as CMake scripts.
foreach(check cuda_pairing llvm_layouts core_includes)
  add_test(NAME ${check}
    COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/${check}.cmake)
endforeach()

if(TWINTRACK_GPU_ARCHITECTURES AND TWINTRACK_OFFLOAD)
  add_test(NAME gpu_images COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:twintrack_offload>
    "-DARCHITECTURES=${TWINTRACK_GPU_ARCHITECTURES}" -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu_images.cmake)
  add_test(NAME bare_kernels COMMAND ${CMAKE_COMMAND}
    "-DOBJECTS=$<TARGET_OBJECTS:twintrack_offload>;$<TARGET_OBJECTS:twintrack_offload_device>"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/bare_kernels.cmake)
endif()
