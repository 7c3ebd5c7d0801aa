// A stack of buffers within a byte budget.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "reference_cpu/executor/memory.hpp"

namespace twintrack {

/// Buffers come from one main block. Those that do not fit get blocks of their own, and `reset` then grows the main
/// block to the peak, so that similar batches allocate nothing.
class Arena {
 public:
  struct Mark {
    std::size_t top;
    std::size_t spills;
  };

  Arena(BlockSource& source, MemoryBudget& budget) : source_(source), budget_(budget) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { release(); }

  /// The bytes that a buffer takes, with the padding that aligns the next one.
  static std::size_t padded_size(std::size_t bytes);
  /// Returns an uninitialised buffer. Throws OutOfMemory if the budget or the source is exhausted.
  std::byte* allocate(std::size_t bytes);
  /// Returns the unused rest of the main block, so that a buffer can be filled before its size is known. The next
  /// `allocate` starts there if it fits.
  std::span<std::byte> free_space();

  /// Whether a buffer lies in the main block, where one transfer can take it with its neighbours.
  bool is_in_main_block(const std::byte* buffer) const {
    return !std::less{}(buffer, main_.data()) && std::less{}(buffer, main_.data() + main_.size());
  }

  Mark mark() const { return {top_, spills_.size()}; }
  /// Frees all that was allocated since `mark`.
  void rewind(Mark mark);
  /// Frees every buffer and keeps the memory.
  void reset();
  /// Frees every buffer and returns the memory.
  void release();

  /// The bytes in use, with padding.
  std::size_t used() const { return top_ + spilled_bytes_; }
  /// The bytes of the budget that no arena holds.
  std::size_t unclaimed_bytes() const { return budget_.unclaimed(); }

 private:
  std::span<std::byte> try_acquire(std::size_t bytes);
  void give_back(std::span<std::byte> block);

  BlockSource& source_;
  MemoryBudget& budget_;
  std::span<std::byte> main_;
  std::vector<std::span<std::byte>> spills_;
  std::size_t top_ = 0;
  std::size_t spilled_bytes_ = 0;
  std::size_t peak_ = 0;
};

/// Frees, at the end of a scope, the buffers allocated within it.
class [[nodiscard]] Scratch {
 public:
  explicit Scratch(Arena& arena) : arena_(arena), mark_(arena.mark()) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { arena_.rewind(mark_); }

 private:
  Arena& arena_;
  Arena::Mark mark_;
};

}  // namespace twintrack
