// The settings of the fit, which are among those of each method. docs/fit.md explains each.
#pragma once

#include "shared/core/settings_visitor.hpp"

namespace twintrack {

struct FitSettings {
  float mass = 0.13957F;     ///< the mass hypothesis for scattering and energy loss [GeV]
  float kaon_share = 0.13F;  ///< the prior share of kaons, and below of protons; see SpeciesMix
  float proton_share = 0.07F;
  bool energy_loss = true;
  float max_outlier_chi2 = 30;  ///< the cut on a silicon hit's chi2 against all other hits of its track

  void visit_particle(SettingsVisitor& v) {
    v.number("mass", mass, 0.1F, 4);
    v.number("kaon_share", kaon_share, 0, 0.45F);
    v.number("proton_share", proton_share, 0, 0.45F);
    v.flag("energy_loss", energy_loss);
  }
  void visit_outliers(SettingsVisitor& v) { v.number("max_outlier_chi2", max_outlier_chi2, 1, 1e6F); }
};

}  // namespace twintrack
