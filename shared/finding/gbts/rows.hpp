// The rows of the graph's tables and of the stage dumps. Hits and edges count from their event's first.
#pragma once

#include <array>

#include "shared/event/column_spec.hpp"
#include "shared/finding/gbts/levels.hpp"
#include "shared/finding/gbts/proposal.hpp"

namespace twintrack::gbts {

struct GraphByEvent {
  Nodes nodes;
  Graph graph;

  Index event_of(Index edge) const { return nodes.event_of(graph.edges[edge].outer); }
  std::array<Index, 2> hits_of(Index edge) const {
    return {nodes.hit_index(graph.edges[edge].inner), nodes.hit_index(graph.edges[edge].outer)};
  }
  /// Returns the first edge of the event that `edge` is in.
  Index first_edge(Index edge) const {
    return partition_point({0, edge}, [&, event = event_of(edge)](Index other) { return event_of(other) < event; });
  }
};

/// Describes the dump of the stage `matching`, which has one row for each neighbour of each edge.
struct DescribeMatch {
  struct Row {
    std::array<Index, 2> hits, neighbour_hits;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hits", 2), ColumnSpec::index("neighbour_hits", 2)};
    }
  };
  Nodes nodes;
  const seeding::Edge* edges;
  Matches matches;

  std::array<Index, 2> hits_of(Index edge) const {
    return {nodes.hit_index(edges[edge].inner), nodes.hit_index(edges[edge].outer)};
  }
  Index event(Index i) const { return nodes.event_of(edges[matches[i].outer].outer); }
  Row operator()(Index i) const { return {hits_of(matches[i].outer), hits_of(matches[i].inner)}; }
};

struct DescribeGraphEdge {
  struct Row {
    std::array<Index, 2> hits;
    Index first_neighbour, neighbour_count;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hits", 2), ColumnSpec::index("first_neighbour"),
                        ColumnSpec::index("neighbour_count")};
    }
  };
  GraphByEvent of;

  Index event(Index edge) const { return of.event_of(edge); }
  Row operator()(Index edge) const {
    const Range own = of.graph.edges[edge].neighbours;
    return {of.hits_of(edge), own.first - of.graph.edges[of.first_edge(edge)].neighbours.first, own.size()};
  }
};

struct DescribeNeighbour {
  struct Row {
    Index edge;
    static constexpr auto columns() { return std::array{ColumnSpec::index("edge")}; }
  };
  GraphByEvent of;

  Index event(Index i) const { return of.event_of(of.graph.neighbours[i]); }
  Row operator()(Index i) const { return {of.graph.neighbours[i] - of.first_edge(of.graph.neighbours[i])}; }
};

struct DescribeLevel {
  struct Row {
    Index level;
    static constexpr auto columns() { return std::array{ColumnSpec::index("level")}; }
  };
  GraphByEvent of;
  const Index* levels;

  Index event(Index edge) const { return of.event_of(edge); }
  Row operator()(Index edge) const { return {levels[edge]}; }
};

struct DescribeProposal {
  struct Row {
    std::array<Index, 2> hits;
    Index level;
    Proposal proposal;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hits", 2),    ColumnSpec::index("level"),  ColumnSpec::index("state"),
                        ColumnSpec::index("edge_count"), ColumnSpec::real("quality"), ColumnSpec::real("curvature")};
    }
  };
  GraphByEvent of;
  const Index* levels;
  const Proposal* proposals;

  Index event(Index root) const { return of.event_of(root); }
  Row operator()(Index root) const {
    return {of.hits_of(root), Levels{of.graph, levels}.of_root(root), proposals[root]};
  }
};

}  // namespace twintrack::gbts
