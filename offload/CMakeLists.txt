add_library(twintrack_offload_loader STATIC loader/loader.cpp)
target_link_libraries(twintrack_offload_loader PUBLIC twintrack_core ${CMAKE_DL_LIBS})
set(gpu_images none)

if(TWINTRACK_OFFLOAD)
  include(${PROJECT_SOURCE_DIR}/cmake/OffloadToolchain.cmake)
  if(TWINTRACK_GPU_ARCHITECTURES)
    list(JOIN TWINTRACK_GPU_ARCHITECTURES ", " gpu_images)
  endif()

  # The executor without the methods, which tests and benchmarks of the primitives link too.
  add_library(twintrack_offload_device OBJECT chain.cpp cuda_driver.cpp device.cpp device_memory.cpp discovery.cpp)
  twintrack_has_device_code(twintrack_offload_device)
  set_target_properties(twintrack_offload_device PROPERTIES UNITY_BUILD ON)  # each file is compiled once per image

  file(GLOB methods CONFIGURE_DEPENDS methods/*.cpp)
  add_library(twintrack_offload MODULE plugin.cpp examine.cpp ${methods})
  twintrack_has_device_code(twintrack_offload)
  target_link_libraries(twintrack_offload PRIVATE twintrack_offload_device)
  target_link_options(twintrack_offload PRIVATE LINKER:-Bsymbolic LINKER:-z,defs)
  add_dependencies(twintrack_offload_loader twintrack_offload)
endif()

target_compile_definitions(twintrack_offload_loader PRIVATE
  TWINTRACK_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}> TWINTRACK_GPU_IMAGES="${gpu_images}")
