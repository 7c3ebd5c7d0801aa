// The table [chamber] of a description.
#pragma once

#include "io/config/toml_reader.hpp"
#include "shared/geometry/chamber.hpp"

namespace twintrack::io {

/// Reads the TOML reader's current table into `chamber`.
void read_chamber(TomlReader& toml, Chamber& chamber);

}  // namespace twintrack::io
