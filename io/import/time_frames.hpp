// Finds a row's readout frame from its column `frame`, or else from `time`.
#pragma once

#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/csv/row.hpp"
#include "shared/event/events.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

class FrameFinder {
 public:
  FrameFinder(CsvRow& csv, const Detector& detector) : csv_(csv), detector_(detector), frame_(csv.find("frame")) {
    if (!frame_ && !detector.layers.empty() && detector.readout(0).frame_length > 0)
      time_ = csv.find("time", Quantity::kTime);
  }

  bool has_column() const { return frame_ || time_; }

  /// 0 for a layer that the detector lacks.
  std::uint32_t find(std::size_t layer) const {
    if (frame_) return csv_.integer<std::uint32_t>(*frame_, 0, kMaxFrames - 1);
    if (!time_ || layer >= detector_.layers.size()) return 0;
    const Readout readout = detector_.readout(layer);
    const double time = csv_.number(*time_), frame = std::floor((time - readout.delay) / readout.frame_length);
    if (time < readout.interval(0).start || frame >= kMaxFrames) {
      csv_.reject_value(*time_, fmt::format("outside the frames of layer {}, {:g} to {:g} ns from the event's start",
                                            layer, readout.interval(0).start, readout.interval(kMaxFrames - 1).end));
    }
    return static_cast<std::uint32_t>(std::max(frame, 0.0));
  }

 private:
  CsvRow& csv_;
  const Detector& detector_;
  std::optional<std::size_t> frame_, time_;
};

}  // namespace twintrack::io
