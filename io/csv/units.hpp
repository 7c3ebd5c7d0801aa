// The units that a CSV file's header may give its columns, as in "z [cm]".
#pragma once

#include <string_view>

#include "io/csv/row.hpp"

namespace twintrack::io {

/// They are held in mm, tesla, GeV, 1/GeV and radians. An ID has 32 bits.
enum class Quantity { kLength, kField, kMomentum, kInverseMomentum, kAngle, kRatio, kId };

/// What turns the column's values into our unit; 1 if the header gives none. Refuses a unit of another quantity.
double factor_of_unit(const CsvRow& csv, std::string_view name, std::size_t column, Quantity quantity);

}  // namespace twintrack::io
