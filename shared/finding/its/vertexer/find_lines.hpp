// Vertexer, step 1: for each cluster of the middle one of the three innermost working layers, finds the best line
// through all three.
#pragma once

#include <array>
#include <bit>

#include "shared/finding/its/finder/pass_cuts.hpp"
#include "shared/finding/its/vertexer/frame_masks.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::its {

/// A track candidate where it passes closest to the given beam position.
struct Line {
  Vector2 direction;  ///< the transverse unit vector; (0, 0) if there is no line
  float impact;       ///< positive if the line passes to the left of the beam [mm]
  float z;            ///< [mm]
  float tan_lambda;
  float impact_variance, z_variance;  ///< [mm^2]
  Index frame;                        ///< the readout frame on kVertexLayer

  bool exists() const { return direction.x != 0 || direction.y != 0; }
  /// These give the impact parameter and z relative to a point that lies `offset` from the given beam position.
  float impact_to(Vector2 offset) const { return impact - direction.cross(offset); }
  float z_at(Vector2 offset) const { return math::fma(tan_lambda, direction.dot(offset), z); }
};

/// The three innermost layers that are not off. If there are fewer than three, `outer` lies beyond the last layer.
struct LineLayers {
  explicit LineLayers(const ReadoutFrame& frame) {
    Index on = ~Index{frame.off_layers};
    inner = static_cast<Index>(std::countr_zero(on));
    on &= on - 1;
    middle = static_cast<Index>(std::countr_zero(on));
    outer = static_cast<Index>(std::countr_zero(on & (on - 1)));
  }

  Index inner, middle, outer;
};

/// Three close hits hardly measure a momentum, so every line scatters like a track with this pT [GeV].
inline float usual_line_pt(const VertexerSettings& settings) { return 3 * settings.min_pt; }

/// The variances that scattering and the hits' errors give a line.
struct LineErrors {
  float dip_kink;   ///< the variance of the change in tan(lambda) at the middle hit
  float impact, z;  ///< the variances of the impact parameter and of z at the beam [mm^2]

  /// Hit a lies at `radius` from the beam, b lies `first` further out, and c lies `second` beyond b [mm].
  LineErrors(const PassCuts& scattering, LineLayers layers, HitErrors a, HitErrors b, HitErrors c, float radius,
             float first, float second, float tan_lambda) {
    using math::square;
    const float in = 1 / first, out = 1 / second;
    const auto kink_of = [&](float at_a, float at_b, float at_c) {
      return at_a * in * in + at_b * square(in + out) + at_c * out * out;
    };
    const float middle = scattering.between(layers.inner, layers.outer);
    const float inside = scattering.layers[layers.inner].pointing * radius * radius;
    const float across = PassCuts::azimuth_factor(tan_lambda), along = across * across * across;
    const float far2 = square((radius + first) * in), near2 = square(radius * in);
    dip_kink = middle * along + kink_of(a.v, b.v, c.v);
    z = inside * along + a.v * far2 + b.v * near2;
    const float lever = radius * (radius + first) / (first + second);  // the impact parameter per unit of kink [mm]
    impact = (inside + middle * lever * lever) * across + a.u * square((radius + first + lever) * in) +
             b.u * square(radius * in + lever * (in + out)) + c.u * square(lever * out);
  }
};

/// Finds the best line through each cluster of the middle layer. It runs once per cluster.
struct FindLines {
  Clusters clusters;
  VertexerSettings settings;
  FrameChoice choice;
  PassCuts scattering;  ///< the scattering at usual_line_pt
  Line* lines;          ///< written for clusters of the middle layer only

  /// The half width of the windows, in standard deviations.
  static constexpr float kWindow = 2.5F;
  /// The inner window is widened for an unknown beam offset only as long as it holds no more hits than this. A dense
  /// frame, whose window stays narrow, locates its beam from the lines that run along the offset.
  static constexpr float kAffordableHits = 8;
  /// A cluster tries no more combinations than this. Long before that, as in a jet, its best line is a random one close
  /// to the true one, so more tries would not help.
  static constexpr Index kMostTries = 16384;
  static constexpr bool kNestsSearches = true;

