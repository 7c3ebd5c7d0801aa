// Fits the chains, and publishes them as the tables "tracks" and "track_hits".
#pragma once

#include <array>

#include "shared/event/publish.hpp"
#include "shared/finding/gbts/graph.hpp"
#include "shared/finding/gbts/merging.hpp"
#include "shared/finding/seeding/fit_nodes.hpp"
#include "shared/fitting/fit_order.hpp"
#include "shared/vertexing/stage.hpp"

namespace twintrack::gbts {

/// The tracks in the order of their events.
struct Tracks {
  const Track* items;
  const Index* hits;  ///< the node indices of the tracks' hits
  Count count, hit_count;

  Range of(Index track) const { return items[track].hits; }
};

struct DescribeTrack {
  static constexpr Effort kEffort = Effort::kLong;

  struct Row {
    TrackRow track;
    float quality;
    static constexpr auto columns() { return joined(TrackRow::columns(), std::array{ColumnSpec::real("quality")}); }
  };
  Nodes nodes;
  seeding::NodeFit fit;
  Tracks tracks;
  SiliconPrediction* seen;  ///< the smoother's scratch space, one entry per hit
  const Index* order;

  Index event(Index track) const { return nodes.event_of(tracks.hits[tracks.items[track].hits.first]); }
  Row operator()(Index track) const {
    const Range own = tracks.items[track].hits;
    const Index own_event = event(track);
    const Index first_of_event = partition_point({0, track}, [&](Index other) { return event(other) < own_event; });
    TrackRow row = fit.run<FitPasses::kBoth>(nodes, tracks.hits + own.first, own.size(), seen + own.first);
    row.head.first_hit = own.first - tracks.items[first_of_event].hits.first;
    return {row, tracks.items[track].quality};
  }
};

template <class Executor>
void publish_tracks(Executor& ex, const Nodes& nodes, seeding::NodeFit fit, const vertexing::Request& request,
                    const Tracks& tracks) {
  fit.model.seeks_perigee = vertexing::needs_perigees(ex, request);
  auto* const seen = ex.template allocate<SiliconPrediction>(tracks.hit_count.bound);
  const Index* const order = order_by_length(ex, tracks.count, tracks);
  const Index hit_count = ex.read(tracks.hit_count);  // before the fit, so that one wait brings both counts
  vertexing::publish_tracks(ex, request, tracks.count, DescribeTrack{nodes, fit, tracks, seen, order});
  publish(ex, "track_hits", request.events, hit_count, DescribeTrackHit<Nodes>{nodes, tracks.hits});
}

}  // namespace twintrack::gbts
