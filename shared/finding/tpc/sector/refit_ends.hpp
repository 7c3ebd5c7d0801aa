// Refits each sector track towards the ends that have rows beyond them, and tells whether two ends fit together.
#pragma once

#include "shared/finding/tpc/sector/select_tracks.hpp"
#include "shared/fitting/difference.hpp"

namespace twintrack::tpc {

/// End 2 i is the inner end of sector track i, and end 2 i + 1 is its outer end.
inline Index inner_end(Index track) { return 2 * track; }
inline Index outer_end(Index track) { return 2 * track + 1; }
inline Direction direction_of_end(Index end) { return end % 2 == 0 ? Direction::kInwards : Direction::kOutwards; }

struct IsOpenEnd {
  List<SectorTrack> tracks;
  Index row_count;

  bool operator()(Index end) const {
    const Range rows = tracks[end / 2].rows;
    return direction_of_end(end) == Direction::kInwards ? rows.first > 0 : rows.last < row_count;
  }
};

/// Refits a sector track towards each of its open ends, which are those with pad rows beyond them.
struct RefitEnds {
  static constexpr Effort kEffort = Effort::kModerate;

  PackedRows rows;
  SectorTracks sector;
  const Index* open_ends;
  GasModel gas;
  float max_chi2;
  RowFilter* filters;  ///< receives the state at each end

  void operator()(Index i) const {
    constexpr float kGrossChi2 = 2;  // a factor on the chi2 cut that the hits have already passed
    constexpr Index kMostHits = 48;  // hits farther from the end add little, because of the scattering
    const Index end = open_ends[i];
    const Direction direction = direction_of_end(end);
    const HitSpan all = hits_of(sector.hits, end / 2);
    const Index size = math::min(all.size, kMostHits);
    const HitSpan hits{all.hits + (direction == Direction::kOutwards ? all.size - size : 0), size};
    const float field = rows.events.info[sector.tracks[end / 2].event].field;
    const float z_offset = provisional_z_offset(rows, hits.front());
    RowFilter filter = start_filter(rows, hits, seed_of(rows, hits, gas, field, z_offset), direction, field, z_offset);
    filter.assume_momentum(gas);
    float chi2 = 0;
    for (Index k = 0; k < hits.size; ++k) {
      Measurement measured;
      if (filter.reach(rows, hits[hits.place(k, direction)], measured)) {
        filter.accept(measured, kGrossChi2 * max_chi2, chi2);
      }
    }
    filters[end] = filter;
  }
};

/// Returns the chi2 between the end of one track and the facing end of another, or kAnyChi2 if they cannot be compared.
inline float continuation_chi2(const Geometry& geometry, const RowFilter& from, const RowFilter& to) {
  RowFilter moved = from;
  if (!moved.move_to(geometry, to.sector, to.state.x)) return kAnyChi2;
  const float side = geometry.side_of(from.sector);
  // Across the electrode, the difference in z only measures the z offset.
  const bool z_is_free = geometry.continuous && side != geometry.side_of(to.sector);
  Difference difference;
  if (!difference.measure(moved.state, to.state, from.field)) return kAnyChi2;
  return z_is_free ? difference.chi2 : difference.chi2_after(side * (from.z_offset - to.z_offset));
}

}  // namespace twintrack::tpc
