// Vertexer, step 1: for each cluster of layer 1, the best nearly straight line through layers 0, 1 and 2.
#pragma once

#include "shared/finding/its/vertexer/frame_masks.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::its {

/// A track candidate where it passes closest to the given beam position.
struct Line {
  Vector2 direction;  ///< of unit length; (0, 0) for none
  float impact;       ///< positive if the line passes to the left of the beam [mm]
  float z;            ///< [mm]
  float tan_lambda;

  bool exists() const { return direction.x != 0 || direction.y != 0; }
  /// The same two, for a point that lies `offset` from the given beam position.
  float impact_to(Vector2 offset) const { return impact - direction.cross(offset); }
  float z_at(Vector2 offset) const { return math::fma(tan_lambda, direction.dot(offset), z); }
};

/// One item for each cluster.
struct FindLines {
  Clusters clusters;
  VertexerSettings settings;
  FrameChoice choice;
  FieldShape field_shape;
  Line* lines;  ///< written for clusters of layer 1 only

  /// Lines further from the beam than this count against their quality [mm].
  static constexpr float kUsualImpact = 0.3F;
  /// The window on layer 0 opens for an unknown beam offset as long as it holds no more hits than this. A dense frame
  /// finds its beam from the lines that run along the offset.
  static constexpr float kAffordableHits = 8;
  static constexpr bool kNestsSearches = true;

  Origin origin(Index middle) const { return clusters.origin(middle); }

  template <class Work>
  void operator()(Index middle, Work& work) const {
    if (clusters.layer[middle] != kVertexLayer) return;
    lines[middle] = {};
    const Index frame = clusters.frame[middle];
    if (!clusters.is_free(middle) || !choice.includes(frame)) return;
    const Range inner_frames = clusters.overlapping(frame, kVertexLayer, 0);
    float best = 1e30F;
    for (const Index inner : metered(inner_frames, work)) {
      search(middle, inner, common(clusters.overlapping(frame, kVertexLayer, 2), clusters.overlapping(inner, 0, 2)),
             work, best);
    }
  }

  template <class Work>
  void search(Index middle, Index inner_frame, Range outer_frames, Work& work, float& best) const {
    const Vector2 beam{clusters.frames[inner_frame].beam_x, clusters.frames[inner_frame].beam_y};
    const Cluster b = clusters.points[middle];
    const float radius = chord_between(beam, b).length();
    const float beam_offset = beam.length();
    const float outer_low = clusters.layers[2].min_radius - beam_offset - radius;
    const float outer_high = clusters.layers[2].max_radius + beam_offset - radius;

    const auto go_on_from = [&](Index inner, const Cluster& a) {
      const float step = radius - chord_between(beam, a).length();
      if (!(step > 0) || !clusters.is_free(inner)) return;
      const float over_step = 1 / step;
      const float slope = (b.z - a.z) * over_step;
      if (math::abs(b.z - slope * radius) > settings.max_z) return;

      const float slack = settings.slope_tolerance * math::fma(slope, slope, 1);
      const float turn_rate = math::wrap_angle(b.phi - a.phi) * over_step;
      const GridWindow window{b.phi, math::fma(math::abs(turn_rate), outer_high, settings.slope_tolerance),
                              b.z + math::min(slope * outer_low, slope * outer_high) - slack * outer_high,
                              b.z + math::max(slope * outer_low, slope * outer_high) + slack * outer_high};
      for (Index frame = outer_frames.first; frame < outer_frames.last; ++frame) {
        clusters.search(clusters.slice(frame, 2), window, work, [&](Index outer, const Cluster& c) {
          if (clusters.is_free(outer)) consider(a, b, c, beam, best, lines[middle]);
        });
      }
    };
    clusters.search(clusters.slice(inner_frame, 0), inner_window(inner_frame, b, radius), work, go_on_from);
  }

  GridWindow inner_window(Index frame_index, const Cluster& middle, float radius) const {
    const Layer& layer = clusters.layers[0];
    const float step = math::max(radius - layer.min_radius, 0.0F);
    const float field = clusters.frames[frame_index].field * field_shape.at(middle.position()).z;
    const float bend = 0.5F * step * math::abs(curvature_of(1 / settings.min_pt, field));
    const float for_offset = settings.max_impact * step / (radius * layer.min_radius);
    const auto hits = static_cast<float>(clusters.of_slice(clusters.slice(frame_index, 0)).size() + 1);
    const float needed = math::max(bend, 0.5F * settings.slope_tolerance);
    return {middle.phi, math::clamp(kAffordableHits * math::kPi / hits, needed, needed + for_offset), -1e30F, 1e30F};
  }

  [[gnu::always_inline]] void consider(const Cluster& a, const Cluster& b, const Cluster& c, Vector2 beam, float& best,
                                       Line& line) const {
    const Vector2 ab = chord_between(a, b), bc = chord_between(b, c);
    if (!(ab.dot(bc) > 0)) return;
    const float first = ab.length(), second = bc.length();
    const float tan_lambda = (b.z - a.z) / first;
    const float kink =
        ((c.z - b.z) / second - tan_lambda) / (settings.slope_tolerance * math::fma(tan_lambda, tan_lambda, 1));
    if (!(math::abs(kink) <= 1)) return;

    const float curvature = curvature_along(ab, bc);
    const Vector2 tangent = (ab * (1 / first)).turned(-sin_half_turn(first, curvature));
    const Vector2 from_beam = chord_between(beam, a);
    const float path = tangent.dot(from_beam);
    const float impact = math::fma(0.5F * curvature, from_beam.dot(from_beam), tangent.cross(from_beam));
    // The tolerance is about three standard deviations of a kink.
    const float cost = 9 * kink * kink + math::square(impact / kUsualImpact);
    if (!(math::abs(impact) <= settings.max_impact && cost < best)) return;
    best = cost;
    line = {tangent.turned(-sin_half_turn(2 * path, curvature)), impact, a.z - tan_lambda * path, tan_lambda};
  }
};

struct HasLine {
  const std::uint8_t* layer;
  const Line* lines;

  bool operator()(Index cluster) const { return layer[cluster] == kVertexLayer && lines[cluster].exists(); }
};

/// The lines of a batch, in the order of their middle clusters.
struct Lines {
  List<Index> middles;
  const Line* by_cluster;

  const Line& operator[](Index i) const { return by_cluster[middles[i]]; }
  Range among(Range clusters) const { return {middles.offsets[clusters.first], middles.offsets[clusters.last]}; }
};

/// A fit takes every n-th line, so that it sees no more than this many. More would slow down the one thread that fits,
/// for a precision that no window needs.
inline constexpr Index kMaxFittedLines = 256;
inline Index fit_stride(Range lines) { return lines.size() / kMaxFittedLines + 1; }

}  // namespace twintrack::its
