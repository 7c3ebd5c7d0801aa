#include "shared/finding/triplets/settings.hpp"

#include <algorithm>
#include <string>

#include "shared/core/errors.hpp"
#include "shared/finding/seeding/connections.hpp"

namespace twintrack::triplets {

std::vector<seeding::LayerPair> usable_links(const Detector& detector, const Settings& settings) {
  const std::vector<seeding::LayerPair> all = seeding::connected_layers(detector, settings.search);
  const auto strips = [&](Index layer) { return detector.layers[layer].sensor == Sensor::kStrip ? 1U : 0U; };
  const auto chain = [&](seeding::LayerPair inner, seeding::LayerPair outer) {
    return inner.outer == outer.inner &&
           settings.strips.allow(strips(inner.inner) + strips(inner.outer) + strips(outer.outer));
  };
  std::vector<seeding::LayerPair> usable;
  for (const seeding::LayerPair link : all) {
    const auto joins = [&](seeding::LayerPair other) { return chain(link, other) || chain(other, link); };
    if (std::any_of(all.begin(), all.end(), joins)) usable.push_back(link);
  }
  return usable;
}

void Settings::check(const Detector& detector) const {
  search.check(detector, kMethod);
  const Index chain = seeding::longest_chain(usable_links(detector, *this), detector);
  if (chain < 2) throw InputError("triplets.links and triplets.strips allow no triplet in '" + detector.name + "'");
  if (chain == 2 && confirm.barrel_support > 0 && confirm.disc_support > 0) {
    throw InputError("triplets.confirm needs a fourth layer, which the links of '" + detector.name +
                     "' do not reach; set confirm.barrel_support and confirm.disc_support to 0");
  }
  const bool has_barrels = !std::ranges::all_of(detector.layers, &Layer::is_disc);
  if (confirm.before_selection && search.links.empty() &&
      (has_barrels ? search.max_barrel_holes : search.max_disc_holes) == 0) {
    throw InputError(std::string("triplets.confirm.before_selection needs outer hits on two layers, so set ") +
                     (has_barrels ? "max_barrel_holes" : "max_disc_holes") + " to 1 or more");
  }
}

}  // namespace twintrack::triplets
