#include "validation/compare/compare.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/base/messages.hpp"
#include "validation/compare/sides.hpp"
#include "validation/diff/track_changes.hpp"
#include "validation/diff/ulps.hpp"
#include "validation/scoring/binned.hpp"

namespace twintrack::compare {
namespace {

/// Returns a stand-in for a sigma that neither side gives. The values are typical of a silicon tracker at 1 GeV.
double assumed_sigma(unsigned position, double size) {
  using namespace io::value;
  switch (position) {
    case kD0:
    case kZ0:
    case io::value::kX:
    case io::value::kY:
    case io::value::kZ:
      return 0.05;  // [mm]
    case kPhi:
    case kTheta:
    case kEta:
      return 1e-3;
    case kQOverP:
    case kPt:
      return 0.01 * size;
    case kCharge:
    case kNdf:
      return 0.5;
    case kChi2:
      return std::sqrt(2 * size + 1);
    default:
      return 0.1 * size;  // for dE/dx, and for a sigma itself
  }
}

class Comparer {
 public:
  Comparer(Sides& sides, Outcome& outcome) : sides_(sides), outcome_(outcome), limits_(outcome.thresholds) {
    for (unsigned i = 0; i < io::kValuesAndSigmas; ++i) {
      if (sides.compared[i]) outcome.values.push_back({i});
    }
    const auto axes = scoring::make_axes();
    for (const scoring::Axis& axis : std::span(axes).first(kMapped.size()))
      outcome.maps.push_back({{axis.name, axis.edges}, {axis.name, axis.edges}});
  }

  void add_event(std::int64_t event) {
    const auto [in_a, in_b] = sides_.take(event);
    if (sides_.is_missing(event)) return;
    event_ = event;
    ++outcome_.events;
    const std::vector<std::size_t> partners = diff::pair_by_hits(survey(in_a, 0), survey(in_b, 1));
    std::vector<bool> is_paired(in_b.size());
    for (std::size_t i = 0; i < in_a.size(); ++i) {
      if (partners[i] == diff::kNoPartner) {
        ++outcome_.only_a;
        add_difference(Change::kLost, static_cast<double>(in_a[i].hits.size()), &in_a[i], nullptr);
      } else {
        is_paired[partners[i]] = true;
        add_pair(in_a[i], in_b[partners[i]]);
      }
      map(in_a[i], &DifferenceMap::tracks);
    }
    for (std::size_t j = 0; j < in_b.size(); ++j) {
      if (is_paired[j]) continue;
      ++outcome_.only_b;
      add_difference(Change::kGained, static_cast<double>(in_b[j].hits.size()), nullptr, &in_b[j]);
      map(in_b[j], &DifferenceMap::tracks);
    }
  }

 private:
  static constexpr std::array kMapped{io::value::kPt, io::value::kEta, io::value::kPhi};

  /// Adds a side's tracks to its spectra, and gives their hits.
  std::vector<diff::HitSet> survey(const std::vector<Track>& tracks, std::size_t side) {
    std::vector<diff::HitSet> sets;
    sets.reserve(tracks.size());
    for (const Track& track : tracks) {
      outcome_.spectra[side].add_track(track.values, track.hits.size());
      sets.push_back(track.hits);
    }
    return sets;
  }

  void map(const Track& track, scoring::Spectrum DifferenceMap::* kind) {
    for (std::size_t i = 0; i < kMapped.size(); ++i) {
      const double place = track.values[kMapped[i]];
      (outcome_.maps[i].*kind).add(kMapped[i] == io::value::kPhi ? std::remainder(place, 2 * std::numbers::pi) : place);
    }
  }

  void add_difference(Change change, double badness, const Track* a, const Track* b, std::string detail = {}) {
    const Track& track = a != nullptr ? *a : *b;
    map(track, &DifferenceMap::differing);
    std::vector<WorstTrack>& worst = outcome_.worst[static_cast<std::size_t>(change)];
    const auto id_of = [](const Track* own) { return own != nullptr ? std::optional(own->id) : std::nullopt; };
    worst.insert(std::ranges::upper_bound(worst, badness, std::greater(), &WorstTrack::badness),
                 {badness, event_, id_of(a), id_of(b), track.hits.size(), track.values[io::value::kPt],
                  track.values[io::value::kEta], track.values[io::value::kPhi], std::move(detail)});
    if (worst.size() > limits_.worst) worst.pop_back();
  }

