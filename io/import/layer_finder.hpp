// Finds the silicon layer of a hit in a CSV file.
#pragma once

#include <algorithm>

#include "io/config/module_table.hpp"
#include "io/events/check.hpp"
#include "io/import/tables.hpp"

namespace twintrack::io {

/// Whether the description names its layers by `volume_id` and `layer_id`.
inline bool has_layer_names(const Detector& detector) {
  return std::ranges::any_of(detector.layers,
                             [](const Layer& layer) { return layer.volume_id != 0 || layer.layer_id != 0; });
}

/// Takes the layer from the column `layer`, from `volume_id,layer_id`, or else from the position [mm].
class LayerFinder {
 public:
  LayerFinder(CsvRow& csv, const Detector& detector) : csv_(csv), detector_(detector), index_(csv.find("layer")) {
    if (index_ || !has_layer_names(detector) || !csv.has("volume_id") || !csv.has("layer_id")) return;
    volume_id_ = csv.find("volume_id");
    layer_id_ = csv.find("layer_id");
  }

  /// Whether the row gives its layer. In a file that may hold a chamber's clusters too, the columns may be empty.
  bool is_given() const {
    const auto column = index_ ? index_ : volume_id_;
    return column && !(detector_.chamber.exists() && csv_.is_empty(*column));
  }

  /// The layer that the row gives; kOutside unless it is one of the description's silicon layers.
  std::uint16_t given() const {
    if (!index_) {
      const auto volume_id = csv_.integer<std::uint32_t>(*volume_id_);
      return layer_named(detector_, volume_id, csv_.integer<std::uint32_t>(*layer_id_)).value_or(kOutside);
    }
    const std::size_t layers = detector_.layers.size();
    const auto index = csv_.integer<std::uint16_t>(*index_, 0, layers + detector_.chamber.rows.size() - 1);
    return index < layers ? index : kOutside;
  }

  /// Returns the row's layer, or kOutside if the position does not lie in it.
  std::uint16_t find(float x, float y, float z) const {
    if (!is_given()) return layer_around(detector_, x, y, z).value_or(kOutside);
    const std::uint16_t index = given();
    if (index == kOutside) return kOutside;
    const Layer& layer = detector_.layers[index];
    if (lies_in(layer, x, y, z)) return index;
    if (index_ || layer.volume_id != 0 || layer.layer_id != 0) return kOutside;
    // The IDs 0 and 0 stand for every layer that has none.
    const auto unnamed = std::ranges::find_if(detector_.layers, [&](const Layer& other) {
      return other.volume_id == 0 && other.layer_id == 0 && lies_in(other, x, y, z);
    });
    return unnamed == detector_.layers.end() ? kOutside : unnamed - detector_.layers.begin();
  }

 private:
  CsvRow& csv_;
  const Detector& detector_;
  std::optional<std::size_t> index_, volume_id_, layer_id_;
};

}  // namespace twintrack::io
