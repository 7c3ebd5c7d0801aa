#include <nlohmann/json.hpp>

#include "io/base/messages.hpp"
#include "validation/diff/diff.hpp"

namespace twintrack::diff {
namespace {

std::string describe_location(const Difference& difference) {
  const ValueDifference& value = *difference.value;
  const std::string table = table_of(difference.dataset);
  std::string text = table.starts_with("stages/") ? "stage " + stage_name(table) : "table " + table;
  if (difference.event) text += fmt::format(", event {}", difference.event->id);
  if (difference.counts_rows()) return fmt::format("{}: {} rows against {}", text, value.a, value.b);
  if (difference.is_checksum()) return text + ": the checksums are unequal";
  text += fmt::format(", row {}, column {}", difference.event ? difference.event->row.value_or(value.row) : value.row,
                      difference.dataset.substr(difference.dataset.rfind('/') + 1));
  if (value.component) text += fmt::format("[{}]", *value.component);
  text += fmt::format(": {} against {}", value.a, value.b);
  return value.ulps ? fmt::format("{}, {} ULP apart", text, *value.ulps) : text;
}

std::string describe_changes(const TrackChanges& changes) {
  std::string text = fmt::format("tracks: {} lost, {} gained, {} with other hits, {} refitted, {} unchanged",
                                 changes.lost, changes.gained, changes.other_hits, changes.refitted, changes.same);
  if (changes.charge_flips > 0) text += fmt::format("; {} with the opposite charge", changes.charge_flips);
  if (changes.largest_pt_change == 0) return text;
  const double percent = 100 * changes.largest_pt_change;
  return fmt::format("{}; pT changes by up to {}%", text,
                     percent < 100 ? fmt::format("{:.2g}", percent) : fmt::format("{:.0f}", percent));
}

}  // namespace

std::string describe_first_difference(const Comparison& comparison) {
  const Difference* const first = comparison.first_located();
  if (first == nullptr) return "";
  std::string text = fmt::format("first in {}\n", describe_location(*first));
  if (!first->counts_rows() || !first->event) return text;
  for (const Difference& other : comparison.differences) {
    const bool is_beside = &other != first && table_of(other.dataset) == table_of(first->dataset) && other.value &&
                           other.event && other.event->index == first->event->index;
    if (is_beside && !other.is_checksum()) return fmt::format("{}   and in {}\n", text, describe_location(other));
  }
  return text;
}

std::string to_summary(const Comparison& comparison) {
  std::string text = fmt::format("{}: compared {} in {}\n", comparison.verdict(),
                                 io::counted(comparison.values, "value"), io::counted(comparison.datasets, "dataset"));
  if (comparison.ulp_limit && !comparison.identical()) {
    text += fmt::format("tolerant verdict, NOT bit identity: --ulp {} accepted {}, up to {} ULP apart\n",
                        *comparison.ulp_limit, io::counted(comparison.tolerated_values, "unequal value"),
                        comparison.largest_tolerated_ulps);
  }
  for (const std::string& message : comparison.incomplete) text += message + "\n";
  text += describe_first_difference(comparison);
  if (comparison.tracks) text += describe_changes(*comparison.tracks) + "\n";
  for (const std::string& warning : comparison.warnings) text += fmt::format("warning: {}\n", warning);
  return text;
}

std::string to_text(const Comparison& comparison) {
  constexpr std::size_t kMostListed = 12;
  const std::vector<Difference>& differences = comparison.differences;
  std::string text = to_summary(comparison);
  for (std::size_t i = 0; i < std::min(differences.size(), kMostListed); ++i) {
    text += fmt::format("  /{}: {}\n", differences[i].dataset, differences[i].cause);
  }
  if (differences.size() > kMostListed) text += fmt::format("  and {} more\n", differences.size() - kMostListed);
  return text;
}

std::string to_json(const Comparison& comparison) {
  using Json = nlohmann::ordered_json;
  Json report;
  report["verdict"] = comparison.verdict();
  report["datasets"] = comparison.datasets;
  report["values"] = comparison.values;
  if (comparison.ulp_limit) {
    report["ulp_limit"] = *comparison.ulp_limit;
    report["tolerated_values"] = comparison.tolerated_values;
    report["largest_tolerated_ulps"] = comparison.largest_tolerated_ulps;
  }
  report["incomplete"] = comparison.incomplete;
  report["warnings"] = comparison.warnings;
  if (const auto& changes = comparison.tracks) {
    Json& tracks = report["tracks"];
    tracks["lost"] = changes->lost;
    tracks["gained"] = changes->gained;
    tracks["other_hits"] = changes->other_hits;
    tracks["refitted"] = changes->refitted;
    tracks["unchanged"] = changes->same;
    tracks["charge_flips"] = changes->charge_flips;
    tracks["largest_pt_change"] = changes->largest_pt_change;
  }
  report["differences"] = Json::array();
  for (const Difference& difference : comparison.differences) {
    Json& entry = report["differences"].emplace_back();
    entry["dataset"] = difference.dataset;
    entry["cause"] = difference.cause;
    if (difference.dataset.starts_with("stages/")) entry["stage"] = stage_name(table_of(difference.dataset));
    if (difference.event) entry["event"] = difference.event->id;
    if (difference.event && difference.event->row) entry["row_in_event"] = *difference.event->row;
    if (!difference.value) continue;
    entry["row"] = difference.value->row;
    entry["component"] = difference.value->component.value_or(0);
    entry["a"] = difference.value->a;
    entry["b"] = difference.value->b;
    if (difference.value->ulps) entry["ulps"] = *difference.value->ulps;
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace twintrack::diff
