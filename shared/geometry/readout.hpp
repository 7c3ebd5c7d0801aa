// When a layer's readout frames open and close.
#pragma once

#include <cstdint>

#include "shared/core/math.hpp"

namespace twintrack {

/// A span of time from `start` up to `end`, measured from the event's start [ns].
struct Interval {
  float start, end;

  bool empty() const { return !(start < end); }
  Interval common(Interval other) const { return {math::max(start, other.start), math::min(end, other.end)}; }
  bool overlaps(Interval other) const { return !common(other).empty(); }
};

struct Readout {
  float frame_length = 0;  ///< 0 stands for the detector's frame length [ns]
  float delay = 0;         ///< the time from the event's start to that of frame 0 [ns]
  float margin = 0;        ///< how far outside its frame a hit's true time may lie [ns]

  /// Returns a copy that has the detector's frame length if the layer has none of its own.
  Readout completed(float usual_length) const {
    return {frame_length > 0 ? frame_length : usual_length, delay, margin};
  }

  /// Returns the interval that contains the true time of every hit of a frame. Each end is rounded only once, so
  /// rounding never makes adjacent frames overlap.
  Interval interval(std::uint32_t frame) const {
    const auto opening = [&](double number) { return number * frame_length + delay; };
    return {static_cast<float>(opening(frame) - margin), static_cast<float>(opening(frame + 1.0) + margin)};
  }

  bool operator==(const Readout&) const = default;
};

}  // namespace twintrack
