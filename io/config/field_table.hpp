// A field map from a table of points on an even grid, in r and z or in x, y and z.
#pragma once

#include "io/config/number_table.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

const TableKind& field_table_kind();

/// Builds the field map. The detector's field must not be 0, and its layers and chamber must be complete. With
/// `mirror`, the table holds one side of z = 0. Throws InputError with the row and the cause, and adds to `notes` what
/// it assumes.
FieldMap field_map_from(const NumberTable& table, bool mirror, const Detector& detector,
                        std::vector<std::string>& notes);

}  // namespace twintrack::io
