// Settings of the stage that finds two-track decays. docs/its-tpc.md explains each.
#pragma once

#include "shared/core/settings_visitor.hpp"

namespace twintrack::vertexing {

struct DecaySettings {
  bool enabled = true;
  float max_vertex_chi2 = 20;  ///< the cut on the two tracks' common point, with one degree of freedom
  /// The cut on the parent's pointing to the beam line and its vertex, with two degrees of freedom.
  float max_pointing_chi2 = 30;
  /// An error that is added in both chi2, to allow for hard scatters, wrong hits and secondary parents [mm].
  float tolerance = 0.2F;
  float max_sigma_d0 = 20;  ///< a daughter's largest error in d0 [mm]
  float max_z = 300;        ///< the parent's largest |z| where it leaves the beam line [mm]
  float min_flight = 3;     ///< the decay's least distance from the beam line, in standard deviations
  /// A decay is kept if one of its invariant masses lies this near to that particle's mass. The windows are wide enough
  /// to include sidebands [GeV].
  float k0s_window = 0.05F, lambda_window = 0.025F, photon_window = 0.04F;

  void visit(SettingsVisitor& v) {
    v.flag("enabled", enabled);
    v.number("max_vertex_chi2", max_vertex_chi2, 0.1F, 1000);
    v.number("max_pointing_chi2", max_pointing_chi2, 0.1F, 1000);
    v.number("tolerance", tolerance, 0.001F, 1000);
    v.number("max_sigma_d0", max_sigma_d0, 0.001F, 1e4F);
    v.number("max_z", max_z, 1, 1e4F);
    v.number("min_flight", min_flight, 0, 1000);
    v.number("k0s_window", k0s_window, 0, 10);
    v.number("lambda_window", lambda_window, 0, 10);
    v.number("photon_window", photon_window, 0, 10);
  }
};

}  // namespace twintrack::vertexing
