// The terms of a track's score: the logarithm of the odds that its hits are a track and not a chance line.
#pragma once

#include "shared/finding/ckf/hit_search.hpp"

namespace twintrack::ckf {

/// The logarithm of the odds against a track that ends, or starts, inside the detector.
inline constexpr float kStopCost = 3;

/// The accounts of one way through the layers. A score is the logarithm of the likelihood of the hits as a track, over
/// that as chance hits.
struct Tally {
  Index size = 0, layers = 0;
  float score = 0;       ///< up to the last hit
  float regret = 0;      ///< how far the likelihood falls short of a usual track's
  Index holes = 0;       ///< since the last hit
  Index gaps = 0;        ///< a bit for each layer with a hit, the latest lowest: whether a hole lies before it
  Index layer_bits = 0;  ///< of the layers with a hit; several layers share each

  static Index bit_of(Index layer) { return 1U << layer % 32; }
};

/// The mean of `cost_of` for a track's own hits.
inline constexpr float kUsualCost = 1;

/// The logarithm of how much closer than chance the track foretells a hit.
inline float evidence_of(const Match& match, float density) {
  return -0.5F * math::log(math::square(math::kTwoPi * density) * match.determinant);
}

struct Verdict {
  float gain, regret;
};

/// The logarithm of the density of tracks at this one's distance from the beam [1/mm]. It comes from the beam, with
/// holes that cost so much, or from a decay or conversion, whose distances are spread evenly in their logarithm.
inline Verdict judge_origin(Propagator& filter, Vector2 beam, float holes) {
  constexpr float kBeamSize = 0.03F, kLeastDistance = 0.3F, kDistances = 10;  // [mm], [mm], 2 ln(largest / least)
  const float path = path_to_line(filter.state, filter.curvature(), beam);
  const Plane nearest = filter.ahead(path);
  const float distance = math::abs(nearest.normal.cross(chord_between(beam, nearest.point)));
  const float displaced = -kStopCost - math::log(kDistances * (distance + kLeastDistance));
  if (holes > 2 * kStopCost || !filter.advance(path)) {
    return {displaced, kStopCost};
  }
  const float variance = filter.state.covariance(kY, kY) + kBeamSize * kBeamSize;
  const float centre = -0.5F * math::log(math::kTwoPi * variance);
  const float gain = math::max(centre - cost_of(distance * distance / variance) - holes, displaced);
  return {gain, math::max(centre - gain - 0.5F, 0.0F)};
}

/// The logarithm of how many tracks to expect within the errors of the start, per mm of distance from the beam. It
/// turns the likelihood of the hits from that start into odds. The collisions spread over `z_range` [mm].
inline float prior_of(const TrackState& start, float field, Index free_hits, float z_range) {
  // Tracks have so many hits each, and spread over so many units of eta, and of q/pT [1/GeV].
  constexpr float kHits = 10, kEtaRange = 8, kQRange = 10;
  constexpr float kGaussian = 2.5066283F;  // the width that holds a Gaussian's area at its peak, in sigma
  const auto width = [&](unsigned i) { return kGaussian * math::sqrt(start.covariance(i, i)); };
  const float tracks = static_cast<float>(free_hits) / kHits;
  const float of_direction =
      width(kSinPhi) / math::kTwoPi * width(kTanLambda) / (kEtaRange * math::sqrt(start.secant2()));
  const float of_momentum = field == 0 ? 1 : width(kQOverPt) / kQRange;
  return math::log(tracks * of_direction * of_momentum * width(kY) * width(kZ) / z_range);
}

}  // namespace twintrack::ckf
