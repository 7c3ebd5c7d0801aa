// Fits the chains, and publishes them as the tables "tracks" and "track_hits".
#pragma once

#include <array>

#include "shared/event/publish.hpp"
#include "shared/finding/gbts/graph.hpp"
#include "shared/finding/gbts/merging.hpp"
#include "shared/finding/seeding/fit.hpp"

namespace twintrack::gbts {

/// The tracks in the order of their events.
struct Tracks {
  const Track* items;
  const Index* hits;  ///< nodes
  Count count, hit_count;
};

struct DescribeTrack {
  struct Row {
    TrackRow track;
    float quality;
    static constexpr auto columns() { return joined(TrackRow::columns(), std::array{ColumnSpec::real("quality")}); }
  };
  Nodes nodes;
  seeding::Cuts cuts;
  Tracks tracks;

  Index event(Index track) const { return nodes.event_of(tracks.hits[tracks.items[track].hits.first]); }
  Row operator()(Index track) const {
    const Range own = tracks.items[track].hits;
    const Index own_event = event(track);
    const Index first_of_event = partition_point({0, track}, [&](Index other) { return event(other) < own_event; });
    // The two fits share a loop, so that each fills the other's waits for divisions.
    const Index innermost = tracks.hits[own.first], outermost = tracks.hits[own.last - 1];
    seeding::NodeFit inwards(nodes, cuts, innermost, outermost, outermost);
    seeding::NodeFit outwards(nodes, cuts, innermost, outermost, innermost);
    for (Index step = 1; step < own.size(); ++step) {
      inwards.add(tracks.hits[own.last - 1 - step]);
      outwards.add(tracks.hits[own.first + step]);
    }
    const seeding::Fit inner = inwards.finish(), outer = outwards.finish();
    const std::int32_t ndf = seeding::degrees_of_freedom(own.size(), nodes.events[own_event].field);
    const Index first_hit = own.first - tracks.items[first_of_event].hits.first;
    return {{first_hit, own.size(), 0, kNone, inner.chi2, ndf, inner.state, outer.state}, tracks.items[track].quality};
  }
};

template <class Executor>
void publish_tracks(Executor& ex, const Nodes& nodes, const seeding::Cuts& cuts, Index events, const Tracks& tracks) {
  publish(ex, "tracks", events, tracks.count, DescribeTrack{nodes, cuts, tracks});
  publish(ex, "track_hits", events, tracks.hit_count, DescribeTrackHit<Nodes>{nodes, tracks.hits});
}

}  // namespace twintrack::gbts
