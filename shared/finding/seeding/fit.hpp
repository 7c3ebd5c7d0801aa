// Fits a list of nodes with the light Kalman filter.
#pragma once

#include "shared/finding/seeding/filter.hpp"
#include "shared/fitting/stored_state.hpp"

namespace twintrack::seeding {

struct Fit {
  StoredState state;
  float chi2;
};

/// Without a field there is no curvature to fit.
inline std::int32_t degrees_of_freedom(Index hits, float field) {
  return 2 * static_cast<std::int32_t>(hits) - (field == 0 ? 4 : 5);
}

/// Filters a track's nodes from one end to the other. Each step takes the field halfway along it.
class NodeFit {
 public:
  /// `first` is `inner` or `outer`, the track's two ends.
  NodeFit(const Nodes& nodes, const Cuts& cuts, Index inner, Index outer, Index first)
      : nodes_(nodes), cuts_(cuts), inner_(inner), outer_(outer), last_(first), filter_(start_at(first)) {}

  [[gnu::always_inline, gnu::flatten]] void add(Index node) {
    if (nodes_[node].layer != nodes_[last_].layer) scatter();
    if (!nodes_.field_shape.is_uniform()) take_field(node);
    chi2_ += filter_.add(nodes_, node);
    last_ = node;
  }

  /// The state at the last node, beyond its layer's material.
  Fit finish() {
    constexpr float kBrokenChi2 = 1e30F;
    scatter();
    const float field = nodes_.events[nodes_.event_of(last_)].field * field_share_;
    const TrackState state = filter_.state(field);
    if (is_storable(state) && math::is_finite(chi2_)) return {stored(state, field), chi2_};
    // Rounding has broken the filter. The track keeps its hits, with the starting estimate and no momentum.
    return {stored(start_at(last_).state(0), 0), kBrokenChi2};
  }

 private:
  LightFilter start_at(Index node) const {
    constexpr float kLooseSpread = 0.5F;  // times the innermost radius: the beam then has no say in the fit
    return {nodes_, cuts_, inner_, outer_, node, kLooseSpread * nodes_[inner_].r};
  }
  void take_field(Index next) {
    const float r = 0.5F * (nodes_.positions[last_] + nodes_.positions[next]).length();
    const float share = nodes_.field_shape.at({r, 0, 0.5F * (nodes_[last_].z + nodes_[next].z)}).z;
    filter_.scale_curvature(share / field_share_);
    field_share_ = share;
  }
  void scatter() { filter_.scatter(nodes_.layers[nodes_[last_].layer]); }

  const Nodes& nodes_;
  const Cuts& cuts_;
  Index inner_, outer_, last_;
  LightFilter filter_;
  float chi2_ = 0;
  float field_share_ = 1;  ///< to which the filter's curvature belongs
};

}  // namespace twintrack::seeding
