#include "validation/simulation/generator.hpp"

#include <algorithm>
#include <array>

#include "shared/core/errors.hpp"

namespace twintrack::simulation {
namespace {

/// Draws dN/deta for pp. With the Poisson draw that follows, the multiplicity is a negative binomial of shape 2.
double pp_dndeta(Random& random) { return 3.5 * random.gamma(2); }

/// Draws dN/deta for pile-up, scaled so that with the secondaries an event has as many pixel hits as one of TrackML.
double pileup_dndeta(Random& random) { return 2 * random.gamma(2); }

/// Draws dN/deta for Pb-Pb: a cubic in the centrality percentile, from 3 (most peripheral) to 2051 (most central).
double pbpb_dndeta(Random& random) {
  const double overlap = random.uniform();
  return 3 + 2048 * overlap * overlap * overlap;
}

constexpr std::array kPresets{
    Preset{"pp", 500e-6, 198, 2304, 7, pp_dndeta}, Preset{"pbpb", 50e-6, 594, 96, 515, pbpb_dndeta},
    Preset{"pileup", 200 / kBunchSpacing, 1, 1, 4, pileup_dndeta, 4, 0.015, 55.5, 8e-4},
    Preset{"pileup-whole", 200 / kBunchSpacing, 1, 1, 4, pileup_dndeta, 4, 0.015, 55.5, 1.5e-4}};

/// dN/dpT rises as pT^(rise - 1) and falls as pT^-(fall + 1): a beta prime distribution.
struct Spectrum {
  std::int32_t pdg;
  bool has_antiparticle;
  double yield;    ///< per charged primary
  double mean_pt;  ///< [GeV]
  unsigned rise;
  unsigned fall;
};

constexpr std::array kChargedSpectra{Spectrum{pdg::kPion, true, 0.82, 0.5, 2, 6},
                                     Spectrum{pdg::kKaon, true, 0.13, 0.8, 3, 7},
                                     Spectrum{pdg::kProton, true, 0.05, 1.1, 4, 8}};
/// The photons stand for those of pi0 decays.
constexpr std::array kNeutralSpectra{Spectrum{pdg::kPhoton, false, 0.9, 0.25, 1, 6},
                                     Spectrum{pdg::kKaonShort, false, 0.065, 0.8, 3, 7},
                                     Spectrum{pdg::kLambda, true, 0.035, 1.2, 4, 8}};

const Spectrum& draw_charged_spectrum(Random& random) {
  double rest = random.uniform();
  for (const Spectrum& spectrum : kChargedSpectra) {
    rest -= spectrum.yield;
    if (rest < 0) return spectrum;
  }
  return kChargedSpectra.back();
}

Flight draw_primary(const Spectrum& spectrum, double max_eta, const Vector3& vertex, Random& random) {
  const int sign = spectrum.has_antiparticle ? random.sign() : 1;
  const double numerator = random.gamma(spectrum.rise) / spectrum.rise;
  const double denominator = random.gamma(spectrum.fall) / (spectrum.fall - 1);
  const double eta = random.uniform(-max_eta, max_eta);
  const Vector3 per_pt = with_eta(random.horizontal_direction(), eta);
  return {find_species(sign * spectrum.pdg), vertex, (spectrum.mean_pt * numerator / denominator) * per_pt};
}

}  // namespace

std::vector<std::string> preset_names() {
  std::vector<std::string> names(kPresets.size());
  std::transform(kPresets.begin(), kPresets.end(), names.begin(), [](const Preset& preset) { return preset.name; });
  return names;
}

const Preset& find_preset(std::string_view name) {
  std::string choices;
  for (const Preset& preset : kPresets) {
    if (preset.name == name) return preset;
    choices.append(" ").append(preset.name);
  }
  throw InputError("unknown preset '" + std::string(name) + "'; the presets are:" + choices);
}

std::vector<double> collision_times(const Preset& preset, std::uint32_t frame, bool exactly_one, Random& random) {
  std::vector<double> times(exactly_one ? 1 : random.poisson(preset.collisions_per_frame()));
  for (double& time : times) {
    const auto crossing = static_cast<double>(random.below(preset.frame_crossings));
    time = frame * preset.frame_length() + (crossing + 0.5) * kBunchSpacing;
  }
  std::sort(times.begin(), times.end());
  return times;
}

Vector3 draw_vertex(const Preset& preset, const Vector3& beam, Random& random) {
  const auto [x, y] = random.normal_pair();
  const double z = random.normal_pair()[0];
  return beam + Vector3{preset.beam_sigma_xy * x, preset.beam_sigma_xy * y, preset.beam_sigma_z * z};
}

std::vector<Flight> generate_collision(const Preset& preset, std::optional<double> fixed_dndeta, const Vector3& vertex,
                                       Random& random) {
  const double expected = 2 * preset.max_eta * (fixed_dndeta ? *fixed_dndeta : preset.draw_dndeta(random));
  const auto charged = fixed_dndeta ? static_cast<std::uint64_t>(std::llround(expected)) : random.poisson(expected);

  std::vector<Flight> primaries;
  for (std::uint64_t i = 0; i < charged; ++i) {
    const Spectrum& spectrum = draw_charged_spectrum(random);
    primaries.push_back(draw_primary(spectrum, preset.max_eta, vertex, random));
  }
  for (const Spectrum& spectrum : kNeutralSpectra) {
    for (std::uint64_t left = random.poisson(spectrum.yield * expected); left > 0; --left) {
      primaries.push_back(draw_primary(spectrum, preset.max_eta, vertex, random));
    }
  }
  return primaries;
}

}  // namespace twintrack::simulation
