// Uploads a batch and builds its index tables.
#pragma once

#include <span>
#include <vector>

#include "shared/base/errors.hpp"
#include "shared/its/index/binning.hpp"

namespace twintrack::its {

template <class Executor>
IndexedBatch build_index(Executor& ex, const Detector& detector, const Batch& batch) {
  const auto layer_count = static_cast<Index>(detector.layers.size());
  std::vector<Index> frame_offsets{0};
  for (const EventInfo& event : batch.info()) {
    const std::size_t frames = frame_offsets.back() + event.frame_count;
    if (frames * layer_count > kMaxListSize / 2) throw OutOfMemory(frames * layer_count * sizeof(Grid));
    frame_offsets.push_back(static_cast<Index>(frames));
  }
  const EventView events = upload_events(ex, batch);
  const Index* const first_frame = ex.upload(std::span<const Index>(frame_offsets));
  const Layer* const layers = ex.upload(std::span(detector.layers));
  const Events& source = batch.events;
  const Hits hits{ex.upload(batch.slice(source.x)), ex.upload(batch.slice(source.y)), ex.upload(batch.slice(source.z)),
                  ex.upload(batch.slice(source.layer)), ex.upload(batch.slice(source.frame))};

  ex.stage("index_tables");
  const auto hit_count = static_cast<Index>(batch.hit_count());
  const Index frame_count = frame_offsets.back();
  const Index slices = frame_count * layer_count;
  auto* const frames = ex.template allocate<ReadoutFrame>(frame_count);
  auto* const first_bin = ex.template allocate<Index>(slices + 1);
  auto* const grids = ex.template allocate<Grid>(slices);
  auto* const frame_of_hit = ex.template allocate<Index>(hit_count);
  ex.for_each(frame_count, DescribeFrames{events, first_frame, layer_count, frames, first_bin});
  ex.for_each(hit_count,
              CountSlices<typename Executor::Atomics>{events, first_frame, hits, layer_count, frame_of_hit, first_bin});
  ex.for_each(slices, SizeGrids{layers, layer_count, first_bin, grids});
  const Count bin_count = ex.scan(first_bin, slices, hit_count + slices);

  auto* const hit_points = ex.template allocate<Cluster>(hit_count);
  auto* const bins = ex.template allocate<Index>(hit_count);
  ex.for_each(hit_count, BinHits{hits, frame_of_hit, frames, grids, first_bin, layer_count, hit_points, bins});
  const Groups sorted = ex.group(bins, hit_count, bin_count);

  auto* const points = ex.template allocate<Cluster>(hit_count);
  auto* const frame = ex.template allocate<Index>(hit_count);
  auto* const layer = ex.template allocate<std::uint8_t>(hit_count);
  auto* const use = ex.template allocate<Use>(hit_count);
  auto* const next_twin = ex.template allocate<Index>(hit_count);
  ex.for_each(hit_count,
              GatherClusters{sorted, hit_points, bins, frame_of_hit, hits.layer, points, frame, layer, use, next_twin});
  const Clusters clusters{points, frame, layer, use, frames, layers, layer_count, grids, first_bin, sorted.offsets};
  return {events, first_frame, frame_count, hit_count, clusters, sorted.order, next_twin};
}

}  // namespace twintrack::its
