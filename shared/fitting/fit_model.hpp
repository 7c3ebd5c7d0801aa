// What the fit knows of the detector and assumes of the particle.
#pragma once

#include <algorithm>
#include <span>

#include "shared/fitting/fit_settings.hpp"
#include "shared/fitting/material.hpp"
#include "shared/fitting/species_mix.hpp"
#include "shared/geometry/scatterers.hpp"

namespace twintrack {

struct FitModel {
  Medium medium;  ///< the material of every layer and of all passive surfaces
  float mass;     ///< [GeV]
  SpeciesMix species;
  float max_outlier_chi2;
  FieldShape field_shape;
  Scatterers scatterers;
  Sensors sensors;
  const Layer* layers;
  bool seeks_perigee = true;  ///< if false, the perigee is left at zero without the flag kNoPerigee
};

template <class Executor>
FitModel upload_fit_model(Executor& ex, const Detector& detector, const FitSettings& settings) {
  const auto upload = [&]<class T>(const std::vector<T>& list) {
    return list.empty() ? nullptr : ex.upload(std::span(list));
  };
  const std::vector<Scatterer> scatterers = list_scatterers(detector);
  const auto cylinders = static_cast<Index>(
      std::ranges::count(scatterers, Shape::kBarrel, [](const Scatterer& item) { return item.surface.shape; }));
  const SensorTable& sensors = detector.sensors;
  Medium medium = kSilicon;
  if (!settings.energy_loss) medium.stopping_scale = 0;
  return {medium,
          settings.mass,
          {settings.kaon_share, settings.proton_share},
          settings.max_outlier_chi2,
          detector.field_map.upload(ex),
          {upload(scatterers), {0, cylinders}, {cylinders, static_cast<Index>(scatterers.size())}},
          {upload(sensors.layers), upload(sensors.planes), upload(sensors.lists)},
          upload(detector.layers)};
}

}  // namespace twintrack
