// A fitted track in the variables that any program may write: ours of `export`, and those of ACTS.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <limits>
#include <string>

#include "io/csv/units.hpp"
#include "shared/event/results.hpp"

namespace twintrack::io {

namespace value {
enum Name : unsigned { kD0, kZ0, kPhi, kTheta, kQOverP, kPt, kEta, kCharge, kX, kY, kZ, kChi2, kNdf, kDedx, kCount };
}  // namespace value

/// The position of a value's standard deviation among TrackValues.
constexpr unsigned sigma_of(unsigned name) { return value::kCount + name; }
inline constexpr unsigned kValuesAndSigmas = 2 * value::kCount;
using ValueSet = std::bitset<kValuesAndSigmas>;

/// Returns the name of a value's column in a CSV file, such as "d0" or "sigma_d0".
std::string name_of_value(unsigned position);

/// A track's values and their standard deviations. NaN stands for an unknown one.
struct TrackValues : std::array<double, kValuesAndSigmas> {
  TrackValues() : array() { fill(std::numeric_limits<double>::quiet_NaN()); }

  /// Adds what follows from the known values, such as pT from q/p and theta. It neglects their correlations.
  void complete();
};

/// Returns which values a track has after `complete`, if it starts with those `given`.
ValueSet completed(ValueSet given);

/// These two make an empty column of "tracks" for another program's values, and append a row to it.
Column listed_values_column(bool is_at_perigee);
void append_values(const TrackValues& values, Column& column);

/// Reads the rows of a table "tracks", with the same rounding as `export`.
class StoredValues {
 public:
  /// Uses the inner state if the table has no perigee, and another program's values wherever they are given.
  StoredValues(const Results& results, bool prefers_perigee);

  bool is_at_perigee() const;
  /// The values that one of our own tables gives.
  ValueSet given() const;
  TrackValues operator()(std::size_t row) const;

 private:
  const Column *perigee_, *covariance_, *beam_, *flags_, *state_, *chi2_, *ndf_, *dedx_ = nullptr, *listed_ = nullptr;
};

}  // namespace twintrack::io
