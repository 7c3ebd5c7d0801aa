// The stages from the compact graph to tracks, which run on the device or on the host.
#pragma once

#include <algorithm>
#include <utility>

#include "shared/core/errors.hpp"
#include "shared/finding/gbts/bidding.hpp"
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
  Index max_level;  ///< the longest chain of links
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

/// `bids` has a zero for each node.
template <class Executor>
Tracks merge_chains(Executor& ex, const GraphBatch& batch, const List<Index>& chains, const Proposal* proposals,
                    Bid* bids, float max_shared) {
  const Count roots = batch.graph.edge_count;
  if (std::max(roots.bound, chains.count.bound) > kMaxListSize / 2) throw OutOfMemory(roots.bound * sizeof(Track));
  ex.for_each(roots, BidForNodes<typename Executor::Atomics>{chains, proposals, bids});
  const Tally tally{ex.template allocate<Index>(2 * roots.bound + 1), roots.bound};
  ex.for_each(roots.bound, JudgeChains{chains, roots, proposals, bids, max_shared, tally});
  ex.scan(tally.sums, 2 * roots.bound, roots.bound + chains.count.bound);

  auto* const tracks = ex.template allocate<Track>(roots.bound);
  auto* const hits = ex.template allocate<Index>(chains.count.bound);
  Index *const track_count = ex.counter(), *const hit_count = ex.counter();
  ex.for_each(roots, ListTracks{batch.nodes, chains, proposals, tally, tracks, hits, track_count, hit_count});
  return {tracks, hits, {roots.bound, track_count}, {chains.count.bound, hit_count}};
}

template <class Executor>
void extract_tracks(Executor& ex, const Settings& settings, const GraphBatch& batch, bool dump_stages) {
  using Atomics = typename Executor::Atomics;
  const Nodes& nodes = batch.nodes;
  const Count roots = batch.graph.edge_count;
  const seeding::Cuts cuts(settings.search);

  ex.stage("levels");
  const Index* const levels = find_levels(ex, batch);
  if (dump_stages) dump_stage(ex, batch.event_count, roots, DescribeLevel{{nodes, batch.graph}, levels});

  ex.stage("paths");
  const Proposals proposals{ex.template allocate<Proposal>(roots.bound),
                            ex.template allocate<Index>(std::size_t{roots.bound} * batch.max_level), batch.max_level};
  // One launch clears the bids for edges and those for nodes.
  Bid* const bids = ex.filled(std::size_t{roots.bound} + batch.node_count, Bid{0});
  const EdgeAuction auction{proposals, bids, ex.template allocate<Index>(roots.bound)};
  const DescribeProposal describe{{nodes, batch.graph}, levels, proposals.items};
  ex.for_each(roots, ExtractPaths<Atomics>{nodes, cuts, settings.paths, batch.graph, levels, auction});
  if (dump_stages) dump_stage(ex, batch.event_count, roots, describe);

  ex.stage("bidding");
  for (Index round = 0; round < settings.bidding_rounds; ++round) {
    if (round > 0) ex.for_each(roots, BidAgain<Atomics>{auction, round});
    ex.for_each(roots, AwardEdges{auction, round});
  }
  if (dump_stages) dump_stage(ex, batch.event_count, roots, describe);

  ex.stage("overlaps");
  const List<Index> chains =
      ex.expand(roots, AttachOverlaps{nodes, batch.graph.edges, auction, settings.max_overlap_chi2});
  if (dump_stages) dump_stage(ex, batch.event_count, chains.count, DescribeTrackHit<Nodes>{nodes, chains.items});

  ex.stage("merging");
  const Tracks tracks = merge_chains(ex, batch, chains, proposals.items, bids + roots.bound, settings.max_shared);
  if (dump_stages) dump_stage(ex, batch.event_count, tracks.hit_count, DescribeTrackHit<Nodes>{nodes, tracks.hits});

  ex.stage("output");
  publish_tracks(ex, nodes, batch.fit, batch.event_count, tracks);
}

}  // namespace twintrack::gbts
