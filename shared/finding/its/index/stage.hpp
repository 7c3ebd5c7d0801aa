// Uploads a batch and builds its index tables.
#pragma once

#include <span>
#include <vector>

#include "shared/core/errors.hpp"
#include "shared/event/own_hits.hpp"
#include "shared/finding/its/index/binning.hpp"
#include "shared/finding/its/index/coverage.hpp"
#include "shared/finding/its/index/frame_overlaps.hpp"
#include "shared/finding/its/index/sensors.hpp"

namespace twintrack::its {

template <class Executor>
IndexedBatch build_index(Executor& ex, const Detector& detector, const BatchView& batch,
                         const LoadedBatch* loaded = nullptr) {
  using Atomics = typename Executor::Atomics;
  const auto layer_count = static_cast<Index>(detector.layers.size());
  const std::vector<Layer> timed = timed_layers(detector);
  const bool staggered = are_staggered(timed);
  std::vector<Index> frame_offsets{0};
  for (const EventInfo& event : batch.info) {
    const std::size_t frames = frame_offsets.back() + event.frame_count;
    const std::size_t entries = frames * layer_count * (staggered ? layer_count : 1);
    if (entries > kMaxListSize / 2) throw OutOfMemory(entries * sizeof(HitGrid));
    frame_offsets.push_back(static_cast<Index>(frames));
  }
  const Index* const first_frame = ex.upload(std::span<const Index>(frame_offsets));
  const Layer* const layers = ex.upload(std::span(timed));
  const auto [events, given, hit_count] = load_own_hits(ex, detector, batch, HitKind::kSiliconHit, loaded);

  ex.stage("index_tables");
  const Hits hits{given.x, given.y, given.z, given.layer,
                  given.frame != nullptr ? given.frame : ex.filled(hit_count, std::uint32_t{0})};
  const Index frame_count = frame_offsets.back();
  const Index slices = frame_count * layer_count;
  auto* const frames = ex.template allocate<ReadoutFrame>(frame_count);
  auto* const first_bin = ex.template allocate<Index>(slices + 1);
  auto* const grids = ex.template allocate<HitGrid>(slices);
  auto* const frame_of_hit = ex.template allocate<Index>(hit_count);
  auto* const has_hits = ex.template allocate<Index>(events.count * layer_count);
  auto* const crowding = ex.template allocate<Crowding>(slices);
  ex.for_each(frame_count, DescribeFrames{events, first_frame, layer_count, frames, first_bin, crowding, has_hits});
  ex.for_each(hit_count, CountSlices<Atomics>{events, first_frame, hits, layer_count, frame_of_hit, first_bin});
  ex.for_each(slices, SizeGrids<Atomics>{layers, layer_count, frames, first_bin, grids, has_hits});
  ex.for_each(frame_count, ExcuseLayers{coverage_of(detector), layer_count, has_hits, frames});
  const Count bin_count = ex.scan(first_bin, slices, hit_count + slices);

  auto* const hit_points = ex.template allocate<Cluster>(hit_count);
  auto* const bins = ex.template allocate<Index>(hit_count);
  ex.for_each(hit_count, BinHits{hits, frame_of_hit, frames, grids, first_bin, layer_count, hit_points, bins});
  const Groups sorted = ex.group(bins, hit_count, bin_count);

  auto* const points = ex.template allocate<Cluster>(hit_count);
  auto* const frame = ex.template allocate<Index>(hit_count);
  auto* const layer = ex.template allocate<std::uint8_t>(hit_count);
  auto* const use = ex.template allocate<Use>(hit_count);
  auto* const hit_of_cluster = ex.template allocate<Index>(hit_count);
  auto* const next_twin = ex.template allocate<Index>(hit_count);
  ex.for_each(hit_count, GatherClusters<Atomics>{sorted, hit_points, bins, frame_of_hit, hits.layer, frames, points,
                                                 frame, layer, use, hit_of_cluster, next_twin, layer_count, crowding});
  Clusters clusters{points, frame, layer, use, frames, layers, layer_count, grids, first_bin, sorted.offsets};

  if (staggered) {
    auto* const overlaps = ex.template allocate<Range>(slices * layer_count);
    ex.for_each(slices * layer_count, FindOverlappingFrames{clusters, first_frame, overlaps});
    clusters.overlaps = overlaps;
  }
  Omissions* const omissions = ex.filled(events.count, Omissions{});
  ex.for_each(hit_count, MaskNoisySpots<Atomics>{clusters, crowding, omissions});
  if (OwnSensor::is_given(given)) {
    auto* const planes = ex.template allocate<OwnSensor>(hit_count);
    const bool has_errors = given.sigma_u != nullptr || given.sigma_v != nullptr;
    ErrorSums* const sums = has_errors ? ex.filled(events.count * layer_count, ErrorSums{}) : nullptr;
    ex.for_each(hit_count, DescribeSensors<Atomics>{clusters, hit_of_cluster, given, planes, sums});
    clusters.planes = planes;
    if (has_errors) {
      ErrorBits* const largest = ex.filled(events.count * layer_count, ErrorBits{});
      ex.for_each(hit_count, FindLargestErrors<Atomics>{clusters, planes, sums, largest});
      clusters.largest = largest;
    }
  }
  const bool triggered = detector.readout(0).frame_length == 0;
  return {events, first_frame, frame_count, hit_count, clusters, hit_of_cluster, next_twin, omissions, triggered};
}

}  // namespace twintrack::its
