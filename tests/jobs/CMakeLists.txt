find_package(nlohmann_json REQUIRED)
twintrack_add_test(jobs twintrack_io nlohmann_json::nlohmann_json)
target_compile_options(test_jobs PRIVATE -O0)
add_dependencies(test_jobs twintrack)
target_compile_definitions(test_jobs PRIVATE
  TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" TWINTRACK_HAS_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}>
  TWINTRACK_HAS_MPI=$<TARGET_EXISTS:twintrack_mpi> TWINTRACK_MPIEXEC="${MPIEXEC_EXECUTABLE}")
