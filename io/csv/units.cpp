#include "io/csv/units.hpp"

#include <algorithm>
#include <numbers>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

struct HeaderUnit {
  Quantity quantity;
  double factor;
  std::string_view names;  ///< the unit's spellings, each with a space on both sides
};

constexpr HeaderUnit kHeaderUnits[] = {
    {Quantity::kLength, 1, " mm "},
    {Quantity::kLength, 10, " cm "},
    {Quantity::kLength, 1000, " m "},
    // The micro sign in UTF-8 and in Latin-1, and the Greek letter.
    {Quantity::kLength, 1e-3, " um \xC2\xB5m \xB5m \xCE\xBCm micron microns "},
    {Quantity::kLength, 1e-6, " nm "},
    {Quantity::kField, 1, " t tesla "},
    {Quantity::kField, 1e-3, " mt "},
    {Quantity::kField, 0.1, " kg kgauss "},
    {Quantity::kField, 1e-4, " g gauss "},
    {Quantity::kMomentum, 1e3, " tev tev/c "},
    {Quantity::kMomentum, 1, " gev gev/c "},
    {Quantity::kMomentum, 1e-3, " mev mev/c "},
    {Quantity::kMomentum, 1e-6, " kev kev/c "},
    {Quantity::kInverseMomentum, 1, " 1/gev e/gev c/gev gev^-1 (gev/c)^-1 "},
    {Quantity::kInverseMomentum, 1e3, " 1/mev e/mev c/mev mev^-1 (mev/c)^-1 "},
    {Quantity::kAngle, 1, " rad radian radians "},
    {Quantity::kAngle, 1e-3, " mrad "},
    {Quantity::kAngle, std::numbers::pi / 180, " deg degree degrees \xC2\xB0 \xB0 "},
    {Quantity::kTime, 1e-3, " ps "},
    {Quantity::kTime, 1, " ns "},
    {Quantity::kTime, 1e3, " us \xC2\xB5s \xB5s \xCE\xBCs "},
    {Quantity::kTime, 1e6, " ms "},
    {Quantity::kTime, 1e9, " s "},
    // A deposit in arbitrary units is taken as it is, since the setting min_dedx is then in the same units.
    {Quantity::kDeposit, 1, " kev adc a.u. "},
    {Quantity::kDeposit, 1e-3, " ev "},
    {Quantity::kDeposit, 1e3, " mev "},
    {Quantity::kDeposit, 1e6, " gev "},
    {Quantity::kCharge, 1, " e "},
    {Quantity::kRatio, 1, " - 1 # a.u. "},
};

bool has_name(const HeaderUnit& unit, std::string_view name) {
  return unit.names.find(fmt::format(" {} ", name)) != std::string_view::npos;
}

}  // namespace

std::optional<double> factor_of(std::string_view unit, Quantity quantity) {
  if (quantity == Quantity::kId) quantity = Quantity::kRatio;
  for (const HeaderUnit& known : kHeaderUnits) {
    if (known.quantity == quantity && has_name(known, unit)) return known.factor;
  }
  return std::nullopt;
}

bool is_known_unit(std::string_view unit) {
  return std::ranges::any_of(kHeaderUnits, [&](const HeaderUnit& known) { return has_name(known, unit); });
}

const char* usual_units_of(Quantity quantity) {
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
    case Quantity::kTime:
      return "ps, ns, us, ms or s";
    case Quantity::kDeposit:
      return "eV, keV, MeV, GeV or ADC";
    case Quantity::kCharge:
      return "e";
    default:
      return "none";
  }
}

}  // namespace twintrack::io
