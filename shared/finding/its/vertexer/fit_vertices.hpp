// Vertexer, step 4: a robust least-squares point for each peak.
#pragma once

#include "shared/finding/its/vertex.hpp"
#include "shared/finding/its/vertexer/find_peaks.hpp"

namespace twintrack::its {

/// Normal equations of a point in three dimensions.
struct PointFit {
  float xx = 0, xy = 0, yy = 0, xz = 0, yz = 0, zz = 0;
  float bx = 0, by = 0, bz = 0;

  /// Adds the measurement (gx, gy, gz) . point = value.
  void add(float gx, float gy, float gz, float value, float weight) {
    const float wx = weight * gx, wy = weight * gy, wz = weight * gz;
    xx += wx * gx, xy += wx * gy, yy += wy * gy, xz += wx * gz, yz += wy * gz, zz += wz * gz;
    bx += wx * value, by += wy * value, bz += wz * value;
  }

  /// Sets the position and the covariance.
  void solve(Vertex& point) const {
    const std::array<float, 6> cofactors{yy * zz - yz * yz, xz * yz - xy * zz, xx * zz - xz * xz,
                                         xy * yz - xz * yy, xy * xz - xx * yz, xx * yy - xy * xy};
    const float inverse = 1 / (xx * cofactors[0] + xy * cofactors[1] + xz * cofactors[3]);
    auto& c = point.covariance;
    for (unsigned i = 0; i < c.size(); ++i) c[i] = cofactors[i] * inverse;
    point.x = c[0] * bx + c[1] * by + c[3] * bz;
    point.y = c[1] * bx + c[2] * by + c[4] * bz;
    point.z = c[3] * bx + c[4] * by + c[5] * bz;
  }
};

/// Fits a vertex to the lines of each peak, with weights that suppress outliers.
struct FitVertices {
  static constexpr Effort kEffort = Effort::kModerate;

  const Index* peaks;
  Histogram histogram;
  Lines lines;
  const ReadoutFrame* frames;
  const LineSurvey* surveys;
  float beam_spread;
  VertexSource source;
  Vertex* vertices;  ///< the output, with frames indexed through the whole batch

  /// A line this many standard deviations away has half its weight.
  static constexpr float kOutlierScale = 2.5F;

  void operator()(Index i) const {
    const std::uint64_t key = histogram.key(peaks[i]);
    const Index frame = histogram.axis.frame(key);
    const LineSurvey survey = surveys[frames[frame].event];
    const Vector2 beam_shift = survey.beam_shift;
    const float peak_z = histogram.axis.centre(key) * survey.stretch(histogram.axis.peak_half_width());
    const Range range = histogram.lines_around(peaks[i], 2 * ZAxis::kPeakReach);

    // The fit works relative to the beam and the peak, which keeps the sums small.
    Vertex vertex{};
    for (const float softness : {9.0F, 2.0F, 1.0F}) {
      PointFit fit;
      fit.xx = fit.yy = 1 / math::square(beam_spread);
      for (Index k = range.first; k < range.last; k += fit_stride(range)) {
        add_line(fit, lines[histogram.lines.order[k]], beam_shift, peak_z, vertex, softness);
      }
      fit.solve(vertex);
    }
    vertex.x += frames[frame].beam_x + beam_shift.x;
    vertex.y += frames[frame].beam_y + beam_shift.y;
    vertex.z += peak_z;
    vertex.contributors = range.size();
    vertex.frame = frame;
    vertex.source = source;
    vertices[i] = vertex;
  }

  static void add_line(PointFit& fit, const Line& line, Vector2 beam_shift, float peak_z, const Vertex& estimate,
                       float softness) {
    const float impact = line.impact_to(beam_shift);
    const float z = line.z_at(beam_shift) - peak_z;
    const float impact_weight = 1 / line.impact_variance, z_weight = 1 / line.z_variance;
    const Vector2 offset{estimate.x, estimate.y};
    const float chi2 = impact_weight * math::square(impact - line.direction.cross(offset)) +
                       z_weight * math::square(z + line.tan_lambda * line.direction.dot(offset) - estimate.z);
    const float trust = 1 / (1 + chi2 / (softness * kOutlierScale * kOutlierScale));
    fit.add(-line.direction.y, line.direction.x, 0, impact, trust * impact_weight);
    fit.add(-line.tan_lambda * line.direction.x, -line.tan_lambda * line.direction.y, 1, z, trust * z_weight);
  }
};

/// Finds where each frame's vertices start. It runs once per frame, plus once for the total.
struct LookUpVertices {
  const Vertex* vertices;
  Count count;
  Index* first_of_frame;

  void operator()(Index frame) const {
    first_of_frame[frame] = partition_point({0, count.value()}, [&](Index i) { return vertices[i].frame < frame; });
  }
};

}  // namespace twintrack::its
