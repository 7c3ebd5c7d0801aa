// The rows of the tables that --dump-stages adds. Hits are named by their position within their event.
#pragma once

#include <array>

#include "shared/event/publish.hpp"
#include "shared/finding/its/output/rows.hpp"
#include "shared/finding/its/vertexer/find_lines.hpp"

namespace twintrack::its {

struct DescribeCluster {
  struct Row {
    Index hit_index;
    float phi;
    Index use;
    static constexpr auto fields() {
      return std::array{Field::index("hit_index"), Field::real("phi"), Field::index("use")};
    }
  };
  IndexedBatch batch;

  Index event(Index i) const { return batch.event_of(i); }
  Row operator()(Index i) const {
    return {batch.hit_index(i), batch.clusters.points[i].phi, static_cast<Index>(batch.clusters.use[i])};
  }
};

struct DescribeLine {
  struct Row {
    Index middle_hit;
    Line line;
    static constexpr auto fields() {
      return std::array{Field::index("middle_hit"), Field::real("direction", 2), Field::real("impact"),
                        Field::real("z"), Field::real("tan_lambda")};
    }
  };
  IndexedBatch batch;
  Lines lines;

  Index event(Index i) const { return batch.event_of(lines.middles[i]); }
  Row operator()(Index i) const { return {batch.hit_index(lines.middles[i]), lines[i]}; }
};

struct DescribeTracklet {
  struct Row {
    std::array<Index, 2> hits;
    Index vertex;
    float tan_lambda, curvature;
    static constexpr auto fields() {
      return std::array{Field::index("hits", 2), Field::index("vertex"), Field::real("tan_lambda"),
                        Field::real("curvature")};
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

struct DescribeCell {
  struct Row {
    std::array<Index, 3> hits;
    float curvature;
    Index level;
    static constexpr auto fields() {
      return std::array{Field::index("hits", 3), Field::real("curvature"), Field::index("level")};
    }
  };
  IndexedBatch batch;
  const Tracklet* tracklets;
  const Cell* cells;

  Index event(Index i) const { return batch.event_of(tracklets[cells[i].first].inner); }
  Row operator()(Index i) const {
    const Tracklet &first = tracklets[cells[i].first], &second = tracklets[cells[i].second];
    return {{batch.hit_index(first.inner), batch.hit_index(first.outer), batch.hit_index(second.outer)},
            cells[i].curvature,
            cells[i].level};
  }
};

struct DescribeRoad {
  struct Row {
    std::array<Index, kMaxLayers> hits;  ///< filled up with kNone
    static constexpr auto fields() { return std::array{Field::index("hits", kMaxLayers)}; }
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
    static constexpr auto fields() { return std::array{Field::index("rank")}; }
  };
  DescribeRoad roads;
  const Rank* ranks;

  Index event(Index i) const { return roads.event(i); }
  Row operator()(Index i) const { return {ranks[i]}; }
};

/// One row for each accepted track, all zero if its fit has failed.
struct DescribeFit {
  struct Row {
    Index hit_count;
    float chi2;
    std::array<float, 7> inner_state;
    static constexpr auto fields() {
      return std::array{Field::index("hit_count"), Field::real("chi2"), Field::real("inner_state", 7)};
    }
  };
  IndexedBatch batch;
  const Index* first_clusters;
  const TrackRow* rows;

  Index event(Index i) const { return batch.event_of(first_clusters[i]); }
  Row operator()(Index i) const {
    return rows[i].hit_count == 0 ? Row{} : Row{rows[i].hit_count, rows[i].chi2, rows[i].inner.state};
  }
};

}  // namespace twintrack::its
