// Finds the primary vertices of every frame from the three innermost layers.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/its/output/stage_dumps.hpp"
#include "shared/its/vertexer/fit_vertices.hpp"

namespace twintrack::its {

inline ZAxis z_axis(const VertexerSettings& settings) {
  const float bin_width = settings.peak_half_width / (ZAxis::kPeakReach + 0.5F);
  const Index bins = static_cast<Index>(2 * settings.max_z / bin_width) + 1;
  return {settings.max_z, bin_width, bins, static_cast<unsigned>(std::bit_width(bins))};
}

template <class Executor>
Vertices find_vertices(Executor& ex, const IndexedBatch& batch, const VertexerSettings& settings, bool dump) {
  const Clusters& clusters = batch.clusters;
  ex.stage("lines");
  auto* const line_of_cluster = ex.template allocate<Line>(batch.cluster_count);
  ex.for_each(batch.cluster_count, FindLines{clusters, settings, line_of_cluster});
  const Lines lines{ex.compact(batch.cluster_count, HasLine{clusters.layer, line_of_cluster}), line_of_cluster};
  const Count line_count = lines.middles.count;
  if (dump) dump_stage(ex, batch.events.count, line_count, DescribeLine{batch, lines});

  ex.stage("vertices");
  auto* const beam_shifts = ex.template allocate<Vector2>(batch.events.count);
  ex.for_each(batch.events.count, LocateBeam{batch.events, lines, settings.max_impact, beam_shifts});

  const ZAxis axis = z_axis(settings);
  auto* const keys = ex.template allocate<std::uint64_t>(line_count.bound);
  ex.for_each(line_count, KeyLines{lines, clusters.frame, clusters.frames, beam_shifts, axis, keys});
  const Sorted<std::uint64_t> sorted = ex.sort(keys, line_count, axis.bits + std::bit_width(batch.frame_count));
  const Histogram histogram{sorted, line_count, ex.compact(line_count, StartsBin{sorted.keys}), axis};
  auto* const heights = ex.template allocate<Index>(histogram.bins.count.bound);
  ex.for_each(histogram.bins.count, SumPeakHeights{histogram, heights});
  const auto separation = static_cast<Index>(settings.min_separation / axis.bin_width);
  const List<Index> peaks =
      ex.compact(histogram.bins.count, IsPeak{histogram, heights, clusters, settings, separation});

  auto* const items = ex.template allocate<Vertex>(peaks.count.bound);
  auto* const first_of_frame = ex.template allocate<Index>(batch.frame_count + 1);
  ex.for_each(peaks.count,
              FitVertices{peaks.items, histogram, lines, clusters.frames, beam_shifts, settings.beam_spread, items});
  ex.for_each(batch.frame_count + 1, LookUpVertices{items, peaks.count, first_of_frame});
  if (dump) dump_stage(ex, batch.events.count, peaks.count, DescribeVertex{clusters.frames, items, nullptr});
  return {items, peaks.count, first_of_frame};
}

}  // namespace twintrack::its
