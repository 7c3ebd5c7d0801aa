// Checks each event's given beam position against its fitted tracks.
#pragma once

#include <array>

#include "shared/vertexing/beam_fit.hpp"
#include "shared/vertexing/crossings.hpp"

namespace twintrack::vertexing {

/// Fits each event's beam position. The given position is kept unless most tracks miss it and meet at another.
struct CheckBeam {
  static constexpr Effort kEffort = Effort::kModerate;

  FittedTracks tracks;  ///< the tracks, without `beam_shifts`
  float spread;         ///< the transverse spread of the collisions about the beam [mm]
  Vector2* shifts;

  void operator()(Index event) const {
    // At least kLeastTracks must agree, as any two tracks meet, and so do the few from one decay or interaction.
    constexpr Index kLeastTracks = 5, kIterations = 7;
    constexpr float kFurthest = 10;  // [mm]
    shifts[event] = {0, 0};
    Index all = 0;
    const Index at_given = count_agreeing(event, {0, 0}, all);
    if (all < kLeastTracks || 4 * at_given > 3 * all) return;
    BeamFit fit(kFurthest);
    for (Index iteration = 0; iteration < kIterations; ++iteration) {
      for_sample(event, [&](const Line& line) { fit.add(line.heading, line.d0, line.widened(spread).dd); });
      fit.step();
    }
    const Index at_fitted = count_agreeing(event, fit.shift(), all);
    const bool is_better = at_fitted >= kLeastTracks && 3 * at_fitted >= 2 * all && at_fitted >= at_given + 3;
    if (is_better && fit.contradicts(spread)) shifts[event] = fit.shift();
  }

  Index count_agreeing(Index event, Vector2 shift, Index& all) const {
    constexpr float kMaxChi2 = 6;
    Index agreeing = all = 0;
    for_sample(event, [&](const Line& line) {
      ++all;
      if (math::square(line.d0 - line.heading.cross(shift)) < kMaxChi2 * line.widened(spread).dd) ++agreeing;
    });
    return agreeing;
  }

  /// Visits a sample of the event's tracks. It takes only every n-th, as one thread does the work.
  template <class Visit>
  void for_sample(Index event, Visit visit) const {
    constexpr Index kMostTracks = 64;
    constexpr float kMostVariance = 1;  // a few tracks with a larger d0 variance could meet anywhere [mm^2]
    const Range range{tracks.words[event], tracks.words[event + 1]};
    for (Index track = range.first; track < range.last; track += range.size() / kMostTracks + 1) {
      Line line{};
      if (tracks.find_line(track, line) && line.covariance.dd < kMostVariance) visit(line);
    }
  }
};

/// Describes "beam", which has a row for each event.
struct DescribeBeam {
  struct Row {
    Index is_wrong;
    Vector2 shift;  ///< the fitted minus the given position; zero if the given one is kept [mm]
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("is_wrong"), ColumnSpec::real("shift_x"), ColumnSpec::real("shift_y")};
    }
  };
  const Vector2* shifts;

  static Index event(Index i) { return i; }
  Row operator()(Index i) const { return {shifts[i].x != 0 || shifts[i].y != 0 ? 1U : 0U, shifts[i]}; }
};

}  // namespace twintrack::vertexing
