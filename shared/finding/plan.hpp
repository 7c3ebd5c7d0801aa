// What a method works out from the detector and its settings alone, kept from the first batch for all others.
#pragma once

#include <any>
#include <mutex>

namespace twintrack {

class Plan {
 public:
  Plan() = default;
  /// A copy starts empty, as its job may yet get other settings.
  Plan(const Plan& /*other*/) noexcept {}
  Plan& operator=(const Plan& other) noexcept {
    if (this != &other) value_.reset();
    return *this;
  }
  ~Plan() = default;

  /// The result of `make()`, which only the first caller runs.
  template <class Make>
  const auto& get(Make make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_.has_value()) value_ = make();
    return std::any_cast<const decltype(make())&>(value_);
  }

 private:
  mutable std::mutex mutex_;
  mutable std::any value_;
};

}  // namespace twintrack
