#include "shared/finding/tpc/settings.hpp"

#include <algorithm>
#include <string>

#include "shared/core/errors.hpp"

namespace twintrack::tpc {

SeedRows::SeedRows(const PassSettings& pass, std::size_t number, std::uint32_t row_count) : step(pass.row_step) {
  const auto rows = static_cast<float>(row_count);
  // A linked hit needs a row on both sides.
  first = std::max(static_cast<std::uint32_t>(pass.rows_from * rows), step);
  // Passes take turns among the rows that a step skips, so that no pattern of dead rows blinds them all.
  first += static_cast<std::uint32_t>((number + step - first % step) % step);
  last = std::min(static_cast<std::uint32_t>(pass.rows_to * rows), row_count - std::min(step, row_count));
}

void Settings::check(const Detector& detector) const {
  constexpr std::size_t kMostPasses = 32;
  if (!detector.chamber.exists()) {
    throw InputError("the tpc method needs a time projection chamber, and detector '" + detector.name + "' has none");
  }
  const auto rows = static_cast<std::uint32_t>(detector.chamber.rows.size());
  const std::string rows_text = std::to_string(rows) + " rows of detector '" + detector.name + "'";
  if (std::max(min_hits, selector.min_hits) > rows) {
    throw InputError("tpc.min_hits and tpc.selector.min_hits must not exceed the " + rows_text);
  }
  if ((isolation.y > 0) != (isolation.z > 0)) {
    throw InputError("tpc.isolation.y and tpc.isolation.z must both be 0, or both be positive");
  }
  if (passes.empty() || passes.size() > kMostPasses) {
    throw InputError("tpc.passes must have 1 to " + std::to_string(kMostPasses) + " entries");
  }
  for (std::size_t i = 0; i < passes.size(); ++i) {
    const std::uint32_t linked = SeedRows(passes[i], i, rows).size();
    if (linked >= passes[i].min_chain) continue;
    throw InputError("tpc.passes." + std::to_string(i) + " links " + std::to_string(linked) + " of the " + rows_text +
                     ", fewer than its min_chain; widen rows_from to rows_to, or lower row_step");
  }
}

}  // namespace twintrack::tpc
