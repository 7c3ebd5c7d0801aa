#include "validation/scoring/residuals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace twintrack::scoring {
namespace {

using Parameters = std::array<double, kParameterCount>;

/// The particle's helix in vacuum on the plane at `x` of the frame turned by `alpha`, unless it turns away before.
std::optional<Parameters> helix_on_plane(const Particle& particle, double field, double alpha, double x) {
  const double pt = transverse_momentum(particle), cos_alpha = std::cos(alpha), sin_alpha = std::sin(alpha);
  const double curvature = -kCurvaturePerTesla * field * particle.charge / pt;
  const double gap = x - (particle.vx * cos_alpha + particle.vy * sin_alpha);
  const double cos_start = (particle.px * cos_alpha + particle.py * sin_alpha) / pt;
  const double sin_start = (particle.py * cos_alpha - particle.px * sin_alpha) / pt;
  const double sin_end = sin_start + curvature * gap;
  if (!(cos_start > 0 && std::abs(sin_end) < 1)) return std::nullopt;
  const double slope = (sin_start + sin_end) / (cos_start + std::sqrt(1 - sin_end * sin_end));
  const double path = curvature == 0 ? gap / cos_start : (std::asin(sin_end) - std::asin(sin_start)) / curvature;
  return Parameters{particle.vy * cos_alpha - particle.vx * sin_alpha + slope * gap,
                    particle.vz + path * particle.pz / pt, sin_end, particle.pz / pt, particle.charge / pt};
}

/// A looper's hit of least radius may be on any turn, and `first_turn` describes only the first.
bool is_on_later_turn(const Parameters& first_turn, double z, double field) {
  constexpr double kLeastAdvance = 20;  // far above any error of a fit [mm]
  const double advance = (z - first_turn[kZ]) * std::copysign(1.0, first_turn[kTanLambda]);
  const double curvature = std::abs(kCurvaturePerTesla * field * first_turn[kQOverPt]);
  return advance > kLeastAdvance && advance * curvature > std::numbers::pi * std::abs(first_turn[kTanLambda]);
}

/// [GeV]; a pion's for any other code.
double mass_by_code(std::int32_t pdg) {
  constexpr std::pair<int, double> kMasses[] = {{11, 0.000511}, {13, 0.10566}, {321, 0.49368}, {2212, 0.93827}};
  for (const auto& [code, mass] : kMasses) {
    if (pdg == code || pdg == -code) return mass;
  }
  return 0.13957;
}

/// By Highland's formula, for walls that are crossed head-on in the transverse plane.
Parameters scattering_variances(const Particle& particle, const Parameters& state, double x,
                                const std::vector<Wall>& upstream) {
  const double secant2 = 1 + state[kTanLambda] * state[kTanLambda], cos_phi2 = 1 - state[kSinPhi] * state[kSinPhi];
  const double momentum = transverse_momentum(particle) * std::sqrt(secant2);
  const double beta_momentum = momentum * momentum / std::hypot(momentum, mass_by_code(particle.pdg));
  Parameters variances{};
  for (const Wall& wall : upstream) {
    const double lever = std::hypot(x, state[kY]) - wall.radius, thickness = wall.x_over_x0 * std::sqrt(secant2);
    if (lever <= 0 || thickness <= 0) continue;
    const double of_phi =
        std::pow(0.0136 / beta_momentum *
                     (1 + 0.038 * std::log(thickness * momentum * momentum / (beta_momentum * beta_momentum))),
                 2) *
        thickness * secant2;
    variances[kY] += of_phi * lever * lever / cos_phi2;
    variances[kZ] += of_phi * lever * lever * secant2;
    variances[kSinPhi] += of_phi * cos_phi2;
    variances[kTanLambda] += of_phi * secant2;
  }
  return variances;
}

}  // namespace

std::vector<Wall> upstream_material(const Detector& detector) {
  std::vector<Wall> walls = detector.chamber.walls;
  walls.push_back({detector.beam_pipe.radius, detector.beam_pipe.x_over_x0});
  return walls;
}

void score_residuals(const Matching& matching, const Table& tracks, double field, const std::vector<Wall>& upstream,
                     Score& score) {
  const Column& state = tracks["inner_state"];
  const Column* const covariance = find_named(tracks.columns, "inner_covariance");
  for (const TrackMatch& track : matching.tracks) {
    if (track.fate == kNone) continue;
    const Fate& fate = matching.fates[track.fate];
    if (!fate.findable || track.first_hit != fate.innermost_hit) continue;
    if (fate.particle->charge == 0 || !has_azimuth(*fate.particle)) continue;
    const double x = state.at<float>(track.row, 1);
    const auto expected = helix_on_plane(*fate.particle, field, state.at<float>(track.row, 0), x);
    if (!expected || is_on_later_turn(*expected, stored_parameter(state, track.row, kZ), field)) continue;
    const Parameters scattering = scattering_variances(*fate.particle, *expected, x, upstream);
    for (unsigned i = 0; i < kParameterCount; ++i) {
      const double residual = stored_parameter(state, track.row, static_cast<Parameter>(i)) - (*expected)[i];
      if (i == kQOverPt && field == 0) continue;
      std::optional<double> variance;
      if (covariance != nullptr)
        variance = covariance->at<float>(track.row, Covariance::position(i, i)) + scattering[i];
      score.parameters[i].add(residual, variance);
    }
  }
}

}  // namespace twintrack::scoring
