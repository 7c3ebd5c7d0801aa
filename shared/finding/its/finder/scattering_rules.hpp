// The default tests of tracklets, triplets and neighbours: every kink must be compatible with multiple scattering and
// the hits' errors.
#pragma once

#include "shared/finding/its/finder/graph.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::its {

/// A transverse field component changes a track's dip. From one chord to the next, which meet at `middle`, tan(lambda)
/// rises by k (c1 + c2) x d. Here k is the curvature in the nominal field, c1 and c2 are the chords, and d is the
/// vector that this function returns.
inline Vector2 dip_turn(const FieldShape& shape, Vector3f middle, float tan_lambda) {
  return shape.at(middle).transverse() * (-0.5F * math::fma(tan_lambda, tan_lambda, 1));
}

/// Tests the clusters of one outer layer for a tracklet with a given inner cluster and vertex.
template <bool kFollowsField>
class HelixTrackletTest {
 public:
  HelixTrackletTest(const Clusters& clusters, const PassCuts& cuts, Index inner, const Vertex& vertex,
                    unsigned outer_layer)
      : cuts_(cuts), vertex_(vertex), inner_(clusters.points[inner]), from_vertex_(chord_between(vertex, inner_)) {
    const unsigned inner_layer = clusters.layer[inner];
    const ReadoutFrame& frame = clusters.frames[vertex.frame];
    const Layer& layer = clusters.layers[outer_layer];
    radius_ = from_vertex_.length();
    const float off_axis = math::hypot(vertex.x, vertex.y);
    const float low = layer.min_radius - off_axis, high = layer.max_radius + off_axis;
    const float over_radius = 1 / radius_;
    const float slope = (inner_.z - vertex.z) * over_radius;

    // The following lines compute the variances of the kinks in dip and in azimuth at the inner cluster.
    const float kink = cuts.layers[inner_layer].pointing + cuts.between(inner_layer, outer_layer);
    const HitErrors near = clusters.errors(inner, inner_layer), far = clusters.largest_errors(frame.event, outer_layer);
    const float over_step2 = 1 / math::square(layer.radius - clusters.layers[inner_layer].radius);
    const float over_radius2 = over_radius * over_radius;
    const float tolerance = math::square(cuts.settings.vertex_tolerance);
    const float transverse = tolerance + near.u + math::max(vertex.covariance[0], vertex.covariance[2]);
    // A beam line's error in z is the half length of its range. The window must span that range once, and not once per
    // standard deviation.
    const float z_variance = vertex.source == VertexSource::kBeamLine
                                 ? vertex.covariance[5] / math::square(cuts.settings.window)
                                 : vertex.covariance[5];
    const float longitudinal = tolerance + near.v + z_variance + transverse * slope * slope;
    slope_variance_ =
        kink * PassCuts::slope_factor(slope) + longitudinal * over_radius2 + (near.v + far.v) * over_step2;
    const float per_azimuth = 4 / math::square(layer.radius);
    scattering_part_ = per_azimuth * kink;
    position_part_ = per_azimuth * (transverse * over_radius2 + (near.u + far.u) * over_step2);
    float field = frame.field;
    if constexpr (kFollowsField) {
      const Vector3f start = vertex.position(), middle = inner_.position();
      const float share =
          bending_through(cuts.field_shape, start, middle, start.towards(middle, layer.radius * over_radius));
      field *= share;
      dip_turn_ = dip_turn(cuts.field_shape, middle, slope) * (1 / share);
    }
    max_curvature_ = math::abs(curvature_of(1 / cuts.settings.min_pt, field)) +
                     cuts.settings.window * math::sqrt(curvature_variance(slope));

    // The clusters' azimuths refer to the beam position, from which the vertex may be offset.
    const float off_beam = math::hypot(vertex.x - frame.beam_x, vertex.y - frame.beam_y);
    // A tighter circle would not reach the layer, so this one gives the widest window.
    const float reaching = math::min(max_curvature_, 2 / high);
    const float far_turn = math::asin(0.5F * reaching * high);
    const float half_width =
        far_turn - 0.5F * reaching * radius_ + 1.2F * off_beam * (over_radius - 1 / high + far_turn / high);
    const float longest = math::max(2 * far_turn / reaching, high) - radius_;
    const float shortest = low - radius_;
    float margin = cuts.settings.window * math::sqrt(slope_variance_) * longest;
    if constexpr (kFollowsField) {
      const float across = math::abs(from_vertex_.cross(dip_turn_)) * over_radius + dip_turn_.length() * far_turn;
      margin += reaching * high * across * longest;
    }
    window_ = {inner_.phi, half_width, inner_.z + math::min(slope * shortest, slope * longest) - margin,
               inner_.z + math::max(slope * shortest, slope * longest) + margin};
  }

  /// Returns a window that contains every cluster that `matches`.
  const GridWindow& window() const { return window_; }

