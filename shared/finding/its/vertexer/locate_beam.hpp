// Vertexer, step 2: checks each event's beam position against its lines, and estimates their resolution in z.
#pragma once

#include "shared/finding/its/vertexer/find_lines.hpp"
#include "shared/vertexing/beam_fit.hpp"

namespace twintrack::its {

struct LineSurvey {
  Vector2 beam_shift;  ///< the beam's offset from the given position [mm]
  float z_error;       ///< a typical line's error in z [mm]

  /// Returns the factor by which z is divided before the peaks are sought, as lines of poor resolution make wide peaks.
  float stretch(float peak_half_width) const { return math::max(2 * z_error / peak_half_width, 1.0F); }
};

/// Fits each event's beam position to its lines. The given position is kept unless they clearly contradict it.
struct LocateBeam {
  static constexpr Effort kEffort = Effort::kModerate;

  EventView events;
  Lines lines;
  float max_impact;
  LineSurvey* surveys;

  void operator()(Index event) const {
    constexpr Index kLeastLines = 4, kIterations = 3;
    const Range range = lines.among({events.first_hit[event], events.first_hit[event + 1]});
    vertexing::BeamFit fit(max_impact);
    float weights = 0, count = 0;
    for (Index iteration = 0; iteration < kIterations; ++iteration) {
      for (Index i = range.first; i < range.last; i += fit_stride(range)) {
        const Line& line = lines[i];
        fit.add(line.direction, line.impact, line.impact_variance);
        weights += 1 / line.z_variance, count += 1;
      }
      fit.step();
    }
    const bool moves = range.size() >= kLeastLines && fit.contradicts(0) && fit.shift().length() < 2 * max_impact;
    surveys[event] = {moves ? fit.shift() : Vector2{0, 0}, range.empty() ? 0 : math::sqrt(count / weights)};
  }
};

}  // namespace twintrack::its
