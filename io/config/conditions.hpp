// The parts of a description that change with a detector's running: readout timing, dead areas and the field's shape.
#pragma once

#include "io/config/toml_reader.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

void read_readout(TomlReader& toml, Readout& readout);
/// Appends the list `dead` of the current table, which describes the layer `index`.
void read_dead_areas(TomlReader& toml, const Layer& layer, std::uint32_t index, std::vector<DeadArea>& areas);
/// Reads the table [field_map]. `field` is the description's nominal field, to which the map's values belong [T].
void read_field_map(TomlReader& toml, float field, FieldMap& map);

}  // namespace twintrack::io
