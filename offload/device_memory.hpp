// The kinds of memory of an offload stream.
#pragma once

#include <cstddef>

#include "reference_cpu/executor/memory.hpp"

namespace twintrack::offload {

/// Memory that only kernels use.
class DeviceMemory final : public BlockSource {
 public:
  explicit DeviceMemory(int device) : device_(device) {}

  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;

 private:
  int device_;
};

/// Memory with one address on the host and on the device.
class UnifiedMemory final : public BlockSource {
 public:
  explicit UnifiedMemory(int device) : device_(device) {}

  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;

 private:
  int device_;
};

/// Host memory, pinned if possible, mapped to a mirror on the device.
class StagingMemory final : public BlockSource {
 public:
  explicit StagingMemory(int device) : device_(device) {}

  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
  void* mirror_of(const void* staged) const;

 private:
  int device_;
};

/// The part of a Device that supplies memory.
class StreamMemory {
 public:
  explicit StreamMemory(int device) : memory_(device), unified_(device), staging_(device) {}

  BlockSource& memory() { return memory_; }
  BlockSource& unified() { return unified_; }
  BlockSource& staging() { return staging_; }
  template <class T>
  T* device_address(T* staged) const {
    return static_cast<T*>(staging_.mirror_of(staged));
  }

 private:
  DeviceMemory memory_;
  UnifiedMemory unified_;
  StagingMemory staging_;
};

}  // namespace twintrack::offload
