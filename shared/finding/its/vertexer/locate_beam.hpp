// Vertexer, step 2: checks each event's beam position against its lines.
#pragma once

#include "shared/finding/its/vertexer/find_lines.hpp"

namespace twintrack::its {

/// Typical error of a line's impact parameter [mm].
inline constexpr float kImpactError = 0.12F;

/// One item for each event. The given position stands unless the lines clearly contradict it.
struct LocateBeam {
  EventView events;
  Lines lines;
  float max_impact;
  Vector2* beam_shifts;  ///< from the given position [mm]

  void operator()(Index event) const {
    constexpr Index kLeastLines = 4;
    constexpr float kContradiction = 30;  // in chi2, for two parameters
    const Range range = lines.among({events.first_hit[event], events.first_hit[event + 1]});
    beam_shifts[event] = {0, 0};
    if (range.size() < kLeastLines) return;

    Vector2 shift{0, 0};
    float chi2 = 0;
    // Outliers lose weight on a scale that starts wide, as the beam may be anywhere within max_impact.
    float scale = max_impact;
    for (int iteration = 0; iteration < 3; ++iteration, scale = math::max(0.4F * scale, 2 * kImpactError)) {
      const float prior = math::square(kImpactError / max_impact);
      float xx = prior, xy = 0, yy = prior, bx = 0, by = 0;
      for (Index i = range.first; i < range.last; i += fit_stride(range)) {
        const Line& line = lines[i];
        const float weight = scale * scale / (scale * scale + math::square(line.impact_to(shift)));
        const Vector2 normal{-line.direction.y, line.direction.x};
        xx += weight * normal.x * normal.x;
        xy += weight * normal.x * normal.y;
        yy += weight * normal.y * normal.y;
        bx += weight * normal.x * line.impact;
        by += weight * normal.y * line.impact;
      }
      shift = Vector2{yy * bx - xy * by, xx * by - xy * bx} * (1 / (xx * yy - xy * xy));
      chi2 = shift.dot({bx, by}) / math::square(kImpactError);
    }
    if (chi2 > kContradiction && shift.length() < 2 * max_impact) beam_shifts[event] = shift;
  }
};

}  // namespace twintrack::its
