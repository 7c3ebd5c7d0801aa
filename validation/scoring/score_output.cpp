#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "validation/scoring/figures.hpp"

namespace twintrack::scoring {
namespace {

using Json = nlohmann::ordered_json;

using Names = std::array<const char*, kParameterCount>;
using Errors = std::array<ParameterErrors, kParameterCount>;

constexpr Names kParameterNames{"y_mm", "z_mm", "sin_phi", "tan_lambda", "q_over_pt"};
constexpr Names kPerigeeNames{"d0_mm", "z0_mm", "phi", "theta", "q_over_p"};

Json value_or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

Json estimate_json(std::optional<double> value, std::optional<Interval> interval) {
  if (!value || !interval) return {};
  Json json;
  json["value"] = *value;
  json["low"] = interval->low;
  json["high"] = interval->high;
  return json;
}

Json share_json(const Share& share) {
  Json json = estimate_json(share.value(), share.interval());
  if (json.is_null()) return json;
  json["passed"] = share.passed;
  json["total"] = share.total;
  return json;
}

bool is_empty(const Bin& bin) { return bin.tracks == 0 && bin.efficiency.total == 0; }

Json bin_json(const Axis& axis, std::size_t i) {
  const Bin& bin = axis.bins[i];
  const bool is_outside = i + 1 == axis.bins.size();
  Json json;
  json["from"] = is_outside ? Json() : Json(axis.edges[i]);
  json["to"] = is_outside ? Json() : Json(axis.edges[i + 1]);
  json["tracks"] = bin.tracks;
  json["efficiency"] = share_json(bin.efficiency);
  json["fake"] = share_json(bin.fake);
  json["cloned"] = share_json(bin.cloned);
  json["pt_resolution"] = estimate_json(bin.pt_residual.width(), bin.pt_residual.width_interval());
  return json;
}

std::string number_text(std::optional<double> value, const char* format = "{:.4f}") {
  return value ? fmt::format(fmt::runtime(format), *value) : "-";
}

std::string estimate_text(std::optional<double> value, std::optional<Interval> interval) {
  return number_text(value) +
         (value && interval ? fmt::format(" [{:.4f}, {:.4f}]", interval->low, interval->high) : "");
}

std::string errors_text(const char* title, const Names& names, const Errors& parameters) {
  if (parameters.front().residual().count() == 0) return {};
  constexpr const char* kRow = "{:<24}{:<12}{:<12}{:<12}{:<12}{}\n";
  std::string text = "\n" + fmt::format(kRow, title, "bias", "resolution", "pull mean", "pull width", "pull core");
  for (unsigned i = 0; i < kParameterCount; ++i) {
    const ParameterErrors& errors = parameters[i];
    text += fmt::format(kRow, names[i], number_text(errors.residual().mean(), "{:.2g}"),
                        number_text(errors.residual().width(), "{:.3g}"), number_text(errors.pull().mean(), "{:.2f}"),
                        number_text(errors.pull().width(), "{:.2f}"), number_text(errors.pull_core_width(), "{:.2f}"));
  }
  return text;
}

Json errors_json(const Names& names, const Errors& parameters) {
  Json json;
  for (unsigned i = 0; i < kParameterCount; ++i) {
    const ParameterErrors& errors = parameters[i];
    Json& entry = json[names[i]];
    entry["tracks"] = errors.residual().count();
    entry["bias"] = value_or_null(errors.residual().mean());
    entry["resolution"] = value_or_null(errors.residual().width());
    entry["pull_mean"] = value_or_null(errors.pull().mean());
    entry["pull_width"] = value_or_null(errors.pull().width());
    entry["pull_core_width"] = value_or_null(errors.pull_core_width());
    entry["pull_counts"] = errors.pull_counts();
  }
  return json;
}

}  // namespace

std::string to_text(const Score& score) {
  std::string text =
      fmt::format("profile {}, matching {}:\n  {}\n  {}\n", score.profile.name, rule_name(score.profile.rule),
                  describe_matching(score.profile), describe_findable(score.profile));
  for (const Figure& figure : figures_of(score)) {
    text += fmt::format(
        "{:<24}{}\n", figure.name,
        figure.is_count ? number_text(figure.value, "{:.0f}") : estimate_text(figure.value, figure.interval));
  }
  return text + errors_text("innermost state", kParameterNames, score.parameters) +
         errors_text("perigee", kPerigeeNames, score.perigee);
}

std::string bins_to_text(const Score& score) {
  constexpr const char* kRow = "{:<20}{:>9}{:>9}  {:<25}{:<25}{}\n";
  const auto share_text = [](const Share& share) { return estimate_text(share.value(), share.interval()); };
  std::string text;
  for (const Axis& axis : score.axes) {
    text += "\n" + fmt::format(kRow, axis.name, "findable", "tracks", "efficiency", "fake", "cloned");
    for (std::size_t i = 0; i < axis.bins.size(); ++i) {
      const Bin& bin = axis.bins[i];
      if (is_empty(bin)) continue;
      const std::string range = i + 1 == axis.bins.size()
                                    ? "outside or unknown"
                                    : fmt::format("{:.3g} to {:.3g}", axis.edges[i], axis.edges[i + 1]);
      text += fmt::format(kRow, range, bin.efficiency.total, bin.tracks, share_text(bin.efficiency),
                          share_text(bin.fake), share_text(bin.cloned));
    }
  }
  return text;
}

std::string to_json(const Score& score) {
  const Profile& profile = score.profile;
  Json json, intervals = Json::object();
  json["profile"] = profile.name;
  json["matching"] = rule_name(profile.rule);
  json["rules"] = std::vector{describe_matching(profile), describe_findable(profile)};
  for (const Figure& figure : figures_of(score)) {
    json[figure.name] = figure.is_count ? Json(static_cast<std::uint64_t>(*figure.value)) : value_or_null(figure.value);
    if (figure.interval) intervals[figure.name] = std::vector{figure.interval->low, figure.interval->high};
  }
  json["intervals"] = intervals;
  for (const Axis& axis : score.axes) {
    Json& bins = json["bins"][axis.name] = Json::array();
    for (std::size_t i = 0; i < axis.bins.size(); ++i) {
      if (!is_empty(axis.bins[i])) bins.push_back(bin_json(axis, i));
    }
  }
  json["parameters"] = errors_json(kParameterNames, score.parameters);
  json["perigee"] = errors_json(kPerigeeNames, score.perigee);
  return json.dump(2) + '\n';
}

}  // namespace twintrack::scoring
