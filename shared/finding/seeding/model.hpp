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

/// A connection between two layers, stored with the outer one. It is *closing* if no link leads further in from its
/// inner layer, and *open* otherwise. An edge on a closing link can only end a chain, so it is made only where another
/// edge points to it. That spares most of the edges, as the innermost layer is the most crowded.
struct Link {
  Index inner_layer;
  Interval step;  ///< the radial steps that the settings and the distance between the layers allow [mm]
  float sigma_u;  ///< the two layers' errors in u, added in quadrature [mm]
  float stray;    ///< the largest angle to the radial direction that scattering gives a track at min_pt [rad]
  /// The guard of a link from a barrel to a disc. A line must pass beyond the end of the first barrel that it may not
  /// skip, so at `guard_radius` its |z| must be at least `guard_z` [mm]. The radius is 0 if no barrel is in the way.
  float guard_radius, guard_z;
  Range between;  ///< a range that includes every layer that a track can cross between the two
  /// A bridge is a link that exists only for tracks that cross dead areas. The holes of each edge must be counted on a
  /// bridge, and on a link whose guard has been moved or lifted because of dead areas.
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
  float max_curvature;  ///< the curvature at min_pt [1/mm]
  float min_radius;     ///< the bending radius at min_pt; 0 without a field [mm]

  HitGrid grid(const LayerModel& layer) const {
    return {layer.eta_axis, static_cast<std::uint16_t>(phi_bins), std::uint16_t{kEtaBins}};
  }
  Index first_bin_of(Index layer) const { return first_bin + layer * phi_bins * kEtaBins; }
};

struct Cuts {
  Interval tau, z0, step;
  float phi_centre, phi_half_width;
  float max_impact, window, duplicate_window, max_inverse_pt;
  /// Hit errors along v widen an edge's window in tau only above this variance. Smaller ones are negligible beside the
  /// length of the region [mm^2].
  float coarse_variance;
  Index max_barrel_holes, max_disc_holes;

  explicit Cuts(const SearchSettings& settings);

  /// Returns whether the summed errors of an edge's two hits are large enough to widen its window in tau.
  bool is_coarse(NodeErrors errors) const { return errors.z + errors.r > coarse_variance; }

  bool holds_phi(float phi, float margin) const {
    return math::abs(math::wrap_angle(phi - phi_centre)) <= phi_half_width + margin;
  }

  /// Returns the 1/pT that sets the scattering of a track with this curvature [1/GeV]. `inverse_share` is the nominal
  /// field over the local one. The result errs on the high side, as a short chord gives only a rough curvature.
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

  /// Builds the layers and the links. The `direct` links must be sorted, and `mass` sets the scattering [GeV].
  Model(const Detector& detector, const SearchSettings& settings, float mass, const std::vector<LayerPair>& direct,
        Closing closing);

  /// Returns a copy to which the batch's events have been added.
  Model for_batch(const SearchSettings& settings, const BatchView& batch) const;

  /// Returns the four tables in one block, so that one transfer moves them.
  std::vector<std::byte> packed() const;
  /// Returns a view of the tables in a copy of `packed()`.
  ModelView view(const std::byte* copy) const;
  ModelView on_host() const;
};

}  // namespace twintrack::seeding
