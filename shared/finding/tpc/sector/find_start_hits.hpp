// Cleans the links, and finds the heads of the chains that remain.
#pragma once

#include "shared/finding/hit_grid.hpp"
#include "shared/finding/tpc/sector/find_neighbours.hpp"

namespace twintrack::tpc {

/// The links of a pass, by position in its list of seeds.
struct LinkTable {
  List<Index> seeds;
  const Links* links;

  /// None for a hit that is not a seed.
  Links of_hit(Index hit) const {
    if (hit == kNone || seeds.of(hit).empty()) return {kNone, kNone};
    return links[seeds.of(hit).first];
  }
};

/// Keeps the links that their targets return. One item for each seed.
struct CleanLinks {
  LinkTable found;
  Links* cleaned;
  Index* next_hit;  ///< the upward links again, by hit

  void operator()(Index i) const {
    const Index hit = found.seeds[i];
    const Links own = found.links[i];
    const Links mutual{found.of_hit(own.down).up == hit ? own.down : kNone,
                       found.of_hit(own.up).down == hit ? own.up : kNone};
    cleaned[i] = mutual;
    next_hit[hit] = mutual.up;
  }
};

/// One item for each seed.
struct FindStartHits {
  using Item = Index;

  const Index* seeds;
  const Links* cleaned;
  const Index* next_hit;
  Index min_chain;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    if (cleaned[i].down != kNone) return;
    Index length = 1;
    for (Index hit = cleaned[i].up; hit != kNone && length < min_chain; hit = next_hit[hit]) ++length;
    if (length == min_chain) emit(seeds[i]);
  }
};

/// One item for each start hit. Those of one bin come in the order of their IDs, and leave in that of their positions.
/// Tracklets and tracks keep this order, which breaks their ties.
struct OrderStartHits {
  PackedRows rows;
  List<Index> seeds;   ///< by hit
  List<Index> starts;  ///< by seed
  Index* ordered;

  Origin origin(Index i) const { return rows.origin(starts[i]); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Range hits = rows.bin_of(starts[i]);
    const Range bin{starts.offsets[seeds.offsets[hits.first]], starts.offsets[seeds.offsets[hits.last]]};
    const auto position_of = [&](Index other) {
      const PackedHit hit = rows.hits[starts[other]];
      return Vector3f{rows.off_plane(hit), rows.y_of(hit), hit.w};
    };
    order_in_bin(bin, i, work, position_of, [&](Index from, Index to, Range /*twins*/) { ordered[to] = starts[from]; });
  }
};

}  // namespace twintrack::tpc
