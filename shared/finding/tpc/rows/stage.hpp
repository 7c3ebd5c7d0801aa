// Uploads a batch and packs its rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "shared/core/basic_kernels.hpp"
#include "shared/core/errors.hpp"
#include "shared/event/own_hits.hpp"
#include "shared/finding/tpc/rows/binning.hpp"
#include "shared/finding/tpc/rows/discharges.hpp"

namespace twintrack::tpc {

/// Buffers that packing has finished with, and later stages take over.
struct SpareBuffers {
  Index* narrow;        ///< one 32-bit value per hit
  std::uint64_t* wide;  ///< one 64-bit value per hit
};

template <class Executor>
const Surroundings* upload_surroundings(Executor& ex, const Detector& detector, const FieldShape& field_shape) {
  const std::vector<MaterialSurface> passive = passive_among_rows(detector);
  if (field_shape.is_uniform() && passive.empty()) return nullptr;
  const Surroundings surroundings{field_shape, passive.empty() ? nullptr : ex.upload(std::span(passive)),
                                  static_cast<Index>(passive.size()), detector.chamber.gas_radiation_length};
  return ex.upload(std::span(&surroundings, 1));
}

template <class Executor>
PackedRows pack_rows(Executor& ex, const Detector& detector, const FieldShape& field_shape, const BatchView& batch,
                     const LoadedBatch* loaded, Index max_neighbours, SpareBuffers& spare) {
  const Chamber& chamber = detector.chamber;
  const bool continuous = batch.hits.time != nullptr;
  const RowPlane* const planes = ex.upload(std::span<const RowPlane>(row_planes(chamber)));
  const Axes* const sector_axes = ex.upload(std::span<const Axes>(axes_of_sectors(chamber)));
  Geometry geometry = make_geometry(chamber, continuous, planes, sector_axes);
  geometry.surroundings = upload_surroundings(ex, detector, field_shape);
  if (batch.hits.deposit != nullptr) {
    std::vector<float> pitches(chamber.rows.size());
    std::ranges::transform(chamber.rows, pitches.begin(), &PadRow::pitch);
    geometry.pitches = ex.upload(std::span<const float>(pitches));
  }
  if (!chamber.dead.empty()) geometry.dead = ex.upload(std::span(chamber.dead));
  geometry.dead_count = static_cast<Index>(chamber.dead.size());
  const std::size_t all_grids = batch.size() * geometry.slices_per_event() * geometry.row_count;
  if (all_grids > kMaxListSize / 2) throw OutOfMemory(all_grids * sizeof(RowGrid));
  const auto grid_count = static_cast<Index>(all_grids);
  auto* const unsorted = ex.template allocate<PackedHit>(batch.hit_count());
  auto* const keys = ex.template allocate<Index>(batch.hit_count());
  auto* const extents = ex.template allocate<RowExtent>(grid_count);
  // Each piece of a long time frame is packed while the next ones are on their way.
  const auto pack = [&](const LoadedBatch& own, Range piece) {
    if (piece.first == 0) ex.for_each(grid_count, Fill<RowExtent>{extents, {}});
    const HitColumns& hits = own.hits;
    const InputHits input{hits.x, hits.y, continuous ? hits.time : hits.z, hits.layer, hits.sector};
    ex.for_each(piece.size(), PackHits<typename Executor::Atomics>{geometry, own.events, input, piece.first, unsorted,
                                                                   keys, extents});
  };
  const auto [events, given, hit_count] = load_own_hits(ex, detector, batch, HitKind::kCluster, loaded, pack);

  ex.stage("packed_rows");
  auto* const grids = ex.template allocate<RowGrid>(grid_count);
  auto* const first_bins = ex.template allocate<Index>(grid_count + 1);
  ex.for_each(grid_count, SizeRowGrids{geometry, extents, grids, first_bins});
  const Count bin_count = ex.scan(first_bins, grid_count, hit_count + grid_count);
  ex.for_each(grid_count, PlaceRowGrids{first_bins, grids});
  ex.for_each(hit_count, FindBinOfHit{unsorted, grids, geometry.y_unit, keys});
  const Groups bins = ex.group(keys, hit_count, bin_count);

  auto* const hits = ex.template allocate<PackedHit>(hit_count);
  auto* const row_of = ex.template allocate<std::uint16_t>(hit_count);
  ex.for_each(hit_count, GatherPackedHits{bins.order, unsorted, given.layer, hits, row_of});
  Index* const dropped = ex.filled(std::size_t{events.count} * 2 * geometry.sectors, Index{0});
  const PackedRows rows{geometry, events, hit_count, hits, row_of, grids, bins, given.deposit, dropped};
  if (max_neighbours > 0) {
    ex.for_each((hit_count + kHitsPerStretch - 1) / kHitsPerStretch,
                DropDischarges<typename Executor::Atomics>{rows, unsorted, max_neighbours, hits, dropped});
  }
  static_assert(sizeof(PackedHit) == sizeof(std::uint64_t));
  spare = {keys, reinterpret_cast<std::uint64_t*>(unsorted)};
  return rows;
}

}  // namespace twintrack::tpc
