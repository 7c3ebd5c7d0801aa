// The units that a CSV file's header may give its columns, as in "z [cm]".
#pragma once

#include <optional>
#include <string_view>

namespace twintrack::io {

/// Our units are mm, tesla, GeV, 1/GeV, radians, ns, keV and elementary charges. An ID has 32 bits.
enum class Quantity { kLength, kField, kMomentum, kInverseMomentum, kAngle, kTime, kDeposit, kCharge, kRatio, kId };

/// What a column holds.
struct Measure {
  Measure(Quantity held = Quantity::kRatio, double usual = 1) : quantity(held), usual_factor(usual) {}

  Quantity quantity;
  double usual_factor;  ///< turns its values into our unit if the header names none
};

/// Returns the factor that converts `unit` to our unit, or nothing if it is no unit of this quantity. `unit` is in
/// lower case, without spaces.
std::optional<double> factor_of(std::string_view unit, Quantity quantity);
/// Whether it is a unit of any quantity.
bool is_known_unit(std::string_view unit);
/// Lists units for messages, such as "mm, cm, m or um".
const char* usual_units_of(Quantity quantity);

}  // namespace twintrack::io