  void add_pair(const Track& a, const Track& b) {
    ++outcome_.paired;
    if (a.hits != b.hits) {
      diff::HitSet shared;
      std::ranges::set_intersection(a.hits, b.hits, std::back_inserter(shared));
      const std::size_t lost = a.hits.size() - shared.size(), gained = b.hits.size() - shared.size();
      ++outcome_.changed;
      return add_difference(Change::kOtherHits, static_cast<double>(lost + gained), &a, &b,
                            fmt::format("{} lost and {} gained", io::counted(lost, "hit"), gained));
    }
    bool is_equal = a.words == b.words;
    double largest = 0;
    unsigned worst = 0;
    for (ValueChanges& changes : outcome_.values) {
      const std::optional<double> pull = add_value(a.values, b.values, changes);
      is_equal = is_equal && !pull;
      if (pull && std::abs(*pull) > largest) largest = std::abs(*pull), worst = changes.position;
    }
    outcome_.unequal += is_equal ? 0 : 1;
    if (largest <= limits_.max_shift) return;
    ++outcome_.shifted;
    add_difference(Change::kShifted, largest, &a, &b,
                   fmt::format("{} goes from {:.7g} to {:.7g}, by {:.3g} sigma", io::name_of_value(worst),
                               a.values[worst], b.values[worst], largest));
  }

  /// Records the change of one value and returns its pull: nothing if the two are equal, and infinite if one is
  /// unknown.
  std::optional<double> add_value(const io::TrackValues& a, const io::TrackValues& b, ValueChanges& changes) const {
    const unsigned i = changes.position;
    const auto single_a = static_cast<float>(a[i]), single_b = static_cast<float>(b[i]);
    if (std::isnan(a[i]) && std::isnan(b[i])) return std::nullopt;
    ++changes.pairs;
    if (sides_.is_single_precision ? single_a == single_b : a[i] == b[i]) {
      changes.pulls.add(0);
      return std::nullopt;
    }
    double sigma = 0, sides = 0;
    for (const io::TrackValues* const own : {&a, &b}) {
      if (i < io::value::kCount && (*own)[io::sigma_of(i)] > 0) sigma += (*own)[io::sigma_of(i)], ++sides;
    }
    changes.assumed_errors += sides == 0 ? 1 : 0;
    sigma = sides > 0 ? sigma / sides : assumed_sigma(i, (std::abs(a[i]) + std::abs(b[i])) / 2);
    const double change = i == io::value::kPhi ? std::remainder(b[i] - a[i], 2 * std::numbers::pi) : b[i] - a[i];
    const double pull = std::isnan(change / sigma) ? HUGE_VAL : change / sigma;
    const std::optional<std::uint64_t> ulps = diff::ulps_between(single_a, single_b);

    ++changes.unequal;
    changes.beyond_rounding += std::abs(pull) <= limits_.rounding || (ulps && *ulps <= limits_.ulp) ? 0 : 1;
    changes.largest_ulps = std::max(changes.largest_ulps, ulps.value_or(0));
    changes.largest_pull = std::max(changes.largest_pull, std::abs(pull));
    const double cut = std::clamp(pull, -ValueChanges::kLargestPull, ValueChanges::kLargestPull);
    changes.pull_sum += cut;
    changes.pull_squares += cut * cut;
    changes.pulls.add(cut);
    return pull;
  }

  Sides& sides_;
  Outcome& outcome_;
  const Thresholds& limits_;
  std::int64_t event_ = 0;
};

}  // namespace

Grade Outcome::grade() const {
  if (only_a + only_b + changed == 0) {
    if (unequal == 0) return Grade::kIdentical;
    if (std::ranges::all_of(values, [](const ValueChanges& value) { return value.beyond_rounding == 0; }))
      return Grade::kRounding;
  }
  return std::ranges::all_of(check_thresholds(*this), &verdict::Check::passed) ? Grade::kCompatible : Grade::kDifferent;
}

Outcome compare_tracks(const io::TrackFiles& a, const io::TrackFiles& b, const std::string& events,
                       const Thresholds& thresholds, UnmatchedValues unmatched) {
  Sides sides(a, b, events);
  if (unmatched == UnmatchedValues::kRefuse && !sides.unmatched.empty())
    io::refuse("{} has fitted values, but the other side has none of them; give both or neither", sides.unmatched);
  Outcome outcome{{a.path, b.path}, thresholds};
  Comparer comparer(sides, outcome);
  for (const std::int64_t event : sides.event_ids()) comparer.add_event(event);
  std::erase_if(outcome.values, [](const ValueChanges& value) { return value.pairs == 0; });
  outcome.incomplete = sides.incomplete;
  outcome.warnings = sides.warnings;
  if (outcome.paired + outcome.only_a + outcome.only_b == 0) outcome.warnings.emplace_back("neither side has a track");
  if (outcome.paired == 0 && outcome.only_a > 0 && outcome.only_b > 0)
    outcome.warnings.emplace_back("no track has a partner; do both sides number their events and hits alike?");
  return outcome;
}

}  // namespace twintrack::compare
