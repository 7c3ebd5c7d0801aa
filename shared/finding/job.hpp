// Everything that decides a run's output, apart from the events.
#pragma once

#include <variant>

#include "shared/core/executor.hpp"
#include "shared/finding/ckf/settings.hpp"
#include "shared/finding/gbts/settings.hpp"
#include "shared/finding/its/settings.hpp"
#include "shared/finding/plan.hpp"
#include "shared/finding/tpc/settings.hpp"
#include "shared/finding/triplets/settings.hpp"
#include "shared/geometry/detector.hpp"
#include "shared/matching/settings.hpp"

namespace twintrack {

/// One alternative per method. Each has `kMethod` (its name), `visit(SettingsVisitor&)` and `check(const Detector&)`.
using MethodSettings =
    std::variant<its::Settings, tpc::Settings, gbts::Settings, triplets::Settings, ckf::Settings, matching::Settings>;

/// Whether an event may have several readout frames.
inline bool takes_time_frames(const MethodSettings& settings) {
  return std::holds_alternative<its::Settings>(settings) || std::holds_alternative<tpc::Settings>(settings) ||
         std::holds_alternative<matching::Settings>(settings);
}

struct Job {
  Detector detector;
  MethodSettings settings;
  bool dump_stages = false;     ///< adds a table under "stages/" for each stage
  bool checksums_only = false;  ///< those tables hold a checksum for each event instead of the rows
  Plan plan{};                  ///< after the first batch, the detector and the settings must not change
};

}  // namespace twintrack
