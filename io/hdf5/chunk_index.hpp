// Turns a file whose chunks are already written into an HDF5 file. The library adds the metadata, and moves no chunk.
#pragma once

#include <cstdint>
#include <memory>

#include "io/hdf5/chunk_layout.hpp"
#include "io/hdf5/output.hpp"

namespace twintrack::io::hdf5 {

/// The library needs the file's first bytes for its superblock and the root group.
inline constexpr std::uint64_t kFrontBytes = 512;

struct PlacingDriver;

class ChunkIndex {
 public:
  /// The bytes from kFrontBytes to `end` stay as they are.
  ChunkIndex(const RandomFile& file, std::uint64_t end);
  ~ChunkIndex();

  /// Adds a dataset, on which ChunkedDataset::seal must have been called.
  void add(const ChunkedDataset& dataset);
  /// The HDF5 file, for adding attributes and small datasets.
  WritableFile& file() { return *file_; }
  void close();

 private:
  std::unique_ptr<PlacingDriver> driver_;
  std::unique_ptr<WritableFile> file_;
};

}  // namespace twintrack::io::hdf5
