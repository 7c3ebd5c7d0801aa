// Cleans the links, and finds the heads of the chains that remain.
#pragma once

#include "shared/finding/hit_grid.hpp"
#include "shared/finding/tpc/sector/find_neighbours.hpp"

namespace twintrack::tpc {

/// The links of a pass, by position in its list of seeds.
struct LinkTable {
  List<Index> seeds;
  const Links* links;

  /// Returns a hit's links, which are both kNone if it is not a seed.
  Links of_hit(Index hit) const {
    if (hit == kNone || seeds.of(hit).empty()) return {kNone, kNone};
    return links[seeds.of(hit).first];
  }
};

/// Keeps only the mutual links of each seed: those whose target links back to it.
struct CleanLinks {
  LinkTable found;
  Links* cleaned;
  Index* next_hit;  ///< a copy of the upward links, indexed by hit

  void operator()(Index i) const {
    const Index hit = found.seeds[i];
    const Links own = found.links[i];
    const Links mutual{found.of_hit(own.down).up == hit ? own.down : kNone,
                       found.of_hit(own.up).down == hit ? own.up : kNone};
    cleaned[i] = mutual;
    next_hit[hit] = mutual.up;
  }
};

/// Lists each seed that is the lowest hit of a chain of at least `min_chain` hits.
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

/// Sorts the start hits of each bin by position, instead of by ID. Tracklets and tracks keep this order, which breaks
/// their ties. It runs once per start hit.
struct OrderStartHits {
  PackedRows rows;
  List<Index> seeds;   ///< the seeds, with offsets by hit
  List<Index> starts;  ///< the start hits, with offsets by seed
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
