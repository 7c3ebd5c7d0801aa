// Counts and logs what an arena takes from its source.
#pragma once

#include <cstddef>
#include <functional>

#include "reference_cpu/executor/memory.hpp"
#include "reference_cpu/executor/stream.hpp"

namespace twintrack {

class MeteredSource final : public BlockSource {
 public:
  /// `finish_work` is called before a block is released, so that no source needs to know about streams.
  MeteredSource(BlockSource& source, MemoryKind kind, LogSink log, std::function<void()> finish_work);

  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
  void on_lend(std::byte* first, std::size_t bytes) override { source_.on_lend(first, bytes); }
  void on_return(std::byte* first, std::size_t bytes) override { source_.on_return(first, bytes); }

  void stop_logging() { log_ = nullptr; }
  /// Adds to `statistics` the number of allocations and the most bytes held since the last call.
  void report(Statistics& statistics);

 private:
  BlockSource& source_;
  MemoryKind kind_;
  LogSink log_;
  std::function<void()> finish_work_;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
  std::size_t allocations_ = 0;
};

}  // namespace twintrack
