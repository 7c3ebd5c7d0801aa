#include "benchmarks/cuda/device.hpp"

#include <stdexcept>
#include <string>

namespace twintrack::cuda {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

std::byte* DeviceMemory::acquire(std::size_t bytes) {
  void* block = nullptr;
  if (cudaMalloc(&block, bytes) == cudaSuccess) return static_cast<std::byte*>(block);
  cudaGetLastError();
  return nullptr;
}

void DeviceMemory::release(std::byte* block, std::size_t /*bytes*/) { cudaFree(block); }

std::byte* StagingMemory::acquire(std::size_t bytes) {
  std::byte* const mirror = mirrors_.acquire(bytes);
  if (mirror == nullptr) return nullptr;
  void* host = nullptr;
  check(cudaMallocHost(&host, bytes));
  return blocks_.emplace_back(Block{static_cast<std::byte*>(host), mirror, bytes}).host;
}

void StagingMemory::release(std::byte* block, std::size_t bytes) {
  mirrors_.release(mirror_of(block), bytes);
  cudaFreeHost(block);
  std::erase_if(blocks_, [&](const Block& held) { return held.host == block; });
}

std::byte* StagingMemory::mirror_of(const void* staged) const {
  const auto* const address = static_cast<const std::byte*>(staged);
  for (const Block& block : blocks_) {
    if (address >= block.host && address < block.host + block.bytes) return block.device + (address - block.host);
  }
  return nullptr;
}

Device::Device() { check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }

Device::~Device() {
  cudaStreamDestroy(stream_);
  cudaFree(scratch_);
}

BlockSource& Device::unified() { throw std::logic_error("the CUDA baseline has no unified memory"); }

void Device::run_on_host(bool on_host) {
  if (on_host) throw std::logic_error("the CUDA baseline runs nothing on the host");
}

void Device::to_device(std::byte* staged, std::size_t bytes) {
  check(cudaMemcpyAsync(device_address(staged), staged, bytes, cudaMemcpyHostToDevice, stream_));
}

void Device::to_host(std::byte* staged, std::size_t bytes) {
  check(cudaMemcpyAsync(staged, device_address(staged), bytes, cudaMemcpyDeviceToHost, stream_));
}

void Device::wait() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(stream_));
}

}  // namespace twintrack::cuda
