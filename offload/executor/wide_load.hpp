// Reads a struct in the widest accesses that a GPU has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twintrack {

/// Returns a copy of `value`. If its type is aligned to 16 bytes, it is read in pieces of that size. The compiler would
/// read smaller ones, and on a GPU each piece of a scattered access costs as much as a whole one.
template <class T>
[[gnu::always_inline]] inline T wide_load(const T& value) {
  using Piece [[gnu::vector_size(16), gnu::may_alias]] = std::uint32_t;
  if constexpr (alignof(T) < sizeof(Piece)) {
    return value;
  } else {
    struct Pieces {
      Piece all[sizeof(T) / sizeof(Piece)];
    } pieces;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < sizeof(T) / sizeof(Piece); ++i)
      pieces.all[i] = reinterpret_cast<const Piece*>(&value)[i];
    return __builtin_bit_cast(T, pieces);
  }
}

}  // namespace twintrack
