// The rows of the table "decays".
#pragma once

#include <array>
#include <cstdint>

#include "shared/core/types.hpp"
#include "shared/event/column_spec.hpp"

namespace twintrack {

/// A neutral particle that has decayed or converted into two tracks.
struct DecayRow {
  Index positive_track, negative_track;  ///< the daughters' rows among their event's tracks
  Index vertex;                          ///< the primary vertex that the parent points to, or kNone
  std::int32_t pdg;                      ///< the likeliest parent's PDG code: 310, 3122, -3122 or 22
  float mass, sigma_mass;                ///< the invariant mass for that parent's daughters, and its error [GeV]
  float x, y, z;                         ///< the decay point [mm]
  std::array<float, 6> covariance;       ///< xx, xy, yy, xz, yz, zz [mm^2]
  float px, py, pz;                      ///< the parent's momentum [GeV]
  float mass_k0s, mass_lambda, mass_antilambda, mass_photon;  ///< the invariant mass under each hypothesis [GeV]
  float chi2, pointing_chi2;

  static constexpr auto columns() {
    using Spec = ColumnSpec;
    return std::array{Spec::index("positive_track"),
                      Spec::index("negative_track"),
                      Spec::index("vertex"),
                      Spec::integer("pdg"),
                      Spec::real("mass"),
                      Spec::real("sigma_mass"),
                      Spec::real("x"),
                      Spec::real("y"),
                      Spec::real("z"),
                      Spec::real("covariance", 6),
                      Spec::real("px"),
                      Spec::real("py"),
                      Spec::real("pz"),
                      Spec::real("mass_k0s"),
                      Spec::real("mass_lambda"),
                      Spec::real("mass_antilambda"),
                      Spec::real("mass_photon"),
                      Spec::real("chi2"),
                      Spec::real("pointing_chi2")};
  }
};

}  // namespace twintrack
