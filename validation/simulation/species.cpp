#include "validation/simulation/species.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <string>

#include "io/base/messages.hpp"

namespace twintrack::simulation {
namespace {

struct NamedSpecies {
  Species species;
  std::string_view name;
  std::string_view antiname{};  ///< empty for a particle that is its own antiparticle
};

/// A nucleus has the code 100ZZZAAAI, where I is its level of excitation.
constexpr std::int32_t kNucleus = 1'000'000'000;
constexpr std::int32_t nucleus(std::int32_t protons, std::int32_t nucleons) {
  return kNucleus + 10'000 * protons + 10 * nucleons;
}

constexpr std::array kNamed{NamedSpecies{{pdg::kPion, 1, 0.13957039}, "pi+", "pi-"},
                            NamedSpecies{{pdg::kPhoton, 0, 0}, "gamma"},
                            NamedSpecies{{pdg::kKaon, 1, 0.493677}, "K+", "K-"},
                            NamedSpecies{{pdg::kProton, 1, 0.93827209}, "proton", "anti-proton"},
                            NamedSpecies{{pdg::kKaonShort, 0, 0.497611}, "K0S"},
                            NamedSpecies{{pdg::kLambda, 0, 1.115683}, "Lambda", "anti-Lambda"},
                            NamedSpecies{{pdg::kElectron, -1, 0.000510999}, "e-", "e+"},
                            NamedSpecies{{pdg::kMuon, -1, 0.10565838}, "mu-", "mu+"},
                            NamedSpecies{{pdg::kPi0, 0, 0.1349768}, "pi0"},
                            NamedSpecies{{pdg::kKaonLong, 0, 0.497611}, "K0L"},
                            NamedSpecies{{pdg::kNeutron, 0, 0.93956542}, "neutron", "anti-neutron"},
                            NamedSpecies{{pdg::kSigmaPlus, 1, 1.18937}, "Sigma+", "anti-Sigma+"},
                            NamedSpecies{{pdg::kSigma0, 0, 1.192642}, "Sigma0", "anti-Sigma0"},
                            NamedSpecies{{pdg::kSigmaMinus, -1, 1.197449}, "Sigma-", "anti-Sigma-"},
                            NamedSpecies{{pdg::kXi0, 0, 1.31486}, "Xi0", "anti-Xi0"},
                            NamedSpecies{{pdg::kXiMinus, -1, 1.32171}, "Xi-", "Xi+"},
                            NamedSpecies{{pdg::kOmega, -1, 1.67245}, "Omega-", "Omega+"},
                            NamedSpecies{{nucleus(1, 2), 1, 1.875613}, "deuteron", "anti-deuteron"},
                            NamedSpecies{{nucleus(1, 3), 1, 2.808921}, "triton", "anti-triton"},
                            NamedSpecies{{nucleus(2, 3), 2, 2.808392}, "He3", "anti-He3"},
                            NamedSpecies{{nucleus(2, 4), 2, 3.727379}, "He4", "anti-He4"}};

Species with_opposite_signs(const Species& species) { return {-species.pdg, -species.charge, species.mass}; }

bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace

std::optional<Species> known_species(std::int32_t code) {
  for (const NamedSpecies& named : kNamed) {
    if (code == named.species.pdg) return named.species;
    if (code == -named.species.pdg && !named.antiname.empty()) return with_opposite_signs(named.species);
  }
  constexpr double kAtomicMassUnit = 0.931494;  // [GeV]
  const std::int64_t digits = std::abs(std::int64_t{code}) - kNucleus;
  const auto protons = static_cast<std::int32_t>(digits / 10'000),
             nucleons = static_cast<std::int32_t>(digits / 10 % 1000);
  if (nucleons <= 0 || protons > nucleons) return {};
  return Species{code, code > 0 ? protons : -protons, nucleons * kAtomicMassUnit};
}

Species find_species(std::int32_t code) {
  if (const std::optional<Species> known = known_species(code)) return *known;
  io::refuse("cannot simulate a particle with the PDG code {}", code);
}

std::vector<Species> species_named(std::string_view word) {
  std::int32_t code = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), code);
  if (error == std::errc() && end == word.data() + word.size()) return {find_species(code)};

  std::vector<Species> found;
  std::vector<std::string> names;
  const auto consider = [&](std::string_view name, const Species& species) {
    const bool has_sign = name.ends_with('+') || name.ends_with('-');
    if (same_letters(word, name) || (has_sign && same_letters(word, name.substr(0, name.size() - 1))))
      found.push_back(species);
    names.emplace_back(name);
  };
  for (const NamedSpecies& named : kNamed) {
    consider(named.name, named.species);
    if (!named.antiname.empty()) consider(named.antiname, with_opposite_signs(named.species));
  }
  if (found.empty()) io::refuse("{} is no particle; give a PDG code, or one of {}", io::quote(word), io::join(names));
  return found;
}

Species antiparticle(const Species& species) { return known_species(-species.pdg).value_or(species); }

}  // namespace twintrack::simulation
