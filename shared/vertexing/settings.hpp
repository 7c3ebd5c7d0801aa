// Settings of the stage that finds primary vertices from fitted tracks. docs/vertices.md explains each.
#pragma once

#include <cstdint>

#include "shared/core/settings_visitor.hpp"

namespace twintrack::vertexing {

/// Each method has these settings as its table `vertexing`.
struct Settings {
  bool enabled = false;
  float beam_spread = 0.015F;   ///< standard deviation of the collisions' x and y about the event's beam [mm]
  bool beam_constraint = true;  ///< the beam is a measurement in each vertex's fit
  float max_sigma_z = 1;        ///< a track with a larger error in z may join a vertex, but does not move it [mm]
  float stray_density = 0.1F;   ///< the density along z of a frame's tracks from no vertex, such as fakes [1/mm]
  float min_gain = 3.5F;        ///< what a vertex must add to the logarithm of the tracks' likelihood
  float max_chi2 = 12;          ///< the largest chi2 of a track against its vertex, with two degrees of freedom
  std::uint32_t min_tracks = 2;
  bool locate_beam = false;  ///< the tracks overrule a beam position that they clearly contradict

  void visit(SettingsVisitor& v) {
    v.flag("enabled", enabled);
    v.number("beam_spread", beam_spread, 0.0001F, 10);
    v.flag("beam_constraint", beam_constraint);
    v.number("max_sigma_z", max_sigma_z, 0.01F, 100);
    v.number("stray_density", stray_density, 0.001F, 1000);
    v.number("min_gain", min_gain, 1, 1e4F);
    v.number("max_chi2", max_chi2, 1, 100);
    v.integer("min_tracks", min_tracks, 2, 1'000'000);
    v.flag("locate_beam", locate_beam);
  }
};

}  // namespace twintrack::vertexing
