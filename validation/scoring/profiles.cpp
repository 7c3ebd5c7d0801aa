#include <algorithm>
#include <array>
#include <utility>

#include "shared/core/errors.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::scoring {
namespace {

constexpr std::array kProfiles{Profile{"its", 1.0, 4, 7, 0.2, 0.9},
                               Profile{"tpc", 0.9, 10, 70, 0.1, 0.9, Rule::kAlice, Part::kChamber},
                               Profile{"mpd", 0.9, 10, 20, 0.1, 1.2, Rule::kAlice, Part::kChamber},
                               Profile{"pixel", 0.75, 3, 4, 1.0, 9},
                               Profile{"barrel", 0.75, 5, 7, 1.0, 9},
                               Profile{"whole", 0.75, 3, 7, 0.2, 3},
                               Profile{"its-tpc", 0.9, 10, 70, 0.2, 0.9, Rule::kAlice, Part::kBoth}};

using MethodProfile = std::pair<std::string_view, std::string_view>;
constexpr std::array<MethodProfile, 6> kProfileOfMethod{{{"its", "its"},
                                                         {"tpc", "tpc"},
                                                         {"gbts", "pixel"},
                                                         {"triplets", "pixel"},
                                                         {"ckf", "whole"},
                                                         {"its-tpc", "its-tpc"}}};

constexpr std::array kRuleNames{"alice", "acts", "trackml"};

}  // namespace

JudgedLayers Profile::judged_layers(const Detector& detector) const {
  const auto silicon = static_cast<Index>(detector.layers.size());
  if (silicon == 0 || !detector.chamber.exists()) return {{0, kNone}};
  if (part == Part::kBoth) return {{0, kNone}, silicon};
  return {part == Part::kChamber ? Range{silicon, kNone} : Range{0, silicon}};
}

std::vector<std::string> rule_names() { return {kRuleNames.begin(), kRuleNames.end()}; }

std::string rule_name(Rule rule) { return kRuleNames.at(static_cast<std::size_t>(rule)); }

Rule find_rule(std::string_view name) {
  for (std::size_t i = 0; i < kRuleNames.size(); ++i) {
    if (name == kRuleNames[i]) return static_cast<Rule>(i);
  }
  throw InputError("unknown matching rule '" + std::string(name) + "'; choose one of alice, acts, trackml");
}

std::vector<std::string> profile_names() {
  std::vector<std::string> names;
  names.reserve(kProfiles.size());
  for (const Profile& profile : kProfiles) names.emplace_back(profile.name);
  return names;
}

const Profile& find_profile(std::string_view name) {
  std::string known;
  for (const Profile& profile : kProfiles) {
    if (profile.name == name) return profile;
    known.append(known.empty() ? "" : ", ").append(profile.name);
  }
  throw InputError("unknown scoring profile '" + std::string(name) + "'; choose one of " + known);
}

Profile default_profile(std::string_view method, const Detector& detector) {
  const auto barrels = static_cast<std::uint32_t>(std::ranges::count(detector.layers, false, &Layer::is_disc));
  const auto rows = static_cast<std::uint32_t>(detector.chamber.rows.size());
  if (method.empty() && rows > 0) method = barrels > 0 ? "its-tpc" : "tpc";
  if (method.empty() && barrels == detector.layers.size()) method = "its";
  if (method.empty()) method = barrels >= find_profile("whole").min_layers ? "ckf" : "gbts";
  const auto* const known = std::ranges::find(kProfileOfMethod, method, &MethodProfile::first);
  if (known == kProfileOfMethod.end())
    throw InputError("the method '" + std::string(method) + "' has no default scoring profile");

  Profile profile = find_profile(known->second);
  if (profile.part == Part::kSilicon) {
    if (barrels >= 3) profile.min_layers = std::min(profile.min_layers, barrels);
  } else if (rows > 0 && rows < profile.min_layers) {
    if (profile.part == Part::kChamber) profile = find_profile("mpd");
    profile.min_layers = std::min(profile.min_layers, (rows + 1) / 2);
  }
  profile.min_hits = std::min(profile.min_hits, profile.min_layers);
  return profile;
}

}  // namespace twintrack::scoring
