#include "offload/llvm/chain.hpp"

namespace twintrack::offload {

void Chain::to_device(std::byte* first, std::size_t bytes) {
  [[maybe_unused]] char* const link = &link_;
  const int device = device_;
#pragma omp target update to(first[0 : bytes]) device(device) nowait depend(inout : *link)
}

void Chain::to_host(std::byte* first, std::size_t bytes) {
  [[maybe_unused]] char* const link = &link_;
  const int device = device_;
#pragma omp target update from(first[0 : bytes]) device(device) nowait depend(inout : *link)
}

void Chain::wait() {
#pragma omp taskwait
}

}  // namespace twintrack::offload
