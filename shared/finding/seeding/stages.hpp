// The stages that gbts and triplets start with: nodes, then edges.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "shared/event/event_view.hpp"
#include "shared/event/publish.hpp"
#include "shared/finding/job.hpp"
#include "shared/finding/seeding/find_edges.hpp"
#include "shared/finding/seeding/fit_nodes.hpp"
#include "shared/finding/seeding/make_nodes.hpp"

namespace twintrack::seeding {

struct DescribeNode {
  struct Row {
    Index hit_index;
    float phi, r;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hit_index"), ColumnSpec::real("phi"), ColumnSpec::real("r")};
    }
  };
  Nodes nodes;

  Index event(Index i) const { return nodes.event_of(i); }
  Row operator()(Index i) const { return {nodes.hit_index(i), nodes[i].phi, nodes[i].r}; }
};

struct DescribeEdge {
  struct Row {
    std::array<Index, 2> hits;
    float tau;
    static constexpr auto columns() { return std::array{ColumnSpec::index("hits", 2), ColumnSpec::real("tau")}; }
  };
  Nodes nodes;
  const Edge* edges;

  Index event(Index i) const { return nodes.event_of(edges[i].outer); }
  Row operator()(Index i) const {
    return {{nodes.hit_index(edges[i].inner), nodes.hit_index(edges[i].outer)}, edges[i].slope.tau};
  }
};

/// Runs the stage `nodes`, which sorts a batch's hits into nodes. `described` points to the detector's layers on the
/// device.
template <class Executor>
Search make_nodes(Executor& ex, const Job& job, const SearchSettings& settings, const Model& model,
                  const ModelView& tables, const Layer* described, const HitColumns& given, const BatchView& batch) {
  const bool has_widths = settings.widths.use && given.width != nullptr;
  const Hits hits{given.x, given.y, given.z, given.layer, has_widths ? given.width : nullptr};
  ex.stage("nodes");
  const auto event_count = static_cast<Index>(batch.size()), count = static_cast<Index>(batch.hit_count());
  auto* const unsorted = ex.template allocate<BinnedNode>(count);
  auto* const bins = ex.template allocate<Index>(count);
  ex.for_each(count, BinHits{hits, tables.layers, tables.events, event_count, unsorted, bins});
  const Groups groups = ex.group(bins, count, model.bin_count);
  auto* const sorted = ex.template allocate<Node>(count);
  auto* const positions = ex.template allocate<Vector2>(count);
  auto* const order = ex.template allocate<Index>(count);
  auto* const limits = has_widths ? ex.template allocate<Interval>(count) : nullptr;
  ex.for_each(count,
              GatherNodes{hits, tables.layers, settings.widths, groups, unsorted, sorted, positions, order, limits});
  Nodes nodes{tables, sorted, positions, order, groups.offsets, nullptr, nullptr, nullptr};
  if (OwnSensor::is_given(given)) {
    auto* const sensors = ex.template allocate<OwnSensor>(count);
    auto* const errors = ex.template allocate<NodeErrors>(count);
    ErrorBounds* const bounds = ex.filled(batch.size() * model.layers.size(), ErrorBounds{});
    ex.for_each(count, GatherOwnSensors<typename Executor::Atomics>{given, described, nodes, sensors, errors, bounds});
    nodes = {tables, sorted, positions, order, groups.offsets, sensors, errors, bounds};
  }
  if (job.dump_stages) dump_stage(ex, event_count, count, DescribeNode{nodes});
  return {nodes, limits, Cuts(settings)};
}

template <class Executor>
ModelView upload_model(Executor& ex, const Model& model) {
  const std::vector<std::byte> packed = model.packed();
  return model.view(ex.upload(std::span(packed)));
}

/// A batch with its edges.
struct LinkedBatch {
  Search search;
  Index event_count, node_count;
  List<Edge> edges;  ///< grouped by their outer node
  NodeFit fit;
  bool is_plain;  ///< whether kernels may take Form::kPlain
};

/// Finds the edges among the search's nodes, of which there are `nodes`. It leaves the result's `fit` empty.
template <class Executor>
LinkedBatch link_nodes(Executor& ex, const Job& job, const Model& model, const Search& search, Count nodes,
                       const BatchView& batch) {
  const auto is_coarse = [&](const LayerModel& layer) { return search.cuts.is_coarse(layer.errors + layer.errors); };
  const bool is_plain =
      model.dead_areas.empty() && !search.nodes.has_own_errors() && std::ranges::none_of(model.layers, is_coarse);
  const List<Edge> edges = is_plain ? ex.expand(nodes, FindEdges<Form::kPlain>{search})
                                    : ex.expand(nodes, FindEdges<Form::kGeneral>{search});
  const auto event_count = static_cast<Index>(batch.size());
  if (job.dump_stages) dump_stage(ex, event_count, edges.count, DescribeEdge{search.nodes, edges.items});
  return {search, event_count, static_cast<Index>(batch.hit_count()), edges, {}, is_plain};
}

/// Loads a batch, and finds its nodes and edges. `edge_stage` is the method's name for the stage that finds the edges.
template <class Executor>
LinkedBatch link_batch(Executor& ex, const Job& job, const SearchSettings& settings, const FitSettings& fit_settings,
                       const Model& model, const BatchView& batch, const char* edge_stage) {
  ex.limit_work(settings.work, batch);
  const HitColumns given = load_batch(ex, job.detector, batch).hits;  // first, so that its copies overlap with the rest
  const ModelView tables = upload_model(ex, model);
  const NodeFit fit{upload_fit_model(ex, job.detector, fit_settings), settings.min_pt};
  const Search search = make_nodes(ex, job, settings, model, tables, fit.model.layers, given, batch);

  ex.stage(edge_stage);
  LinkedBatch linked = link_nodes(ex, job, model, search, static_cast<Index>(batch.hit_count()), batch);
  linked.fit = fit;
  return linked;
}

}  // namespace twintrack::seeding
