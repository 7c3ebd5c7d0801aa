// The surfaces of a silicon detector: where a helix meets them, and what their sensors report.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/geometry/detector.hpp"
#include "validation/simulation/helix.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::simulation {

struct Stave {
  Vector3 centre;
  Vector3 normal;
};

/// The beam pipe or a layer: a cylinder, flat staves between two radii, or a disc.
struct Shell {
  Layer layer;
  std::optional<std::uint16_t> layer_index;  ///< none for the beam pipe
  std::vector<Stave> staves;
  double inner_radius = 0;  ///< [mm]
  double outer_radius = 0;

  double area() const;  ///< [mm^2]
};

/// A point on a shell.
struct SurfacePoint {
  const Shell* shell = nullptr;
  const Stave* stave = nullptr;  ///< null on a cylinder or a disc
  Vector3 position;

  /// Radiation lengths along a path in this direction.
  double thickness(const Vector3& direction) const;
  /// The position as measured: moved within the sensor by these errors, but not over its edge [mm].
  Vector3 smeared(double sigma_u, double sigma_v, Random& random) const;
};

/// A point anywhere on the shell's sensors.
SurfacePoint random_point(const Shell& shell, Random& random);

class Barrel {
 public:
  /// Throws InputError if the description makes no sense.
  explicit Barrel(const Detector& detector);

  const std::vector<Shell>& shells() const { return shells_; }
  /// No material lies within this radius [mm].
  double clear_radius() const { return clear_radius_; }
  /// A cylinder around all the material [mm].
  double envelope_radius() const { return envelope_radius_; }

  struct Step {
    double reach;
    std::optional<SurfacePoint> point;
  };
  /// To the first surface before the reach `limit`, or else to the limit.
  Step step(const Helix& helix, double limit) const;

 private:
  std::vector<Shell> shells_;
  double clear_radius_ = kNever;
  double envelope_radius_ = 0;
};

}  // namespace twintrack::simulation
