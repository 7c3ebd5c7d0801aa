// Caches what a method computes from the detector and its settings alone, so that only the first batch computes it.
#pragma once

#include <any>

namespace twintrack {

/// Only an executor's `planned` may fill and read the plan, as several streams share it.
struct Plan {
  Plan() = default;
  /// A copy starts empty, as its job may yet get other settings.
  Plan(const Plan& /*other*/) noexcept {}
  Plan& operator=(const Plan& other) noexcept {
    if (this != &other) value.reset();
    return *this;
  }
  ~Plan() = default;

  mutable std::any value;
};

}  // namespace twintrack
