// What a method works out from the detector and its settings alone, kept from the first batch for all others.
#pragma once

#include <any>

namespace twintrack {

/// Only an executor's `planned` fills and reads it, as several streams share it.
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
