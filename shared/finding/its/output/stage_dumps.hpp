// The rows of the tables that --dump-stages adds. Hits are named by their position within their event.
#pragma once

#include <array>

#include "shared/event/publish.hpp"
#include "shared/finding/its/follower/find_seeds.hpp"
#include "shared/finding/its/output/rows.hpp"
#include "shared/finding/its/vertexer/find_lines.hpp"

namespace twintrack::its {

struct DescribeCluster {
  struct Row {
    Index hit_index;
    float phi;
    Index use;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hit_index"), ColumnSpec::real("phi"), ColumnSpec::index("use")};
    }
  };
  IndexedBatch batch;

  Index event(Index i) const { return batch.event_of(i); }
  Row operator()(Index i) const {
    return {batch.hit_index(i), batch.clusters.points[i].phi, static_cast<Index>(batch.clusters.use[i])};
  }
};

struct DescribeFrame {
  struct Row {
    FrameMask mask;
    Index off_layers, excused_layers;
    static constexpr auto columns() {
      return std::array{ColumnSpec::real("multiplicity"), ColumnSpec::index("mask"), ColumnSpec::index("off_layers"),
                        ColumnSpec::index("excused_layers")};
    }
  };
  const ReadoutFrame* frames;
  const FrameMask* masks;  ///< null if all frames are regular, and their multiplicity is not estimated

  Index event(Index i) const { return frames[i].event; }
  Row operator()(Index i) const {
    return {masks != nullptr ? masks[i] : FrameMask{0, Mask::kRegular}, frames[i].off_layers, frames[i].excused_layers};
  }
};

struct DescribeLine {
  struct Row {
    Index middle_hit;
    Vector2 direction;
    float impact, z, tan_lambda;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("middle_hit"), ColumnSpec::real("direction", 2), ColumnSpec::real("impact"),
                        ColumnSpec::real("z"), ColumnSpec::real("tan_lambda")};
    }
  };
  IndexedBatch batch;
  Lines lines;

  Index event(Index i) const { return batch.event_of(lines.middles[i]); }
  Row operator()(Index i) const {
    const Line& line = lines[i];
    return {batch.hit_index(lines.middles[i]), line.direction, line.impact, line.z, line.tan_lambda};
  }
};

struct DescribeTracklet {
  struct Row {
    std::array<Index, 2> hits;
    Index vertex;
    float tan_lambda, curvature;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hits", 2), ColumnSpec::index("vertex"), ColumnSpec::real("tan_lambda"),
                        ColumnSpec::real("curvature")};
    }
  };
  IndexedBatch batch;
  const Tracklet* tracklets;
  const Index* first_vertex_of_frame;

  Index event(Index i) const { return batch.event_of(tracklets[i].inner); }
  Row operator()(Index i) const {
    const Tracklet& tracklet = tracklets[i];
    return {{batch.hit_index(tracklet.inner), batch.hit_index(tracklet.outer)},
            tracklet.vertex - first_vertex_of_frame[batch.first_frame[event(i)]],
            tracklet.tan_lambda,
            tracklet.curvature};
  }
};

struct DescribeTriplet {
  struct Row {
    std::array<Index, 3> hits;
    float curvature;
    Index level;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hits", 3), ColumnSpec::real("curvature"), ColumnSpec::index("level")};
    }
  };
  IndexedBatch batch;
  const Tracklet* tracklets;
  const Triplet* triplets;

  Index event(Index i) const { return batch.event_of(tracklets[triplets[i].first].inner); }
  Row operator()(Index i) const {
    const Tracklet &first = tracklets[triplets[i].first], &second = tracklets[triplets[i].second];
    return {{batch.hit_index(first.inner), batch.hit_index(first.outer), batch.hit_index(second.outer)},
            triplets[i].curvature,
            triplets[i].level};
  }
};

struct DescribeSeed {
  struct Row {
    std::array<Index, 3> hits;
    float evidence;
    static constexpr auto columns() { return std::array{ColumnSpec::index("hits", 3), ColumnSpec::real("evidence")}; }
  };
  IndexedBatch batch;
  const TripletSeed* seeds;

  Index event(Index i) const { return batch.event_of(seeds[i].clusters[0]); }
  Row operator()(Index i) const {
    const std::array<Index, 3>& own = seeds[i].clusters;
    return {{batch.hit_index(own[0]), batch.hit_index(own[1]), batch.hit_index(own[2])}, seeds[i].evidence};
  }
};

struct DescribeRoad {
  struct Row {
    std::array<Index, kMaxLayers> hits;  ///< the road's hits, padded with kNone
    static constexpr auto columns() { return std::array{ColumnSpec::index("hits", kMaxLayers)}; }
  };
  IndexedBatch batch;
  const Road* roads;

  Index event(Index i) const { return batch.event_of(roads[i].clusters[0]); }
  Row operator()(Index i) const {
    Row row;
    for (Index k = 0; k < kMaxLayers; ++k)
      row.hits[k] = k < roads[i].size ? batch.hit_index(roads[i].clusters[k]) : kNone;
    return row;
  }
};

struct DescribeRank {
  struct Row {
    Rank rank;
    static constexpr auto columns() { return std::array{ColumnSpec::index("rank")}; }
  };
  DescribeRoad roads;
  const Rank* ranks;

  Index event(Index i) const { return roads.event(i); }
  Row operator()(Index i) const { return {ranks[i]}; }
};

/// Describes the dump of the final fit, which has one row for each accepted track.
struct DescribeFit {
  struct Row {
    Index hit_count;
    float chi2;
    std::array<float, 7> inner_state;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hit_count"), ColumnSpec::real("chi2"), ColumnSpec::real("inner_state", 7)};
    }
  };
  IndexedBatch batch;
  const Index* first_clusters;
  const FittedRow* rows;

  Index event(Index i) const { return batch.event_of(first_clusters[i]); }
  Row operator()(Index i) const { return {rows[i].head.hit_count, rows[i].head.chi2, rows[i].inner.state}; }
};

}  // namespace twintrack::its
