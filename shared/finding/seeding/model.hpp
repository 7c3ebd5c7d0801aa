// The detector, the events' conditions and the cuts, in the form that the kernels need. tau is the slope dz/dr.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "shared/core/views.hpp"
#include "shared/event/batch_view.hpp"
#include "shared/finding/seeding/settings.hpp"

namespace twintrack::seeding {

/// With 18 layers and 128 phi bins, an event's bins then fit 16 bits, and so two passes of a GPU's sort.
inline constexpr Index kEtaBins = 28;

struct Interval {
  float low, high;

  bool empty() const { return !(low <= high); }
  bool holds(float value) const { return value >= low && value <= high; }
  Interval within(Interval other) const { return {math::max(low, other.low), math::min(high, other.high)}; }
};

/// Rises with x as asinh(x) roughly does, and never falls: a float's bits are a broken-line logarithm.
inline float rough_asinh(float x) {
  const auto steps =
      static_cast<std::int32_t>(std::bit_cast<std::uint32_t>(1 + math::abs(x)) - std::bit_cast<std::uint32_t>(1.0F));
  return math::copysign(static_cast<float>(steps), x);
}

struct LayerModel {
  Interval radius, z;                        ///< hold every hit [mm]
  float variance_u, variance_z, variance_r;  ///< of a hit [mm^2]
  float scattering;                          ///< variance of the kink at 1 GeV, head-on
  float v_scale, bin_scale, first_bin;       ///< see eta_bin
  Range open_links, closing_links;           ///< that lead inwards, the nearest layer first
  Index rank;                                ///< the barrels inside a barrel, or the discs between a disc and z = 0
  Pixels pixels;
  bool is_disc, is_strip;

  /// Bins of about equal width in eta. `v` is z on a barrel and the radius on a disc.
  Index eta_bin(float v) const { return math::clamped_bin(rough_asinh(v * v_scale) * bin_scale - first_bin, kEtaBins); }

  /// Variance of the kink in azimuth. That of the kink in tau is 1 + tau^2 times as large.
  float kink_variance(float tau, float inverse_pt) const {
    constexpr float kGrazing = 0.01F;  // tau^2 below which a path through a disc grows no longer
    const float secant2 = math::fma(tau, tau, 1);
    return scattering * inverse_pt * inverse_pt *
           math::sqrt(is_disc ? secant2 / math::max(tau * tau, kGrazing) : secant2);
  }
};

/// The layers of the outer one's shape that lie between two layers.
inline Index holes_between(const LayerModel& inner, const LayerModel& outer) {
  const Index next = inner.is_disc == outer.is_disc ? inner.rank + 1 : 0;
  return (outer.is_disc || !inner.is_disc) && outer.rank > next ? outer.rank - next : 0;
}

/// A connection, seen from its outer layer. It is *closing* if no link leads further in from its inner layer, and
/// *open* otherwise. An edge on a closing link can only end a chain, so it is made only where another edge points to
/// it. The innermost layer is the most crowded, and that spares most of the edges.
struct Link {
  Index inner_layer;
  float variance_u, variance_z, variance_r;  ///< of both hits together [mm^2]
  float sigma_u;
  /// From a barrel to a disc, a line must pass beyond the end of the first barrel that it may not skip: at this
  /// radius, its |z| is at least `guard_z`. The radius is 0 if no barrel is in the way [mm].
  float guard_radius, guard_z;

  float variance_in_z(float tau) const { return math::fma(tau * tau, variance_r, variance_z); }

  /// The slopes at which a line inwards from this point passes the guard.
  Interval guarded_slopes(float radius, float z) const {
    const float steepest =
        guard_radius > 0 && radius > guard_radius ? (math::abs(z) - guard_z) / (radius - guard_radius) : 1e30F;
    return {-steepest, steepest};
  }
};

struct EventModel {
  Index first_hit;
  Index first_bin;
  Index phi_bins;  ///< a power of two
  float field;     ///< [T]
  float beam_x, beam_y, beam_offset;
  float max_curvature;  ///< at the least pT [1/mm]
  float min_radius;     ///< its inverse; 0 without a field [mm]

  /// Counts on beyond +-pi, for windows that reach up to a turn further.
  Index unwrapped_phi_bin(float phi) const {
    return static_cast<Index>((phi + 3 * math::kPi) * (static_cast<float>(phi_bins) / math::kTwoPi));
  }
  /// The bin of a phi bin's first eta bin.
  Index row(Index layer, Index phi_bin) const {
    return first_bin + (layer * phi_bins + (phi_bin & (phi_bins - 1))) * kEtaBins;
  }
};

struct Cuts {
  Interval tau, z0, step;
  float phi_centre, phi_half_width;
  float max_impact, window, duplicate_window, max_inverse_pt;

  explicit Cuts(const SearchSettings& settings);

  bool holds_phi(float phi, float margin) const {
    return math::abs(math::wrap_angle(phi - phi_centre)) <= phi_half_width + margin;
  }

  /// The 1/pT that sets a track's scattering. It errs high, as a short chord gives only a rough curvature.
  float inverse_pt(float curvature, const EventModel& event) const {
    constexpr float kMargin = 0.15F;
    const float size = math::abs(curvature);
    return size >= event.max_curvature ? max_inverse_pt
                                       : math::min(math::fma(size, event.min_radius, kMargin), 1.0F) * max_inverse_pt;
  }
};

/// Which kinds of innermost layer are reached by closing links. The links to the others are open.
struct Closing {
  bool barrels = true;
  bool discs = true;
};

/// What a batch uploads besides its hits.
struct Model {
  std::vector<LayerModel> layers;
  std::vector<Link> links;
  std::vector<EventModel> events;
  Index bin_count = 0;

  Model(const Detector& detector, const SearchSettings& settings, const std::vector<LayerPair>& pairs, Closing closing,
        const BatchView& batch);

  /// The layers, the links and the events, one after the other, so that one transfer moves them.
  std::vector<std::byte> packed() const;

 private:
  void add_layers(const Detector& detector, const SearchSettings& settings, std::vector<LayerPair> pairs,
                  Closing closing);
  void add_events(const SearchSettings& settings, const BatchView& batch);
};

}  // namespace twintrack::seeding
