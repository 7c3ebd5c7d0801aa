// The rows of the tables "tracks" and "track_hits".
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "shared/core/types.hpp"
#include "shared/event/column_spec.hpp"

namespace twintrack {

/// A TrackState as stored. Without a field, q/pT is not measured and is stored as 0.
struct StoredState {
  std::array<float, 7> state;        ///< alpha, x, y, z, sin(phi), tan(lambda), q/pT
  std::array<float, 15> covariance;  ///< packed as in Covariance
};

/// The columns that the tracks of every method have.
inline constexpr std::array kRequiredTrackColumns{ColumnSpec::index("first_hit"),    ColumnSpec::index("hit_count"),
                                                  ColumnSpec::index("frame"),        ColumnSpec::index("vertex"),
                                                  ColumnSpec::real("chi2"),          ColumnSpec::integer("ndf"),
                                                  ColumnSpec::real("inner_state", 7)};

/// A lean table keeps this many of a method's columns: the required ones, and any up to the inner covariance.
inline std::size_t count_lean_columns(std::span<const ColumnSpec> columns) {
  for (std::size_t i = kRequiredTrackColumns.size(); i < columns.size(); ++i) {
    if (std::string_view(columns[i].name) == "inner_covariance") return i + 1;
  }
  return kRequiredTrackColumns.size();
}

struct TrackRow {
  Index first_hit;  ///< this track's first row among its event's track_hits
  Index hit_count;
  Index frame;   ///< readout frame of the innermost hit
  Index vertex;  ///< row among its event's vertices, or kNone
  float chi2;
  std::int32_t ndf;
  StoredState inner;  ///< at the innermost hit, before that layer's material
  StoredState outer;  ///< at the outermost hit, after that layer's material

  static constexpr auto columns() {
    return joined(kRequiredTrackColumns,
                  std::array{ColumnSpec::real("inner_covariance", 15), ColumnSpec::real("outer_state", 7),
                             ColumnSpec::real("outer_covariance", 15)});
  }
};

/// One hit of a track. A track's hits run outwards.
struct TrackHitRow {
  Index hit_index;  ///< position among its event's hits

  static constexpr auto columns() { return std::array{ColumnSpec::index("hit_index")}; }
};

/// Describes "track_hits". `listed[i]` is a hit in a method's own order, whose event and input position `hits` knows.
template <class Hits, class Listed = const Index*>
struct DescribeTrackHit {
  using Row = TrackHitRow;

  Hits hits;
  Listed listed;

  Index event(Index i) const { return hits.event_of(listed[i]); }
  Row operator()(Index i) const { return {hits.hit_index(listed[i])}; }
};

}  // namespace twintrack
