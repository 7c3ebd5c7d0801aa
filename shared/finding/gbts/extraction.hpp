// The stages from the compact graph to tracks, which run on the device or on the host.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "shared/core/errors.hpp"
#include "shared/finding/gbts/merging.hpp"
#include "shared/finding/gbts/output.hpp"
#include "shared/finding/gbts/overlaps.hpp"
#include "shared/finding/gbts/paths.hpp"
#include "shared/finding/gbts/rows.hpp"

namespace twintrack::gbts {

struct GraphBatch {
  Nodes nodes;
  Graph graph;
  Index event_count, node_count;
  Index max_level;  ///< the most edges that the links allow a path
  seeding::NodeFit fit;
};

template <class Executor>
const Index* find_levels(Executor& ex, const GraphBatch& batch) {
  const Count edges = batch.graph.edge_count;
  auto* levels = ex.template allocate<Index>(edges.bound);
  auto* spare = ex.template allocate<Index>(edges.bound);
  Index reached = kLevelsPerSweep;
  do {
    ex.for_each(edges, RaiseLevels{batch.nodes, batch.graph, levels, reached, spare});
    std::swap(levels, spare);
    reached += kLevelsPerSweep;
  } while (reached + 1 < batch.max_level);
  return levels;
}

/// Returns the memory that the stages after the graph need for each of its edges.
inline std::size_t bytes_per_graph_edge(Index max_level) {
  constexpr std::size_t kIndices = 7;  // a neighbour, two levels, a mark, a chain's offset and the tally's two
  return sizeof(GraphEdge) + sizeof(Proposal) + sizeof(Bid) + sizeof(Track) + (kIndices + max_level) * sizeof(Index);
}

/// Merges duplicate chains, and lists the tracks that remain. `bids` must hold two entries per node, all kNoBid.
template <class Executor>
Tracks merge_chains(Executor& ex, const GraphBatch& batch, const Chains& chains, const Proposals& proposals, Bid* bids,
                    const Settings& settings) {
  using Atomics = typename Executor::Atomics;
  const Count roots = batch.graph.edge_count;
  if (std::max(roots.bound, chains.count.bound) > kMaxListSize / 2) throw OutOfMemory(roots.bound * sizeof(Track));
  const Auction among_all{bids}, among_kept{bids + batch.node_count};
  ex.for_each(roots, BidForNodes<Atomics>{chains, proposals, among_all});
  ex.for_each(roots, DropDuplicates<Atomics>{chains, proposals, among_all, among_kept, settings.max_shared});
  const Tally tally{ex.template allocate<Index>(2 * roots.bound + 1), roots.bound};
  ex.for_each(roots.bound, CountWonHits{chains, proposals, settings.paths, roots, among_kept, tally});
  ex.scan(tally.sums, 2 * roots.bound, roots.bound + chains.count.bound);

  auto* const tracks = ex.template allocate<Track>(roots.bound);
  auto* const hits = ex.template allocate<Index>(chains.count.bound);
  Index *const track_count = ex.counter(), *const hit_count = ex.counter();
  ex.for_each(roots, ListTracks{chains, proposals, among_kept, tally, tracks, hits, track_count, hit_count});
  return {tracks, hits, {roots.bound, track_count}, {chains.count.bound, hit_count}};
}

struct Proposed {
  Proposals proposals;
  Bid* node_bids;  ///< two entries per node, all kNoBid, for the merging
};

/// Runs the stages `levels`, `paths` and `bidding`. `prefix` goes before their names.
template <class Executor>
Proposed propose_paths(Executor& ex, const Settings& settings, const GraphBatch& batch, bool dump_stages,
                       const std::string& prefix = "") {
  using Atomics = typename Executor::Atomics;
  const Nodes& nodes = batch.nodes;
  const Count roots = batch.graph.edge_count;
  const seeding::Cuts cuts(settings.search);

  ex.stage(prefix + "levels");
  const Index* const levels = find_levels(ex, batch);
  if (dump_stages) dump_stage(ex, batch.event_count, roots, DescribeLevel{{nodes, batch.graph}, levels});

  ex.stage(prefix + "paths");
  const Proposals proposals{ex.template allocate<Proposal>(roots.bound),
                            ex.template allocate<Index>(std::size_t{roots.bound} * batch.max_level),
                            batch.max_level,
                            ex.template allocate<Index>(roots.bound),
                            nodes.nodes,
                            batch.graph.edges};
  // One launch clears the bids for edges and those for nodes.
  Bid* const bids = ex.filled(roots.bound + 2 * std::size_t{batch.node_count}, kNoBid);
  const DescribeProposal describe{{nodes, batch.graph}, levels, proposals.of_root};
  ex.for_each(roots, ExtractPaths<Atomics>{nodes, cuts, settings.paths, batch.graph, levels, proposals, {bids}});
  if (dump_stages) dump_stage(ex, batch.event_count, roots, describe);

  ex.stage(prefix + "bidding");
  Bid* const spare = settings.bidding_rounds > 1 ? ex.template allocate<Bid>(roots.bound) : nullptr;
  resolve(ex, roots, proposals, {bids}, spare, settings.bidding_rounds);
  if (dump_stages) dump_stage(ex, batch.event_count, roots, describe);
  return {proposals, bids + roots.bound};
}

template <class Executor>
void extract_tracks(Executor& ex, const Settings& settings, const GraphBatch& batch, bool dump_stages) {
  const Nodes& nodes = batch.nodes;
  const Count roots = batch.graph.edge_count;
  const seeding::Cuts cuts(settings.search);
  const auto [proposals, node_bids] = propose_paths(ex, settings, batch, dump_stages);

  ex.stage("overlaps");
  const List<PathNode> paths = ex.expand(roots, ListPathNodes{proposals});
  if (settings.max_overlap_chi2 > 0)
    ex.for_each(paths.count, FindPartners{nodes, cuts, paths.items, settings.max_overlap_chi2});
  const Chains chains{ex.expand(roots, ListChainNodes{paths})};
  if (dump_stages) dump_stage(ex, batch.event_count, chains.count, DescribeTrackHit<Nodes>{nodes, chains.items});

  ex.stage("merging");
  const Tracks tracks = merge_chains(ex, batch, chains, proposals, node_bids, settings);
  if (dump_stages) dump_stage(ex, batch.event_count, tracks.hit_count, DescribeTrackHit<Nodes>{nodes, tracks.hits});

  ex.stage("output");
  publish_tracks(ex, nodes, batch.fit, {settings.vertexing, batch.event_count, dump_stages}, tracks);
}

}  // namespace twintrack::gbts
