#include "shared/finding/seeding/connections.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace twintrack::seeding {
namespace {

/// Returns, in rising order, the slopes dz/dr at which a line from `z0` on the axis meets the layers' rims. All lines
/// between two consecutive slopes cross the same layers.
std::vector<float> slopes_to_rims(const Detector& detector, float z0) {
  std::vector<float> slopes;
  for (const Layer& layer : detector.layers) {
    slopes.push_back(layer.is_disc() ? (layer.z - z0) / layer.min_radius : (-layer.half_length - z0) / layer.radius);
    slopes.push_back(layer.is_disc() ? (layer.z - z0) / layer.max_radius : (layer.half_length - z0) / layer.radius);
  }
  std::sort(slopes.begin(), slopes.end());
  return slopes;
}

/// Returns a set of origins that represents the region's whole z range. The discs and barrel ends within that range cut
/// it into intervals, from each of which lines meet the layers in a different order. The set has the middle of each
/// interval, and the two ends of the range.
std::vector<float> origins_in(const Region& region, const Detector& detector) {
  std::vector<float> marks{region.min_z, region.max_z};
  for (const Layer& layer : detector.layers) {
    const float reach = layer.is_disc() ? 0 : layer.half_length;
    for (const float z : {layer.z - reach, layer.z + reach}) {
      if (z > region.min_z && z < region.max_z) marks.push_back(z);
    }
  }
  std::sort(marks.begin(), marks.end());
  std::vector<float> origins{region.min_z, region.max_z};
  for (std::size_t i = 1; i < marks.size(); ++i) {
    if (marks[i - 1] < marks[i]) origins.push_back((marks[i - 1] + marks[i]) / 2);
  }
  return origins;
}

void connect_along_line(const Detector& detector, const SearchSettings& settings,
                        const std::vector<LineCrossing>& crossings, std::vector<LayerPair>& links) {
  for (std::size_t inner = 0; inner < crossings.size(); ++inner) {
    Index barrel_holes = 0, disc_holes = 0;
    for (std::size_t outer = inner + 1; outer < crossings.size(); ++outer) {
      const LayerPair link{crossings[inner].layer, crossings[outer].layer};
      const auto place = std::lower_bound(links.begin(), links.end(), link);
      if (place == links.end() || *place != link) links.insert(place, link);
      ++(detector.layers[link.outer].is_disc() ? disc_holes : barrel_holes);
      if (barrel_holes > settings.max_barrel_holes || disc_holes > settings.max_disc_holes) break;
    }
  }
}

/// Whether a track can take the link towards rising z (`direction` is 1) or towards falling z (-1).
bool leads(float direction, LayerPair link, const Detector& detector) {
  const Layer &inner = detector.layers[link.inner], &outer = detector.layers[link.outer];
  const float rise = direction * (outer.z - inner.z);
  if (inner.is_disc() && outer.is_disc() && rise != 0) return rise > 0;
  return rise + inner.half_length + outer.half_length > 0;
}

void add_gaps_between_staves(const Layer& layer, Index number, std::vector<DeadArea>& areas) {
  const Staves& staves = layer.staves;
  const math::SinCos tilt = math::sincos(staves.tilt);
  const auto rim = [&](Index stave, float side) {
    const float radius = layer.radius + (stave % 2 == 0 ? -0.5F : 0.5F) * staves.stagger, u = side * staves.width / 2;
    return math::kTwoPi * static_cast<float>(stave) / static_cast<float>(staves.count) +
           math::atan2(u * tilt.cos, radius - u * tilt.sin);
  };
  for (Index stave = 0; stave < staves.count; ++stave) {
    const float first = rim(stave, 1), last = rim(stave + 1, -1);
    if (first < last) areas.push_back({number, math::wrap_angle((first + last) / 2), (last - first) / 2});
  }
}

}  // namespace

