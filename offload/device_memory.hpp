// The kinds of memory of an offload stream.
#pragma once

#include <cstddef>
#include <memory>

#include "reference_cpu/executor/memory.hpp"

namespace twintrack::offload {

/// Memory that only kernels use.
class DeviceMemory : public BlockSource {
 public:
  explicit DeviceMemory(int device);

  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
  void fetch(void* to, const void* on_device, std::size_t bytes) const override;

 protected:
  int device_;
};

/// Memory with one address on the host and on the device.
class UnifiedMemory final : public DeviceMemory {
 public:
  using DeviceMemory::DeviceMemory;

  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
};

/// Host memory, pinned if possible, mapped to a mirror on the device.
class StagingMemory final : public DeviceMemory {
 public:
  using DeviceMemory::DeviceMemory;

  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
  std::byte* device_address(std::byte* staged) const override;
  void send_to_mirror(std::byte* staged, std::size_t bytes) const override;
};

/// The part of a Device that supplies memory.
class StreamMemory {
 public:
  explicit StreamMemory(int device) : device_(device), memory_(device), unified_(device) {}

  BlockSource& memory() { return memory_; }
  BlockSource& unified() { return unified_; }
  /// Opens a source of staging: mapped memory if `mirrored`, and else unified memory. It may outlive the stream.
  std::unique_ptr<BlockSource> open_staging(bool mirrored) const;

 private:
  int device_;
  DeviceMemory memory_;
  UnifiedMemory unified_;
};

}  // namespace twintrack::offload
