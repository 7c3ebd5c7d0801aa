// The same events in another order, and a detector in another field.
#pragma once

#include <algorithm>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "shared/event/batch_view.hpp"
#include "tests/support/backends.hpp"

namespace twintrack::test {

/// A field without sources, whose Bz changes by this share of its central value from there to the given corner.
inline FieldMap varying_solenoid(float change, float radius, float half_length) {
  constexpr int kSteps = 16;
  const float r_step = 1.5F * radius / kSteps, z_step = 1.5F * half_length / kSteps;
  FieldMap map{{{kSteps + 1, 0, 1 / r_step}, {}, {2 * kSteps + 1, -kSteps * z_step, 1 / z_step}}, {}};
  for (int i = 0; i <= kSteps; ++i) {
    for (int k = -kSteps; k <= kSteps; ++k) {
      const float r = static_cast<float>(i) * r_step, z = static_cast<float>(k) * z_step;
      const float along = z / half_length, across = r / radius;
      map.shares.push_back(
          {-0.5F * change * along * r / half_length, 0, 1 + change * (along * along + across * across) / 2});
    }
  }
  return map;
}

/// A uniform field whose Bx is this share of its Bz.
inline FieldMap slanted_field(float share) {
  constexpr FieldAxis kAxis{2, 0, 1};
  return {{kAxis, kAxis, kAxis}, std::vector<Vector3f>(8, {share, 0, 1})};
}

/// The tracks of a single event, each as the places of its hits in `events`, after the hits have been given each
/// other's IDs. Seed 0 leaves them as they are.
inline std::multiset<std::vector<Index>> tracks_with_permuted_ids(const Job& job, const Events& events, unsigned seed) {
  std::vector<Index> order(events.hit_count());
  std::iota(order.begin(), order.end(), 0);
  if (seed != 0) std::shuffle(order.begin(), order.end(), std::mt19937(seed));
  Events permuted = events;
  for_each_column(
      [&](const char*, auto& to, const auto& from) {
        for (std::size_t i = 0; i < from.size(); ++i) to[i] = from[order[i]];
      },
      permuted, events);
  const Results results = track(job, permuted);
  std::multiset<std::vector<Index>> tracks;
  auto next = results["track_hits"]["hit_index"].words.begin();
  for (const Index count : results["tracks"]["hit_count"].words) {
    std::vector<Index> hits(count);
    for (Index& hit : hits) hit = order[*next++];
    tracks.insert(hits);
  }
  return tracks;
}

}  // namespace twintrack::test
