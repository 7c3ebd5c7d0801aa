#include "validation/scoring/trackml_score.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "io/tracks/submission.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {
namespace {

struct ScoredHit {
  Vector3f position;
  double weight;
  Index track;
};

/// The first and the last hits of a particle weigh most. `progress` runs from 0 to 1 along its hits.
double weight_by_order(double progress) {
  constexpr std::array kShape{10.0, 8.0, 6.0, 5.0, 3.0, 3.0, 3.0, 5.0, 6.0};
  const double place = progress * (kShape.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), kShape.size() - 2);
  return std::lerp(kShape[below], kShape[below + 1], place - static_cast<double>(below));
}

/// The weight is 0 below 0.05 GeV, 0.2 up to 0.5 GeV, and then rises linearly to 1 at 3 GeV.
double weight_by_pt(double pt) { return pt < 0.05 ? 0 : std::lerp(0.2, 1.0, std::clamp((pt - 0.5) / 2.5, 0.0, 1.0)); }

/// Sets the hit weights of the challenge's first phase. The challenge orders the hits by their true distance in z from
/// the particle's origin. The distance in space stands in for that here, as the strips measure z too coarsely.
void weigh(const Particle& particle, std::span<ScoredHit> hits) {
  constexpr std::size_t kLeastHits = 4, kMostHits = 20;
  if (hits.size() < kLeastHits) return;
  const Vector3f origin{particle.vx, particle.vy, particle.vz};
  std::ranges::sort(hits, {}, [origin](const ScoredHit& hit) { return (hit.position - origin).length(); });
  hits = hits.first(std::min(hits.size(), kMostHits));
  double sum = 0;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    sum += hits[i].weight = weight_by_order(static_cast<double>(i) / static_cast<double>(hits.size() - 1));
  }
  for (ScoredHit& hit : hits) hit.weight *= weight_by_pt(transverse_momentum(particle)) / sum;
}

/// The weight of a particle's hits on a track with which it shares more than half of the hits of each.
double weight_found(std::span<const ScoredHit> hits, const std::map<Index, std::size_t>& track_lengths) {
  std::map<Index, std::pair<std::size_t, double>> shares;
  for (const ScoredHit& hit : hits) {
    if (hit.track == kNone) continue;
    auto& [count, weight] = shares[hit.track];
    ++count, weight += hit.weight;
  }
  for (const auto& [track, share] : shares) {
    if (2 * share.first > std::max(hits.size(), track_lengths.at(track))) return share.second;
  }
  return 0;
}

}  // namespace

std::optional<double> trackml_score(const Batch& batch, std::size_t event, const Truth& truth, const Results& results) {
  const Events& events = batch.events;
  const bool has_weights = !truth.hit_weight.empty();
  std::map<std::uint64_t, std::vector<ScoredHit>> hits_of_particle;
  std::map<Index, std::size_t> track_lengths;
  std::size_t i = events.offsets[event];
  for (const Index track : io::longest_track_of_hits(results, event - batch.first, events.offsets[event + 1] - i)) {
    const Vector3f position{events.x[i], events.y[i], events.z.empty() ? 0 : events.z[i]};
    hits_of_particle[truth.hit_particle[i]].push_back({position, has_weights ? truth.hit_weight[i] : 0, track});
    ++track_lengths[track], ++i;
  }
  for (const LeftOutHit& hit : truth.left_out_of(event)) {
    hits_of_particle[hit.particle].push_back({{hit.x, hit.y, hit.z}, has_weights ? hit.weight : 0, kNone});
  }
  for (i = truth.particle_offsets[event]; !has_weights && i < truth.particle_offsets[event + 1]; ++i) {
    weigh(truth.particles[i], hits_of_particle[truth.particles[i].id]);
  }

  double found = 0, all = 0;
  for (const auto& [particle, hits] : hits_of_particle) {
    if (particle != 0) found += weight_found(hits, track_lengths);
    for (const ScoredHit& hit : hits) all += hit.weight;
  }
  return all > 0 ? std::optional(found / all) : std::nullopt;
}

}  // namespace twintrack::scoring
