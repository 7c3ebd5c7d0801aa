// The setting that limits the combinatorial work of an event, which every method has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "shared/core/settings_visitor.hpp"

namespace twintrack {

/// The limit decides whether an event is tracked or refused. It never changes a track.
struct WorkLimit {
  static constexpr std::string_view kName = "max_work";
  /// An event is allowed the work of this many hits more than it has, so that a small event can afford a dense jet.
  static constexpr std::uint64_t kSpareHits = 10'000;
  /// One item, which runs on one thread, may do as much work as this many hits are allowed.
  static constexpr std::uint64_t kHitsOfOneItem = 1'000;

  std::uint32_t steps_per_hit = 20'000;

  void visit(SettingsVisitor& v) { v.integer(kName, steps_per_hit, 1, 100'000'000); }
};

/// Removes the lines of `max_work` from settings in TOML. What remains decides the tracks, and can be compared with the
/// settings of a file that has no such line.
inline std::string without_work_limit(std::string toml) {
  const std::string key = std::string(WorkLimit::kName).append(" = ");
  for (std::size_t found = 0; (found = toml.find(key)) != std::string::npos;) {
    const std::size_t start = toml.rfind('\n', found) + 1;
    toml.erase(start, std::min(toml.find('\n', found), toml.size()) + 1 - start);
  }
  return toml;
}

}  // namespace twintrack
