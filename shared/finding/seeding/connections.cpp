#include "shared/finding/seeding/connections.hpp"

#include <algorithm>
#include <utility>

namespace twintrack::seeding {
namespace {

/// The slopes dz/dr at which a line from `z0` on the axis meets the layers' rims, in order. Between two of them, the
/// line crosses the same layers.
std::vector<float> slopes_to_rims(const Detector& detector, float z0) {
  std::vector<float> slopes;
  for (const Layer& layer : detector.layers) {
    slopes.push_back(layer.is_disc() ? (layer.z - z0) / layer.min_radius : (-layer.half_length - z0) / layer.radius);
    slopes.push_back(layer.is_disc() ? (layer.z - z0) / layer.max_radius : (layer.half_length - z0) / layer.radius);
  }
  std::sort(slopes.begin(), slopes.end());
  return slopes;
}

using RadiusAndLayer = std::pair<float, Index>;

void list_crossings(const Detector& detector, float z0, float slope, std::vector<RadiusAndLayer>& crossings) {
  crossings.clear();
  for (Index i = 0; i < detector.layers.size(); ++i) {
    const Layer& layer = detector.layers[i];
    if (!layer.is_disc()) {
      if (math::abs(z0 + slope * layer.radius) <= layer.half_length) crossings.emplace_back(layer.radius, i);
    } else if (slope != 0) {
      const float radius = (layer.z - z0) / slope;
      if (radius >= layer.min_radius && radius <= layer.max_radius) crossings.emplace_back(radius, i);
    }
  }
  std::sort(crossings.begin(), crossings.end());
}

void connect_along_line(const Detector& detector, const SearchSettings& settings,
                        const std::vector<RadiusAndLayer>& crossings, std::vector<LayerPair>& links) {
  for (std::size_t inner = 0; inner < crossings.size(); ++inner) {
    Index barrel_holes = 0, disc_holes = 0;
    for (std::size_t outer = inner + 1; outer < crossings.size(); ++outer) {
      const LayerPair link{crossings[inner].second, crossings[outer].second};
      const auto place = std::lower_bound(links.begin(), links.end(), link);
      if (place == links.end() || *place != link) links.insert(place, link);
      ++(detector.layers[link.outer].is_disc() ? disc_holes : barrel_holes);
      if (barrel_holes > settings.max_barrel_holes || disc_holes > settings.max_disc_holes) break;
    }
  }
}

}  // namespace

std::vector<LayerPair> connected_layers(const Detector& detector, const SearchSettings& settings) {
  std::vector<LayerPair> links = settings.links;
  if (!links.empty()) {
    std::sort(links.begin(), links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());
    return links;
  }
  std::vector<RadiusAndLayer> crossings;
  const Region& region = settings.region;
  for (const float z0 : {region.min_z, (region.min_z + region.max_z) / 2, region.max_z}) {
    const std::vector<float> slopes = slopes_to_rims(detector, z0);
    for (std::size_t i = 1; i < slopes.size(); ++i) {
      list_crossings(detector, z0, (slopes[i - 1] + slopes[i]) / 2, crossings);
      connect_along_line(detector, settings, crossings, links);
    }
  }
  return links;
}

Index longest_chain(const std::vector<LayerPair>& links, std::size_t layer_count) {
  std::vector<Index> ending_at(layer_count, 0);
  Index longest = 0;
  for (bool grew = true; grew;) {
    grew = false;
    for (const LayerPair& link : links) {
      if (ending_at[link.outer] > ending_at[link.inner]) continue;
      ending_at[link.outer] = ending_at[link.inner] + 1;
      longest = std::max(longest, ending_at[link.outer]);
      if (longest >= layer_count) return kNone;
      grew = true;
    }
  }
  return longest;
}

}  // namespace twintrack::seeding
