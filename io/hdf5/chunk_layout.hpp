// Gives the chunks of growing datasets their places in a file, without the HDF5 library, which serves one writer only.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/base/random_file.hpp"
#include "io/hdf5/fletcher.hpp"
#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Each chunk is followed by its Fletcher-32 checksum.
inline constexpr std::uint64_t kChecksumBytes = 4;

/// What a stretch adds to the checksums of the chunks that it shares with its neighbours.
struct StretchSums {
  FletcherShare head, tail;
  std::uint64_t of_all = 0;  ///< a hash of the checksums of all its pieces

  bool operator==(const StretchSums& other) const { return of_all == other.of_all; }
};

/// A stretch is the place of consecutive rows of a dataset: first the rest of an earlier chunk, and then new chunks.
struct Stretch {
  std::uint64_t chunk_bytes = 0;
  std::uint64_t bytes = 0;
  std::uint64_t head_address = 0, head_room = 0;  ///< address and size of the earlier chunk's unused rest
  std::uint64_t address = 0;                      ///< address of the first new chunk; the others follow it

  std::uint64_t head_bytes() const { return bytes < head_room ? bytes : head_room; }
  std::uint64_t new_chunks() const { return (bytes - head_bytes() + chunk_bytes - 1) / chunk_bytes; }
  std::uint64_t end() const { return address + new_chunks() * (chunk_bytes + kChecksumBytes); }

  /// Writes the rows, and the checksum of each chunk that they fill alone. Any thread or process may do so.
  StretchSums write(const RandomFile& file, const std::byte* rows) const;
  /// Whether the file still has what `write` left there.
  bool is_intact(const RandomFile& file, const StretchSums& sums) const;
};

/// Keeps track of a dataset's chunks. The same appends in the same order give the same places in every process.
class ChunkedDataset {
 public:
  /// A chunk has whole rows, and about `chunk_bytes`.
  ChunkedDataset(std::string name, NumberType type, std::size_t width, std::uint64_t chunk_bytes);

  /// Where the next rows go, if the file is in use up to `end`.
  Stretch next(std::uint64_t rows, std::uint64_t end) const;
  /// Appends a stretch that `next` has given. `sums` are needed only for `seal`.
  void append(const Stretch& stretch, const StretchSums& sums = {});
  /// Pads the last chunk, and writes the checksums of the chunks that stretches share.
  void seal(const RandomFile& file) const;

  const std::string& name() const { return name_; }
  NumberType type() const { return type_; }
  std::size_t width() const { return width_; }
  std::uint64_t rows() const { return bytes_ / row_bytes(); }
  std::uint64_t chunk_rows() const { return chunk_bytes_ / row_bytes(); }
  std::uint64_t chunk_bytes() const { return chunk_bytes_; }
  const std::vector<std::uint64_t>& addresses() const { return addresses_; }

 private:
  struct SharedChunk {
    std::uint64_t address;
    FletcherShare sum;
  };

  std::uint64_t row_bytes() const { return width_ * type_.bytes; }

  std::string name_;
  NumberType type_;
  std::size_t width_;
  std::uint64_t chunk_bytes_;
  std::uint64_t bytes_ = 0;
  std::vector<std::uint64_t> addresses_;
  std::vector<SharedChunk> shared_;
};

}  // namespace twintrack::io::hdf5
