// Collisions that a user chooses in place of the preset's, or on top of them.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "validation/simulation/random.hpp"
#include "validation/simulation/species.hpp"

namespace twintrack::simulation {

struct SourceParticle {
  Flight flight;
  bool is_primary = true;
  std::optional<double> decay_path{};  ///< set if the source has decayed it and lists its daughters [mm]
};

struct Collision {
  std::vector<SourceParticle> particles;
  bool is_placed = false;  ///< the source has put it into the detector; otherwise it lies at the origin
};

class Source {
 public:
  virtual ~Source() = default;

  /// Whether the collisions have run out, which happens only with a file.
  virtual bool at_end() const { return false; }
  virtual Collision next(Random& random) = 0;
  /// About how many particles a collision has; 0 if that is not known.
  virtual std::size_t usual_size() const { return 0; }
};

}  // namespace twintrack::simulation
