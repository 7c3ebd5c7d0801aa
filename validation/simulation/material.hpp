// What a thin piece of silicon does to a charged particle. A thickness is along the path, in radiation lengths.
#pragma once

#include "validation/simulation/random.hpp"
#include "validation/simulation/species.hpp"

namespace twintrack::simulation {

inline constexpr double kSiliconRadiationLength = 93.7;  ///< [mm]

/// Highland's width of the scattering angle in one plane, for a unit charge, as the Particle Data Group gives it.
double scattering_width(double momentum, double mass, double thickness);

/// The mean ionisation loss of a unit charge, by Bethe's formula with Sternheimer's density effect [GeV/mm].
double stopping_power(double momentum, double mass);

/// Turns the momentum by two Gaussian angles. `thickness` is a part of a `whole` body, such as a chamber's gas:
/// Highland's logarithm takes the whole thickness, and the variance grows in proportion to the part.
void scatter(Flight& flight, double thickness, double whole, Random& random);

/// Takes the mean loss off the momentum, which is zero afterwards if the particle stops.
void lose_energy(Flight& flight, double thickness);
/// Takes off a loss with straggling around the same mean: Landau's distribution in a thin layer, a Gaussian in a thick
/// one.
void lose_energy(Flight& flight, double thickness, Random& random);

}  // namespace twintrack::simulation
