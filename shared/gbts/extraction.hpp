// The stages from the compact graph to tracks, which run on the device or on the host.
#pragma once

#include <utility>

#include "shared/gbts/levels.hpp"
#include "shared/gbts/merging.hpp"
#include "shared/gbts/output.hpp"
#include "shared/gbts/overlaps.hpp"
#include "shared/gbts/rows.hpp"

namespace twintrack::gbts {

struct GraphBatch {
  Nodes nodes;
  Graph graph;
  Index event_count, node_count;
  Index max_level;  ///< the longest chain of links
};

template <class Executor>
const Index* find_levels(Executor& ex, const GraphBatch& batch) {
  const Count edges = batch.graph.edge_count;
  auto* levels = ex.template allocate<Index>(edges.bound);
  auto* spare = ex.template allocate<Index>(edges.bound);
  Index reached = kLevelsPerSweep;
  do {
    ex.for_each(edges, RaiseLevels{batch.graph, levels, reached, spare});
    std::swap(levels, spare);
    reached += kLevelsPerSweep;
  } while (reached < batch.max_level);
  return levels;
}

template <class Executor>
void extract_tracks(Executor& ex, const Settings& settings, const GraphBatch& batch, bool dump_stages) {
  using Atomics = typename Executor::Atomics;
  const Nodes& nodes = batch.nodes;
  const Count roots = batch.graph.edge_count;
  const pixel::Cuts cuts(settings.search);

  ex.stage("levels");
  const Index* const levels = find_levels(ex, batch);

  ex.stage("paths");
  const Proposals proposals{ex.template allocate<Proposal>(roots.bound),
                            ex.template allocate<Index>(std::size_t{roots.bound} * batch.max_level), batch.max_level};
  const EdgeAuction auction{proposals, ex.template allocate<Bid>(roots.bound),
                            ex.template allocate<Index>(roots.bound)};
  const DescribeProposal describe{{nodes, batch.graph}, levels, proposals.items};
  ex.for_each(roots,
              ExtractPaths{nodes, cuts, settings.paths, batch.graph, levels, proposals, auction.bids, auction.taken});
  if (dump_stages) dump_stage(ex, batch.event_count, roots, describe);

  ex.stage("bidding");
  for (Index round = 0; round < settings.bidding_rounds; ++round) {
    ex.for_each(roots, BidForEdges<Atomics>{auction, round});
    ex.for_each(roots, AwardEdges{auction, round});
  }
  if (dump_stages) dump_stage(ex, batch.event_count, roots, describe);

  ex.stage("overlaps");
  const List<Index> chains =
      ex.expand(roots, AttachOverlaps{nodes, batch.graph.edges, auction, settings.max_overlap_chi2});
  if (dump_stages) dump_stage(ex, batch.event_count, chains.count, DescribeTrackHit{nodes, chains.items});

  ex.stage("merging");
  Bid* const bids = ex.filled(batch.node_count, Bid{0});
  ex.for_each(roots, BidForNodes<Atomics>{chains, proposals.items, bids});
  const List<Index> tracks = ex.compact(roots, KeepsItsNodes{chains, proposals.items, bids, settings.max_shared});

  ex.stage("output");
  const List<Index> hits = ex.expand(tracks.count, ListTrackNodes{nodes.nodes, chains, tracks.items});
  publish_tracks(ex, nodes, cuts, batch.event_count, {tracks.count, hits, tracks.items, proposals.items});
}

}  // namespace twintrack::gbts