  /// Tests an outer cluster. If it passes, this fills in the tracklet's tan(lambda), curvature and curvature variance.
  [[gnu::always_inline]] bool matches(const Cluster& outer, Tracklet& tracklet) const {
    const Vector2 chord = chord_between(inner_, outer);
    if (!(from_vertex_.dot(chord) > 0)) return false;
    const float length = chord.length();
    const float curvature = 2 * from_vertex_.cross(chord) / (radius_ * length * (from_vertex_ + chord).length());
    if (!(math::abs(curvature) <= max_curvature_)) return false;
    tracklet.tan_lambda = (outer.z - inner_.z) / arc_length(length, curvature);
    float pointing = (inner_.z - vertex_.z) / arc_length(radius_, curvature);
    if constexpr (kFollowsField) pointing += curvature * (from_vertex_ + chord).cross(dip_turn_);
    if (!cuts_.within_window(tracklet.tan_lambda - pointing, slope_variance_)) return false;
    tracklet.curvature = curvature;
    tracklet.curvature_variance = curvature_variance(tracklet.tan_lambda);
    return true;
  }

 private:
  float curvature_variance(float tan_lambda) const {
    return math::fma(scattering_part_, PassCuts::azimuth_factor(tan_lambda), position_part_);
  }

  const PassCuts& cuts_;
  const Vertex& vertex_;
  Cluster inner_;
  Vector2 from_vertex_;
  float radius_, max_curvature_, slope_variance_;
  float scattering_part_, position_part_;  // the two terms of the curvature's variance
  Vector2 dip_turn_{};                     // see dip_turn; scaled for a curvature in the local field
  GridWindow window_;
};

/// Tests a tracklet from cluster a to b against the tracklets that continue from b to c.
template <bool kFollowsField>
class KinkTripletTest {
 public:
  KinkTripletTest(const Clusters& clusters, const PassCuts& cuts, const Tracklet& inner, const Vertex& vertex)
      : clusters_(clusters),
        cuts_(cuts),
        inner_(inner),
        layer_a_(clusters.layer[inner.inner]),
        b_(clusters.points[inner.outer]),
        ab_(chord_between(clusters.points[inner.inner], b_)),
        over_ab_(1 / ab_.length()),
        azimuth_factor_(PassCuts::azimuth_factor(inner.tan_lambda)),
        errors_a_(clusters.errors(inner.inner, layer_a_)),
        errors_b_(clusters.errors(inner.outer, clusters.layer[inner.outer])) {
    if constexpr (kFollowsField) {
      const Vector3f a = clusters.points[inner.inner].position();
      to_nominal_ = 1 / bending_through(cuts.field_shape, vertex.position(), a, b_.position());
      dip_turn_ = dip_turn(cuts.field_shape, b_.position(), inner.tan_lambda) * (inner.curvature * to_nominal_);
    }
  }

  /// Tests an outer tracklet, and fills in the triplet's curvature and its variance.
  [[gnu::always_inline]] bool matches(const Tracklet& outer, unsigned layer_c, Triplet& triplet) const {
    const Vector2 bc = chord_between(b_, clusters_.points[outer.outer]);
    const float over_bc = 1 / bc.length();
    const float kink = cuts_.between(layer_a_, layer_c) * azimuth_factor_;
    const HitErrors errors_c = clusters_.errors(outer.outer, layer_c);
    const auto from_hits = [&](float a, float b, float c) {
      return a * over_ab_ * over_ab_ + b * math::square(over_ab_ + over_bc) + c * over_bc * over_bc;
    };
    const float slope_variance = kink * math::square(azimuth_factor_) + from_hits(errors_a_.v, errors_b_.v, errors_c.v);
    float dip_kink = outer.tan_lambda - inner_.tan_lambda;
    if constexpr (kFollowsField) dip_kink -= (ab_ + bc).cross(dip_turn_);
    if (!cuts_.within_window(dip_kink, slope_variance)) return false;

    const float over_ac = 1 / (ab_ + bc).length();
    triplet.curvature = 2 * ab_.cross(bc) * over_ab_ * over_bc * over_ac;
    triplet.curvature_variance = 4 * (kink + from_hits(errors_a_.u, errors_b_.u, errors_c.u)) * over_ac * over_ac;
    if constexpr (kFollowsField) {
      const float scale = 1 / bending_through(cuts_.field_shape, clusters_.points[inner_.inner].position(),
                                              b_.position(), clusters_.points[outer.outer].position());
      triplet.curvature *= scale;
      triplet.curvature_variance *= scale * scale;
    }
    return cuts_.within_window(triplet.curvature - inner_.curvature * to_nominal_,
                               triplet.curvature_variance + inner_.curvature_variance * to_nominal_ * to_nominal_);
  }

 private:
  const Clusters& clusters_;
  const PassCuts& cuts_;
  const Tracklet& inner_;
  unsigned layer_a_;
  Cluster b_;
  Vector2 ab_;
  float over_ab_, azimuth_factor_;
  HitErrors errors_a_, errors_b_;
  float to_nominal_ = 1;  // scales the first tracklet's curvature to the nominal field
  Vector2 dip_turn_{};    // dip_turn() times that scaled curvature
};

struct CurvatureNeighbourTest {
  static bool matches(const TripletContext& context, const Triplet& inner, const Triplet& outer) {
    return context.cuts.within_window(outer.curvature - inner.curvature,
                                      outer.curvature_variance + inner.curvature_variance);
  }
};

/// A uniform field has its own kernels (kFollowsField is false), which spend no registers on the field map.
template <bool kFollowsField>
struct ScatteringRules {
  using TrackletTest = HelixTrackletTest<kFollowsField>;
  using TripletTest = KinkTripletTest<kFollowsField>;
  using NeighbourTest = CurvatureNeighbourTest;
};

}  // namespace twintrack::its
