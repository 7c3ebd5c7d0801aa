#include <nlohmann/json.hpp>

#include "io/base/messages.hpp"
#include "validation/diff/diff.hpp"

namespace twintrack::diff {
namespace {

std::string describe_first_value(const Difference& difference) {
  const ValueDifference& value = *difference.value;
  std::string place;
  if (difference.event) place = fmt::format("event {}, ", difference.event->id);
  if (difference.event && difference.event->row) place += fmt::format("its row {}, ", *difference.event->row);
  return fmt::format("first in /{}, {}dataset row {}, component {}: {} against {}\n", difference.dataset, place,
                     value.row, value.component, value.a, value.b);
}

}  // namespace

std::string to_text(const Comparison& comparison) {
  constexpr std::size_t kMostListed = 12;
  const std::vector<Difference>& differences = comparison.differences;
  std::string text = fmt::format("{}: compared {} in {}\n", comparison.verdict(),
                                 io::counted(comparison.values, "value"), io::counted(comparison.datasets, "dataset"));
  for (const std::string& message : comparison.incomplete) text += message + "\n";
  const auto located =
      std::find_if(differences.begin(), differences.end(), [](const auto& d) { return d.value.has_value(); });
  if (located != differences.end()) text += describe_first_value(*located);
  for (std::size_t i = 0; i < std::min(differences.size(), kMostListed); ++i) {
    text += fmt::format("  /{}: {}\n", differences[i].dataset, differences[i].cause);
  }
  if (differences.size() > kMostListed) text += fmt::format("  and {} more\n", differences.size() - kMostListed);
  for (const std::string& warning : comparison.warnings) text += fmt::format("warning: {}\n", warning);
  return text;
}

std::string to_json(const Comparison& comparison) {
  using Json = nlohmann::json;
  Json report;
  report["verdict"] = comparison.verdict();
  report["datasets"] = comparison.datasets;
  report["values"] = comparison.values;
  report["incomplete"] = comparison.incomplete;
  report["warnings"] = comparison.warnings;
  report["differences"] = Json::array();
  for (const Difference& difference : comparison.differences) {
    Json& entry = report["differences"].emplace_back();
    entry["dataset"] = difference.dataset;
    entry["cause"] = difference.cause;
    if (difference.event) entry["event"] = difference.event->id;
    if (difference.event && difference.event->row) entry["row_in_event"] = *difference.event->row;
    if (!difference.value) continue;
    entry["row"] = difference.value->row;
    entry["component"] = difference.value->component;
    entry["a"] = difference.value->a;
    entry["b"] = difference.value->b;
  }
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace twintrack::diff
