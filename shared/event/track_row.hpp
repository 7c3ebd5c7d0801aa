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

/// A track at its closest approach to the beam line, in the parameters of ACTS. The point lies at
/// (-d0 sin(phi), d0 cos(phi), z0) from `beam`.
struct StoredPerigee {
  std::array<float, 5> parameters;   ///< d0 [mm], z0 [mm], phi, theta, q/p [1/GeV]; q/p is 0 without a field
  std::array<float, 15> covariance;  ///< packed as in Covariance
  std::array<float, 2> beam;         ///< x and y of the event's beam line, which runs along z [mm]
};

/// The bits of a track's `flags`.
enum TrackFlag : Index {
  kFitFailed = 1,     ///< the states are rough estimates from three hits, and chi2 and ndf are 0
  kHasOutliers = 2,   ///< some of the track's hits are not in its fit
  kNoPerigee = 4,     ///< the track could not be followed to the beam, and its perigee is all zeros
  kSearchCapped = 8,  ///< the search left out some of its branches or hits for lack of room
};

/// The columns that the tracks of every method have, in every release.
inline constexpr std::array kRequiredTrackColumns{ColumnSpec::index("first_hit"),    ColumnSpec::index("hit_count"),
                                                  ColumnSpec::index("frame"),        ColumnSpec::index("vertex"),
                                                  ColumnSpec::real("chi2"),          ColumnSpec::integer("ndf"),
                                                  ColumnSpec::real("inner_state", 7)};

/// Returns how many leading columns a lean table keeps: all up to the inner state, and its covariance if there is one.
inline std::size_t count_lean_columns(std::span<const ColumnSpec> columns) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (std::string_view(columns[i].name).starts_with("inner_")) count = i + 1;
  }
  return count;
}

/// The columns with which every method's track row starts.
struct TrackHead {
  Index first_hit;  ///< this track's first row among its event's track_hits
  Index hit_count;
  Index frame;   ///< readout frame of the innermost hit
  Index vertex;  ///< row among its event's vertices, or kNone
  float chi2;
  std::int32_t ndf;
  Index flags;  ///< bits of TrackFlag

  static constexpr auto columns() {
    return std::array{ColumnSpec::index("first_hit"), ColumnSpec::index("hit_count"), ColumnSpec::index("frame"),
                      ColumnSpec::index("vertex"),    ColumnSpec::real("chi2"),       ColumnSpec::integer("ndf"),
                      ColumnSpec::index("flags")};
  }
};

inline constexpr std::array kPerigeeColumns{ColumnSpec::real("perigee", 5), ColumnSpec::real("perigee_covariance", 15),
                                            ColumnSpec::real("perigee_beam", 2)};

struct TrackRow {
  TrackHead head;
  StoredState inner;  ///< at the innermost hit, before that layer's material
  StoredState outer;  ///< at the outermost hit, after that layer's material
  StoredPerigee perigee;

  static constexpr auto columns() {
    constexpr std::array kEnds{ColumnSpec::real("inner_state", 7), ColumnSpec::real("inner_covariance", 15),
                               ColumnSpec::real("outer_state", 7), ColumnSpec::real("outer_covariance", 15)};
    return joined(joined(TrackHead::columns(), kEnds), kPerigeeColumns);
  }
};

/// One hit of a track. A track's hits run outwards.
struct TrackHitRow {
  Index hit_index;  ///< position among its event's hits

  static constexpr auto columns() { return std::array{ColumnSpec::index("hit_index")}; }
};

/// Describes the table "track_hits". `listed[i]` is a hit in the method's own numbering, which `hits` translates into
/// an event and a position in the input.
template <class Hits, class Listed = const Index*>
struct DescribeTrackHit {
  using Row = TrackHitRow;

  Hits hits;
  Listed listed;

  Index event(Index i) const { return hits.event_of(listed[i]); }
  Row operator()(Index i) const { return {hits.hit_index(listed[i])}; }
};

}  // namespace twintrack
