#include "shared/matching/settings.hpp"

#include <algorithm>
#include <string>

#include "shared/core/errors.hpp"

namespace twintrack::matching {

void Settings::visit(SettingsVisitor& v) {
  work.visit(v);
  v.nested("match", match);
  v.nested("follow", follow);
  v.nested("vertexing", vertexing);
  v.nested("decays", decays);
  visit_parts(v);
}

void Settings::visit_parts(SettingsVisitor& v) {
  v.nested(its::Settings::kMethod, its);
  v.nested(tpc::Settings::kMethod, tpc);
}

WorkLimit Settings::scaled(WorkLimit of_part) const {
  constexpr std::uint64_t kMost = 100'000'000;
  const std::uint64_t steps = std::uint64_t{of_part.steps_per_hit} * work.steps_per_hit / WorkLimit().steps_per_hit;
  return {static_cast<std::uint32_t>(std::clamp<std::uint64_t>(steps, 1, kMost))};
}

void Settings::check(const Detector& detector) const {
  if (detector.layers.empty() || !detector.chamber.exists()) {
    throw InputError(
        std::string("the its-tpc method needs silicon inside a chamber, as in alice-barrel, and detector '")
            .append(detector.name)
            .append(detector.layers.empty() ? "' has no silicon" : "' has no chamber"));
  }
  its.check(detector);
  tpc.check(detector);
}

}  // namespace twintrack::matching
