#include "shared/finding/gbts/settings.hpp"

#include <string>

#include "shared/core/errors.hpp"
#include "shared/finding/seeding/connections.hpp"

namespace twintrack::gbts {

void Settings::check(const Detector& detector) const {
  search.check(detector, kMethod);
  if (graph_only && extract_on_host)
    throw InputError("gbts.graph_only extracts no tracks, so leave out extract_on_host");
  if (graph_only && vertexing.enabled)
    throw InputError("gbts.graph_only extracts no tracks, so leave out vertexing.enabled");
  const Index most_hits = seeding::longest_chain(seeding::connected_layers(detector, search), detector) + 1;
  if (!graph_only && paths.min_hits > most_hits) {
    throw InputError("gbts.paths.min_hits is " + std::to_string(paths.min_hits) + ", but the links of '" +
                     detector.name + "' join at most " + std::to_string(most_hits) + " layers");
  }
}

}  // namespace twintrack::gbts
