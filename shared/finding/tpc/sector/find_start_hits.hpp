// Cleans the links, and finds the heads of the chains that remain.
#pragma once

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

template <class T>
struct CopyItems {
  const T* from;
  T* to;

  void operator()(Index i) const { to[i] = from[i]; }
};

}  // namespace twintrack::tpc
