#include "benchmarks/cuda/device.hpp"

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "offload/executor/staging_copy.hpp"

namespace twintrack::cuda {
namespace {

/// Of every pinned block, whichever source gave it.
std::map<std::byte*, std::byte*> mirrors;
std::mutex mirrors_mutex;

}  // namespace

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

void DeviceMemory::fetch(void* to, const void* on_device, std::size_t bytes) const {
  check(cudaMemcpy(to, on_device, bytes, cudaMemcpyDeviceToHost));
}

std::byte* StagingMemory::acquire(std::size_t bytes) {
  std::byte* const mirror = DeviceMemory::acquire(bytes);
  if (mirror == nullptr) return nullptr;
  void* host = nullptr;
  check(cudaMallocHost(&host, bytes));
  const std::scoped_lock lock(mirrors_mutex);
  return mirrors.insert_or_assign(static_cast<std::byte*>(host), mirror).first->first;
}

void StagingMemory::release(std::byte* block, std::size_t bytes) {
  const std::scoped_lock lock(mirrors_mutex);
  DeviceMemory::release(mirrors.extract(block).mapped(), bytes);
  cudaFreeHost(block);
}

std::byte* StagingMemory::device_address(std::byte* staged) const {
  const std::scoped_lock lock(mirrors_mutex);
  const auto& [block, mirror] = *std::prev(mirrors.upper_bound(staged));
  return mirror + (staged - block);
}

void StagingMemory::send_to_mirror(std::byte* staged, std::size_t bytes) const {
  check(cudaMemcpy(device_address(staged), staged, bytes, cudaMemcpyHostToDevice));
}

Device::Device() { check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }

Device::~Device() {
  cudaStreamDestroy(stream_);
  cudaFree(scratch_);
}

BlockSource& Device::unified() { throw std::logic_error("the CUDA baseline has no unified memory"); }

std::unique_ptr<BlockSource> Device::open_staging(bool mirrored) {
  if (!mirrored) unified();
  return std::make_unique<StagingMemory>();
}

void Device::run_on_host(bool on_host) {
  if (on_host) throw std::logic_error("the CUDA baseline runs nothing on the host");
}

void Device::to_device(std::byte* staged, std::size_t bytes, const void* from) {
  if (from != nullptr) offload::copy_past_caches(staged, static_cast<const std::byte*>(from), bytes);
  check(cudaMemcpyAsync(staging_.device_address(staged), staged, bytes, cudaMemcpyHostToDevice, stream_));
}

void Device::to_host(std::byte* staged, std::size_t bytes) {
  check(cudaMemcpyAsync(staged, staging_.device_address(staged), bytes, cudaMemcpyDeviceToHost, stream_));
}

void Device::wait() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(stream_));
}

}  // namespace twintrack::cuda
