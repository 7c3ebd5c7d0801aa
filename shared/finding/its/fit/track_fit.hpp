// The Kalman fit of a list of clusters, in either direction.
#pragma once

#include "shared/finding/its/index/clusters.hpp"
#include "shared/fitting/circle.hpp"
#include "shared/fitting/kalman.hpp"
#include "shared/fitting/material.hpp"
#include "shared/fitting/species_mix.hpp"

namespace twintrack::its {

struct FitModel {
  Medium medium;
  float mass;  ///< [GeV]
  SpeciesMix species;
  BeamPipe beam_pipe;
  FieldShape field_shape;
};

/// Each hit is measured on its sensor's plane or, if that is not given, on the plane through it that faces the z axis.
/// Each step takes the field halfway between its two hits.
class TrackFit {
 public:
  /// Slower particles stop in the inner layers [GeV].
  static constexpr float kMinPt = 0.02F;

  /// In a weaker field, scattering bends a track as much as the field does [T].
  static bool tells_momentum(float field) { return math::abs(field) >= 0.05F; }

  /// `hits` are at least three clusters from the inside out. `pt_without_field` sets the scattering in a field that
  /// does not tell the momentum.
  TrackFit(const Clusters& clusters, const FitModel& model, const Index* hits, Index size, float pt_without_field)
      : clusters_(clusters),
        shape_(model.field_shape),
        hits_(hits),
        size_(size),
        nominal_field_(clusters.frames[clusters.frame[hits[0]]].field),
        field_(nominal_field_) {
    const Cluster first = point(0), middle = point(size / 2), last = point(size - 1);
    take_field(first, last);
    curvature_ = field_ == 0 ? 0 : curvature_along(chord_between(first, middle), chord_between(middle, last));
    tan_lambda_ = (last.z - first.z) / arc_length(chord_between(first, last).length(), curvature_);
    q_over_pt_ = field_ == 0 ? 0 : math::clamp(curvature_ / curvature_of(1, field_), -1 / kMinPt, 1 / kMinPt);
    inverse_pt_ = tells_momentum(field_) ? math::max(math::abs(q_over_pt_), 1e-3F) : 1 / pt_without_field;
    rates_ = material_rates(model.medium, momentum(), model.mass);
  }

  /// Leaves `state` at the last hit on the way, beyond that hit's material. Fails if the helix cannot
  /// be followed or a hit adds more than `max_hit_chi2`.
  template <Direction kDirection>
  [[nodiscard]] bool run(float max_hit_chi2) {
    constexpr bool kOutwards = kDirection == Direction::kOutwards;
    const auto position = [&](Index step) { return kOutwards ? step : size_ - 1 - step; };
    chi2 = log_spread = 0;
    if (!start_at(position(0), position(size_ / 2), kOutwards ? -1 : 1)) return false;
    unsigned layer = clusters_.layer[hits_[position(0)]];

    for (Index step = 1; step < size_; ++step) {
      const Cluster hit = point(position(step));
      const unsigned next_layer = clusters_.layer[hits_[position(step)]];
      const Surface surface = surface_at(position(step), next_layer);
      if (!shape_.is_uniform()) take_field(point(position(step - 1)), hit);
      // The material of the inner of the two hits lies between them, as does that of any skipped layer.
      if constexpr (kOutwards) cross(layer, kDirection);
      while (layer != next_layer) {
        layer = kOutwards ? layer + 1 : layer - 1;
        if (layer == next_layer) break;
        if (!transport(state, facing_axis(hit), clusters_.layers[layer].radius, field_)) return false;
        cross(layer, kDirection);
      }
      if (!transport(state, surface.axes, surface.x, field_) || !add_hit(surface.hit, max_hit_chi2)) return false;
      if constexpr (!kOutwards) cross(layer, kDirection);
    }
    if constexpr (kOutwards) cross(layer, kDirection);
    return true;
  }

