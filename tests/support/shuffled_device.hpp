// A device for ParallelExecutor that exposes order dependence and uninitialised reads without a GPU: it runs items in
// a shuffled order, and fills every new or freed buffer with garbage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <random>
#include <vector>

#include "offload/executor/chunked_primitives.hpp"
#include "offload/executor/parallel_executor.hpp"
#include "reference_cpu/serial_atomics.hpp"
#include "shared/core/lockstep.hpp"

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

/// Host blocks with a separate mirror, so that a missing transfer shows. All of them know each other's blocks.
class MirroredMemory final : public PoisonedMemory {
 public:
  using PoisonedMemory::PoisonedMemory;

  std::byte* acquire(std::size_t bytes) override {
    std::byte* const block = HostMemory::acquire(bytes);
    const std::scoped_lock lock(mutex);
    mirrors[block].resize(bytes);
    return block;
  }
  void release(std::byte* block, std::size_t bytes) override {
    const std::scoped_lock lock(mutex);
    mirrors.erase(block);
    HostMemory::release(block, bytes);
  }
  void on_lend(std::byte* first, std::size_t bytes) override {
    PoisonedMemory::on_lend(first, bytes);
    std::memset(mirror_of(first), poison_, bytes);
  }
  std::byte* device_address(std::byte* staged) const override { return mirror_of(staged); }
  void send_to_mirror(std::byte* staged, std::size_t bytes) const override {
    std::memcpy(mirror_of(staged), staged, bytes);
  }

  static std::byte* mirror_of(std::byte* staged) {
    const std::scoped_lock lock(mutex);
    auto& [block, mirror] = *std::prev(mirrors.upper_bound(staged));
    return mirror.data() + (staged - block);
  }

 private:
  static inline std::mutex mutex;
  static inline std::map<std::byte*, std::vector<std::byte>> mirrors;
};

/// As offload::Chain, but all work is done at once.
struct ImmediateChain {
  static void then(const auto& work) { work(); }
  static void to_device(std::byte* staged, std::size_t bytes, const void* from) {
    if (from != nullptr) std::memcpy(staged, from, bytes);
    std::memcpy(MirroredMemory::mirror_of(staged), staged, bytes);
  }
  static void to_host(std::byte* staged, std::size_t bytes) {
    std::memcpy(staged, MirroredMemory::mirror_of(staged), bytes);
  }
  static void wait() {}
};

class ShuffledDevice {
 public:
  using Atomics = SerialAtomics;
  using Lockstep = NoLockstep;

  /// Odd seeds poison with NaNs and huge indices, even seeds with large finite numbers.
  explicit ShuffledDevice(unsigned seed) : random_(seed), poison_(seed % 2 == 1 ? 0xFF : 0x5A), memory_(poison_) {}

  BlockSource& memory() { return memory_; }
  BlockSource& unified() { return memory_; }
  std::unique_ptr<BlockSource> open_staging(bool mirrored) const {
    if (mirrored) return std::make_unique<MirroredMemory>(poison_);
    return std::make_unique<PoisonedMemory>(poison_);
  }

  static ImmediateChain chain() { return {}; }
  static void run_on_host(bool /*on_host*/) {}
  /// The executor treats the two kinds of device a little differently, so the seed picks one.
  bool on_gpu() const { return poison_ == 0xFF; }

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
  [[gnu::noinline]] std::vector<Index> shuffled(Index size) {
    std::vector<Index> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), random_);
    return order;
  }

  std::mt19937 random_;
  std::uint8_t poison_;
  PoisonedMemory memory_;
};

using ShuffledExecutor = ParallelExecutor<ShuffledDevice>;

}  // namespace twintrack::test
