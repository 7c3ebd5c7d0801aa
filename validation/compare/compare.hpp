// Compares any two programs' tracks without truth, and grades their agreement. docs/comparing.md defines every figure.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "io/tracks/track_csv.hpp"
#include "validation/scoring/spectra.hpp"
#include "validation/scoring/statistics.hpp"
#include "validation/verdict/checklist.hpp"

namespace twintrack::compare {

/// The grades of agreement, from the best to the worst.
enum class Grade { kIdentical, kRounding, kCompatible, kDifferent };
inline constexpr std::array kGradeNames{"identical", "rounding", "compatible", "different"};

struct Thresholds {
  /// A change counts as rounding if it is within `rounding` standard deviations, or `ulp` units in a float's last
  /// place.
  double rounding = 0.05;
  std::uint64_t ulp = 16;
  /// The largest allowed fractions of the first side's tracks, of the second side's, and of the pairs.
  double max_lost = 0.005, max_gained = 0.005, max_changed = 0.01;
  double max_shift = 0.2;  ///< see ValueChanges::shift
  Grade required = Grade::kCompatible;
  std::size_t worst = 5;  ///< tracks to list of each kind
};

/// The changes of one fitted value over the pairs that have the same hits. A pull is (second - first) / sigma.
struct ValueChanges {
  static constexpr double kLargestPull = 3;

  unsigned position;  ///< the value's position in io::TrackValues
  std::uint64_t pairs = 0, unequal = 0, beyond_rounding = 0;
  std::uint64_t assumed_errors = 0;  ///< unequal pairs for which neither side gives a sigma
  std::uint64_t largest_ulps = 0;
  double largest_pull = 0;
  double pull_sum = 0,
         pull_squares = 0;  ///< both clip each pull to kLargestPull, so that one failed fit does not dominate
  scoring::Spectrum pulls{"", scoring::even_edges(-3.05, 3.05, 61)};

  double mean_pull() const { return pairs == 0 ? 0 : pull_sum / static_cast<double>(pairs); }
  /// The root mean square of the pulls.
  double shift() const { return pairs == 0 ? 0 : std::sqrt(pull_squares / static_cast<double>(pairs)); }
};

enum class Change { kLost, kGained, kOtherHits, kShifted };
inline constexpr std::array kChangeNames{"lost", "gained", "changed", "shifted"};

struct WorstTrack {
  double badness;  ///< its largest |pull|, the hits that a pair does not share, or else its number of hits
  std::int64_t event;
  std::optional<std::int64_t> id_a, id_b;
  std::size_t hits;
  double pt, eta, phi;
  std::string detail;
};

/// Histograms in pT, eta or phi of all tracks (a pair counts once), and of those lost, gained, changed or shifted.
struct DifferenceMap {
  scoring::Spectrum tracks, differing;
};

struct Outcome {
  std::array<std::string, 2> paths;
  Thresholds thresholds;
  std::uint64_t events = 0;
  std::uint64_t paired = 0, only_a = 0, only_b = 0;
  std::uint64_t changed = 0;  ///< pairs whose hits differ
  std::uint64_t shifted = 0;  ///< other pairs with a pull beyond `max_shift`
  std::uint64_t unequal = 0;  ///< pairs with the same hits that differ in any bit
  std::vector<ValueChanges> values{};
  std::array<std::vector<WorstTrack>, kChangeNames.size()> worst{};  ///< by Change, the worst first
  std::vector<DifferenceMap> maps{};
  std::array<scoring::Spectra, 2> spectra{};
  std::vector<std::string> incomplete{}, warnings{};

  Grade grade() const;
  const char* verdict() const { return kGradeNames[static_cast<std::size_t>(grade())]; }
  bool passes() const { return grade() <= thresholds.required && incomplete.empty(); }
};

/// What becomes of a CSV's fitted values if the other side has none of them.
enum class UnmatchedValues { kRefuse, kWarn };

/// Compares two sets of tracks. `events` is the path of their events file, and may be empty. Throws InputError.
Outcome compare_tracks(const io::TrackFiles& a, const io::TrackFiles& b, const std::string& events = {},
                       const Thresholds& thresholds = {}, UnmatchedValues unmatched = UnmatchedValues::kRefuse);

/// Returns the checks against the thresholds, all of which compatible tracks pass.
std::vector<verdict::Check> check_thresholds(const Outcome& outcome);
/// Returns those checks with the verdict, the worst tracks, and where the differences lie.
verdict::Checklist to_checklist(const Outcome& outcome);
std::string to_json(const Outcome& outcome);

}  // namespace twintrack::compare
