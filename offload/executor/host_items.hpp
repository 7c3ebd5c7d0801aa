// How a launch's items are dealt out to the threads of the host device.
#pragma once

#include "offload/executor/launch_shape.hpp"

namespace twintrack {

/// Each team is one thread, which takes consecutive items.
template <class Kernel>
struct HostItems {
  Extent extent;
  Kernel kernel;

  [[gnu::always_inline]] void operator()(Seat seat) const {
    const Range own = chunk_of(seat.team, seat.teams, extent.size(), 1);
    for (Index i = own.first; i < own.last; ++i) {
      if constexpr (requires { kernel.ledger; }) {
        if (kernel.ledger.is_halted()) return;
      }
      kernel(i);
    }
  }
};

}  // namespace twintrack
