#include "io/csv/units.hpp"

#include <numbers>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

struct HeaderUnit {
  Quantity quantity;
  std::string_view name;  ///< in lower case
  double factor;
};

constexpr HeaderUnit kHeaderUnits[] = {{Quantity::kLength, "mm", 1},
                                       {Quantity::kLength, "cm", 10},
                                       {Quantity::kLength, "m", 1000},
                                       {Quantity::kLength, "um", 1e-3},
                                       {Quantity::kLength, "\xC2\xB5m", 1e-3},
                                       {Quantity::kField, "t", 1},
                                       {Quantity::kField, "tesla", 1},
                                       {Quantity::kField, "mt", 1e-3},
                                       {Quantity::kField, "kg", 0.1},
                                       {Quantity::kField, "kgauss", 0.1},
                                       {Quantity::kField, "g", 1e-4},
                                       {Quantity::kField, "gauss", 1e-4},
                                       {Quantity::kMomentum, "gev", 1},
                                       {Quantity::kMomentum, "gev/c", 1},
                                       {Quantity::kMomentum, "mev", 1e-3},
                                       {Quantity::kMomentum, "mev/c", 1e-3},
                                       {Quantity::kInverseMomentum, "1/gev", 1},
                                       {Quantity::kInverseMomentum, "e/gev", 1},
                                       {Quantity::kInverseMomentum, "c/gev", 1},
                                       {Quantity::kInverseMomentum, "1/mev", 1e3},
                                       {Quantity::kInverseMomentum, "e/mev", 1e3},
                                       {Quantity::kInverseMomentum, "c/mev", 1e3},
                                       {Quantity::kAngle, "rad", 1},
                                       {Quantity::kAngle, "mrad", 1e-3},
                                       {Quantity::kAngle, "deg", std::numbers::pi / 180}};

const char* units_of(Quantity quantity) {
  switch (quantity) {
    case Quantity::kLength:
      return "mm, cm, m or um";
    case Quantity::kField:
      return "T, mT, kG or G";
    case Quantity::kMomentum:
      return "GeV or MeV";
    case Quantity::kInverseMomentum:
      return "1/GeV or 1/MeV";
    case Quantity::kAngle:
      return "rad, mrad or deg";
    default:
      return "none";
  }
}

}  // namespace

double factor_of_unit(const CsvRow& csv, std::string_view name, std::size_t column, Quantity quantity) {
  if (csv.unit(column).empty()) return 1;
  for (const HeaderUnit& unit : kHeaderUnits) {
    if (unit.quantity == quantity && unit.name == csv.unit(column)) return unit.factor;
  }
  refuse("{}: the column '{}' has the unit {}, but takes {}", csv.path(), name, quote(csv.unit(column)),
         units_of(quantity));
}

}  // namespace twintrack::io
