// The Fletcher-32 checksum that HDF5 stores after a chunk, in a form that several writers of one chunk can share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace twintrack::io::hdf5 {

/// What some bytes add to the checksum of their chunk. Shares add up in any order, and zeros add nothing.
struct FletcherShare {
  std::uint32_t plain = 0;     ///< the sum of the 16-bit words
  std::uint32_t weighted = 0;  ///< the same, with each word counted once for every word from it to the chunk's end

  /// `bytes` start at an even place in the chunk, and `bytes_after` of it follow them.
  static FletcherShare of(std::span<const std::byte> bytes, std::uint64_t bytes_after = 0);

  FletcherShare& operator+=(const FletcherShare& other);
  /// The checksum, once every share has been added. It is stored with its lowest byte first.
  std::uint32_t checksum() const { return weighted << 16U | plain; }
};

}  // namespace twintrack::io::hdf5
