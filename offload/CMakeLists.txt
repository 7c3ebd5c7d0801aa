# The parallel executor's own sources have no OpenMP, so that tests can give it another device.
add_library(twintrack_parallel STATIC cuda_driver.cpp executor/size_history.cpp executor/staging_copy.cpp)
target_link_libraries(twintrack_parallel PUBLIC twintrack_executor ${CMAKE_DL_LIBS})

add_library(twintrack_offload_loader STATIC loader/loader.cpp loader/unusable_cards.cpp)
target_link_libraries(twintrack_offload_loader PUBLIC twintrack_parallel)
set(gpu_images none)

if(TWINTRACK_OFFLOAD)
  include(${PROJECT_SOURCE_DIR}/cmake/OffloadToolchain.cmake)

  # The executor without the methods, which tests and benchmarks of the primitives link too.
  function(add_device_library dialect)
    file(GLOB sources CONFIGURE_DEPENDS ${dialect}/*.cpp)
    add_library(twintrack_offload_${dialect} OBJECT EXCLUDE_FROM_ALL
      chain.cpp device_memory.cpp discovery.cpp task_lanes.cpp trial.cpp ${sources})
    twintrack_has_device_code(twintrack_offload_${dialect})
    set_target_properties(twintrack_offload_${dialect} PROPERTIES UNITY_BUILD ON)  # each file is compiled once per image
  endfunction()
  add_device_library(standard)
  if(TWINTRACK_LLVM_EXTENSIONS)
    add_device_library(llvm)
    target_compile_definitions(twintrack_offload_llvm PUBLIC TWINTRACK_LLVM_EXTENSIONS)
    add_library(twintrack_offload_device ALIAS twintrack_offload_llvm)
  else()
    add_library(twintrack_offload_device ALIAS twintrack_offload_standard)
  endif()

  file(GLOB methods CONFIGURE_DEPENDS methods/*.cpp)
  add_library(twintrack_offload MODULE plugin.cpp ${methods})
  twintrack_has_device_code(twintrack_offload)
  target_link_libraries(twintrack_offload PRIVATE twintrack_offload_device)
  target_link_options(twintrack_offload PRIVATE LINKER:-Bsymbolic LINKER:-z,defs)
  add_dependencies(twintrack_offload_loader twintrack_offload)
endif()

target_compile_definitions(twintrack_offload_loader PRIVATE TWINTRACK_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}>)
foreach(target twintrack_parallel twintrack_offload_loader)
  target_compile_definitions(${target} PRIVATE TWINTRACK_GPU_IMAGES="${gpu_images}")
endforeach()
