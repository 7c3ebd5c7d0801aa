// The settings of every pass and the tables derived from them, on the device.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "shared/finding/its/finder/topology.hpp"

namespace twintrack::its {

class PassTables {
 public:
  template <class Executor>
  PassTables(Executor& ex, const Detector& detector, const Settings& settings, const FieldShape& field_shape)
      : passes_(settings.passes),
        regular_count_(static_cast<Index>(passes_.size())),
        layer_count_(static_cast<Index>(detector.layers.size())),
        field_shape_(field_shape) {
    if (settings.upc.enabled) passes_.push_back(settings.upc.pass);
    std::vector<LayerScattering> tables;
    for (const PassSettings& pass : passes_) {
      const std::vector<LayerScattering> table = layer_scattering(detector, pass, settings.mass);
      tables.insert(tables.end(), table.begin(), table.end());
    }
    scattering_ = ex.upload(std::span<const LayerScattering>(tables));
    on_device_ = ex.upload(std::span<const PassSettings>(passes_));
    if (settings.mode == Mode::kSingleVertex) {
      const std::vector<LayerWindows> windows = layer_windows(detector, settings.single_vertex);
      windows_ = ex.upload(std::span(windows));
    }
    const std::vector<DeadArea>& dead = detector.dead_areas;
    if (dead.empty()) return;
    std::vector<Index> first_of_layer(layer_count_ + 1);
    for (Index layer = 0; layer <= layer_count_; ++layer) {
      first_of_layer[layer] =
          partition_point({0, static_cast<Index>(dead.size())}, [&](Index i) { return dead[i].layer < layer; });
    }
    dead_areas_ = ex.upload(std::span(dead));
    first_dead_area_ = ex.upload(std::span<const Index>(first_of_layer));
  }

  /// Returns the number of passes, including the ultra-peripheral one, which comes last.
  Index count() const { return static_cast<Index>(passes_.size()); }
  const PassSettings* on_device() const { return on_device_; }
  PassCuts cuts(Index pass) const {
    // Branches are capped only if some pass can follow the tracks that this drops. The ultra-peripheral pass keeps all
    // its branches, as its frames are quiet.
    const bool is_followed = pass < regular_count_ && std::ranges::any_of(passes_, &PassSettings::follows);
    return {passes_[pass], scattering_ + pass * layer_count_, windows_, field_shape_,
            is_followed ? passes_[pass].max_branches : kNone};
  }
  Topology topology(Index pass) const {
    return {dead_areas_, first_dead_area_, passes_[pass].hole_layers, passes_[pass].max_holes};
  }

 private:
  std::vector<PassSettings> passes_;
  Index regular_count_, layer_count_;
  FieldShape field_shape_;
  const PassSettings* on_device_ = nullptr;
  const LayerScattering* scattering_ = nullptr;
  const LayerWindows* windows_ = nullptr;
  const DeadArea* dead_areas_ = nullptr;
  const Index* first_dead_area_ = nullptr;
};

}  // namespace twintrack::its