  struct Best {
    float cost = 1e30F;
    Index inner = kNone, outer = kNone;
    Index tries = 0;
  };

  Origin origin(Index middle) const { return clusters.origin(middle); }

  template <class Work>
  void operator()(Index middle, Work& work) const {
    const Index frame = clusters.frame[middle];
    const LineLayers layers(clusters.frames[frame]);
    if (clusters.layer[middle] != layers.middle) return;
    lines[middle] = {};
    if (!clusters.is_free(middle) || layers.outer >= clusters.layer_count) return;
    if (layers.middle == kVertexLayer && !choice.includes(frame)) return;
    Best best;
    for (const Index inner : metered(clusters.overlapping(frame, layers.middle, layers.inner), work)) {
      search(middle, layers, inner,
             common(clusters.overlapping(frame, layers.middle, layers.outer),
                    clusters.overlapping(inner, layers.inner, layers.outer)),
             work, best);
    }
    if (best.inner == kNone) return;
    const std::array<Index, 3> hits{best.inner, middle, best.outer};
    lines[middle].frame = layers.middle == kVertexLayer
                              ? frame
                              : clusters.frame_holding(clusters.common_time(hits.data(), 3), middle, kVertexLayer);
    if (!choice.includes(lines[middle].frame)) lines[middle] = {};
  }

  template <class Work>
  void search(Index middle, LineLayers layers, Index inner_frame, Range outer_frames, Work& work, Best& best) const {
    const ReadoutFrame& own = clusters.frames[inner_frame];
    const Vector2 beam{own.beam_x, own.beam_y};
    const Cluster b = clusters.points[middle];
    const float radius = chord_between(beam, b).length();
    const Layer& last = clusters.layers[layers.outer];
    const float beam_offset = beam.length();
    const float outer_low = last.min_radius - beam_offset - radius, outer_high = last.max_radius + beam_offset - radius;
    const HitErrors errors_a = clusters.largest_errors(own.event, layers.inner);
    const HitErrors errors_b = clusters.errors(middle, layers.middle);
    const HitErrors errors_c = clusters.largest_errors(own.event, layers.outer);
    const float usual_first = clusters.layers[layers.middle].radius - clusters.layers[layers.inner].radius;
    const float usual_second = last.radius - clusters.layers[layers.middle].radius;
    const auto errors_at = [&](float tan_lambda) {
      return LineErrors(scattering, layers, errors_a, errors_b, errors_c, clusters.layers[layers.inner].radius,
                        usual_first, usual_second, tan_lambda);
    };
    const LineErrors flat = errors_at(0);
    // These terms express the kink at the middle hit as an azimuth on the outer layer.
    const float of_hits = (errors_a.u + errors_b.u) * math::square(1 + usual_second / usual_first) + errors_c.u;
    const float of_kink = scattering.between(layers.inner, layers.outer) * usual_second * usual_second;
    const float aside = settings.slope_tolerance + kWindow * math::sqrt(of_hits + of_kink) / radius;
    const float of_flat_kink = scattering.between(layers.inner, layers.outer);

    const auto go_on_from = [&](Index inner, const Cluster& a) {
      const float step = radius - chord_between(beam, a).length();
      if (!(step > 0) || !clusters.is_free(inner) || best.tries >= kMostTries) return;
      const float over_step = 1 / step;
      const float slope = (b.z - a.z) * over_step;
      if (math::abs(b.z - slope * radius) > settings.max_z) return;

      ++best.tries;
      const float dip_kink = math::fma(of_flat_kink, PassCuts::slope_factor(slope) - 1, flat.dip_kink);
      const float slack = math::sqrt(
          math::fma(kWindow * kWindow, dip_kink, math::square(settings.slope_tolerance * math::fma(slope, slope, 1))));
      const float turn_rate = math::wrap_angle(b.phi - a.phi) * over_step;
      const GridWindow window{b.phi, math::fma(math::abs(turn_rate), outer_high, aside),
                              b.z + math::min(slope * outer_low, slope * outer_high) - slack * outer_high,
                              b.z + math::max(slope * outer_low, slope * outer_high) + slack * outer_high};
      for (Index frame = outer_frames.first; frame < outer_frames.last; ++frame) {
        clusters.search(clusters.slice(frame, layers.outer), window, work, [&](Index outer, const Cluster& c) {
          ++best.tries;
          if (!clusters.is_free(outer) || !improves(a, b, c, beam, slack, flat.impact, best.cost, lines[middle]))
            return;
          best.inner = inner, best.outer = outer;
        });
      }
    };
    const GridWindow window = inner_window(inner_frame, layers.inner, b, radius, errors_a.u + errors_b.u);
    clusters.search(clusters.slice(inner_frame, layers.inner), window, work, go_on_from);
    if (best.inner == kNone) return;
    const LineErrors errors = errors_at(lines[middle].tan_lambda);
    lines[middle].impact_variance = errors.impact;
    lines[middle].z_variance = errors.z;
  }

