// The compact graph. An edge's neighbours are the edges that continue it inwards, and the graph keeps only the edges
// that have a neighbour or are one.
#pragma once

#include "shared/finding/seeding/match_edges.hpp"

namespace twintrack::gbts {

using seeding::Form;
using seeding::Nodes;

/// A helix needs hits on this many layers.
inline constexpr Index kFewestHits = 3;

struct alignas(16) GraphEdge {
  Index inner, outer;  ///< the indices of the edge's two nodes
  Range neighbours;
};

struct Graph {
  const GraphEdge* edges;   ///< sorted by outer node, but each closing edge follows the edge that found it
  const Index* neighbours;  ///< indices into `edges`
  Count edge_count, neighbour_count;
};

/// Two listed edges that meet at a node.
struct alignas(8) EdgePair {
  Index inner, outer;
};

/// Pairs each edge with those further in whose slopes may agree with it. Few edges have any, so the costly test of a
/// pair is left to a kernel of its own, in which no GPU thread is idle.
struct PairEdges {
  using Item = EdgePair;

  seeding::Search search;
  List<seeding::Edge> edges;

  Origin origin(Index edge) const { return search.nodes.origin(edges[edge].inner, edges[edge].outer); }

  template <class Emit, class Work>
  [[gnu::flatten]] void operator()(Index outer, Emit& emit, Work& work) const {
    const seeding::Edge edge = edges[outer];
    seeding::for_each_aligned_edge(search, edges, edge, work, [&](Index inner) { emit(EdgePair{inner, outer}); });
  }
};

struct MatchEdges {
  static constexpr Effort kEffort = Effort::kModerate;

  seeding::Search search;
  const seeding::Edge* edges;
  const EdgePair* pairs;

  bool operator()(Index i) const {
    seeding::Match match{};
    return seeding::edges_match(search, edges[pairs[i].inner], edges[pairs[i].outer], match);
  }
};

/// The pairs that match, grouped by their outer edge. The inner edge of each is a neighbour of the outer one.
struct Matches {
  List<EdgePair> pairs;
  List<Index> matching;

  EdgePair operator[](Index i) const { return pairs[matching[i]]; }
  Range of(Index edge) const {
    return {matching.offsets[pairs.offsets[edge]], matching.offsets[pairs.offsets[edge + 1]]};
  }
};

/// Flags both edges of each match.
template <class Atomics>
struct FlagMatchedEdges {
  Matches matches;
  Index* flags;

  void operator()(Index i) const {
    const EdgePair pair = matches[i];
    Atomics::store(flags + pair.inner, 1);
    Atomics::store(flags + pair.outer, 1);
  }
};

/// Lists the inner nodes of the closing edges (see seeding::Link) that continue each kept edge.
template <Form kForm>
struct FindClosingEdges {
  using Item = Index;

  seeding::Search search;
  const seeding::Edge* edges;
  const Index* kept;
  std::size_t bytes_per_edge;  ///< the memory that later stages need for each edge of the graph

  Origin origin(Index i) const { return search.nodes.origin(edges[kept[i]].inner, edges[kept[i]].outer); }

  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& work) const {
    search.assume_form<kForm>();
    if (!reserve(bytes_per_edge, work)) return;
    seeding::for_each_closing_match<kForm>(search, edges[kept[i]], work, [&](Index node, const seeding::Match&) {
      if (reserve(bytes_per_edge, work)) emit(node);
    });
  }
};

/// Writes each kept edge into the graph, followed by its closing edges, and renumbers its neighbours.
struct CompactGraph {
  const seeding::Edge* edges;
  Matches matches;
  List<Index> closing;
  const Index *rank, *kept;
  Count kept_count;
  GraphEdge* graph_edges;
  Index* graph_neighbours;
  Index *edge_count, *neighbour_count;

  void operator()(Index i) const {
    const seeding::Edge edge = edges[kept[i]];
    const Range listed = matches.of(kept[i]), own = closing.of(i);
    const Range all{listed.first + own.first, listed.last + own.last};
    graph_edges[place_of(i)] = {edge.inner, edge.outer, all};
    for (Index k = listed.first; k < listed.last; ++k)
      graph_neighbours[k + own.first] = place_of(rank[matches[k].inner]);
    for (Index k = own.first; k < own.last; ++k) {
      graph_edges[i + k + 1] = {closing[k], edge.inner, {all.last, all.last}};
      graph_neighbours[listed.last + k] = i + k + 1;
    }
    if (i + 1 == kept_count.value()) {
      *edge_count = place_of(i + 1);
      *neighbour_count = all.last;
    }
  }

  Index place_of(Index i) const { return i + closing.offsets[i]; }
};

}  // namespace twintrack::gbts
