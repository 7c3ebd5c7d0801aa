// Where the sensors of a layer overlap, a particle leaves a hit in each. Given one of them on a track, this finds the
// others: its partners. A hit that several tracks want goes to the least chi2, by an Auction.
#pragma once

#include <array>

#include "shared/finding/hit_grid.hpp"
#include "shared/fitting/circle.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack {

struct LayerHit {
  Vector3f position;  ///< global [mm]
  HitErrors errors;   ///< the variances along r phi and along v, as Layer::unturned gives them [mm^2]
};

/// A track where it crosses a layer.
struct LayerCrossing {
  LayerHit hit;
  GridPoint point;  ///< the hit's grid coordinates, with phi measured about the beam
  Vector2 beam;
  bool on_disc;
  float min_depth, max_depth;  ///< the layer's extent: in radius for a barrel, and in z for a disc [mm]
  HitErrors largest_errors;    ///< upper bounds on the variances of the layer's hits

  LayerHit neighbour;  ///< the track's hit on a layer close by, which gives its direction
  bool neighbour_on_disc, neighbour_is_inner;
  float curvature;  ///< [1/mm]
  /// The variance of the projected scattering angle for this track in one sensor at normal incidence [rad^2].
  float kink_variance;
};

class OverlapSearch {
 public:
  /// Two hits that are closer than this along the layer's normal lie on the same sensor, and so come from two
  /// particles. It is the thickness of a thick sensor [mm].
  static constexpr float kMinGap = 0.3F;

  OverlapSearch(const LayerCrossing& at, float max_chi2)
      : hit_(at.hit), on_disc_(at.on_disc), half_curvature_(0.5F * at.curvature), max_chi2_(max_chi2) {
    // These lower limits keep the path through the layer finite for a track that grazes it.
    constexpr float kLeastCosPhi = 0.3F, kLeastTanLambda = 0.1F;
    // This factor enlarges one sensor's scattering variance. The track scatters in the sensor between the two hits, and
    // kinks elsewhere also disturb its curvature.
    constexpr float kKinks = 1.6F;
    const float radius = hit_.position.transverse().length(), end = at.neighbour_is_inner ? 1 : -1;
    radial_ = hit_.position.transverse() * (1 / radius);
    const Vector2 chord = chord_between(at.neighbour.position, hit_.position) * end;
    const float length = chord.length();
    over_length_ = 1 / length;
    const Vector2 direction = (chord * over_length_).turned(end * sin_half_turn(length, at.curvature));
    cos_phi_ = radial_.dot(direction), sin_phi_ = radial_.cross(direction);
    tan_lambda_ = end * (hit_.position.z - at.neighbour.position.z) / arc_length(length, at.curvature);
    path_per_depth_ = 1 / (on_disc_ ? math::copysign(math::max(math::abs(tan_lambda_), kLeastTanLambda), tan_lambda_)
                                    : math::max(cos_phi_, kLeastCosPhi));

    // These lines compute the variances of the track's azimuth and tan(lambda), and project them on to the layer.
    const float tan2 = math::square(tan_lambda_), secant2 = 1 + tan2, per_depth2 = math::square(path_per_depth_);
    const float kink = kKinks * at.kink_variance * math::sqrt(secant2 * per_depth2) * secant2;
    const float over_length2 = math::square(over_length_);
    const float azimuth = math::fma(at.neighbour.errors.u, over_length2, kink);
    const float slope =
        math::fma(at.neighbour.errors.v * (at.neighbour_on_disc ? tan2 : 1), over_length2, kink * secant2);
    const float cos2 = math::square(cos_phi_), sin2 = math::square(sin_phi_);
    spread_ = on_disc_
                  ? HitErrors{azimuth * cos2 + slope * per_depth2 * sin2, azimuth * sin2 + slope * per_depth2 * cos2}
                  : HitErrors{azimuth * per_depth2, azimuth * per_depth2 * sin2 * tan2 + slope};
    window_ = window_for(at, radius);
  }

  /// Returns a window that spans the track's path through the layer. It never reaches the far side of the beam.
  const GridWindow& window() const { return window_; }

  /// How far a hit lies from the track's own along the layer's normal [mm].
  float depth_of(Vector3f other) const {
    return on_disc_ ? other.z - hit_.position.z : radial_.dot(chord_between(hit_.position, other));
  }

