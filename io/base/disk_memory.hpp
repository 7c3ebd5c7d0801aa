// Memory backed by nameless temporary files, which the system can page out instead of running short.
#pragma once

#include <cstddef>

#include "reference_cpu/executor/memory.hpp"

namespace twintrack::io {

/// The first 64 MiB are plain memory. Leaves at least half of the free space in the folder for temporary files.
class DiskMemory final : public BlockSource {
 public:
  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;

 private:
  std::size_t held_ = 0;
};

}  // namespace twintrack::io
