// Track fitting in double precision, to test the kernels against. It shares no code or method with them: tracks are
// integrated in global coordinates, derivatives are numerical, and the fit is a global least-squares fit.
#pragma once

#include <array>
#include <functional>
#include <span>

#include "validation/oracle/trajectory.hpp"

namespace twintrack::oracle {

/// The plane at local x in the axes that are turned by alpha.
struct Plane {
  double alpha;
  double x;  ///< [mm]
};

/// y, z, sin(phi), tan(lambda) and q/pT on a Plane, or d0, z0, phi, theta and q/p at the perigee.
using Parameters = std::array<double, 5>;

struct Estimate {
  Plane plane;  ///< unused at the perigee
  Parameters parameters;
  std::array<Parameters, 5> covariance;
};

/// Follows the track in a uniform field along z [T].
Estimate transport(const Estimate& start, Plane target, double field);

/// What a thin scatterer does to a particle.
struct Scatterer {
  double width = 0;          ///< of each of the two Gaussian scattering angles
  double momentum_kept = 1;  ///< ratio of the momenta after and before
  double straggling = 0;     ///< relative standard deviation of momentum_kept
};

Estimate cross(const Estimate& before, Scatterer scatterer);

/// A surface that a track crosses. For a sensor, the surface's centre is the measured point.
struct Station {
  Surface surface;
  double x_over_x0 = 0;             ///< thickness at normal incidence
  double sigma_u = 0, sigma_v = 0;  ///< 0 for a coordinate that is not measured [mm]
};

struct Setup {
  Field field;
  std::function<Scatterer(double)> scatterer;  ///< the material's effect for a path in radiation lengths
  Vector3 beam;                                ///< [mm]
  Plane inner, outer;                          ///< the planes on which the track's two ends are wanted
  bool holds_momentum = false;                 ///< keeps q/p near its guess, for a fit without a field
};

struct Fit {
  Estimate perigee;
  Estimate inner;  ///< at the first sensor, before its material
  Estimate outer;  ///< at the last station, after its material
  double chi2;
};

/// Fits the perigee, starting from `guess`, and two scattering angles and an energy loss at each station. Throws
/// std::domain_error if the fit does not converge.
Fit fit(std::span<const Station> stations, const Parameters& guess, const Setup& setup);

}  // namespace twintrack::oracle
