// Gives each hit to one candidate. A candidate that loses many hits to better ones is their duplicate. Among the
// others, a hit goes to the one that it suits best.
#pragma once

#include "shared/finding/ckf/follow_seeds.hpp"

namespace twintrack::ckf {

/// Drops each candidate that has lost too many hits to better ones. The others bid again for each hit, with that hit's
/// gain, so that no hit stays with a dropped candidate. It runs once per candidate.
template <class Atomics>
struct DropDuplicates {
  Candidate* candidates;
  Auction by_score, by_gain;
  float max_shared;

  void operator()(Index i) const {
    Trail& trail = candidates[i].trail;
    Index lost = 0;
    for (const Index hit : candidates[i].hits()) lost += by_score.winner(hit) != i ? 1 : 0;
    if (static_cast<float>(lost) > max_shared * static_cast<float>(trail.size)) trail.size = 0;
    for (Index k = 0; k < trail.size; ++k)
      by_gain.place<Atomics>(bid_of(greatest_first(trail.gains[k]), i), trail.hits[k]);
  }
};

/// Lets each candidate claim the hits that it has won, if it still passes the cuts with those alone.
struct ClaimHits {
  const Candidate* candidates;
  const SensorHit* hits;
  Auction auction;
  float min_score, hole_cost;
  Index min_layers, pass;
  Claim* claims;

  void operator()(Index i) const {
    const Trail& trail = candidates[i].trail;
    float score = candidates[i].score;
    Index layers = 0, layer = kNone;
    for (Index k = 0; k < trail.size; ++k) {
      if (auction.winner(trail.hits[k]) != i) {
        score -= math::max(trail.gains[k], 0.0F) + hole_cost;
        continue;
      }
      layers += hits[trail.hits[k]].layer != layer ? 1 : 0;
      layer = hits[trail.hits[k]].layer;
    }
    if (layers < min_layers || score < min_score) return;
    Index next = kNone;
    for (const Index hit : candidates[i].hits()) {
      if (auction.winner(hit) != i) continue;
      claims[hit] = {next, candidates[i].flags, score, Claim::kLater, static_cast<std::uint16_t>(pass)};
      next = hit;
    }
    claims[next].role = Claim::kFirst;
  }
};

}  // namespace twintrack::ckf
