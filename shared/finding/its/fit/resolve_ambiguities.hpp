// Gives each cluster to at most one road, with the result of taking the roads one by one in order of rank. In each
// round, every open road bids for its clusters, and those that win all of theirs become tracks.
#pragma once

#include <cstdint>

#include "shared/finding/its/fit/fit_roads.hpp"

namespace twintrack::its {

/// A used cluster's place in its track. Tracks live in these records, so they outlast their pass's scratch.
struct Membership {
  Index next;       ///< cluster further out, or kNone
  Index neighbour;  ///< the closest other cluster of the road
  Index partner;    ///< a second hit on the same layer, or kNone
  Index vertex;     ///< kNone except at the innermost cluster
  float curvature;  ///< [1/mm]
  Index pass;
  Index ambiguous;  ///< 1 if a free hit close by could as well be the track's
};

using Bid = std::uint64_t;
inline constexpr Bid kNoBid = ~Bid{0};

/// Ties go to the earlier item, whose clusters come first in the index.
inline Bid bid_of(std::uint32_t rank, Index item) { return Bid{rank} << 32U | item; }

/// One item for each road.
template <class Atomics>
struct BidForClusters {
  const Road* roads;
  const Use* use;
  const Vertex* vertices;
  const ReadoutFrame* frames;
  Rank* ranks;  ///< kRejected once a road is decided
  Bid* bids;
  Index round;
  Index* last_open_round;

  /// Each round also visits the decided roads. The open ones are charged for that, with the square of the round.
  Steps steps_per_bid() const { return Steps{8} * round * round; }

  void operator()(Index i, const Ledger& ledger) const {
    if (ranks[i] == kRejected) return;
    const Road& road = roads[i];
    for (Index k = 0; k < road.size; ++k) {
      if (use[road.clusters[k]] != Use::kFree) {
        ranks[i] = kRejected;
        return;
      }
    }
    Meter work(ledger, ranks[i], [&] { return frames[vertices[road.vertex].frame].event; });
    if (!work.spend(steps_per_bid())) return;
    for (Index k = 0; k < road.size; ++k) Atomics::min(bids + road.clusters[k], bid_of(ranks[i], i));
    Atomics::store(last_open_round, round);
  }
};

/// One item for each road. Rounds alternate between two tables of bids, so that one can be cleared while the other
/// is read.
template <class Atomics>
struct AcceptWinners {
  const Road* roads;
  const Cluster* points;
  const Bid* bids;
  Bid* next_bids;
  Rank* ranks;
  Use* use;
  Membership* members;
  Index pass;

  void operator()(Index i) const {
    if (ranks[i] == kRejected) return;
    const Road& road = roads[i];
    bool wins = true;
    for (Index k = 0; k < road.size; ++k) wins = wins && bids[road.clusters[k]] == bid_of(ranks[i], i);
    if (wins) {
      ranks[i] = kRejected;
      return accept(road);
    }
    for (Index k = 0; k < road.size; ++k) Atomics::store(next_bids + road.clusters[k], kNoBid);
  }

  void accept(const Road& road) const {
    const auto chord = [&](Index from, Index to) {
      return chord_between(points[road.clusters[from]], points[road.clusters[to]]);
    };
    const float curvature = curvature_along(chord(0, road.size / 2), chord(road.size / 2, road.size - 1));
    float to_previous = 1e30F;
    for (Index k = 0; k < road.size; ++k) {
      const Index next = k + 1 < road.size ? road.clusters[k + 1] : kNone;
      const float to_next = next != kNone ? chord(k, k + 1).length() : 1e30F;
      const Index neighbour = to_next < to_previous ? next : road.clusters[k - 1];
      members[road.clusters[k]] = {next, neighbour, kNone, k == 0 ? road.vertex : kNone, curvature, pass, 0};
      use[road.clusters[k]] = Use::kUsed;
      to_previous = to_next;
    }
  }
};

}  // namespace twintrack::its
