// Preloaded, this makes LLVM's runtime keep no mirrors, as it does by itself on an MI300A under HSA_XNACK=1.
#pragma omp requires unified_shared_memory

void make_the_requirement_known() {
#pragma omp target
  {
  }
}
