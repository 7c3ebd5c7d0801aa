#include "validation/oracle/helix_fit.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <complex>
#include <stdexcept>
#include <vector>

namespace twintrack::oracle {
namespace {

// One matrix type serves for vectors too, which halves the time to compile.
using Matrix = Eigen::MatrixXd;
using Point = std::complex<double>;  // x + iy

constexpr int kTrackParameters = 5;
constexpr int kMostIterations = 50;

Parameters follow_helix(const Parameters& start, Plane from, Plane to, double field) {
  const auto [y, z, sin_phi, tan_lambda, q_over_pt] = start;
  const double curvature = -0.299792458e-3 * field * q_over_pt;
  const Point origin = Point(from.x, y) * std::polar(1.0, from.alpha - to.alpha);
  const double heading = std::asin(sin_phi) + from.alpha - to.alpha;
  double path = 0;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {  // Newton's method
    const double half_turn = curvature * path / 2;
    const double chord = half_turn == 0 ? path : path * std::sin(half_turn) / half_turn;
    const Point point = origin + chord * std::polar(1.0, heading + half_turn);
    const double phi = heading + 2 * half_turn;
    const double step = (to.x - point.real()) / std::cos(phi);
    path += step;
    if (std::abs(step) < 1e-10 && std::cos(phi) > 0) {
      return {point.imag() + step * std::sin(phi), z + path * tan_lambda, std::sin(heading + curvature * path),
              tan_lambda, q_over_pt};
    }
  }
  throw std::domain_error("the helix does not reach the plane");
}

/// Turns the direction by two perpendicular angles, given in units of the scatterer's width, and slows the particle.
Parameters kink(const Parameters& before, Scatterer scatterer, double sideways, double upwards) {
  const auto [y, z, sin_phi, tan_lambda, q_over_pt] = before;
  const double lambda = std::atan(tan_lambda);
  const double new_lambda = lambda + scatterer.width * upwards;
  const double q_over_p = q_over_pt * std::cos(lambda) / scatterer.momentum_kept;
  return {y, z, std::sin(std::asin(sin_phi) + scatterer.width * sideways / std::cos(lambda)), std::tan(new_lambda),
          q_over_p / std::cos(new_lambda)};
}

/// The unknowns are a column: the five parameters, then any scattering angles.
Parameters parameters_in(const Matrix& unknowns) {
  return {unknowns(0), unknowns(1), unknowns(2), unknowns(3), unknowns(4)};
}

Matrix unknowns_from(const Parameters& parameters, Eigen::Index angles) {
  Matrix unknowns = Matrix::Zero(kTrackParameters + angles, 1);
  for (int i = 0; i < kTrackParameters; ++i) unknowns(i) = parameters[i];
  return unknowns;
}

/// The unknowns' covariance, where the angles are independent with unit variance.
Matrix covariance_from(const Estimate& estimate, Eigen::Index angles) {
  Matrix covariance = Matrix::Identity(kTrackParameters + angles, kTrackParameters + angles);
  for (int i = 0; i < kTrackParameters; ++i) {
    for (int j = 0; j < kTrackParameters; ++j) covariance(i, j) = estimate.covariance[i][j];
  }
  return covariance;
}

/// By central differences, for a function that returns a container of doubles.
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

/// The value of `function` with the unknowns' covariance carried through it.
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

/// The parameters on arrival at each hit.
std::vector<Parameters> trajectory(std::span<const Hit> hits, const Matrix& unknowns, double field) {
  std::vector<Parameters> states{parameters_in(unknowns)};
  Eigen::Index angle = kTrackParameters;
  for (std::size_t i = 0; i + 1 < hits.size(); ++i, angle += 2) {
    const Parameters leaving = kink(states.back(), hits[i].behind, unknowns(angle), unknowns(angle + 1));
    states.push_back(follow_helix(leaving, hits[i].plane, hits[i + 1].plane, field));
  }
  return states;
}

}  // namespace

Estimate transport(const Estimate& start, Plane target, double field) {
  const auto moved = [&](const Matrix& at) { return follow_helix(parameters_in(at), start.plane, target, field); };
  return estimate_of(moved, unknowns_from(start.parameters, 0), covariance_from(start, 0), target);
}

Estimate cross(const Estimate& before, Scatterer scatterer) {
  const auto kinked = [&](const Matrix& at) {
    return kink(parameters_in(at), scatterer, at(kTrackParameters), at(kTrackParameters + 1));
  };
  return estimate_of(kinked, unknowns_from(before.parameters, 2), covariance_from(before, 2), before.plane);
}

Fit fit(std::span<const Hit> hits, const Parameters& guess, double field) {
  if (hits.size() < 3) throw std::domain_error("a fit needs three hits");
  const auto residuals = [&](const Matrix& at) {
    const std::vector<Parameters> states = trajectory(hits, at, field);
    std::vector<double> pulls(at.data() + kTrackParameters, at.data() + at.size());
    for (std::size_t i = 0; i < hits.size(); ++i) {
      pulls.push_back((states[i][0] - hits[i].y) / hits[i].sigma_y);
      pulls.push_back((states[i][1] - hits[i].z) / hits[i].sigma_z);
    }
    if (field == 0) pulls.push_back(at(kTrackParameters - 1) - guess.back());
    return pulls;
  };

  Matrix unknowns = unknowns_from(guess, 2 * (std::ssize(hits) - 1));
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {  // Gauss-Newton
    const std::vector<double> pulls = residuals(unknowns);
    const Matrix residual = Eigen::Map<const Matrix>(pulls.data(), std::ssize(pulls), 1);
    const Matrix jacobian = derivatives(residuals, unknowns);
    const Matrix gradient = jacobian.transpose().lazyProduct(residual);
    const Matrix normal = jacobian.transpose().lazyProduct(jacobian);
    const Matrix covariance = normal.ldlt().solve(Matrix::Identity(normal.rows(), normal.cols()));
    const Matrix step = covariance.lazyProduct(gradient);
    if (step.cwiseProduct(gradient).sum() < 1e-9) {  // the chi2 still to gain
      const auto outer = [&](const Matrix& at) { return trajectory(hits, at, field).back(); };
      return {estimate_of(parameters_in, unknowns, covariance, hits.front().plane),
              estimate_of(outer, unknowns, covariance, hits.back().plane), residual.squaredNorm()};
    }
    unknowns -= step;
  }
  throw std::domain_error("the fit does not converge");
}

}  // namespace twintrack::oracle
