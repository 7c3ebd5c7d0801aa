// The driver through which the HDF5 library reads our inputs: its usual one for POSIX files, with hooks of ours.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Returns the access properties with which every input is opened, and which linked files inherit. With them, HDF5
/// takes no locks, which cluster file systems often refuse, and opens no pipe, on which it would wait.
Handle input_access();

/// Notes the inputs that the library opens for this thread while the watch exists.
struct FileWatch {
  FileWatch();
  ~FileWatch();
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;

  /// Returns why the last call failed. HDF5 itself forgets why it could not open a linked file.
  std::string cause() const { return !obstacle.empty() ? obstacle : !absence.empty() ? absence : last_error(); }

  std::vector<std::string> opened;
  std::string obstacle;  ///< why a file that exists could not be opened
  std::string absence;   ///< names the last file that was looked for, if it is not there
  bool ran_out_of_descriptors = false;
  FileWatch* outer;
};

struct StoredChunk {
  std::uint64_t position = 0;  ///< in bytes from the start of the file, with any user block
  std::uint64_t bytes = 0;
  std::uint32_t skipped_filters = 0;  ///< one bit for each filter
};

/// Returns where the chunk that starts with `row` lies in an input's dataset, or nothing if it was never written.
std::optional<StoredChunk> locate_chunk(const Handle& dataset, std::uint64_t row);

}  // namespace twintrack::io::hdf5
