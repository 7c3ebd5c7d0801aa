// Copies a struct in the widest accesses that a GPU has.
#pragma once

#include <cstddef>
#include <cstdint>

namespace twintrack {

/// Copies a value. If its type is aligned to 16 bytes, it moves in pieces of that size. The compiler would take smaller
/// ones, and on a GPU each piece of a scattered access costs as much as a whole one.
template <class T>
[[gnu::always_inline]] inline void wide_copy(const T& from, T& to) {
  using Piece [[gnu::vector_size(16), gnu::may_alias]] = std::uint32_t;
  if constexpr (alignof(T) < sizeof(Piece)) {
    to = from;
  } else {
    constexpr std::size_t kPieces = sizeof(T) / sizeof(Piece);
    Piece pieces[kPieces];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kPieces; ++i) pieces[i] = reinterpret_cast<const Piece*>(&from)[i];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kPieces; ++i) reinterpret_cast<Piece*>(&to)[i] = pieces[i];
  }
}

}  // namespace twintrack
