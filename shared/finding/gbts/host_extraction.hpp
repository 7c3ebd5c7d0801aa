// Brings the compact graph to the host and extracts its tracks there, with the serial executor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "shared/core/errors.hpp"
#include "shared/finding/gbts/extraction.hpp"
#include "shared/finding/job.hpp"

namespace twintrack::gbts {

/// Copies memory, one 32-bit word per item.
struct CopyWords {
  const void* from;
  std::uint32_t* to;

  void operator()(Index i) const {
    __builtin_memcpy(to + i, static_cast<const std::uint32_t*>(from) + i, sizeof(std::uint32_t));
  }
};

template <class Executor, class T>
std::vector<T> download_items(Executor& ex, const T* items, Index count) {
  const std::size_t bytes = count * sizeof(T), words = bytes / sizeof(std::uint32_t);
  if (words > kMaxListSize) throw OutOfMemory(bytes);
  std::vector<T> copy(count);
  if (count == 0) return copy;
  ex.download(
      words, [&](std::uint32_t* target) { ex.for_each(static_cast<Index>(words), CopyWords{items, target}); },
      [&](std::span<const std::uint32_t> arrived) {
        __builtin_memcpy(static_cast<void*>(copy.data()), arrived.data(), arrived.size_bytes());
      });
  return copy;
}

template <class Executor>
void extract_on_host(Executor& ex, const Settings& settings, const seeding::Model& model, GraphBatch batch,
                     const Job& job, const BatchView& events) {
  ex.stage("graph_to_host");
  const auto nodes = download_items(ex, batch.nodes.nodes, batch.node_count);
  const auto positions = download_items(ex, batch.nodes.positions, batch.node_count);
  const auto hits = download_items(ex, batch.nodes.hits, batch.node_count);
  const auto bin_offsets = download_items(ex, batch.nodes.bin_offsets, model.bin_count + 1);
  const auto edges = download_items(ex, batch.graph.edges, ex.read(batch.graph.edge_count));
  const auto neighbours = download_items(ex, batch.graph.neighbours, ex.read(batch.graph.neighbour_count));
  const bool has_own = batch.nodes.has_own_errors();
  const auto own = download_items(ex, batch.nodes.own, has_own ? batch.node_count : 0);
  const auto errors = download_items(ex, batch.nodes.own_errors, has_own ? batch.node_count : 0);
  const auto bounds =
      download_items(ex, batch.nodes.error_bounds, has_own ? batch.event_count * batch.nodes.layer_count : 0);
  const auto if_any = [](const auto& list) { return list.empty() ? nullptr : list.data(); };
  batch.nodes = {model.on_host(),    nodes.data(), positions.data(), hits.data(),
                 bin_offsets.data(), if_any(own),  if_any(errors),   if_any(bounds)};
  batch.graph = {edges.data(), neighbours.data(), static_cast<Index>(edges.size()),
                 static_cast<Index>(neighbours.size())};
  ex.on_host([&](auto& serial) {
    serial.limit_work(settings.search.work, events);
    batch.fit.model = upload_fit_model(serial, job.detector, settings);
    extract_tracks(serial, settings, batch, job.dump_stages);
  });
}

}  // namespace twintrack::gbts
