#include "validation/oracle/global_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace twintrack::oracle {
namespace {

// One matrix type serves for vectors too, which halves the time to compile.
using Matrix = Eigen::MatrixXd;

constexpr int kTrackParameters = 5;
constexpr int kDeviates = 3;  // for each scatterer: two angles and the energy loss, in standard deviations
constexpr Vector3 kAlongZ{0, 0, 1};

Vector3 horizontal(double azimuth) { return {std::cos(azimuth), std::sin(azimuth), 0}; }

Particle particle_on(Plane plane, const Parameters& parameters) {
  const auto [y, z, sin_phi, tan_lambda, q_over_pt] = parameters;
  const Vector3 axis = horizontal(plane.alpha);
  return {plane.x * axis + y * left_of(axis) + z * kAlongZ,
          unit(horizontal(plane.alpha + std::asin(sin_phi)) + tan_lambda * kAlongZ),
          q_over_pt / std::hypot(1, tan_lambda)};
}

Particle particle_at_perigee(const Vector3& beam, const Parameters& parameters) {
  const auto [d0, z0, phi, theta, q_over_p] = parameters;
  return {beam + d0 * left_of(horizontal(phi)) + z0 * kAlongZ,
          std::sin(theta) * horizontal(phi) + std::cos(theta) * kAlongZ, q_over_p};
}

/// Returns the parameters where the particle crosses the plane.
Parameters parameters_on(Plane plane, const Particle& start, const Field& field) {
  const Vector3 axis = horizontal(plane.alpha), left = left_of(axis);
  const auto [position, direction, q_over_p] = follow(start, {plane.x * axis, left, kAlongZ}, field);
  const double sin_theta = transverse(direction);
  return {dot(position, left), position.z, dot(direction, left) / sin_theta, direction.z / sin_theta,
          q_over_p / sin_theta};
}

/// Scatters and slows the particle by the three deviates that start at `first` among the unknowns.
Particle kink(const Particle& before, Scatterer scatterer, const Matrix& unknowns, Eigen::Index first) {
  return {before.position,
          tilted(before.direction, scatterer.width * unknowns(first), scatterer.width * unknowns(first + 1)),
          before.q_over_p / scatterer.momentum_kept * (1 + scatterer.straggling * unknowns(first + 2))};
}

Field uniform(double field) {
  return [field](const Vector3&) { return field * kAlongZ; };
}

/// Extracts the track parameters. The unknowns are a column of the five parameters, and then the scatterers' deviates.
Parameters parameters_in(const Matrix& unknowns) {
  return {unknowns(0), unknowns(1), unknowns(2), unknowns(3), unknowns(4)};
}

Matrix unknowns_from(const Parameters& parameters, Eigen::Index deviates) {
  Matrix unknowns = Matrix::Zero(kTrackParameters + deviates, 1);
  for (int i = 0; i < kTrackParameters; ++i) unknowns(i) = parameters[i];
  return unknowns;
}

/// The unknowns' covariance, where the deviates are independent with unit variance.
Matrix covariance_from(const Estimate& estimate, Eigen::Index deviates) {
  Matrix covariance = Matrix::Identity(kTrackParameters + deviates, kTrackParameters + deviates);
  for (int i = 0; i < kTrackParameters; ++i) {
    for (int j = 0; j < kTrackParameters; ++j) covariance(i, j) = estimate.covariance[i][j];
  }
  return covariance;
}

/// Returns the Jacobian by central differences, for a function that returns a container of doubles.
template <class Function>
Matrix derivatives(const Function& function, const Matrix& unknowns) {
  Matrix result(function(unknowns).size(), unknowns.rows());
  for (Eigen::Index j = 0; j < unknowns.rows(); ++j) {
    const double step = j < kTrackParameters ? 1e-5 : 1e-2;
    Matrix moved = unknowns;
    moved(j) = unknowns(j) + step;
    const auto above = function(moved);
    moved(j) = unknowns(j) - step;
    const auto below = function(moved);
    for (Eigen::Index i = 0; i < result.rows(); ++i) result(i, j) = (above[i] - below[i]) / (2 * step);
  }
  return result;
}

/// Returns the value of `function`, with the unknowns' covariance propagated through it.
template <class Function>
Estimate estimate_of(const Function& function, const Matrix& unknowns, const Matrix& covariance, Plane plane) {
  const Matrix jacobian = derivatives(function, unknowns);
  const Matrix half = jacobian.lazyProduct(covariance);
  Estimate result{plane, function(unknowns), {}};
  for (int i = 0; i < kTrackParameters; ++i) {
    for (int j = 0; j < kTrackParameters; ++j) result.covariance[i][j] = half.row(i).dot(jacobian.row(j));
  }
  return result;
}

/// The particle as it arrives at each station, and then as it leaves the last.
std::vector<Particle> trajectory(std::span<const Station> stations, const Matrix& unknowns, const Setup& setup) {
  std::vector<Particle> states;
  Particle particle = particle_at_perigee(setup.beam, parameters_in(unknowns));
  for (const Station& station : stations) {
    particle = follow(particle, station.surface, setup.field);
    const double cosine = std::abs(dot(station.surface.normal_at(particle.position), particle.direction));
    const Eigen::Index deviates = kTrackParameters + kDeviates * std::ssize(states);
    states.push_back(particle);
    particle = kink(particle, setup.scatterer(station.x_over_x0 / cosine), unknowns, deviates);
  }
  states.push_back(particle);
  return states;
}

}  // namespace

