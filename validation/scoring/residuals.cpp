#include "validation/scoring/residuals.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "validation/simulation/material.hpp"

namespace twintrack::scoring {
namespace {

using simulation::Flight;
using simulation::Vector3;
using Parameters = std::array<double, kParameterCount>;

/// A particle as it leaves some material, and Highland's width of its scattering there.
struct Kink {
  Flight flight;
  double width;
};

/// Propagates a particle from its production to the plane of a fitted state.
struct Approach {
  const simulation::MagneticField& field;
  const simulation::Surfaces& passive;
  Vector3 normal;  ///< the plane's normal, pointing away from the beam
  double x;

  /// Returns the parameters on the plane, unless the particle stops or turns away before. Lists the material in
  /// `kinks`.
  std::optional<Parameters> follow(Flight flight, std::vector<Kink>& kinks) const {
    constexpr int kMostLegs = 10000;  // tens of metres in a field map
    std::vector<simulation::Surfaces::Stop> stops;
    bool arrived = false;
    for (int leg = 0;; ++leg) {
      if (leg == kMostLegs || !(dot(flight.momentum, normal) > 0 && dot(flight.position, normal) < x)) return {};
      field.advance(flight, [&](const simulation::Helix& helix, double limit) {
        const double to_plane = helix.to_plane(x * normal, normal)[0];
        const double reach = passive.next_stop(helix, std::min({limit, to_plane, double{kMaxLength}}), stops);
        arrived = reach > to_plane - 2 * simulation::kLeastReach;
        return reach;
      });
      if (arrived) break;
      for (const auto& [shell, sensor] : stops) {
        const double thickness = shell->thickness(flight, sensor);
        const double width = simulation::scattering_width(norm(flight.momentum), flight.species.mass, thickness);
        lose_energy(flight, thickness * shell->loss_ratio);
        if (flight.momentum == Vector3{}) return {};
        kinks.push_back({flight, width});
      }
    }
    const double pt = transverse(flight.momentum);
    return Parameters{dot(flight.position, left_of(normal)), flight.position.z,
                      dot(flight.momentum, left_of(normal)) / pt, flight.momentum.z / pt, flight.species.charge / pt};
  }

  /// Returns the variances from scattering, by turning each kink by its width in two planes and following it to the
  /// end.
  std::optional<Parameters> scattering_variances(const std::vector<Kink>& kinks, const Parameters& unscattered) const {
    Parameters variances{};
    std::vector<Kink> later;
    for (const Kink& kink : kinks) {
      for (const double sideways : {kink.width, 0.0}) {
        Flight flight = kink.flight;
        flight.momentum = norm(flight.momentum) * tilted(unit(flight.momentum), sideways, kink.width - sideways);
        const auto scattered = follow(flight, later);
        if (!scattered) return {};
        for (unsigned i = 0; i < kParameterCount; ++i) variances[i] += std::pow((*scattered)[i] - unscattered[i], 2);
      }
    }
    return variances;
  }
};

/// Whether a state at this z is on a later turn of a looper than `first_turn`. The hit of least radius may be on any.
bool is_on_later_turn(const Parameters& first_turn, double z, double field) {
  constexpr double kLeastAdvance = 20;  // far above any error of a fit [mm]
  const double advance = (z - first_turn[kZ]) * std::copysign(1.0, first_turn[kTanLambda]);
  const double curvature = std::abs(simulation::kTurnPerTesla * field * first_turn[kQOverPt]);
  return advance > kLeastAdvance && advance * curvature > std::numbers::pi * std::abs(first_turn[kTanLambda]);
}

/// Returns the mass for a PDG code, or a pion's for an unlisted one [GeV].
double mass_by_code(std::int32_t pdg) {
  constexpr std::pair<int, double> kMasses[] = {{11, 0.000511}, {13, 0.10566}, {321, 0.49368}, {2212, 0.93827}};
  for (const auto& [code, mass] : kMasses) {
    if (pdg == code || pdg == -code) return mass;
  }
  return 0.13957;
}

}  // namespace

void score_residuals(const Matching& matching, const Table& tracks, const simulation::MagneticField& field,
                     const simulation::Surfaces& passive, Score& score) {
  const Column& state = tracks["inner_state"];
  const Column* const covariance = find_named(tracks.columns, "inner_covariance");
  for (const TrackMatch& track : matching.tracks) {
    if (track.fate == kNone) continue;
    const Fate& fate = matching.fates[track.fate];
    if (!fate.findable || track.first_hit != fate.innermost_hit) continue;
    const Particle& particle = *fate.particle;
    if (particle.charge == 0 || !has_azimuth(particle)) continue;
    const Flight made{{particle.pdg, particle.charge, mass_by_code(particle.pdg)},
                      {particle.vx, particle.vy, particle.vz},
                      {particle.px, particle.py, particle.pz}};
    const double alpha = state.at<float>(track.row, 0);
    const Approach approach{field, passive, {std::cos(alpha), std::sin(alpha), 0}, state.at<float>(track.row, 1)};
    std::vector<Kink> kinks;
    const auto expected = approach.follow(made, kinks);
    if (!expected || is_on_later_turn(*expected, stored_parameter(state, track.row, kZ), field.nominal())) continue;
    const auto scattering = covariance != nullptr ? approach.scattering_variances(kinks, *expected) : std::nullopt;
    for (unsigned i = 0; i < kParameterCount; ++i) {
      if (i == kQOverPt && field.nominal() == 0) continue;
      std::optional<double> variance;
      if (scattering) variance = covariance->at<float>(track.row, Covariance::position(i, i)) + (*scattering)[i];
      score.parameters[i].add(stored_parameter(state, track.row, static_cast<Parameter>(i)) - (*expected)[i], variance);
    }
  }
}

}  // namespace twintrack::scoring
