// Collisions from an event generator, in HepMC's text formats. docs/simulation.md says what is taken from them.
#pragma once

#include <memory>
#include <string>

#include "validation/simulation/source.hpp"

namespace twintrack::simulation {

/// Each of the file's events is one collision. Throws InputError for a bad file, and in a build without HepMC3.
std::shared_ptr<Source> open_hepmc(const std::string& path);

}  // namespace twintrack::simulation
