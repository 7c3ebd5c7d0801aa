// The stages of the `gbts` method, in order. docs/gbts.md describes them.
#pragma once

#include <algorithm>
#include <string>

#include "shared/core/basic_kernels.hpp"
#include "shared/finding/gbts/host_extraction.hpp"
#include "shared/finding/seeding/connections.hpp"
#include "shared/finding/seeding/stages.hpp"

namespace twintrack::gbts {

/// Runs the stages `matching` and `graph`. `prefix` goes before their names.
template <class Executor>
Graph build_graph(Executor& ex, const seeding::LinkedBatch& batch, Index max_level, bool dump_stages,
                  const std::string& prefix = "") {
  const List<seeding::Edge>& edges = batch.edges;
  ex.stage(prefix + "matching");
  const List<EdgePair> pairs = ex.expand(edges.count, PairEdges{batch.search, edges});
  const Matches matches{pairs, ex.compact(pairs.count, MatchEdges{batch.search, edges.items, pairs.items})};
  const Count match_count = matches.matching.count;
  if (dump_stages)
    dump_stage(ex, batch.event_count, match_count, DescribeMatch{batch.search.nodes, edges.items, matches});

  ex.stage(prefix + "graph");
  Index* const rank = ex.filled(std::size_t{edges.count.bound} + 1, Index{0});
  ex.for_each(match_count, FlagMatchedEdges<typename Executor::Atomics>{matches, rank});
  const Count kept_count = ex.scan(rank, edges.count, std::min(edges.count.bound, 2 * match_count.bound));
  auto* const kept = ex.template allocate<Index>(kept_count.bound);
  ex.for_each(edges.count, ListFlagged{rank, kept});
  const std::size_t bytes = bytes_per_graph_edge(max_level);
  const List<Index> closing =
      batch.is_plain ? ex.expand(kept_count, FindClosingEdges<Form::kPlain>{batch.search, edges.items, kept, bytes})
                     : ex.expand(kept_count, FindClosingEdges<Form::kGeneral>{batch.search, edges.items, kept, bytes});

  const Index most_edges = kept_count.bound + closing.count.bound;
  const Index most_neighbours = match_count.bound + closing.count.bound;
  if (std::max(most_edges, most_neighbours) > kMaxListSize) throw OutOfMemory(most_edges * sizeof(GraphEdge));
  auto* const graph_edges = ex.template allocate<GraphEdge>(most_edges);
  auto* const graph_neighbours = ex.template allocate<Index>(most_neighbours);
  Index *const edge_count = ex.counter(), *const neighbour_count = ex.counter();
  ex.for_each(kept_count, CompactGraph{edges.items, matches, closing, rank, kept, kept_count, graph_edges,
                                       graph_neighbours, edge_count, neighbour_count});
  return {graph_edges, graph_neighbours, {most_edges, edge_count}, {most_neighbours, neighbour_count}};
}

/// Builds the seeding model. Only edges that have a neighbour or are one look for closing edges, so a closing link
/// serves only paths of four hits or more. Links therefore stay open where the settings or dead areas allow paths of
/// three hits.
inline seeding::Model model_of(const Detector& detector, const Settings& settings) {
  const PathSettings& paths = settings.paths;
  const Index fewest = kFewestHits + seeding::count_dead_layers(seeding::insensitive_areas(detector));
  const seeding::Closing closing{paths.min_hits > fewest, std::min(paths.min_hits, paths.min_disc_hits) > fewest};
  return {detector, settings.search, settings.mass, seeding::connected_layers(detector, settings.search), closing};
}

/// Publishes the graph, together with empty track tables, as every method's output must have those.
template <class Executor>
void publish_graph(Executor& ex, const GraphBatch& batch) {
  ex.stage("output");
  const GraphByEvent graph{batch.nodes, batch.graph};
  publish(ex, "graph_edges", batch.event_count, batch.graph.edge_count, DescribeGraphEdge{graph});
  publish(ex, "graph_neighbours", batch.event_count, batch.graph.neighbour_count, DescribeNeighbour{graph});
  publish_tracks(ex, batch.nodes, batch.fit, {vertexing::Settings{}, batch.event_count, false}, {});
}

template <KernelExecutor Executor>
void run_pipeline(Executor& ex, const Job& job, const Settings& settings, const BatchView& events) {
  const seeding::Model model =
      ex.planned(job.plan, [&] { return model_of(job.detector, settings); }).for_batch(settings.search, events);
  const seeding::LinkedBatch linked = seeding::link_batch(ex, job, settings.search, settings, model, events, "edges");
  const Index max_level = model.longest_chain;
  const Graph graph = build_graph(ex, linked, max_level, job.dump_stages);
  const GraphBatch batch{linked.search.nodes, graph, linked.event_count, linked.node_count, max_level, linked.fit};
  if (job.dump_stages)
    dump_stage(ex, batch.event_count, batch.graph.edge_count, DescribeGraphEdge{{batch.nodes, batch.graph}});

  if (settings.graph_only) {
    publish_graph(ex, batch);
  } else if (settings.extract_on_host) {
    extract_on_host(ex, settings, model, batch, job, events);
  } else {
    extract_tracks(ex, settings, batch, job.dump_stages);
  }
}

}  // namespace twintrack::gbts
