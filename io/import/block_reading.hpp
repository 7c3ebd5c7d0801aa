// Shares the blocks of many CSV files among threads. One thread at a time reads or unpacks a file, and while it parses
// the block that it took, the next thread reads on. A thread that finds no open file free opens another.
#pragma once

#include <functional>
#include <memory>

#include "io/csv/reader.hpp"
#include "io/import/first_fault.hpp"
#include "io/import/import.hpp"

namespace twintrack::io {

/// The work on the files first, ..., last - 1. Threads call the functions at once.
struct BlockWork {
  std::size_t first, last;
  /// Whether a file is a pipe. That is opened only once all earlier files are parsed, as one writer may feed them in
  /// turn.
  std::function<bool(std::size_t file)> is_pipe;
  std::function<std::unique_ptr<CsvReader>(std::size_t file)> open;
  /// Parses one block. Every file has a block 0, even without rows.
  std::function<void(std::size_t file, std::uint32_t block, CsvBlock& csv)> parse;
  /// Is called once all of a file's blocks are parsed.
  std::function<void(std::size_t file)> finish;
};

/// Reads and parses the files. Exceptions go to `faults`. Every row before the first fault is parsed, and reading stops
/// soon after it.
void read_blocks(const BlockWork& work, const ImportOptions& options, FirstFault& faults);

}  // namespace twintrack::io