  /// Returns a hit's chi2 against the track, which is extrapolated to that hit's depth.
  float chi2_of(const LayerHit& other) const {
    const Vector3f step = other.position - hit_.position;
    const float path = depth_of(other.position) * path_per_depth_, bend = half_curvature_ * path * path;
    const float around = radial_.cross(step.transverse()) - path * sin_phi_;
    const float outwards = radial_.dot(step.transverse()) - path * cos_phi_;
    const float miss_u = around - bend * (on_disc_ ? cos_phi_ : path_per_depth_);
    const float miss_v = on_disc_ ? math::fma(bend, sin_phi_, outwards)
                                  : step.z - tan_lambda_ * math::fma(bend * sin_phi_, path_per_depth_, path);
    const HitErrors variance = variance_at(path, other.errors);
    return miss_u * miss_u / variance.u + miss_v * miss_v / variance.v;
  }

  /// Calls `take(hit, chi2)` for the best hit on each of up to kMost further sensors, the best first.
  /// `search(window, consider)` must call `consider(hit, LayerHit)` for each hit in the window that may be taken.
  template <Index kMost, class Search, class Take>
  void for_each_partner(Search search, Take take) const {
    std::array<float, kMost> taken{};  // the depths of the sensors that already have a hit; the track's own is 0
    for (Index round = 0; round < kMost; ++round) {
      Index best = kNone, passed = 0;
      float least = max_chi2_, best_depth = 0;
      search(window_, [&](Index hit, const LayerHit& other) {
        const float depth = depth_of(other.position);
        for (const float sensor : taken) {
          if (math::abs(depth - sensor) < kMinGap) return;
        }
        const float chi2 = chi2_of(other);
        passed += chi2 < max_chi2_ ? 1 : 0;
        if (chi2 < least) best = hit, least = chi2, best_depth = depth;
      });
      if (best != kNone) take(best, least);
      if (passed < 2) return;
      for (Index k = kMost - 1; k > 0; --k) taken[k] = k > 1 ? taken[k - 1] : best_depth;
    }
  }

 private:
  /// Returns the variances of a hit's residual after a transverse `path`. Both hits have an error, and that of the
  /// track's own hit also turns the direction.
  HitErrors variance_at(float path, HitErrors other) const {
    const float growth = math::fma(math::abs(path), over_length_, 1), path2 = path * path;
    return {math::fma(spread_.u, path2, growth * (hit_.errors.u + other.u)),
            math::fma(spread_.v, path2, growth * (hit_.errors.v + other.v))};
  }

  GridWindow window_for(const LayerCrossing& at, float radius) const {
    constexpr float kWidest = math::kPi / 4;
    const float own = on_disc_ ? hit_.position.z : radius;
    const float back = (at.min_depth - own) * path_per_depth_, ahead = (at.max_depth - own) * path_per_depth_;
    const float reach = math::max(math::abs(back), math::abs(ahead));
    const float nearest = math::max(radius - reach, on_disc_ ? 0.5F * radius : at.min_depth);
    const HitErrors variance = variance_at(reach, at.largest_errors);
    // The grid is centred on the beam, and the track and the layer both curve.
    const float aside = reach * (at.beam.length() / nearest + reach * (math::abs(half_curvature_) + 0.5F / nearest));
    const float around = math::fma(reach, math::abs(sin_phi_), math::sqrt(max_chi2_ * variance.u)) + aside;
    const float rise = on_disc_ ? cos_phi_ : tan_lambda_;
    const float margin =
        math::fma(aside, on_disc_ ? 1 : math::abs(rise * sin_phi_), math::sqrt(max_chi2_ * variance.v));
    return {at.point.phi, math::min(around / nearest, kWidest),
            at.point.v + math::min(rise * back, rise * ahead) - margin,
            at.point.v + math::max(rise * back, rise * ahead) + margin};
  }

  LayerHit hit_;
  bool on_disc_;
  float half_curvature_, max_chi2_;
  Vector2 radial_;
  float cos_phi_, sin_phi_, tan_lambda_;  // the track's direction, with phi measured from the radial one
  float over_length_;                     // the inverse length of the chord to the neighbour [1/mm]
  float path_per_depth_;
  HitErrors spread_;  // the variances of the track's position on the layer, per square of the path
  GridWindow window_;
};

}  // namespace twintrack