void list_crossings(const Detector& detector, float z0, float slope, std::vector<LineCrossing>& crossings) {
  crossings.clear();
  for (Index i = 0; i < detector.layers.size(); ++i) {
    const Layer& layer = detector.layers[i];
    if (!layer.is_disc()) {
      if (math::abs(z0 + slope * layer.radius) <= layer.half_length) crossings.push_back({layer.radius, i});
    } else if (slope != 0) {
      const float radius = (layer.z - z0) / slope;
      if (radius >= layer.min_radius && radius <= layer.max_radius) crossings.push_back({radius, i});
    }
  }
  std::sort(crossings.begin(), crossings.end());
}

std::vector<LayerPair> connected_layers(const Detector& detector, const SearchSettings& settings) {
  std::vector<LayerPair> links = settings.links;
  if (!links.empty()) {
    std::sort(links.begin(), links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());
    return links;
  }
  std::vector<LineCrossing> crossings;
  for (const float z0 : origins_in(settings.region, detector)) {
    const std::vector<float> slopes = slopes_to_rims(detector, z0);
    for (std::size_t i = 1; i < slopes.size(); ++i) {
      list_crossings(detector, z0, (slopes[i - 1] + slopes[i]) / 2, crossings);
      connect_along_line(detector, settings, crossings, links);
    }
  }
  return links;
}

std::vector<DeadArea> insensitive_areas(const Detector& detector) {
  std::vector<DeadArea> areas;
  for (Index number = 0; number < detector.layers.size(); ++number) {
    const auto declared = std::ranges::equal_range(detector.dead_areas, number, {}, &DeadArea::layer);
    areas.insert(areas.end(), declared.begin(), declared.end());
    const Layer& layer = detector.layers[number];
    if (!layer.is_disc() && detector.modules_of(number).empty()) add_gaps_between_staves(layer, number, areas);
  }
  return areas;
}

Index count_dead_layers(std::span<const DeadArea> areas) {
  Index count = 0;
  for (std::size_t i = 0; i < areas.size(); ++i) count += i == 0 || areas[i].layer != areas[i - 1].layer ? 1 : 0;
  return count;
}

std::vector<LayerPair> bridges_over(std::span<const DeadArea> dead_areas, const std::vector<LayerPair>& links,
                                    const Detector& detector) {
  std::set<LayerPair> bridges;
  for (const float direction : {-1.0F, 1.0F}) {
    if (dead_areas.empty()) break;
    std::vector<LayerPair> pending;
    std::ranges::copy_if(links, std::back_inserter(pending),
                         [&](LayerPair link) { return leads(direction, link, detector); });
    const std::vector<LayerPair> steps = pending;
    std::set<LayerPair> known(steps.begin(), steps.end());
    while (!pending.empty()) {
      const LayerPair reached = pending.back();
      pending.pop_back();
      if (!std::ranges::binary_search(dead_areas, reached.outer, {}, &DeadArea::layer)) continue;
      for (const LayerPair step : std::ranges::equal_range(steps, reached.outer, {}, &LayerPair::inner)) {
        const LayerPair bridge{reached.inner, step.outer};
        if (!leads(direction, bridge, detector) || !known.insert(bridge).second) continue;
        pending.push_back(bridge);
        bridges.insert(bridge);
      }
    }
  }
  return {bridges.begin(), bridges.end()};
}

Index longest_chain(const std::vector<LayerPair>& links, const Detector& detector) {
  Index longest = 0;
  for (const float direction : {-1.0F, 1.0F}) {
    std::vector<Index> ending_at(detector.layers.size(), 0);
    for (bool grew = true; grew;) {
      grew = false;
      for (const LayerPair& link : links) {
        if (ending_at[link.outer] > ending_at[link.inner] || !leads(direction, link, detector)) continue;
        ending_at[link.outer] = ending_at[link.inner] + 1;
        longest = std::max(longest, ending_at[link.outer]);
        if (longest >= detector.layers.size()) return kNone;
        grew = true;
      }
    }
  }
  return longest;
}

}  // namespace twintrack::seeding
