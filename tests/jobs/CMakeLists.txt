find_package(nlohmann_json REQUIRED)
twintrack_add_test(jobs twintrack_files nlohmann_json::nlohmann_json)
target_compile_options(test_jobs PRIVATE -O0)
add_dependencies(test_jobs twintrack)
target_compile_definitions(test_jobs PRIVATE
  TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>" TWINTRACK_HAS_OFFLOAD=$<BOOL:${TWINTRACK_OFFLOAD}>
  TWINTRACK_HAS_MPI=$<TARGET_EXISTS:twintrack_mpi> TWINTRACK_MPIEXEC="${MPIEXEC_EXECUTABLE}")

if(TWINTRACK_OFFLOAD AND TWINTRACK_LLVM_EXTENSIONS)
  add_subdirectory(stand_ins)
  add_dependencies(test_jobs twintrack_zero_copy twintrack_cuda_stand_in)
  target_compile_definitions(test_jobs PRIVATE TWINTRACK_STAND_INS="${CMAKE_CURRENT_BINARY_DIR}/stand_ins"
    "TWINTRACK_HAS_SM_90=$<IN_LIST:sm_90,${TWINTRACK_GPU_ARCHITECTURES}>")
endif()
