// Where an arena's memory comes from, and how much it may take.
#pragma once

#include <cstddef>
#include <cstring>
#include <limits>
#include <mutex>

namespace twintrack {

/// Alignment of every buffer: a multiple of the cache lines and memory transactions of CPUs and GPUs [bytes].
inline constexpr std::size_t kBufferAlignment = 256;

/// A limit on the bytes that several arenas hold together. Thread-safe.
class MemoryBudget {
 public:
  static constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

  explicit MemoryBudget(std::size_t limit = kUnlimited) : limit_(limit) {}

  [[nodiscard]] bool try_take(std::size_t bytes);
  void give_back(std::size_t bytes);

  /// Returns the limit that held before.
  std::size_t set_limit(std::size_t limit);
  std::size_t held() const;
  std::size_t unclaimed() const;
  /// Returns the most bytes held since the last call.
  std::size_t take_peak();

 private:
  mutable std::mutex mutex_;
  std::size_t limit_;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
};

enum class MemoryKind {
  kHost,
  kDevice,
  kStaging,  ///< on the host, with a mirror on the device
  kUnified   ///< one address for both; pages move to whichever uses them
};

/// An allocator of large blocks, on the host or on a device.
class BlockSource {
 public:
  virtual ~BlockSource() = default;

  /// Returns a block that is aligned to at least 16 bytes, or null if there is no memory.
  virtual std::byte* acquire(std::size_t bytes) = 0;
  virtual void release(std::byte* block, std::size_t bytes) = 0;

  /// Sources of staging memory override these three: the device's address for part of a block, and blocking copies to
  /// and from the device.
  virtual std::byte* device_address(std::byte* staged) const { return staged; }
  virtual void send_to_mirror(std::byte* /*staged*/, std::size_t /*bytes*/) const {}
  virtual void fetch(void* to, const void* on_device, std::size_t bytes) const { std::memcpy(to, on_device, bytes); }

  /// Debugging hooks, which are called when part of a block goes into use or out of it.
  virtual void on_lend(std::byte* /*first*/, std::size_t /*bytes*/) {}
  virtual void on_return(std::byte* /*first*/, std::size_t /*bytes*/) {}
};

/// Plain host memory. Under AddressSanitizer, only the parts in use are accessible.
class HostMemory : public BlockSource {
 public:
  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
  void on_lend(std::byte* first, std::size_t bytes) override;
  void on_return(std::byte* first, std::size_t bytes) override;

  /// The machine's memory; 0 if unknown [bytes].
  static std::size_t installed_bytes();
};

}  // namespace twintrack
