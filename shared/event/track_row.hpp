// The rows of the tables "tracks" and "track_hits".
#pragma once

#include <array>
#include <cstdint>

#include "shared/core/types.hpp"
#include "shared/event/column_spec.hpp"

namespace twintrack {

/// A TrackState as stored. Without a field, q/pT is not measured and is stored as 0.
struct StoredState {
  std::array<float, 7> state;        ///< alpha, x, y, z, sin(phi), tan(lambda), q/pT
  std::array<float, 15> covariance;  ///< packed as in Covariance
};

/// The columns that the tracks of every method have.
inline constexpr std::array kRequiredTrackFields{
    Field::index("first_hit"), Field::index("hit_count"), Field::index("frame"),        Field::index("vertex"),
    Field::real("chi2"),       Field::integer("ndf"),     Field::real("inner_state", 7)};

struct TrackRow {
  Index first_hit;  ///< this track's first row among its event's track_hits
  Index hit_count;
  Index frame;   ///< readout frame of the innermost hit
  Index vertex;  ///< row among its event's vertices, or kNone
  float chi2;
  std::int32_t ndf;
  StoredState inner;  ///< at the innermost hit, before that layer's material
  StoredState outer;  ///< at the outermost hit, after that layer's material

  static constexpr auto fields() {
    return joined(kRequiredTrackFields, std::array{Field::real("inner_covariance", 15), Field::real("outer_state", 7),
                                                   Field::real("outer_covariance", 15)});
  }
};

/// One hit of a track. A track's hits run outwards.
struct TrackHitRow {
  Index hit_index;  ///< position among its event's hits

  static constexpr auto fields() { return std::array{Field::index("hit_index")}; }
};

}  // namespace twintrack
