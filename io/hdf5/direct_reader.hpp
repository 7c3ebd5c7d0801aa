// Reads a dataset's bytes from the file without the HDF5 library, which serves only one thread at a time.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/hdf5/fletcher.hpp"
#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Any number of threads may read at once. Every failure is an InputError that starts with `place`.
class DirectReader {
 public:
  /// Returns a reader, or null unless all `rows` rows of `width` values are stored as they lie in memory: contiguous,
  /// or in chunks of whole rows with no filter but Fletcher-32. It looks up every chunk. The caller holds a
  /// LibraryLock.
  static std::unique_ptr<const DirectReader> of(const Handle& dataset, NumberType type, std::uint64_t rows,
                                                std::uint64_t width, const std::string& place);

  /// Fills `bytes` from the start of the row `first` on, and verifies each chunk that it touches.
  void read(std::uint64_t first, std::span<std::byte> bytes) const;

 private:
  /// A contiguous dataset counts as one chunk.
  struct Chunk {
    std::uint64_t position;
    bool has_checksum;
  };

  void read_file(std::uint64_t position, std::span<std::byte> bytes) const;
  /// Reads the bytes begin, ..., end - 1 of a chunk from the file, and returns their share of its checksum.
  FletcherShare share_in_file(const Chunk& chunk, std::uint64_t begin, std::uint64_t end) const;
  /// Verifies a chunk's checksum. `known` are its bytes from `begin` on that have been read already.
  void verify(std::size_t index, std::uint64_t begin, std::span<const std::byte> known) const;

  std::string place_;
  Handle file_;  ///< keeps the descriptor open
  int descriptor_ = -1;
  std::uint64_t row_bytes_ = 0, chunk_bytes_ = 0;
  std::vector<Chunk> chunks_;
  /// Marks the verified chunks, so that a large chunk that is read in many parts is read whole only once.
  mutable std::vector<std::atomic<bool>> is_verified_;
};

}  // namespace twintrack::io::hdf5
