// The connection table: which layers may give consecutive hits of a track.
#pragma once

#include <cstddef>
#include <vector>

#include "shared/core/types.hpp"
#include "shared/finding/seeding/settings.hpp"

namespace twintrack::seeding {

/// The settings' links, or else every pair of layers that a straight line from the region's z range crosses with no
/// more holes between them than the settings allow. Sorted, without repeats.
std::vector<LayerPair> connected_layers(const Detector& detector, const SearchSettings& settings);

/// The most links that follow one another, or kNone if they form a loop.
Index longest_chain(const std::vector<LayerPair>& links, std::size_t layer_count);

}  // namespace twintrack::seeding
