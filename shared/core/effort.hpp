// Classifies kernels by the work that one item does. An executor chooses its launch configuration from this class, so
// it affects only the speed.
#pragma once

#include "shared/core/ledger.hpp"

namespace twintrack {

enum class Effort {
  kLight,     ///< a few loads and stores
  kModerate,  ///< a search, or a short fit
  kLong       ///< the Kalman filter of a whole track, which takes most of a GPU thread's registers and diverges
};

/// Returns a kernel's `kEffort` if it declares one. A wrapper takes the effort of its member `kernel`. Any other kernel
/// is moderate if its work is metered, and light if it is not.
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
