// Vertexer, step 3: fills a sparse histogram of the lines' z in each frame, and finds its peaks.
#pragma once

#include <cstdint>

#include "shared/finding/its/vertexer/locate_beam.hpp"

namespace twintrack::its {

/// The histogram's axis. A key has the frame's index in its high bits, and the bin in z in its low `bits`.
struct ZAxis {
  /// A peak spans this many bins to each side of its central one.
  static constexpr Index kPeakReach = 3;

  float max_z;
  float bin_width;
  Index bins;
  unsigned bits;

  std::uint64_t key(Index frame, float z) const {
    return std::uint64_t{frame} << bits | math::clamped_bin((z + max_z) / bin_width, bins);
  }
  float peak_half_width() const { return (kPeakReach + 0.5F) * bin_width; }
  Index frame(std::uint64_t key) const { return static_cast<Index>(key >> bits); }
  float centre(std::uint64_t key) const {
    return (static_cast<float>(static_cast<Index>(key) & ((1U << bits) - 1)) + 0.5F) * bin_width - max_z;
  }
};

/// Computes each line's histogram key.
struct KeyLines {
  Lines lines;
  const ReadoutFrame* frames;
  const LineSurvey* surveys;
  ZAxis axis;
  std::uint64_t* keys;

  void operator()(Index i) const {
    const Line& line = lines[i];
    const LineSurvey survey = surveys[frames[line.frame].event];
    keys[i] = axis.key(line.frame, line.z_at(survey.beam_shift) / survey.stretch(axis.peak_half_width()));
  }
};

struct StartsBin {
  const std::uint64_t* keys;

  bool operator()(Index i) const { return i == 0 || keys[i] != keys[i - 1]; }
};

struct Histogram {
  Sorted<std::uint64_t> lines;
  Count line_count;
  List<Index> bins;  ///< each occupied bin's first line in the sorted order
  ZAxis axis;

  std::uint64_t key(Index bin) const { return lines.keys[bins[bin]]; }

  /// The occupied bins of the same frame that are at most `reach` bins from this one.
  Range around(Index bin, Index reach) const {
    const std::uint64_t centre = key(bin);
    const auto near = [&](std::uint64_t low, std::uint64_t high) {
      return high - low <= reach && axis.frame(low) == axis.frame(high);
    };
    Range range{bin, bin + 1};
    while (range.first > 0 && near(key(range.first - 1), centre)) --range.first;
    for (const Index end = bins.count.value(); range.last < end && near(centre, key(range.last));) ++range.last;
    return range;
  }

  Index lines_in_frame(Index frame) const {
    const auto before = [&](Index other) {
      return partition_point({0, line_count.value()}, [&](Index i) { return axis.frame(lines.keys[i]) < other; });
    };
    return before(frame + 1) - before(frame);
  }

  Range lines_around(Index bin, Index reach) const {
    const Range range = around(bin, reach);
    return {bins[range.first], range.last < bins.count.value() ? bins[range.last] : line_count.value()};
  }
};

/// Counts the lines within a peak's width of each occupied bin.
struct SumPeakHeights {
  Histogram histogram;
  Index* heights;

  void operator()(Index bin) const { heights[bin] = histogram.lines_around(bin, ZAxis::kPeakReach).size(); }
};

/// Whether an occupied bin is the centre of a vertex.
struct IsPeak {
  Histogram histogram;
  const Index* heights;
  Clusters clusters;
  VertexerSettings settings;
  Index separation;  ///< [bins]

  Origin origin(Index bin) const {
    const std::uint64_t key = histogram.key(bin);
    return {clusters.frames[histogram.axis.frame(key)].event, math::ordered_bits(histogram.axis.centre(key))};
  }

  template <class Work>
  bool operator()(Index bin, Work& work) const {
    const Index height = heights[bin];
    if (height < settings.min_contributors) return false;
    for (const Index other : metered(histogram.around(bin, separation), work)) {
      if (heights[other] > height || (heights[other] == height && other < bin)) return false;
    }
    // The number of fake lines grows with that of the true ones, so the threshold is a share of the frame's lines. The
    // number of hits would be a poor measure, as a noisy chip has many.
    const auto lines = static_cast<float>(histogram.lines_in_frame(histogram.axis.frame(histogram.key(bin))));
    return static_cast<float>(height) >= settings.min_share * lines && stands_out(bin, height);
  }

  /// Returns whether the peak is significant over the background beside it, which comes from the tail of a larger
  /// vertex and from fake lines.
  bool stands_out(Index bin, Index height) const {
    const Index reach = math::max(separation, 2 * ZAxis::kPeakReach);
    const auto beside = static_cast<float>(histogram.lines_around(bin, reach).size() - height);
    const float background = beside * (ZAxis::kPeakReach + 0.5F) / static_cast<float>(reach - ZAxis::kPeakReach);
    return static_cast<float>(height) - background >= settings.min_significance * math::sqrt(background);
  }
};

}  // namespace twintrack::its
