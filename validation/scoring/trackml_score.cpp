#include "validation/scoring/trackml_score.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace twintrack::scoring {
namespace {

constexpr std::uint32_t kLeastWeightedHits = 4;

/// The first and the last hits of a particle weigh most. `progress` runs from 0 to 1 along its hits.
double weight_by_order(double progress) {
  constexpr std::array kShape{10.0, 8.0, 6.0, 5.0, 3.0, 3.0, 3.0, 5.0, 6.0};
  const double place = progress * (kShape.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), kShape.size() - 2);
  return std::lerp(kShape[below], kShape[below + 1], place - static_cast<double>(below));
}

/// Rises from 0.2 at 0.5 GeV to 1 at 3 GeV.
double weight_by_pt(double pt) { return std::lerp(0.2, 1.0, std::clamp((pt - 0.5) / 2.5, 0.0, 1.0)); }

}  // namespace

std::optional<double> trackml_score(const Events& events, std::size_t event, const Matching& matching) {
  std::vector<std::tuple<Index, double, std::size_t>> ordered;  // particle, distance from its origin, hit
  for (std::size_t hit = 0; hit < matching.fate_of_hit.size(); ++hit) {
    const Index index = matching.fate_of_hit[hit];
    if (index == kNone) continue;
    const Fate& fate = matching.fates[index];
    if (fate.particle == nullptr || !fate.particle->primary || fate.hits < kLeastWeightedHits) continue;
    const std::size_t i = events.offsets[event] + hit;
    const double along = events.z.empty() ? 0 : events.z[i] - fate.particle->vz;
    ordered.emplace_back(index, std::hypot(double{events.x[i]}, double{events.y[i]}, along), hit);
  }
  std::sort(ordered.begin(), ordered.end());

  double earned = 0, possible = 0;
  for (std::size_t first = 0; first < ordered.size();) {
    const Fate& fate = matching.fates[std::get<0>(ordered[first])];
    double found = 0, all = 0;
    for (std::uint32_t i = 0; i < fate.hits; ++i) {
      const double weight = weight_by_order(i / (fate.hits - 1.0));
      all += weight;
      if (matching.on_own_track[std::get<2>(ordered[first + i])]) found += weight;
    }
    const double weight = weight_by_pt(transverse_momentum(*fate.particle));
    earned += weight * found / all;
    possible += weight;
    first += fate.hits;
  }
  return possible > 0 ? std::optional(earned / possible) : std::nullopt;
}

}  // namespace twintrack::scoring
