// The tests of the single-vertex mode: fixed cuts on angles and distances, which need no model of the material.
#pragma once

#include "shared/finding/its/finder/graph.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::its {

/// Pairs an inner cluster with those near the straight line from the vertex through it.
class StraightTrackletTest {
 public:
  StraightTrackletTest(const Clusters& clusters, const PassCuts& cuts, Index inner, const Vertex& vertex,
                       unsigned outer_layer)
      : inner_(clusters.points[inner]),
        from_vertex_(chord_between(vertex, inner_)),
        radius_(from_vertex_.length()),
        slope_((inner_.z - vertex.z) / radius_),
        max_residual_(cuts.windows[outer_layer].tracklet_z) {
    const Layer& layer = clusters.layers[outer_layer];
    const float off_axis = math::hypot(vertex.x, vertex.y);
    const float near = slope_ * (layer.min_radius - off_axis - radius_),
                far = slope_ * (layer.max_radius + off_axis - radius_);
    window_ = {inner_.phi, cuts.windows[outer_layer].tracklet_phi, inner_.z + math::min(near, far) - max_residual_,
               inner_.z + math::max(near, far) + max_residual_};
  }

  /// Returns the search window, whose half width is the cut on the azimuth.
  const GridWindow& window() const { return window_; }

  bool matches(const Cluster& outer, Tracklet& tracklet) const {
    const Vector2 chord = chord_between(inner_, outer);
    const float step = (from_vertex_ + chord).length() - radius_;
    if (!(step > 0 && math::abs(math::fma(slope_, step, inner_.z) - outer.z) < max_residual_)) return false;
    tracklet.curvature = curvature_along(from_vertex_, chord);
    tracklet.tan_lambda = (outer.z - inner_.z) / arc_length(chord.length(), tracklet.curvature);
    return true;
  }

 private:
  Cluster inner_;
  Vector2 from_vertex_;
  float radius_, slope_, max_residual_;
  GridWindow window_;
};

/// A triplet's circle, extrapolated back to its vertex. The triplet starts with the clusters a and b, and `nominal` is
/// its curvature in the nominal field.
struct CircleAtVertex {
  CircleAtVertex(const FieldShape& shape, const Vertex& vertex, const Cluster& a, const Cluster& b, float nominal) {
    const Vector2 ab = chord_between(a, b);
    const float length = ab.length();
    const float outside = nominal * bending_through(shape, a.position(), a.position(), b.position());
    const float curvature = nominal * bending_through(shape, vertex.position(), a.position(), a.position());
    const Vector2 tangent = (ab * (1 / length)).turned(-sin_half_turn(length, outside));
    const Vector2 left{-tangent.y, tangent.x}, from_vertex = chord_between(vertex, a);
    const Vector2 to_centre = left + from_vertex * curvature;  // scaled by the curvature, so it is finite for a line
    const float size = to_centre.length();
    normal = to_centre * (1 / size);
    miss = math::fma(curvature, from_vertex.dot(from_vertex), 2 * left.dot(from_vertex)) / (size + 1);
  }

  Vector2 normal;  ///< the circle's unit normal at the closest approach, pointing left
  float miss;      ///< the signed distance from the vertex there [mm]
};

class PointingTripletTest {
 public:
  PointingTripletTest(const Clusters& clusters, const PassCuts& cuts, const Tracklet& inner, const Vertex& vertex)
      : points_(clusters.points),
        cuts_(cuts),
        inner_(inner),
        vertex_(vertex),
        a_(points_[inner.inner]),
        ab_(chord_between(a_, points_[inner.outer])) {}

  bool matches(const Tracklet& outer, unsigned layer_c, Triplet& triplet) const {
    const LayerWindows& cuts = cuts_.windows[layer_c];
    if (!(math::abs(outer.tan_lambda - inner_.tan_lambda) < cuts.cell_tan_lambda)) return false;
    const Vector2 bc = chord_between(points_[outer.inner], points_[outer.outer]);
    if (!(ab_.dot(bc) > 0 && math::abs(ab_.cross(bc)) < cuts.cell_sin_phi * ab_.length() * bc.length())) return false;
    triplet.curvature = curvature_along(ab_, bc);
    const float path = arc_length(chord_between(vertex_, a_).length(), triplet.curvature);
    const float z_miss = a_.z - 0.5F * (inner_.tan_lambda + outer.tan_lambda) * path - vertex_.z;
    if (!(math::abs(z_miss) < cuts.cell_z_miss)) return false;
    const Cluster b = points_[outer.inner];
    triplet.curvature /=
        bending_through(cuts_.field_shape, a_.position(), b.position(), points_[outer.outer].position());
    return math::abs(CircleAtVertex(cuts_.field_shape, vertex_, a_, b, triplet.curvature).miss) <
           cuts.cell_transverse_miss;
  }

 private:
  const Cluster* points_;
  const PassCuts& cuts_;
  const Tracklet& inner_;
  const Vertex& vertex_;
  Cluster a_;
  Vector2 ab_;
};

struct CircleNeighbourTest {
  static bool matches(const TripletContext& context, const Triplet& inner, const Triplet& outer) {
    const Index last_layer = outer.inner_layer + 2 + outer.holes + context.tracklets[outer.first].excused +
                             context.tracklets[outer.second].excused;
    const LayerWindows& cuts = context.cuts.windows[last_layer];
    if (!(math::abs(outer.curvature - inner.curvature) < cuts.neighbour_curvature)) return false;
    const Vector2 apart = chord_between(normal(context, inner), normal(context, outer));
    return apart.dot(apart) < cuts.neighbour_normal;
  }

  static Vector2 normal(const TripletContext& context, const Triplet& triplet) {
    const Tracklet& first = context.tracklets[triplet.first];
    return CircleAtVertex(context.cuts.field_shape, context.vertices[first.vertex], context.points[first.inner],
                          context.points[first.outer], triplet.curvature)
        .normal;
  }
};

struct GeometricRules {
  using TrackletTest = StraightTrackletTest;
  using TripletTest = PointingTripletTest;
  using NeighbourTest = CircleNeighbourTest;
};

}  // namespace twintrack::its