  const MaterialRates& rates() const { return rates_; }
  /// At the last step [T].
  float field() const { return field_; }
  float momentum() const { return math::hypot(1, tan_lambda_) / inverse_pt_; }
  int ndf() const { return 2 * static_cast<int>(size_) - (field_ == 0 ? 4 : 5); }

  TrackState state;
  float chi2 = 0;
  /// The sum of the logarithms of the innovations' determinants. With chi2, it is -2 ln(likelihood).
  float log_spread = 0;

 private:
  struct Surface {
    Axes axes;
    float x;
    Measurement hit;
  };

  Cluster point(Index position) const { return clusters_.points[hits_[position]]; }

  static Axes facing_axis(const Cluster& hit) {
    const float radius = math::hypot(hit.x, hit.y);
    return {hit.x / radius, hit.y / radius};
  }

  Surface surface_at(Index position, unsigned layer) const {
    const Cluster hit = point(position);
    const HitErrors errors = clusters_.errors(hits_[position], layer);
    if (clusters_.planes == nullptr)
      return {facing_axis(hit), math::hypot(hit.x, hit.y), {0, hit.z, errors.u, errors.v}};
    const Axes axes = clusters_.planes[hits_[position]].axes;
    const Vector2 normal{axes.cos_alpha, axes.sin_alpha};
    return {axes, normal.dot({hit.x, hit.y}), {normal.cross({hit.x, hit.y}), hit.z, errors.u, errors.v}};
  }

  void take_field(const Cluster& a, const Cluster& b) {
    field_ = nominal_field_ * shape_.at(Vector3f{a.x + b.x, a.y + b.y, a.z + b.z} * 0.5F).z;
  }

  /// `end` is -1 at the inner end and 1 at the outer. The errors are far above what the hits will give, and small
  /// enough for single precision.
  bool start_at(Index position, Index towards, float end) {
    const Cluster hit = point(position);
    const Surface surface = surface_at(position, clusters_.layer[hits_[position]]);
    const Vector2 normal{surface.axes.cos_alpha, surface.axes.sin_alpha};
    const Vector2 chord = chord_between(point(towards), hit) * end;
    const float length = chord.length();
    const Vector2 direction = (chord * (1 / length)).turned(end * sin_half_turn(length, curvature_));
    state = {surface.axes, surface.x, surface.hit.y, hit.z, normal.cross(direction), tan_lambda_, q_over_pt_, {}};
    const float angle_error = math::fma(0.02F, inverse_pt_, 0.01F);
    Covariance& c = state.covariance;
    c(kY, kY) = surface.hit.y_variance;
    c(kZ, kZ) = surface.hit.z_variance;
    c(kSinPhi, kSinPhi) = math::square(angle_error);
    c(kTanLambda, kTanLambda) = math::square(angle_error * math::fma(tan_lambda_, tan_lambda_, 1));
    c(kQOverPt, kQOverPt) = math::square(math::max(inverse_pt_, math::abs(q_over_pt_)) + 0.5F);
    return normal.dot(direction) > 0 && math::abs(state.sin_phi) <= kMaxSinPhi;
  }

  void cross(unsigned layer, Direction direction) {
    cross_material(state, rates_, clusters_.layers[layer].x_over_x0 * path_per_thickness(state), direction);
  }

  bool add_hit(const Measurement& measurement, float max_hit_chi2) {
    const Innovation innovation(state, measurement);
    const float hit_chi2 = innovation.chi2();
    if (!(hit_chi2 <= max_hit_chi2) || !update(state, measurement, innovation)) return false;
    chi2 += hit_chi2;
    log_spread += math::log(innovation.determinant);
    return true;
  }

  const Clusters& clusters_;
  const FieldShape& shape_;
  const Index* hits_;
  Index size_;
  float nominal_field_, field_;
  float curvature_, tan_lambda_, q_over_pt_, inverse_pt_;  // the seed, from three hits
  MaterialRates rates_;
};

}  // namespace twintrack::its
