// An Outcome as a checklist and as JSON.
#include <cmath>
#include <numeric>

#include "io/base/messages.hpp"
#include "validation/compare/compare.hpp"
#include "validation/scoring/spectra_json.hpp"

namespace twintrack::compare {
namespace {

using scoring::Json;

verdict::Check check_share(const char* name, std::uint64_t count, std::uint64_t total, const char* of, double limit) {
  const double share = count == 0 ? 0 : static_cast<double>(count) / static_cast<double>(total);
  return {"tracks", name, share <= limit,
          fmt::format("{} of {} {}, or {:.3g}%; the limit is {:g}%", count, total, of, 100 * share, 100 * limit)};
}

std::string describe_value(const ValueChanges& value) {
  if (value.unequal == 0) return "identical";
  return fmt::format("shift {:.2g} sigma{}, mean {:+.2g}, largest {:.3g}; {} of {} unequal, by up to {} ULP",
                     value.shift(), value.assumed_errors > 0 ? " (assumed)" : "", value.mean_pull(), value.largest_pull,
                     value.unequal, value.pairs, value.largest_ulps);
}

/// Describes the range of bins with the most significant excess of differing tracks. Returns "" if none differs.
std::string describe_map(const DifferenceMap& map) {
  constexpr double kSigmas = 4;  // high, as about a hundred ranges are tried
  const auto sum = [](const scoring::Spectrum& of, std::size_t first, std::size_t last) {
    return std::accumulate(of.counts.data() + first, of.counts.data() + last, 0.0);
  };
  const std::size_t bins = map.tracks.counts.size();
  const double all = sum(map.tracks, 0, bins), differing = sum(map.differing, 0, bins), share = differing / all;
  if (differing == 0) return {};
  std::string text = fmt::format("no clear pattern among {:.0f} of {:.0f} tracks", differing, all);
  double best = kSigmas;
  for (std::size_t first = 0; first < bins; ++first) {
    for (std::size_t last = first + 1; last <= bins && map.tracks.counts[first] > 0; ++last) {
      const double tracks = sum(map.tracks, first, last), own = sum(map.differing, first, last);
      const double variance = tracks * share * (1 - share) * (1 - tracks / all);
      if (!(variance > 0) || own < 3 || (own - share * tracks) / std::sqrt(variance) <= best) continue;
      best = (own - share * tracks) / std::sqrt(variance);
      text = fmt::format("from {:.3g} to {:.3g}, {:.0f} of {:.0f} tracks differ; elsewhere {:.0f} of {:.0f}",
                         map.tracks.edges[first], map.tracks.edges[last], own, tracks, differing - own, all - tracks);
    }
  }
  return text;
}

std::string describe_track(const WorstTrack& track) {
  std::vector<std::string> parts{fmt::format("event {}", track.event)};
  if (track.id_a) parts.push_back(fmt::format("track {} of A", *track.id_a));
  if (track.id_b) parts.push_back(fmt::format("track {} of B", *track.id_b));
  parts.push_back(io::counted(track.hits, "hit"));
  for (const auto& [name, value] : {std::pair("pt", track.pt), {"eta", track.eta}, {"phi", track.phi}}) {
    if (!std::isnan(value)) parts.push_back(fmt::format("{} {:.3g}", name, value));
  }
  return fmt::format("{}{}{}", io::join(parts), track.detail.empty() ? "" : ": ", track.detail);
}

Json value_json(const ValueChanges& value) {
  Json json;
  json["pairs"] = value.pairs;
  json["unequal"] = value.unequal;
  json["beyond_rounding"] = value.beyond_rounding;
  json["assumed_errors"] = value.assumed_errors;
  json["shift"] = value.shift();
  json["mean_pull"] = value.mean_pull();
  json["largest_pull"] = value.largest_pull;
  json["largest_ulps"] = value.largest_ulps;
  json["pulls"] = scoring::spectrum_json(value.pulls);
  return json;
}

Json track_json(const WorstTrack& track) {
  Json json;
  json["event"] = track.event;
  json["track_a"] = track.id_a ? Json(*track.id_a) : Json();
  json["track_b"] = track.id_b ? Json(*track.id_b) : Json();
  json["hits"] = track.hits;
  json["pt"] = track.pt;
  json["eta"] = track.eta;
  json["phi"] = track.phi;
  json["detail"] = track.detail;
  return json;
}

}  // namespace

std::vector<verdict::Check> check_thresholds(const Outcome& outcome) {
  const Thresholds& limits = outcome.thresholds;
  std::vector<verdict::Check> checks{
      check_share("lost", outcome.only_a, outcome.paired + outcome.only_a, "in A", limits.max_lost),
      check_share("gained", outcome.only_b, outcome.paired + outcome.only_b, "in B", limits.max_gained),
      check_share("changed", outcome.changed, outcome.paired, "pairs have other hits", limits.max_changed)};
  for (const ValueChanges& value : outcome.values) {
    checks.push_back({"value", io::name_of_value(value.position),
                      value.shift() <= limits.max_shift || value.beyond_rounding == 0, describe_value(value)});
  }
  return checks;
}

verdict::Checklist to_checklist(const Outcome& outcome) {
  constexpr std::array kMeanings{"the same tracks with the same bits", "the same tracks within rounding",
                                 "within the thresholds", "beyond the thresholds"};
  const Grade grade = outcome.grade(), required = outcome.thresholds.required;
  verdict::Checklist list{
      "twintrack compare",
      {{outcome.verdict(), kMeanings[static_cast<std::size_t>(grade)]},
       {"A", outcome.paths[0]},
       {"B", outcome.paths[1]},
       {"paired", fmt::format("{} in {}", io::counted(outcome.paired, "track"), io::counted(outcome.events, "event"))}},
      check_thresholds(outcome),
      outcome.warnings};
  if (required < Grade::kCompatible) {
    list.checks.push_back(
        {"verdict", kGradeNames[static_cast<std::size_t>(required)], grade <= required, "is required"});
  }
  for (const std::string& gap : outcome.incomplete) list.checks.push_back({"events", "complete", false, gap});
  for (const DifferenceMap& map : outcome.maps) {
    if (const std::string text = describe_map(map); !text.empty())
      list.findings.push_back(fmt::format("in {}: {}", map.tracks.name, text));
  }
  for (std::size_t change = 0; change < kChangeNames.size(); ++change) {
    for (const WorstTrack& track : outcome.worst[change])
      list.findings.push_back(fmt::format("{}: {}", kChangeNames[change], describe_track(track)));
  }
  return list;
}

std::string to_json(const Outcome& outcome) {
  Json json;
  json["verdict"] = outcome.verdict();
  json["passed"] = outcome.passes();
  json["a"] = outcome.paths[0];
  json["b"] = outcome.paths[1];
  json["events"] = outcome.events;
  json["paired"] = outcome.paired;
  json["only_a"] = outcome.only_a;
  json["only_b"] = outcome.only_b;
  json["changed"] = outcome.changed;
  json["shifted"] = outcome.shifted;
  json["unequal"] = outcome.unequal;
  json["incomplete"] = outcome.incomplete;
  json["warnings"] = outcome.warnings;
  json["parameters"] = Json::object();
  for (const ValueChanges& value : outcome.values)
    json["parameters"][io::name_of_value(value.position)] = value_json(value);
  for (std::size_t change = 0; change < kChangeNames.size(); ++change) {
    Json& tracks = json["worst"][kChangeNames[change]] = Json::array();
    for (const WorstTrack& track : outcome.worst[change]) tracks.push_back(track_json(track));
  }
  for (const DifferenceMap& map : outcome.maps) {
    Json& bins = json["bins"][map.tracks.name];
    bins["edges"] = map.tracks.edges;
    bins["tracks"] = map.tracks.counts;
    bins["differing"] = map.differing.counts;
  }
  json["spectra_a"] = scoring::spectra_json(outcome.spectra[0]);
  json["spectra_b"] = scoring::spectra_json(outcome.spectra[1]);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace twintrack::compare
