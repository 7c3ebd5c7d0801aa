// The particle gun, and jets.
#pragma once

#include <cstdint>
#include <memory>
#include <numbers>
#include <optional>
#include <vector>

#include "validation/simulation/source.hpp"

namespace twintrack::simulation {

/// A range of values, whose ends may be equal.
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

/// Makes a gun whose collisions have `count` particles, each of a random one of `species`.
std::shared_ptr<Source> make_gun(std::vector<Species> species, std::uint32_t count, const Aim& aim);

/// Makes a source whose collisions have `count` independent jets.
std::shared_ptr<Source> make_jets(std::uint32_t count, const Aim& aim);

}  // namespace twintrack::simulation
