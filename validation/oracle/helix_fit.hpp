// Track propagation and fitting in double precision, to test the kernels against. It shares no code or method with
// them: helices are solved in global coordinates, derivatives are numerical, and the fit is a global least-squares fit.
#pragma once

#include <array>
#include <span>

namespace twintrack::oracle {

/// The plane at local x in the frame turned by alpha.
struct Plane {
  double alpha;
  double x;  ///< [mm]
};

/// y, z, sin(phi), tan(lambda) and q/pT.
using Parameters = std::array<double, 5>;

struct Estimate {
  Plane plane;
  Parameters parameters;
  std::array<Parameters, 5> covariance;
};

/// Follows the helix to its nearest crossing of `target`. Throws std::domain_error if it finds none.
Estimate transport(const Estimate& start, Plane target, double field);

/// What a thin scatterer does to a particle.
struct Scatterer {
  double width = 0;          ///< of each of the two Gaussian scattering angles
  double momentum_kept = 1;  ///< ratio of the momenta after and before
};

Estimate cross(const Estimate& before, Scatterer scatterer);

struct Hit {
  Plane plane;
  double y, z;              ///< [mm]
  double sigma_y, sigma_z;  ///< [mm]
  Scatterer behind;         ///< the material just after the measurement
};

struct Fit {
  Estimate inner;  ///< on the first hit's plane, before its material
  Estimate outer;  ///< on the last hit's plane, before its material
  double chi2;
};

/// Fits the five parameters at the first hit and two scattering angles behind each hit but the last, starting from
/// `guess`. Without a field, q/pT stays near its guess. Throws std::domain_error if the fit does not converge.
Fit fit(std::span<const Hit> hits, const Parameters& guess, double field);

}  // namespace twintrack::oracle
