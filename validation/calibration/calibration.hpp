// Fits the layers' resolutions and material, and the field, to tracks with truth. See docs/own-detector.md.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "validation/calibration/true_tracks.hpp"

namespace twintrack::calibration {

enum class Outcome {
  kMeasured,
  kUpperLimit,  ///< the tracks exclude the described value, but not zero
  kKept,        ///< the described value stays
};

struct Estimate {
  double described = 0;
  double value = 0;  ///< equals `described` if the outcome is kKept
  double error = 0;
  Outcome outcome = Outcome::kKept;
};

struct LayerEstimates {
  std::size_t hits = 0;
  Estimate sigma_u, sigma_v, x_over_x0;
};

/// An axially symmetric field at evenly spaced points. There is a row for each radius from 0 [mm, T].
struct FittedMap {
  double max_radius = 0, min_z = 0, max_z = 0;
  std::vector<std::vector<double>> bz, br;
};

enum class FieldForm { kUniform, kDescribedMap, kFittedMap };

struct Calibration {
  std::size_t tracks = 0;       ///< tracks that gave at least two hits
  std::size_t ended_early = 0;  ///< those of them that could not be followed to their last hit
  bool converged = false;
  std::vector<LayerEstimates> layers;
  Estimate beam_pipe;  ///< the pipe's x_over_x0, which is kept unless the tracks contradict it
  Estimate field;      ///< Bz at the origin, or the nominal one of a described map [T]
  FieldForm field_form = FieldForm::kUniform;
  int field_terms = 1;
  FittedMap map;  ///< filled only for FieldForm::kFittedMap
};

/// Fits the detector to the tracks. Throws InputError if the hits do not follow the truth; `origin` names the events in
/// that message.
Calibration calibrate(const Detector& detector, std::span<const TrueTrack> tracks, const std::string& origin);

}  // namespace twintrack::calibration
