// A device for ParallelExecutor that exposes order dependence and uninitialised reads without a GPU: it runs items in
// a shuffled order, and fills every new or freed buffer with garbage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <numeric>
#include <random>
#include <vector>

#include "offload/executor/chunked_primitives.hpp"
#include "offload/executor/parallel_executor.hpp"
#include "reference_cpu/serial_atomics.hpp"

namespace twintrack::test {

class PoisonedMemory : public HostMemory {
 public:
  explicit PoisonedMemory(std::uint8_t poison) : poison_(poison) {}

  void on_lend(std::byte* first, std::size_t bytes) override {
    HostMemory::on_lend(first, bytes);
    if (bytes != 0) std::memset(first, poison_, bytes);
  }

 protected:
  std::uint8_t poison_;
};

/// Host blocks with a separate mirror, so that a missing transfer shows.
class MirroredMemory final : public PoisonedMemory {
 public:
  using PoisonedMemory::PoisonedMemory;

  std::byte* acquire(std::size_t bytes) override {
    std::byte* const block = HostMemory::acquire(bytes);
    mirrors_[block].resize(bytes);
    return block;
  }
  void release(std::byte* block, std::size_t bytes) override {
    mirrors_.erase(block);
    HostMemory::release(block, bytes);
  }
  void on_lend(std::byte* first, std::size_t bytes) override {
    PoisonedMemory::on_lend(first, bytes);
    std::memset(mirror_of(first), poison_, bytes);
  }
  std::byte* mirror_of(std::byte* staged) {
    auto& [block, mirror] = *std::prev(mirrors_.upper_bound(staged));
    return mirror.data() + (staged - block);
  }

 private:
  std::map<std::byte*, std::vector<std::byte>> mirrors_;
};

class ShuffledDevice {
 public:
  using Atomics = SerialAtomics;

  /// Odd seeds poison with NaNs and huge indices, even seeds with large finite numbers.
  explicit ShuffledDevice(unsigned seed) : random_(seed), memory_(poison(seed)), staging_(poison(seed)) {}

  BlockSource& memory() { return memory_; }
  BlockSource& unified() { return memory_; }
  BlockSource& staging() { return staging_; }
  template <class T>
  T* device_address(T* staged) {
    return reinterpret_cast<T*>(staging_.mirror_of(reinterpret_cast<std::byte*>(staged)));
  }

  void to_device(std::byte* staged, std::size_t bytes) { std::memcpy(staging_.mirror_of(staged), staged, bytes); }
  void to_host(std::byte* staged, std::size_t bytes) { std::memcpy(staged, staging_.mirror_of(staged), bytes); }
  static void wait() {}
  static void run_on_host(bool /*on_host*/) {}

  template <class Kernel>
  void launch(const Extent& extent, const Kernel& kernel) {
    for (const Index i : shuffled(extent.size())) {
      if (i < extent.size()) kernel(i);  // as on a GPU, items that start after a halt do nothing
    }
  }

  void scan(const ScanStep& step) { chunked_scan(*this, step, most_chunks(step.extent.count.bound)); }
  template <class Key>
  void radix_pass(const RadixStep<Key>& step) {
    chunked_radix_pass(*this, step, most_chunks(step.extent.count.bound));
  }

 private:
  static std::uint8_t poison(unsigned seed) { return seed % 2 == 1 ? 0xFF : 0x5A; }

  [[gnu::noinline]] std::vector<Index> shuffled(Index size) {
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random_);
    return order;
  }

  std::mt19937 random_;
  PoisonedMemory memory_;
  MirroredMemory staging_;
};

using ShuffledExecutor = ParallelExecutor<ShuffledDevice>;

}  // namespace twintrack::test
