// The connection table: which layers may give consecutive hits of a track.
#pragma once

#include <span>
#include <vector>

#include "shared/core/types.hpp"
#include "shared/finding/seeding/settings.hpp"

namespace twintrack::seeding {

struct LineCrossing {
  float radius;  ///< [mm]
  Index layer;

  auto operator<=>(const LineCrossing&) const = default;
};

/// Lists the layers that a line from `z0` on the axis crosses at the slope dz/dr, from the inside out.
void list_crossings(const Detector& detector, float z0, float slope, std::vector<LineCrossing>& crossings);

/// Returns the settings' links, or else every pair of layers that a straight line from the region's z range crosses
/// with no more holes between them than the settings allow. The list is sorted and has no repeats.
std::vector<LayerPair> connected_layers(const Detector& detector, const SearchSettings& settings);

/// Returns the layers' dead areas, and the gaps between staves that do not close their barrel, sorted by layer.
std::vector<DeadArea> insensitive_areas(const Detector& detector);

/// Counts the layers that have any of these areas, which must be sorted by layer.
Index count_dead_layers(std::span<const DeadArea> areas);

/// Returns the bridges: the further pairs of layers that the sorted `links` join through one or more layers with dead
/// areas. The list is sorted and has no repeats.
std::vector<LayerPair> bridges_over(std::span<const DeadArea> dead_areas, const std::vector<LayerPair>& links,
                                    const Detector& detector);

/// The most links that one track can follow, or kNone if they lead it in a loop. A track keeps its direction in z, so
/// links both ways between two discs are no loop.
Index longest_chain(const std::vector<LayerPair>& links, const Detector& detector);

}  // namespace twintrack::seeding
