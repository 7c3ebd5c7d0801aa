#include <fmt/core.h>

#include "validation/scoring/figures.hpp"
#include "validation/scoring/spectra_json.hpp"

namespace twintrack::scoring {
namespace {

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

bool is_empty(const Bin& bin) { return bin.tracks == 0 && bin.efficiency.total == 0 && bin.turn_on.total == 0; }

Json core_json(const Distribution& of) { return estimate_json(of.core_width(), of.core_width_interval()); }

std::string species_name(std::int64_t pdg) {
  static const std::map<std::int64_t, const char*> kNames{{0, "unknown"}, {11, "electron"}, {13, "muon"},
                                                          {211, "pion"},  {321, "kaon"},    {2212, "proton"}};
  return kNames.contains(pdg) ? kNames.at(pdg) : std::to_string(pdg);
}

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
  json["turn_on"] = share_json(bin.turn_on);
  json["pt_core_width"] = core_json(bin.pt_residual);
  json["d0_core_width_mm"] = core_json(bin.d0_residual);
  json["z0_core_width_mm"] = core_json(bin.z0_residual);
  return json;
}

Json axis_json(const Axis& axis) {
  Json bins = Json::array();
  for (std::size_t i = 0; i < axis.bins.size(); ++i) {
    if (!is_empty(axis.bins[i])) bins.push_back(bin_json(axis, i));
  }
  return bins;
}

std::string number_text(std::optional<double> value, const char* format = "{:.4f}") {
  return value ? fmt::format(fmt::runtime(format), *value) : "-";
}

std::string estimate_text(std::optional<double> value, std::optional<Interval> interval) {
  return number_text(value) +
         (value && interval ? fmt::format(" [{:.4f}, {:.4f}]", interval->low, interval->high) : "");
}

std::string share_text(const Share& share) { return estimate_text(share.value(), share.interval()); }

std::string range_text(const Axis& axis, std::size_t bin) {
  return bin + 1 == axis.bins.size() ? "outside or unknown"
                                     : fmt::format("{:.4g} to {:.4g}", axis.edges[bin], axis.edges[bin + 1]);
}

std::string errors_text(const char* title, const Names& names, const Errors& parameters) {
  constexpr const char* kRow = "{:<24}{:<12}{:<12}{:<12}{:<12}{:<11}{:<12}{:<12}{}\n";
  std::string rows;
  for (unsigned i = 0; i < kParameterCount; ++i) {
    const Distribution &residual = parameters[i].residual(), &pull = parameters[i].pull();
    if (residual.count() == 0) continue;
    rows += fmt::format(kRow, names[i], number_text(residual.mean(), "{:.2g}"), number_text(residual.width(), "{:.3g}"),
                        number_text(pull.mean(), "{:.2f}"), number_text(pull.width(), "{:.2f}"),
                        number_text(pull.core_width(), "{:.2f}"), number_text(parameters[i].pull_tails().value()),
                        number_text(residual.core_width(), "{:.3g}"), number_text(residual.tails().value()));
  }
  if (rows.empty()) return rows;
  return fmt::format("\n{}{}",
                     fmt::format(kRow, title, "bias", "resolution", "pull mean", "pull width", "pull core",
                                 "pull tails", "core width", "tails"),
                     rows);
}

std::string missed_text(const std::map<std::string, std::uint64_t>& by_stage) {
  std::string text = by_stage.empty() ? "" : "\nmissed particles, by what lost them\n";
  for (const auto& [stage, count] : by_stage) text += fmt::format("  {:<22}{}\n", stage, count);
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
    entry["median"] = value_or_null(errors.residual().median());
    entry["core_width"] = value_or_null(errors.residual().core_width());
    entry["tails"] = value_or_null(errors.residual().tails().value());
    entry["pull_tails"] = value_or_null(errors.pull_tails().value());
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
         errors_text("perigee", kPerigeeNames, score.perigee) + missed_text(score.missed_by_stage);
}

std::string bins_to_text(const Score& score) {
  constexpr const char* kRow = "{:<20}{:>9}{:>9}  {:<25}{:<25}{}\n";
  std::string text;
  for (const Axis& axis : score.axes) {
    text += "\n" + fmt::format(kRow, axis.name, "findable", "tracks", "efficiency", "fake", "cloned");
    for (std::size_t i = 0; i < axis.bins.size(); ++i) {
      const Bin& bin = axis.bins[i];
      if (is_empty(bin)) continue;
      // Below the cut on pT, the particles that fail only that cut stand in brackets.
      const bool is_below_cut = bin.efficiency.total == 0 && bin.turn_on.total > 0;
      text += fmt::format(kRow, range_text(axis, i),
                          is_below_cut ? fmt::format("({})", bin.turn_on.total) : std::to_string(bin.efficiency.total),
                          bin.tracks, share_text(is_below_cut ? bin.turn_on : bin.efficiency), share_text(bin.fake),
                          share_text(bin.cloned));
    }
  }
  constexpr const char* kShortRow = "{:<20}{:>9}  {}\n";
  if (score.secondary_efficiency.total > 0)
    text += fmt::format("\n{}", fmt::format(kShortRow, "secondaries, r [mm]", "findable", "efficiency"));
  for (std::size_t i = 0; i < score.secondaries.bins.size(); ++i) {
    const Share& found = score.secondaries.bins[i].efficiency;
    if (found.total > 0)
      text += fmt::format(kShortRow, range_text(score.secondaries, i), found.total, share_text(found));
  }
  constexpr const char* kSpeciesRow = "{:<20}{:>9}  {:<25}{:<12}{}\n";
  if (!score.species.empty())
    text += fmt::format("\n{}",
                        fmt::format(kSpeciesRow, "species", "findable", "efficiency", "pT median", "pT core width"));
  for (const auto& [pdg, own] : score.species) {
    text += fmt::format(kSpeciesRow, species_name(pdg), own.efficiency.total, share_text(own.efficiency),
                        number_text(own.pt_residual.median()), number_text(own.pt_residual.core_width()));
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
  json["missing_events"] = score.missing_events;
  for (const Axis& axis : score.axes) json["bins"][axis.name] = axis_json(axis);
  json["secondaries"] = axis_json(score.secondaries);
  json["species"] = Json::object();
  for (const auto& [pdg, own] : score.species) {
    Json& entry = json["species"][species_name(pdg)];
    entry["efficiency"] = share_json(own.efficiency);
    entry["pt_median"] = value_or_null(own.pt_residual.median());
    entry["pt_core_width"] = core_json(own.pt_residual);
  }
  if (!score.missed_by_stage.empty()) json["missed"] = score.missed_by_stage;
  json["spectra"] = spectra_json(score.spectra);
  json["parameters"] = errors_json(kParameterNames, score.parameters);
  json["perigee"] = errors_json(kPerigeeNames, score.perigee);
  return json.dump(2) + '\n';
}

}  // namespace twintrack::scoring
