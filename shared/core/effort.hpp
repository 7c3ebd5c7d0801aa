// How much one item of a kernel does. An executor shapes its launches by it, so it changes only the speed.
#pragma once

#include "shared/core/ledger.hpp"

namespace twintrack {

enum class Effort {
  kLight,     ///< a few loads and stores
  kModerate,  ///< a search, or a short fit
  kLong       ///< a whole track's filter, which takes most of a GPU thread's registers and has a path of its own
};

/// A kernel may state its own as `kEffort`. One that wraps another, as its member `kernel`, has the effort of that.
template <class Kernel>
constexpr Effort effort_of() {
  if constexpr (requires { Kernel::kEffort; }) {
    return Kernel::kEffort;
  } else if constexpr (requires { &Kernel::kernel; }) {
    return effort_of<decltype(Kernel::kernel)>();
  } else {
    return HasOrigin<Kernel> ? Effort::kModerate : Effort::kLight;
  }
}

}  // namespace twintrack
