// How a dataset's values lie in its file. A file can declare far more than it holds, or point to other files.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Every failure is an InputError that starts with `place`.
class Storage {
 public:
  /// A dataset may have this many values, and kMostValuesPerByte more for each byte of its file.
  static constexpr std::uint64_t kValuesOfAnyFile = 1U << 22U;
  static constexpr std::uint64_t kMostValuesPerByte = 16;
  /// A compressed chunk is unpacked whole, however little of it is read.
  static constexpr std::uint64_t kMostChunkBytes = 1U << 28U;

  /// Refuses values that lie in other files. Asking for the shape can open those, so this comes first.
  Storage(const Handle& dataset, std::string place);

  /// Refuses a dataset that is too large for its file, or that was not written whole. It visits every chunk's entry.
  void check(const Handle& dataset, std::array<std::uint64_t, 2> shape, std::size_t value_bytes,
             std::uint64_t file_bytes) const;

  /// Whole chunks, and few of them: the library takes kilobytes for each chunk that one read touches.
  std::uint64_t rows_per_read(std::uint64_t width) const;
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
