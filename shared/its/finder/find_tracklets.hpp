// Tracklets: pairs of free clusters that lie on a helix from a vertex.
#pragma once

#include "shared/its/finder/pass_cuts.hpp"
#include "shared/its/index/clusters.hpp"
#include "shared/its/vertexer/fit_vertices.hpp"
#include "shared/track/circle.hpp"

namespace twintrack::its {

struct Tracklet {
  Index inner, outer;  ///< clusters
  Index vertex;
  float tan_lambda;
  float curvature;  ///< of the circle through the vertex [1/mm]
  float curvature_variance;
};

/// The test of one inner cluster, seen from one vertex, against clusters of one outer layer.
class TrackletSearch {
 public:
  TrackletSearch(const Clusters& clusters, const PassCuts& cuts, Index inner, const Vertex& vertex,
                 unsigned outer_layer)
      : cuts_(cuts), vertex_(vertex), inner_(clusters.points[inner]), from_vertex_(chord_between(vertex, inner_)) {
    const unsigned inner_layer = clusters.layer[inner];
    const ReadoutFrame& frame = clusters.frames[vertex.frame];
    const Layer& layer = clusters.layers[outer_layer];
    const LayerScattering& scattering = cuts.layers[inner_layer];
    radius_ = from_vertex_.length();
    const float off_axis = math::hypot(vertex.x, vertex.y);
    const float low = layer.min_radius - off_axis, high = layer.max_radius + off_axis;
    const float over_radius = 1 / radius_;
    const float slope = (inner_.z - vertex.z) * over_radius;

    // The variances of the two kinks at the inner cluster.
    const float kink = scattering.pointing + cuts.between(inner_layer, outer_layer);
    const float hit_errors = (scattering.hit_error + cuts.layers[outer_layer].hit_error) /
                             math::square(layer.radius - clusters.layers[inner_layer].radius);
    const float origin = math::square(cuts.settings.vertex_tolerance) + scattering.hit_error;
    const float transverse = origin + math::max(vertex.covariance[0], vertex.covariance[2]);
    const float longitudinal = origin + vertex.covariance[5] + transverse * slope * slope;
    const float azimuth_variance =
        kink * PassCuts::azimuth_factor(slope) + transverse * over_radius * over_radius + hit_errors;
    slope_variance_ = kink * PassCuts::slope_factor(slope) + longitudinal * over_radius * over_radius + hit_errors;
    curvature_variance_ = 4 * azimuth_variance / math::square(layer.radius);
    max_curvature_ = math::abs(curvature_of(1 / cuts.settings.min_pt, frame.field)) +
                     cuts.settings.window * math::sqrt(curvature_variance_);

    // Azimuths in the index refer to the beam, from which the vertex may be apart.
    const float off_beam = math::hypot(vertex.x - frame.beam_x, vertex.y - frame.beam_y);
    const float far_turn = math::asin(0.5F * max_curvature_ * high);
    const float half_width =
        far_turn - 0.5F * max_curvature_ * radius_ + 1.2F * off_beam * (over_radius - 1 / high + far_turn / high);
    const float longest = math::max(2 * far_turn / max_curvature_, high) - radius_;
    const float shortest = low - radius_;
    const float margin = cuts.settings.window * math::sqrt(slope_variance_) * longest;
    window_ = {inner_.phi, half_width, inner_.z + math::min(slope * shortest, slope * longest) - margin,
               inner_.z + math::max(slope * shortest, slope * longest) + margin};
  }

  /// Holds every cluster that `matches`.
  const Window& window() const { return window_; }

  /// Fills in the tracklet's three measurements.
  bool matches(const Cluster& outer, Tracklet& tracklet) const {
    const Vector2 chord = chord_between(inner_, outer);
    if (!(from_vertex_.dot(chord) > 0)) return false;
    const float length = chord.length();
    const float curvature = 2 * from_vertex_.cross(chord) / (radius_ * length * (from_vertex_ + chord).length());
    if (!(math::abs(curvature) <= max_curvature_)) return false;
    tracklet.tan_lambda = (outer.z - inner_.z) / arc_length(length, curvature);
    tracklet.curvature = curvature;
    tracklet.curvature_variance = curvature_variance_;
    const float pointing = (inner_.z - vertex_.z) / arc_length(radius_, curvature);
    return cuts_.within_window(tracklet.tan_lambda - pointing, slope_variance_);
  }

 private:
  const PassCuts& cuts_;
  const Vertex& vertex_;
  Cluster inner_;
  Vector2 from_vertex_;
  float radius_, max_curvature_, curvature_variance_, slope_variance_;
  Window window_;
};

/// One item for each cluster, as the inner one.
struct FindTracklets {
  using Item = Tracklet;

  Clusters clusters;
  Vertices vertices;
  PassCuts cuts;

  template <class Emit>
  void operator()(Index inner, Emit& emit) const {
    if (!clusters.is_free(inner)) return;
    const Index frame = clusters.frame[inner];
    const unsigned inner_layer = clusters.layer[inner];
    const unsigned end_layer = math::min(inner_layer + 2 + cuts.settings.max_holes, clusters.layer_count);
    const Range in_frame = vertices.of(frame);
    for (Index vertex = in_frame.first; vertex < in_frame.last; ++vertex) {
      for (unsigned layer = inner_layer + 1; layer < end_layer; ++layer) {
        const TrackletSearch search(clusters, cuts, inner, vertices[vertex], layer);
        clusters.search(clusters.slice(frame, layer), search.window(), [&](Index outer, const Cluster& point) {
          Tracklet tracklet{inner, outer, vertex, 0, 0, 0};
          if (clusters.is_free(outer) && search.matches(point, tracklet)) emit(tracklet);
        });
      }
    }
  }
};

}  // namespace twintrack::its
