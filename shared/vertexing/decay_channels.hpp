// The decay channels: the neutral particles that decay or convert into two tracks.
#pragma once

#include <cstdint>

#include "shared/core/types.hpp"
#include "shared/core/vector.hpp"
#include "shared/vertexing/decay_settings.hpp"

namespace twintrack::vertexing {

enum ChannelName : Index { kK0s, kLambda, kAntilambda, kPhoton, kChannelCount };

struct Channel {
  std::int32_t pdg;
  float mass, positive_mass, negative_mass;  ///< [GeV]
  float window;                              ///< the half width of the mass window [GeV]

  static Channel of(Index name, const DecaySettings& settings) {
    constexpr float kElectron = 0.000510999F, kPion = 0.13957039F, kProton = 0.93827209F;
    constexpr float kK0sMass = 0.497611F, kLambdaMass = 1.115683F;
    if (name == kK0s) return {310, kK0sMass, kPion, kPion, settings.k0s_window};
    if (name == kLambda) return {3122, kLambdaMass, kProton, kPion, settings.lambda_window};
    if (name == kAntilambda) return {-3122, kLambdaMass, kPion, kProton, settings.lambda_window};
    return {22, 0, kElectron, kElectron, settings.photon_window};
  }

  /// Returns the invariant mass of two daughters with these momenta [GeV]. The formula has no cancelling terms, so it
  /// is accurate for nearly parallel electrons too.
  float invariant_mass(Vector3f positive, Vector3f negative) const {
    const float p1 = positive.length(), p2 = negative.length();
    const float m1 = math::square(positive_mass), m2 = math::square(negative_mass);
    const float energies = math::sqrt(math::fma(p1, p1, m1) * math::fma(p2, p2, m2));
    const float of_speeds = (m1 * p2 * p2 + m2 * p1 * p1 + m1 * m2) / (energies + p1 * p2);
    const Vector3f opening = positive * (1 / p1) - negative * (1 / p2);
    return math::sqrt(m1 + m2 + 2 * of_speeds + p1 * p2 * opening.dot(opening));
  }
};

}  // namespace twintrack::vertexing
