#include "shared/finding/seeding/settings.hpp"

#include <string>

#include "shared/core/errors.hpp"
#include "shared/finding/seeding/connections.hpp"

namespace twintrack::seeding {

void SearchSettings::check(const Detector& detector, std::string_view method) const {
  const auto require = [&](bool holds, const std::string& cause) {
    if (!holds) throw InputError(std::string(method) + cause);
  };
  const std::size_t layers = detector.layers.size();
  require(layers >= 3 && layers <= kMaxLayers, " needs 3 to " + std::to_string(kMaxLayers) + " silicon layers, and '" +
                                                   detector.name + "' has " + std::to_string(layers));
  require(!detector.chamber.exists(), " takes no description with a chamber, and '" + detector.name +
                                          "' has one; its and tpc each take their own hits from it");
  require(region.min_eta < region.max_eta, ".region.min_eta must be below max_eta");
  require(region.min_phi != region.max_phi, ".region.min_phi must differ from max_phi");
  require(region.min_z < region.max_z, ".region.min_z must be below max_z");
  require(min_step < max_step, ".min_step must be below max_step");
  for (std::size_t i = 0; i < links.size(); ++i) {
    require(links[i].inner < layers && links[i].outer < layers,
            ".links." + std::to_string(i) + " names a layer that '" + detector.name + "' lacks: it has layers 0 to " +
                std::to_string(layers - 1));
  }
  require(longest_chain(links, detector) != kNone, ".links lead from a layer back to itself");
}

}  // namespace twintrack::seeding
