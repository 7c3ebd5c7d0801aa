// The terms of a track's score, which is the logarithm of the odds that its hits come from one particle and are not
// aligned by chance.
#pragma once

#include "shared/finding/ckf/hit_search.hpp"

namespace twintrack::ckf {

/// The logarithm of the odds against a track that ends, or starts, inside the detector.
inline constexpr float kStopCost = 3;

/// The running totals of one branch of the filter. Its score is the log-likelihood ratio of its hits as a track and as
/// unrelated hits.
struct Tally {
  Index size = 0, layers = 0;
  float score = 0;       ///< the score up to the last hit
  float regret = 0;      ///< how far the log-likelihood falls short of a typical true track's
  Index holes = 0;       ///< the number of holes since the last hit
  Index gaps = 0;        ///< one bit per layer with a hit, the latest lowest; set if a hole precedes that layer
  Index layer_bits = 0;  ///< the layers with a hit, as `bit_of` each; layers 32 apart share a bit

  static Index bit_of(Index layer) { return 1U << layer % 32; }
};

/// The mean of `cost_of` for a track's own hits.
inline constexpr float kUsualCost = 1;

/// Returns the logarithm of the peak probability density of the track's prediction over the `density` of free hits. It
/// is what a hit with a chi2 of 0 adds to the score.
inline float evidence_of(const Match& match, float density) {
  return -0.5F * math::log(math::square(math::kTwoPi * density) * match.determinant);
}

struct Verdict {
  float gain, regret;
};

/// Scores a track's origin. The gain is the logarithm of the probability density of its impact parameter [1/mm], under
/// the likelier of two hypotheses. Either it comes from the beam, and pays `holes` for its missing inner hits. Or it
/// comes from a decay or conversion, whose impact parameters are uniform in their logarithm.
inline Verdict judge_origin(Propagator& filter, Vector2 beam, float holes) {
  // kBeamSize and kLeastDistance are in mm, and kDistances is 2 ln(largest / least impact parameter).
  constexpr float kBeamSize = 0.03F, kLeastDistance = 0.3F, kDistances = 10;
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

/// Returns the prior that turns the likelihood ratio of the hits into odds: the logarithm of the number of tracks
/// expected within the errors of the state `start`, per mm of impact parameter. The collisions spread over `z_range`
/// [mm].
inline float prior_of(const TrackState& start, float field, Index free_hits, float z_range) {
  // A typical track has kHits hits, and tracks spread over kEtaRange in eta and over kQRange in q/pT [1/GeV].
  constexpr float kHits = 10, kEtaRange = 8, kQRange = 10;
  constexpr float kGaussian = 2.5066283F;  // sqrt(2 pi), a Gaussian's area over its peak, in units of sigma
  const auto width = [&](unsigned i) { return kGaussian * math::sqrt(start.covariance(i, i)); };
  const float tracks = static_cast<float>(free_hits) / kHits;
  const float of_direction =
      width(kSinPhi) / math::kTwoPi * width(kTanLambda) / (kEtaRange * math::sqrt(start.secant2()));
  const float of_momentum = field == 0 ? 1 : width(kQOverPt) / kQRange;
  return math::log(tracks * of_direction * of_momentum * width(kY) * width(kZ) / z_range);
}

}  // namespace twintrack::ckf
