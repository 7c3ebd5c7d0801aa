#include "shared/finding/ckf/settings.hpp"

#include <algorithm>
#include <string>

#include "shared/core/errors.hpp"
#include "shared/finding/seeding/connections.hpp"

namespace twintrack::ckf {

std::vector<PassSettings> default_passes() {
  // The prompt passes have the most hits to search, so their seeds allow no holes. The last two passes find the tracks
  // that they miss because of a hole or a kink.
  const auto prompt = [](float min_pt, float min_score) {
    return PassSettings{.min_pt = min_pt, .window = 3.5F, .max_disc_holes = 0, .min_score = min_score};
  };
  return {prompt(0.9F, 6),
          prompt(0.5F, 6),
          prompt(0.28F, 4),
          prompt(0.15F, 0),
          {.min_pt = 0.5F, .max_impact = 20, .strips = true, .min_quality = 22, .min_score = 3},
          {.min_pt = 0.2F, .max_impact = 6, .window = 3.5F, .strips = true, .min_quality = 24, .min_score = 3}};
}

std::vector<PassSettings> Settings::active_passes() const {
  const float lowest = std::ranges::min(passes, {}, &PassSettings::min_pt).min_pt;
  std::vector<PassSettings> active;
  for (PassSettings pass : passes) {
    // A raised min_pt ends the list, as later passes rely on the hits of soft tracks having been removed. A doubtful
    // track then gets no second chance, so the last pass takes the lowest min_score.
    const bool is_last = min_pt > lowest && pass.min_pt <= min_pt;
    if (is_last || (min_pt > 0 && pass.min_pt == lowest)) pass.min_pt = min_pt;
    if (is_last) pass.min_score = std::ranges::min(passes, {}, &PassSettings::min_score).min_score;
    active.push_back(pass);
    if (is_last) break;
  }
  return active;
}

gbts::Settings Settings::seeding_of(const PassSettings& pass, const Detector& detector) const {
  gbts::Settings seeds;
  static_cast<FitSettings&>(seeds) = *this;
  seeding::SearchSettings& search = seeds.search;
  search.min_pt = pass.min_pt;
  search.max_impact = pass.max_impact;
  search.window = pass.window;
  search.max_barrel_holes = pass.max_barrel_holes;
  search.max_disc_holes = pass.max_disc_holes;
  search.region = region;
  search.widths = widths;
  seeds.paths.min_quality = pass.min_quality;

  const std::vector<seeding::LayerPair> all = seeding::connected_layers(detector, search);
  search.links = all;
  std::erase_if(search.links,
                [&](seeding::LayerPair link) { return detector.layers[link.inner].sensor == Sensor::kStrip; });
  const auto most_hits = [&] { return seeding::longest_chain(search.links, detector) + 1; };
  if (pass.strips || most_hits() < seeds.paths.min_hits) search.links = all;
  return seeds;
}

void Settings::check(const Detector& detector) const {
  constexpr std::size_t kMostPasses = 32;
  if (passes.empty() || passes.size() > kMostPasses) throw InputError("ckf.passes must have 1 to 32 entries");
  if (min_pt > 0 && min_pt < 0.05F) throw InputError("ckf.min_pt must be 0, or at least 0.05");
  seeding::SearchSettings search;
  search.region = region;
  search.check(detector, kMethod);
  const Index most = seeding::longest_chain(seeding::connected_layers(detector, search), detector) + 1;
  const Index needed = std::max(min_layers, gbts::PathSettings{}.min_hits);
  if (needed > most) {
    throw InputError("ckf needs tracks on " + std::to_string(needed) +
                     " layers, for its seeds and for min_layers, but '" + detector.name + "' gives them at most " +
                     std::to_string(most));
  }
}

}  // namespace twintrack::ckf
