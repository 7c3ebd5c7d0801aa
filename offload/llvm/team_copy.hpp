// A transfer as a kernel, which reads or writes the host's pinned memory itself.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "offload/llvm/team_scan.hpp"

namespace twintrack::offload {

struct TeamCopy {
  /// Narrower writes to the host's memory are many times slower.
  using Piece [[gnu::vector_size(16), gnu::may_alias]] = std::uint32_t;

  std::byte* to;
  const std::byte* from;  ///< must be aligned as `to` is, relative to a Piece
  Index bytes;

  /// The number of teams in which each thread has at most one piece.
  Index teams() const { return bytes / (kPrimitiveThreads * sizeof(Piece)) + 1; }

  [[gnu::always_inline]] void operator()(Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    const Index own = seat.team * kPrimitiveThreads + seat.thread;
    const Index head = math::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % sizeof(Piece)));
    const Index pieces = (bytes - head) / sizeof(Piece), tail = head + pieces * sizeof(Piece);
    if (own < pieces) reinterpret_cast<Piece*>(to + head)[own] = reinterpret_cast<const Piece*>(from + head)[own];
    if (own < head) to[own] = from[own];
    if (own < bytes - tail) to[tail + own] = from[tail + own];
#else
    const Range own = chunk_of(seat.team, seat.teams, bytes, 1);
    std::memcpy(to + own.first, from + own.first, own.size());
#endif
  }
};

}  // namespace twintrack::offload
