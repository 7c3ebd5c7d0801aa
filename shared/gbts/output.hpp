// Fits the chains, and publishes them as the tables "tracks" and "track_hits".
#pragma once

#include <array>

#include "shared/exec/publish.hpp"
#include "shared/gbts/paths.hpp"
#include "shared/pixel/fit.hpp"

namespace twintrack::gbts {

/// The tracks in the order of their events.
struct Tracks {
  Count count;
  List<Index> hits;  ///< each track's nodes, from the inside out
  const Index* roots;
  const Proposal* proposals;
};

/// One item for each event.
struct FindFirstHits {
  Nodes nodes;
  List<Index> hits;
  Index* first_of_event;

  void operator()(Index event) const {
    first_of_event[event] =
        partition_point({0, hits.count.value()}, [&](Index i) { return nodes.event_of(hits[i]) < event; });
  }
};

struct DescribeTrack {
  struct Row {
    TrackRow track;
    float quality;
    static constexpr auto kFields = joined(TrackRow::kFields, std::array{Field::real("quality")});
  };
  Nodes nodes;
  pixel::Cuts cuts;
  Tracks tracks;
  const Index* first_of_event;

  Index event(Index track) const { return nodes.event_of(tracks.hits[tracks.hits.offsets[track]]); }
  Row operator()(Index track) const {
    const Range own = tracks.hits.of(track);
    const auto node_at = [&](Index i) { return tracks.hits[own.first + i]; };
    const pixel::Fit inner = pixel::fit_nodes(nodes, cuts, own.size(), node_at, pixel::End::kInner);
    const pixel::Fit outer = pixel::fit_nodes(nodes, cuts, own.size(), node_at, pixel::End::kOuter);
    const std::int32_t ndf = pixel::degrees_of_freedom(own.size(), nodes.events[event(track)].field);
    return {{own.first - first_of_event[event(track)], own.size(), 0, kNone, inner.chi2, ndf, inner.state, outer.state},
            tracks.proposals[tracks.roots[track]].quality};
  }
};

struct DescribeTrackHit {
  using Row = TrackHitRow;
  Nodes nodes;
  const Index* hits;

  Index event(Index i) const { return nodes.event_of(hits[i]); }
  Row operator()(Index i) const { return {nodes.hit_index(hits[i])}; }
};

template <class Executor>
void publish_tracks(Executor& ex, const Nodes& nodes, const pixel::Cuts& cuts, Index events, const Tracks& tracks) {
  auto* const first_of_event = ex.template allocate<Index>(events);
  ex.for_each(events, FindFirstHits{nodes, tracks.hits, first_of_event});
  publish(ex, "tracks", events, tracks.count, DescribeTrack{nodes, cuts, tracks, first_of_event});
  publish(ex, "track_hits", events, tracks.hits.count, DescribeTrackHit{nodes, tracks.hits.items});
}

}  // namespace twintrack::gbts
