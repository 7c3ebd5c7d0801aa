// The particle gun, and jets.
#pragma once

#include <cstdint>
#include <memory>
#include <numbers>
#include <optional>
#include <vector>

#include "validation/simulation/source.hpp"

namespace twintrack::simulation {

/// The two may be equal.
struct Bounds {
  double low, high;
};

/// The momenta of the gun's particles, or of jets. Each value is flat within its bounds.
struct Aim {
  std::optional<Bounds> pt{};  ///< by default 1 to 10 for the gun, and 100 for jets [GeV]
  Bounds eta{-0.9, 0.9};
  Bounds phi{-std::numbers::pi, std::numbers::pi};
  bool is_flat_in_log_pt = false;
};

/// Each collision has `count` particles, and each of them is any one of `species`.
std::shared_ptr<Source> make_gun(std::vector<Species> species, std::uint32_t count, const Aim& aim);

/// Each collision has `count` independent jets.
std::shared_ptr<Source> make_jets(std::uint32_t count, const Aim& aim);

}  // namespace twintrack::simulation
