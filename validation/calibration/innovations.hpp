// Follows a particle from its true vertex and momentum with a Kalman filter. An innovation is a measured coordinate's
// distance from its prediction, over its error. Under the right model they are independent unit Gaussians.
#pragma once

#include <vector>

#include "validation/calibration/model.hpp"
#include "validation/calibration/true_tracks.hpp"

namespace twintrack::calibration {

/// The curvature of a unit charge of 1 GeV in 1 T [1/mm].
inline constexpr double kUnitCurvature = 0.299792458e-3;

/// One Gaussian variable that moves the hits: a coordinate's error, or a scattering angle.
struct NoiseSource {
  static constexpr int kKnown = -1;

  int unknown;    ///< the index in Model::noise that sets its variance, or kKnown
  double power;   ///< the variance goes as this power of the unknown
  int first_row;  ///< the first innovation that it can move
};

struct Innovations {
  std::vector<double> values;
  std::vector<NoiseSource> sources;
  /// A row for each innovation, and spare rows. The columns are its derivatives with respect to the true path unknowns,
  /// and then to each noise source in units of that source's width.
  Eigen::MatrixXd derivatives;
  std::size_t hits = 0;  ///< how many of the track's first hits were reached
};

/// Returns a track's innovations. They end before the first one beyond `gate`, such as a decay or a hard scatter gives.
Innovations follow(const TrueTrack& track, const Model& model, double gate);

}  // namespace twintrack::calibration
