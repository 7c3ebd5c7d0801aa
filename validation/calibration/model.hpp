// The unknowns of a calibration: those that move a track's mean path, and those that set the noise around it.
#pragma once

#include <Eigen/Core>

#include "shared/geometry/detector.hpp"

namespace twintrack::calibration {

/// The field is a sum of terms. Term n, up to kHighestOrder, is the axially symmetric solution of Maxwell's equations
/// whose Bz on the axis is (z / length)^n. The last term is the description's own map.
inline constexpr int kHighestOrder = 10, kDescribedMap = kHighestOrder + 1, kFieldTerms = kDescribedMap + 1;
/// The index of a factor on silicon's mean energy loss. It is fitted so that a wrong loss does not mimic a varying
/// field.
inline constexpr int kLossFactor = kFieldTerms;
inline constexpr int kPathUnknowns = kLossFactor + 1;

/// A layer's noise unknowns: the variances of its hits in u and v [mm^2], and its x_over_x0.
enum NoiseKind : int { kVarianceU, kVarianceV, kThickness, kNoiseKinds };

inline int noise_index(std::size_t layer, NoiseKind kind) { return static_cast<int>(layer) * kNoiseKinds + kind; }

inline Eigen::Vector3d to_eigen(Vector3f vector) { return {vector.x, vector.y, vector.z}; }

struct Model {
  using FieldTerms = Eigen::Matrix<double, 3, kFieldTerms>;

  const Detector& detector;
  double length;  ///< no hit is farther from the origin [mm]
  Eigen::VectorXd path;
  Eigen::VectorXd noise;  ///< the layers' unknowns, and then the beam pipe's x_over_x0

  int pipe_index() const { return static_cast<int>(noise.size()) - 1; }

  FieldTerms field_terms(const Eigen::Vector3d& point) const {
    // `axial` is rho^n P_n and `radial` is rho^(n-1) P_n', with the Legendre polynomials P_n of cos(theta).
    const Eigen::Vector3d scaled = point / length;
    const double rho2 = scaled.squaredNorm();
    double axial = 1, previous = 0, radial = 0;
    FieldTerms terms;
    for (int n = 0; n <= kHighestOrder; ++n) {
      const double share = 1.0 / (n + 1);
      terms.col(n) = Eigen::Vector3d(-scaled.x() * radial * share, -scaled.y() * radial * share, axial);
      radial = (n + 1) * axial + scaled.z() * radial;
      const double next = ((2 * n + 1) * scaled.z() * axial - n * rho2 * previous) * share;
      previous = axial, axial = next;
    }
    const Eigen::Vector3f rounded = point.cast<float>();
    terms.col(kDescribedMap) = to_eigen(detector.field_map.on_host().at({rounded.x(), rounded.y(), rounded.z()}));
    return terms;
  }

  /// The field at a point, in units of the event's nominal Bz.
  Eigen::Vector3d field(const Eigen::Vector3d& point) const {
    return field_terms(point).lazyProduct(path.head<kFieldTerms>());
  }
};

}  // namespace twintrack::calibration
