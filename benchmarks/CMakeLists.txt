find_package(benchmark REQUIRED)
set(TWINTRACK_CUDA_BASELINE "" CACHE PATH "A whole CUDA 12 toolkit, to build the benchmarks' CUDA baseline; empty for none")

add_library(twintrack_measure STATIC cycle.cpp measure.cpp)
target_link_libraries(twintrack_measure PUBLIC
  twintrack_validation twintrack_api benchmark::benchmark)
if(TWINTRACK_CUDA_BASELINE)
  add_subdirectory(cuda)
  target_link_libraries(twintrack_measure PUBLIC twintrack_cuda)
endif()

foreach(name throughput frames time_frame plain_io repeat_events false_alarms)
  add_executable(benchmark_${name} ${name}.cpp)
  target_link_libraries(benchmark_${name} PRIVATE twintrack_measure)
endforeach()

if(TWINTRACK_OFFLOAD)
  add_executable(benchmark_primitives primitives.cpp)
  twintrack_has_device_code(benchmark_primitives)
  target_link_libraries(benchmark_primitives PRIVATE twintrack_offload_device twintrack_measure)
endif()
