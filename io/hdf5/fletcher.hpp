// The Fletcher-32 checksum that HDF5 stores after a chunk, in a form that several writers of one chunk can share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace twintrack::io::hdf5 {

/// What some bytes add to the checksum of their chunk. Shares add up in any order, and zeros add nothing.
struct FletcherShare {
  std::uint32_t plain = 0;     ///< the sum of the 16-bit words
  std::uint32_t weighted = 0;  ///< the sum with each word weighted by the number of words from it to the chunk's end

  /// Returns the share of `bytes`, which start at an even byte of the chunk and are followed by `bytes_after` more.
  static FletcherShare of(std::span<const std::byte> bytes, std::uint64_t bytes_after = 0);

  FletcherShare& operator+=(const FletcherShare& other);
  /// The checksum, once every share has been added. It is stored with its lowest byte first.
  std::uint32_t checksum() const { return weighted << 16U | plain; }
};

}  // namespace twintrack::io::hdf5