  /// Returns the window for the inner hit. `variance` is that of the two hits' distance along r phi [mm^2].
  GridWindow inner_window(Index frame, Index index, const Cluster& middle, float radius, float variance) const {
    const Layer& layer = clusters.layers[index];
    const float step = math::max(radius - layer.min_radius, 0.0F);
    const float field = clusters.frames[frame].field * scattering.field_shape.at(middle.position()).z;
    const float bend = 0.5F * step * math::abs(curvature_of(1 / settings.min_pt, field));
    const float blur = kWindow * math::sqrt(variance + scattering.layers[index].pointing * step * step) / layer.radius;
    const float for_offset = settings.max_impact * step / (radius * layer.min_radius);
    const auto hits = static_cast<float>(clusters.of_slice(clusters.slice(frame, index)).size() + 1);
    const float needed = math::max(math::hypot(bend, blur), 0.5F * settings.slope_tolerance);
    return {middle.phi, math::clamp(kAffordableHits * math::kPi / hits, needed, needed + for_offset), -1e30F, 1e30F};
  }

  /// Replaces `line` with that of the three hits if its cost is below `best`, and returns whether it did. `slack` is
  /// the largest change in tan(lambda) at the middle hit.
  [[gnu::always_inline]] bool improves(const Cluster& a, const Cluster& b, const Cluster& c, Vector2 beam, float slack,
                                       float impact_variance, float& best, Line& line) const {
    const Vector2 ab = chord_between(a, b), bc = chord_between(b, c);
    if (!(ab.dot(bc) > 0)) return false;
    const float first = ab.length(), second = bc.length();
    const float tan_lambda = (b.z - a.z) / first;
    const float kink = ((c.z - b.z) / second - tan_lambda) / slack;
    if (!(math::abs(kink) <= 1)) return false;

    const float curvature = curvature_along(ab, bc);
    const Vector2 tangent = (ab * (1 / first)).turned(-sin_half_turn(first, curvature));
    const Vector2 from_beam = chord_between(beam, a);
    const float path = tangent.dot(from_beam);
    const float impact = math::fma(0.5F * curvature, from_beam.dot(from_beam), tangent.cross(from_beam));
    // The given beam position may be wrong, so the impact parameter has less weight than its error would give it.
    const float usual_impact2 = kWindow * kWindow * impact_variance;
    const float cost = math::square(kWindow * kink) + impact * impact / usual_impact2;
    if (!(impact * impact <= math::square(settings.max_impact) + usual_impact2 && cost < best)) return false;
    best = cost;
    line = {tangent.turned(-sin_half_turn(2 * path, curvature)), impact, a.z - tan_lambda * path, tan_lambda, 0, 0, 0};
    return true;
  }
};

struct HasLine {
  Clusters clusters;
  const Line* lines;

  bool operator()(Index cluster) const {
    return clusters.layer[cluster] == LineLayers(clusters.frames[clusters.frame[cluster]]).middle &&
           lines[cluster].exists();
  }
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
inline constexpr Index kMaxFittedLines = 128;
inline Index fit_stride(Range lines) { return lines.size() / kMaxFittedLines + 1; }

}  // namespace twintrack::its
