// Fits the kept triplets, and publishes them as the tables "tracks" and "track_hits", with each event's "counts".
#pragma once

#include <array>
#include <cstdint>

#include "shared/core/errors.hpp"
#include "shared/event/publish.hpp"
#include "shared/finding/seeding/fit_nodes.hpp"
#include "shared/finding/triplets/match_doublets.hpp"
#include "shared/vertexing/stage.hpp"

namespace twintrack::triplets {

/// The triplets that were selected and then confirmed, in the order of their middle nodes.
struct Seeds {
  Nodes nodes;
  List<Triplet> selected;
  List<Index> kept;

  const Triplet& operator[](Index seed) const { return selected[kept[seed]]; }
  Index event_of(Index seed) const { return nodes.event_of((*this)[seed].middle); }
  /// Returns an event's first seed. It relies on the event's nodes starting at the same index as its hits.
  Index first_of(Index event) const { return kept.offsets[selected.offsets[nodes.events[event].first_hit]]; }
};

/// Flags the seeds that the vertexing must ignore. A particle gives a seed on every layer, but must count only once. So
/// a seed is a repeat if its inner hit is the middle hit of another seed, or if it is not the first seed of its own
/// middle hit.
struct FlagRepeats {
  Seeds seeds;
  bool* is_repeat;

  Index first_around(Index node) const { return seeds.kept.offsets[seeds.selected.offsets[node]]; }
  void operator()(Index seed) const {
    const Triplet own = seeds[seed];
    is_repeat[seed] = first_around(own.inner) != first_around(own.inner + 1) || seed != first_around(own.middle);
  }
};

struct DescribeWholeSeed {
  static constexpr Effort kEffort = Effort::kLong;

  struct Row {
    TrackRow track;
    float score;
    static constexpr auto columns() { return joined(TrackRow::columns(), std::array{ColumnSpec::real("score")}); }
  };
  Seeds seeds;
  seeding::NodeFit fit;

  Index event(Index seed) const { return seeds.event_of(seed); }
  Row operator()(Index seed) const { return fitted<FitPasses::kBoth>(seed); }

  template <FitPasses kPasses>
  Row fitted(Index seed) const {
    const Triplet triplet = seeds[seed];
    const std::array<Index, 3> nodes{triplet.inner, triplet.middle, triplet.outer};
    std::array<SiliconPrediction, 3> seen{};
    TrackRow row = fit.run<kPasses>(seeds.nodes, nodes.data(), 3, seen.data());
    row.head.first_hit = 3 * (seed - seeds.first_of(event(seed)));
    return {row, triplet.score};
  }
};

/// Describes a seed without its inner covariance and outer state. Seeds are so many that copying them costs as much as
/// finding them, so by default only their perigee has a covariance.
struct DescribeSeed {
  static constexpr Effort kEffort = Effort::kLong;

  struct Row {
    TrackHead head;
    std::array<float, 7> inner_state;
    StoredPerigee perigee;
    float score;
    static constexpr auto columns() {
      return joined(joined(TrackHead::columns(), std::array{ColumnSpec::real("inner_state", 7)}),
                    joined(kPerigeeColumns, std::array{ColumnSpec::real("score")}));
    }
  };
  DescribeWholeSeed whole;

  Index event(Index seed) const { return whole.event(seed); }
  Row operator()(Index seed) const {
    const auto [track, score] = whole.fitted<FitPasses::kInwards>(seed);
    return {track.head, track.inner.state, track.perigee, score};
  }
};

/// The three nodes of each seed, one after another.
struct SeedNodes {
  Seeds seeds;

  Index operator[](Index i) const { return seeds[i / 3].node(i % 3); }
};

/// Describes the table "counts", which has one row for each event.
struct DescribeCounts {
  struct Row {
    Index doublets, matched, selected;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("doublets"), ColumnSpec::index("matched"), ColumnSpec::index("selected")};
    }
  };
  const seeding::EventModel* events;
  Index event_count, node_count;
  const Index *doublet_offsets, *matched_offsets, *selected_offsets;  ///< each list's offsets by node

  static Index event(Index i) { return i; }
  Row operator()(Index i) const {
    const Index first = events[i].first_hit, last = i + 1 < event_count ? events[i + 1].first_hit : node_count;
    const auto in_event = [&](const Index* offsets) { return offsets[last] - offsets[first]; };
    return {in_event(doublet_offsets), in_event(matched_offsets), in_event(selected_offsets)};
  }
};

/// Describes a triplet for the stage dumps.
struct DescribeTriplet {
  struct Row {
    std::array<Index, 3> hits;
    float score, curvature;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hits", 3), ColumnSpec::real("score"), ColumnSpec::real("curvature")};
    }
  };
  Nodes nodes;
  const Triplet* triplets;
  const Index* chosen;  ///< the indices of the triplets to describe; null for all

  const Triplet& triplet(Index i) const { return triplets[chosen != nullptr ? chosen[i] : i]; }
  Index event(Index i) const { return nodes.event_of(triplet(i).middle); }
  Row operator()(Index i) const {
    const Triplet& t = triplet(i);
    return {{nodes.hit_index(t.inner), nodes.hit_index(t.middle), nodes.hit_index(t.outer)}, t.score, t.curvature};
  }
};

template <class Executor>
void publish_seeds(Executor& ex, const Seeds& seeds, seeding::NodeFit fit, vertexing::Request request,
                   bool with_covariance) {
  fit.model.seeks_perigee = vertexing::needs_perigees(ex, request);
  const Index count = ex.read(seeds.kept.count);
  if (count > kMaxListSize / 3) throw OutOfMemory(count * sizeof(DescribeSeed::Row));
  if (request.settings.enabled) {
    bool* const is_repeat = ex.template allocate<bool>(count);
    ex.for_each(count, FlagRepeats{seeds, is_repeat});
    request.is_repeat = is_repeat;
  }
  const DescribeWholeSeed whole{seeds, fit};
  if (with_covariance) {
    vertexing::publish_tracks(ex, request, count, whole);
  } else {
    vertexing::publish_tracks(ex, request, count, DescribeSeed{whole});
  }
  publish(ex, "track_hits", request.events, 3 * count, DescribeTrackHit<Nodes, SeedNodes>{seeds.nodes, {seeds}});
}

}  // namespace twintrack::triplets
