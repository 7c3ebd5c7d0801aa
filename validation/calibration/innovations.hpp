// Follows a particle from its true vertex and momentum with a Kalman filter. An innovation is a measured coordinate's
// distance from its prediction, over its error. Under the right model they are independent unit Gaussians.
#pragma once

#include <vector>

#include "validation/calibration/model.hpp"
#include "validation/calibration/true_tracks.hpp"

namespace twintrack::calibration {

/// The curvature of a unit charge of 1 GeV in 1 T [1/mm].
inline constexpr double kUnitCurvature = 0.299792458e-3;

/// One Gaussian that moves the hits: a coordinate's error, or a scattering angle.
struct NoiseSource {
  static constexpr int kKnown = -1;

  int unknown;    ///< the index in Model::noise that sets its variance, or kKnown
  double power;   ///< the variance goes as this power of the unknown
  int first_row;  ///< it does not move earlier innovations
};

struct Innovations {
  std::vector<double> values;
  std::vector<NoiseSource> sources;
  /// A row for each value, and spare ones. The columns are its derivatives by the true path unknowns, and then by each
  /// source in units of that source's width.
  Eigen::MatrixXd derivatives;
  std::size_t hits = 0;  ///< how many of the track's first hits were reached
};

/// The track ends before its first innovation beyond `gate`, such as a decay or a hard scatter gives.
Innovations follow(const TrueTrack& track, const Model& model, double gate);

}  // namespace twintrack::calibration
