// Judges a run's physics against a baseline's. docs/validation.md defines each check.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/base/messages.hpp"
#include "validation/regress/baseline.hpp"

namespace twintrack::regress {
namespace {

using scoring::Better;
using scoring::Figure;
using scoring::Share;

/// One comparison. `loss` is in standard errors, and negative for an improvement.
struct Change {
  std::string name;
  double loss;
  std::string detail;
};

std::string describe_loss(double loss, Better better) {
  return fmt::format("{:.1f} sigma {}", std::abs(loss),
                     better == Better::kNeither ? "apart"
                     : loss > 0                 ? "worse"
                                                : "better");
}

/// Judges the worst of many comparisons. The limit grows with their number, so that together they give about as many
/// false alarms as one check (the look-elsewhere effect).
verdict::Check judge_family(const char* group, const std::string& name, const std::vector<Change>& changes,
                            double sigmas) {
  const Change& worst = *std::ranges::max_element(changes, {}, &Change::loss);
  const double limit = std::sqrt(sigmas * sigmas + 2 * std::log(static_cast<double>(changes.size())));
  if (worst.loss <= 0) return {group, name, true, fmt::format("none of {} is worse", changes.size())};
  return {
      group, name, worst.loss <= limit,
      fmt::format("{}: {}; the limit for the worst of {} is {:.1f}", worst.name, worst.detail, changes.size(), limit)};
}

Change compare_figure(const Figure& before, const Figure* now) {
  if (now == nullptr || !now->value || !now->interval)
    return {before.name, HUGE_VAL, fmt::format("was {:.4g}, and now has too few entries", *before.value)};
  const double from = *before.value, to = *now->value;
  if (from == to) return {before.name, 0, fmt::format("{:.4g}, unchanged", to)};
  const double ideal = now->better == Better::kNearerOne ? 1 : 0;
  const double worsening = now->better == Better::kHigher    ? from - to
                           : now->better == Better::kLower   ? to - from
                           : now->better == Better::kNeither ? std::abs(to - from)
                                                             : std::abs(to - ideal) - std::abs(from - ideal);
  const double error =
      std::hypot(before.interval->high - before.interval->low, now->interval->high - now->interval->low) / 2;
  const double loss = worsening == 0 ? 0 : worsening / error;
  return {before.name, loss, fmt::format("from {:.4g} to {:.4g}, {}", from, to, describe_loss(loss, now->better))};
}

/// The rise of a share in standard errors, from the likelihood ratio, which holds for small counts too.
double rise_of(const Share& before, const Share& now) {
  const auto likelihood = [](double passed, double total) {
    const auto term = [&](double count) { return count > 0 ? count * std::log(count / total) : 0; };
    return term(passed) + term(total - passed);
  };
  const auto a = static_cast<double>(before.passed), m = static_cast<double>(before.total);
  const auto b = static_cast<double>(now.passed), n = static_cast<double>(now.total);
  if (b * m == a * n) return 0;
  const double ratio = likelihood(a, m) + likelihood(b, n) - likelihood(a + b, m + n);
  return std::copysign(std::sqrt(2 * std::max(ratio, 0.0)), b * m - a * n);
}

void judge_bins(const Baseline& recorded, const Baseline& current, double sigmas, std::vector<verdict::Check>& checks) {
  for (const char* kind : {"efficiency", "fake"}) {
    std::vector<Change> changes;
    for (const BinnedShares& before : recorded.bins) {
      const BinnedShares* const now = find_named(current.bins, before.name);
      if (!before.name.starts_with(kind) || now == nullptr || now->shares.size() != before.shares.size()) continue;
      for (std::size_t i = 0; i < now->shares.size(); ++i) {
        const Share &from = before.shares[i], &to = now->shares[i];
        if (from.total == 0 || to.total == 0) continue;
        const double loss = (before.name.starts_with("fake") ? 1 : -1) * rise_of(from, to);
        changes.push_back({fmt::format("{} from {:.3g} to {:.3g}", before.name.substr(before.name.find('_') + 1),
                                       now->edges[i], now->edges[i + 1]),
                           loss,
                           fmt::format("{} of {}, and was {} of {}, {}", to.passed, to.total, from.passed, from.total,
                                       describe_loss(loss, Better::kLower))});
      }
    }
    if (!changes.empty()) checks.push_back(judge_family("bins", kind, changes, sigmas));
  }
}

/// A paired test. If a change is as likely to gain as to lose, the variance of the groups' summed differences is the
/// sum of their squares.
verdict::Check judge_pairs(const NamedCounts& before, const NamedCounts& now, double sigmas) {
  double total = 0, sum = 0, squares = 0;
  for (std::size_t i = 0; i < now.counts.sums.size(); ++i) {
    const double difference = static_cast<double>(now.counts.sums[i]) - static_cast<double>(before.counts.sums[i]);
    total += static_cast<double>(before.counts.sums[i]);
    sum += difference;
    squares += difference * difference;
  }
  if (squares == 0) return {"paired", now.name, true, fmt::format("{:.0f}, unchanged", total)};
  const double rise = sum / std::sqrt(squares);
  const double loss = now.better == Better::kHigher ? -rise : now.better == Better::kLower ? rise : std::abs(rise);
  return {"paired", now.name, loss <= sigmas,
          fmt::format("from {:.0f} to {:.0f}, {}", total, total + sum, describe_loss(loss, now.better))};
}

/// Estimates the found particles per event, findable or not, from the figures that a baseline of release 0.1.0 has.
std::optional<Figure> found_per_event(const Baseline& run) {
  const Figure *const tracks = find_named(run.figures, "tracks_per_event"), *const fake =
                                                                                find_named(run.figures, "fake");
  const Figure* const clone = find_named(run.figures, "clone");
  if (tracks == nullptr || fake == nullptr) return std::nullopt;
  const double genuine = 1 - *fake->value, share = genuine / (1 + genuine * (clone != nullptr ? *clone->value : 0));
  return Figure{"found_per_event", *tracks->value * share,
                scoring::Interval{tracks->interval->low * share, tracks->interval->high * share}, Better::kHigher};
}

}  // namespace

std::vector<verdict::Check> compare_physics(const Baseline& recorded, const Baseline& current, double sigmas,
                                            bool has_same_events) {
  std::vector<verdict::Check> checks;
  const auto judge = [&](const Change& change) {
    checks.push_back({"physics", change.name, change.loss <= sigmas, change.detail});
  };
  const bool has_efficiency = find_named(recorded.figures, "efficiency") != nullptr;
  for (const Figure& before : recorded.figures) {
    const Figure* const now = find_named(current.figures, before.name);
    // A figure with no better direction would fail an improvement, so it is judged only if there is no efficiency.
    if (has_efficiency && now != nullptr && now->better == Better::kNeither) continue;
    judge(compare_figure(before, now));
  }
  if (const auto before = found_per_event(recorded), now = found_per_event(current);
      has_same_events && recorded.paired.empty() && before && now)
    judge(compare_figure(*before, &*now));

  std::vector<Change> pulls;
  pulls.reserve(recorded.pulls.size());
  for (const Figure& before : recorded.pulls)
    pulls.push_back(compare_figure(before, find_named(current.pulls, before.name)));
  if (!pulls.empty()) checks.push_back(judge_family("pulls", "perigee", pulls, sigmas));
  judge_bins(recorded, current, sigmas, checks);
  for (const NamedCounts& before : recorded.paired) {
    const NamedCounts* const now = find_named(current.paired, before.name);
    if (has_same_events && now != nullptr) checks.push_back(judge_pairs(before, *now, sigmas));
  }
  return checks;
}

}  // namespace twintrack::regress
