#include "validation/scoring/pulls.hpp"

#include <cmath>

#include "shared/core/errors.hpp"
#include "shared/event/track_row.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {
namespace {

/// The true parameters on the plane at `x` in the frame turned by `alpha`. That plane passes through the measured
/// hit, micrometres from the crossing, so a step of first order reaches it.
std::array<double, kParameterCount> true_parameters(const simulation::Vector3& crossing,
                                                    const simulation::Vector3& momentum, int charge, double field,
                                                    double alpha, double x) {
  const simulation::Vector3 normal{std::cos(alpha), std::sin(alpha), 0};
  const simulation::Vector3 across = left_of(normal);
  const double pt = transverse(momentum);
  const double gap = x - dot(crossing, normal);
  const simulation::Vector3 position = crossing + (gap / dot(momentum, normal)) * momentum;
  return {dot(position, across), position.z, (dot(momentum, across) - kCurvaturePerTesla * field * charge * gap) / pt,
          momentum.z / pt, charge / pt};
}

}  // namespace

Pulls compute_pulls(const simulation::Sample& sample, const Results& results, const Profile& profile) {
  const Events& events = sample.events;
  if (sample.crossings.size() != events.hit_count()) throw InputError("pulls need a simulation with record_crossings");
  const Table& tracks = results["tracks"];
  Pulls pulls;
  for (std::size_t event = 0; event < events.size(); ++event) {
    const Matching matching = match_event({events, 0, events.size()}, event, sample.truth, results, profile);
    const double field = events.info[event].field;
    for (const TrackMatch& track : matching.tracks) {
      if (track.fate == kNone || !matching.fates[track.fate].findable) continue;
      const Particle& particle = *matching.fates[track.fate].particle;
      const auto add_end = [&](const Column& state, const Column& covariance, std::size_t hit,
                               const simulation::Vector3& momentum, auto& moments) {
        if (sample.truth.hit_particle[hit] != particle.id || transverse(momentum) == 0) return;
        // If the hit at this end is an outlier, the state lies at another hit.
        constexpr double kRounding = 0.01;  // [mm]
        const double alpha = state.at<float>(track.row, 0), x = state.at<float>(track.row, 1);
        const double off_plane = events.x[hit] * std::cos(alpha) + events.y[hit] * std::sin(alpha) - x;
        const Column* const flags = find_named(tracks.columns, "flags");
        if (flags != nullptr && (flags->words[track.row] & kHasOutliers) != 0 && std::abs(off_plane) > kRounding)
          return;
        constexpr std::size_t kFirstParameter = 2;  // after alpha and x
        const auto expected =
            true_parameters(sample.crossings[hit].position, momentum, particle.charge, field, alpha, x);
        for (unsigned i = 0; i < kParameterCount; ++i) {
          if (i == kQOverPt && field == 0) continue;
          const double variance = covariance.at<float>(track.row, Covariance::position(i, i));
          moments[i].add((state.at<float>(track.row, kFirstParameter + i) - expected[i]) / std::sqrt(variance));
        }
      };
      add_end(tracks["inner_state"], tracks["inner_covariance"], track.first_hit,
              sample.crossings[track.first_hit].arriving, pulls.inner);
      add_end(tracks["outer_state"], tracks["outer_covariance"], track.last_hit,
              sample.crossings[track.last_hit].leaving, pulls.outer);
    }
  }
  return pulls;
}

}  // namespace twintrack::scoring
