// How a dataset's values lie in its file, as far as reading them must know.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Every failure is an InputError that starts with `place`.
class Storage {
 public:
  /// The dataset has passed check_storage.
  Storage(const Handle& dataset, std::string place);

  /// Whole chunks, and few of them: the library takes kilobytes for each chunk that one read touches.
  std::uint64_t rows_per_read(std::uint64_t width) const;
  /// The values of a compressed chunk, or 0 without compression.
  std::uint64_t values_unpacked_at_once() const;
  /// Call it after a read. The library takes a source that it has no descriptor left to open for an absent one.
  void refuse_if_sources_were_skipped() const;
  /// The likely cause of a read that failed.
  std::string describe_failure() const;

 private:
  std::string place_;
  Handle properties_;
  bool is_chunked_ = false;
  std::array<std::uint64_t, 2> chunk_{1, 1};
};

/// Whether a type is a number of at most 64 bits, or h5py's boolean. The library does not check that a number's bits
/// lie within its bytes.
bool is_sound_number(const Handle& type);

}  // namespace twintrack::io::hdf5
