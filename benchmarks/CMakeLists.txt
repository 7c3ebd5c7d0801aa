find_package(benchmark REQUIRED)

foreach(name throughput frames time_frame)
  add_executable(benchmark_${name} ${name}.cpp)
  target_link_libraries(benchmark_${name} PRIVATE
    twintrack_validation twintrack_io twintrack_reference twintrack_offload_loader benchmark::benchmark)
endforeach()
