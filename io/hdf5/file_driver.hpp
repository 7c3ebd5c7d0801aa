// The driver through which the HDF5 library reads our inputs: its usual one for POSIX files, with hooks of ours.
#pragma once

#include <cstdint>
#include <optional>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// The access properties with which every input is opened. The files to which it links inherit them.
Handle input_access();

struct StoredChunk {
  std::uint64_t position = 0;  ///< in bytes from the start of the file, with any user block
  std::uint64_t bytes = 0;
  std::uint32_t skipped_filters = 0;  ///< one bit for each filter
};

/// Where the chunk that starts with `row` lies, in a dataset of an input. Empty if it was never written.
std::optional<StoredChunk> locate_chunk(const Handle& dataset, std::uint64_t row);

}  // namespace twintrack::io::hdf5
