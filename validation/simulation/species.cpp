#include "validation/simulation/species.hpp"

#include <array>
#include <string>

#include "shared/core/errors.hpp"

namespace twintrack::simulation {

Species find_species(std::int32_t code) {
  static constexpr std::array kKnown{Species{pdg::kPion, 1, 0.13957039},       Species{pdg::kPhoton, 0, 0},
                                     Species{pdg::kKaon, 1, 0.493677},         Species{pdg::kProton, 1, 0.93827209},
                                     Species{pdg::kKaonShort, 0, 0.497611},    Species{pdg::kLambda, 0, 1.115683},
                                     Species{pdg::kElectron, -1, 0.000510999}, Species{pdg::kMuon, -1, 0.10565838}};
  for (const Species& known : kKnown) {
    if (code == known.pdg) return known;
    if (code == -known.pdg) return {code, -known.charge, known.mass};
  }
  throw InputError("cannot simulate a particle with the PDG code " + std::to_string(code));
}

}  // namespace twintrack::simulation
