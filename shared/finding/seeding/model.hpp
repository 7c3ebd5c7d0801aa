// The detector, the events' conditions and the cuts, in the form that the kernels need. tau is the slope dz/dr.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "shared/core/views.hpp"
#include "shared/event/batch_view.hpp"
#include "shared/finding/seeding/layer_model.hpp"
#include "shared/finding/seeding/settings.hpp"

namespace twintrack::seeding {

/// A connection, seen from its outer layer. It is *closing* if no link leads further in from its inner layer, and
/// *open* otherwise. An edge on a closing link can only end a chain, so it is made only where another edge points to
/// it. The innermost layer is the most crowded, and that spares most of the edges.
struct Link {
  Index inner_layer;
  Interval step;  ///< in radius, that the settings and the distance between the layers allow [mm]
  float sigma_u;  ///< of two hits with their layers' errors [mm]
  float stray;    ///< how far scattering can turn a track at the least pT from the radial direction
  /// From a barrel to a disc, a line must pass beyond the end of the first barrel that it may not skip: at this
  /// radius, its |z| is at least `guard_z`. The radius is 0 if no barrel is in the way [mm].
  float guard_radius, guard_z;
  Range between;  ///< holds every layer that a track can cross between the two
  /// A bridge exists only for tracks that cross dead areas. On it, and where such areas weaken the guard, the holes of
  /// each edge must be counted.
  bool is_bridge, counts_holes;

  /// The slopes at which a line inwards from this point passes the guard.
  Interval guarded_slopes(float radius, float z) const {
    constexpr float kAny = 1e30F;
    const float steepest =
        guard_radius > 0 && radius > guard_radius ? (math::abs(z) - guard_z) / (radius - guard_radius) : kAny;
    return z > 0 ? Interval{-kAny, steepest} : Interval{-steepest, kAny};
  }
};

struct EventModel {
  Index first_hit;
  Index first_bin;
  Index phi_bins;
  float field;  ///< [T]
  float beam_x, beam_y, beam_offset;
  float max_curvature;  ///< at the least pT [1/mm]
  float min_radius;     ///< its inverse; 0 without a field [mm]

  HitGrid grid(const LayerModel& layer) const {
    return {layer.eta_axis, static_cast<std::uint16_t>(phi_bins), std::uint16_t{kEtaBins}};
  }
  Index first_bin_of(Index layer) const { return first_bin + layer * phi_bins * kEtaBins; }
};

struct Cuts {
  Interval tau, z0, step;
  float phi_centre, phi_half_width;
  float max_impact, window, duplicate_window, max_inverse_pt;
  /// Errors along v above this variance widen an edge's window in tau. Smaller ones are lost beside the region's
  /// length [mm^2].
  float coarse_variance;
  Index max_barrel_holes, max_disc_holes;

  explicit Cuts(const SearchSettings& settings);

  /// For the errors of an edge's two hits together.
  bool is_coarse(NodeErrors errors) const { return errors.z + errors.r > coarse_variance; }

  bool holds_phi(float phi, float margin) const {
    return math::abs(math::wrap_angle(phi - phi_centre)) <= phi_half_width + margin;
  }

  /// The 1/pT that sets the scattering of a track with this curvature in a share of the field, whose inverse is given.
  /// It errs high, as a short chord gives only a rough curvature.
  float inverse_pt(float curvature, float inverse_share, const EventModel& event) const {
    constexpr float kMargin = 0.15F;
    const float of_most = math::fma(math::abs(curvature), event.min_radius, kMargin) * inverse_share;
    return (event.min_radius == 0 ? 1.0F : math::min(of_most, 1.0F)) * max_inverse_pt;
  }
};

/// Which kinds of innermost layer are reached by closing links. The links to the others are open.
struct Closing {
  bool barrels = true;
  bool discs = true;
};

/// A Model as kernels see it.
struct ModelView {
  const LayerModel* layers;
  const Link* links;
  const EventModel* events;
  const DeadArea* dead_areas;
  Index layer_count;
  Index dead_layers;  ///< how many layers have dead areas

  /// The link that leads from one layer to the other. It must exist.
  const Link& link_between(Index inner, Index outer) const {
    Index l = layers[outer].open_links.first;
    while (links[l].inner_layer != inner) ++l;
    return links[l];
  }
};

/// What a batch uploads besides its hits.
struct Model {
  std::vector<LayerModel> layers;
  std::vector<Link> links;
  std::vector<EventModel> events;
  std::vector<DeadArea> dead_areas;
  Index bin_count = 0;
  Index longest_chain;  ///< the most edges that the direct links allow a path

  /// The `direct` links are sorted, and `mass` is the one that sets the scattering [GeV].
  Model(const Detector& detector, const SearchSettings& settings, float mass, const std::vector<LayerPair>& direct,
        Closing closing);

  /// A copy that has the batch's events too.
  Model for_batch(const SearchSettings& settings, const BatchView& batch) const;

  /// The four tables, one after the other, so that one transfer moves them.
  std::vector<std::byte> packed() const;
  /// Of a copy of `packed()`.
  ModelView view(const std::byte* copy) const;
  ModelView on_host() const;
};

}  // namespace twintrack::seeding