Estimate transport(const Estimate& start, Plane target, double field) {
  const auto moved = [&](const Matrix& at) {
    return parameters_on(target, particle_on(start.plane, parameters_in(at)), uniform(field));
  };
  return estimate_of(moved, unknowns_from(start.parameters, 0), covariance_from(start, 0), target);
}

Estimate cross(const Estimate& before, Scatterer scatterer) {
  const auto kinked = [&](const Matrix& at) {
    const Particle leaving = kink(particle_on(before.plane, parameters_in(at)), scatterer, at, kTrackParameters);
    return parameters_on(before.plane, leaving, uniform(0));
  };
  return estimate_of(kinked, unknowns_from(before.parameters, kDeviates), covariance_from(before, kDeviates),
                     before.plane);
}

Fit fit(std::span<const Station> stations, const Parameters& guess, const Setup& setup) {
  constexpr int kMostIterations = 50;
  const auto residuals = [&](const Matrix& at) {
    const std::vector<Particle> states = trajectory(stations, at, setup);
    std::vector<double> pulls(at.data() + kTrackParameters, at.data() + at.size());
    for (std::size_t i = 0; i < stations.size(); ++i) {
      const Station& station = stations[i];
      const Vector3 miss = states[i].position - station.surface.centre;
      if (station.sigma_u > 0) pulls.push_back(dot(miss, station.surface.u) / station.sigma_u);
      if (station.sigma_v > 0) pulls.push_back(dot(miss, station.surface.v) / station.sigma_v);
    }
    if (setup.holds_momentum) pulls.push_back(at(kTrackParameters - 1) - guess.back());
    return pulls;
  };

  Matrix unknowns = unknowns_from(guess, kDeviates * std::ssize(stations));
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {  // Gauss-Newton
    const std::vector<double> pulls = residuals(unknowns);
    const Matrix residual = Eigen::Map<const Matrix>(pulls.data(), std::ssize(pulls), 1);
    const Matrix jacobian = derivatives(residuals, unknowns);
    const Matrix gradient = jacobian.transpose().lazyProduct(residual);
    const Matrix normal = jacobian.transpose().lazyProduct(jacobian);
    const Matrix covariance = normal.ldlt().solve(Matrix::Identity(normal.rows(), normal.cols()));
    const Matrix step = covariance.lazyProduct(gradient);
    if (step.cwiseProduct(gradient).sum() < 1e-6) {  // the chi2 still to gain
      const auto end_at = [&](std::size_t place, Plane plane) {
        const auto there = [&](const Matrix& at) {
          return parameters_on(plane, trajectory(stations, at, setup)[place], setup.field);
        };
        return estimate_of(there, unknowns, covariance, plane);
      };
      const auto first_sensor = std::ranges::find_if(stations, [](const Station& s) { return s.sigma_u > 0; });
      return {estimate_of(parameters_in, unknowns, covariance, {}),
              end_at(first_sensor - stations.begin(), setup.inner), end_at(stations.size(), setup.outer),
              residual.squaredNorm()};
    }
    unknowns -= step;
  }
  throw std::domain_error("the fit does not converge");
}

}  // namespace twintrack::oracle
