// A layer's `rings`: regular rings of flat modules around the beam, which stand for a table of modules.
#pragma once

#include <vector>

#include "io/config/toml_reader.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

/// Reads a layer's rings, and appends their modules when the layer's table closes. `layer` and `modules` must last
/// until then.
void read_rings(TomlReader& toml, const Layer& layer, std::uint32_t index, std::vector<Module>& modules);

}  // namespace twintrack::io
