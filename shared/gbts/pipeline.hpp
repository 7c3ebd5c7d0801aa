// The stages of the `gbts` method, in order. docs/gbts.md describes them.
#pragma once

#include <algorithm>

#include "shared/gbts/host_extraction.hpp"
#include "shared/pixel/connections.hpp"
#include "shared/pixel/stages.hpp"

namespace twintrack::gbts {

template <class Executor>
Graph build_graph(Executor& ex, const pixel::LinkedBatch& batch, const pixel::Cuts& cuts) {
  const List<pixel::Edge>& edges = batch.edges;
  ex.stage("matching");
  const List<Index> neighbours = ex.expand(edges.count, MatchEdges{batch.nodes, cuts, edges});

  ex.stage("graph");
  auto* const new_index = ex.template allocate<Index>(std::size_t{edges.count.bound} + 1);
  ex.for_each(edges.count, FlagEdgesWithNeighbours{neighbours, new_index});
  ex.for_each(neighbours.count, FlagNeighbours<typename Executor::Atomics>{neighbours.items, new_index});
  const Count kept_count = ex.scan(new_index, edges.count, std::min(edges.count.bound, 2 * neighbours.count.bound));
  auto* const kept = ex.template allocate<GraphEdge>(kept_count.bound);
  ex.for_each(edges.count, CompactGraph{edges.items, neighbours, new_index, kept});
  return {kept, neighbours.items, kept_count, neighbours.count};
}

/// With the tables of tracks that every method has, but empty.
template <class Executor>
void publish_graph(Executor& ex, const GraphBatch& batch, const pixel::Cuts& cuts) {
  ex.stage("output");
  const GraphByEvent graph{batch.nodes, batch.graph};
  publish(ex, "graph_edges", batch.event_count, batch.graph.edge_count, DescribeGraphEdge{graph});
  publish(ex, "graph_neighbours", batch.event_count, batch.graph.neighbour_count, DescribeNeighbour{graph});
  pixel::publish_tracks(ex, batch.nodes, cuts, batch.event_count, 0, {}, TrackQuality{});
}

template <class Executor>
void run_pipeline(Executor& ex, const Job& job, const Settings& settings, const Batch& events) {
  const std::vector<pixel::LayerPair> links = pixel::connected_layers(job.detector, settings.search);
  const pixel::Model model(job.detector, settings.search, links, events);
  const pixel::Cuts cuts(settings.search);
  const pixel::LinkedBatch linked = pixel::link_batch(ex, job, settings.search, model, events, "edges");
  const GraphBatch batch{linked.nodes, build_graph(ex, linked, cuts), linked.event_count, linked.node_count,
                         pixel::longest_chain(links, model.layers.size())};
  if (job.dump_stages)
    dump_stage(ex, batch.event_count, batch.graph.edge_count, DescribeGraphEdge{{batch.nodes, batch.graph}});

  if (settings.graph_only) {
    publish_graph(ex, batch, cuts);
  } else if (settings.extract_on_host) {
    extract_on_host(ex, settings, model, batch, job.dump_stages);
  } else {
    extract_tracks(ex, settings, batch, job.dump_stages);
  }
}

}  // namespace twintrack::gbts
