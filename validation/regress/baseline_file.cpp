// A baseline as JSON.
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>

#include "io/base/messages.hpp"
#include "validation/regress/baseline.hpp"

namespace twintrack::regress {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kBaselineFormat = "twintrack-baseline";
constexpr int kBaselineVersion = 1;

std::uint64_t parse_checksum(const std::string& text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  if (error != std::errc() || end != text.data() + text.size()) io::refuse("{} is not a checksum", io::quote(text));
  return value;
}

Baseline baseline_from(const Json& json) {
  if (!json.is_object() || json.value("format", "") != kBaselineFormat) {
    io::refuse("not a baseline: its key 'format' must be '{}'", kBaselineFormat);
  }
  if (json.at("format_version") != kBaselineVersion) {
    io::refuse("has format version {}, but this build reads version {}; use a newer twintrack",
               json.at("format_version").dump(), kBaselineVersion);
  }
  Baseline baseline;
  json.at("method").get_to(baseline.method);
  json.at("build").get_to(baseline.build);
  json.at("device").get_to(baseline.device);
  json.at("input_checksum").get_to(baseline.input_checksum);
  json.at("detector_checksum").get_to(baseline.detector_checksum);
  json.at("settings").get_to(baseline.settings);

  const Json& rules = json.at("scoring");
  scoring::Profile& profile = baseline.profile = scoring::find_profile(rules.at("profile").get<std::string>());
  profile.rule = scoring::find_rule(rules.at("matching").get<std::string>());
  rules.at("purity").get_to(profile.purity);
  rules.at("min_hits").get_to(profile.min_hits);
  rules.at("min_layers").get_to(profile.min_layers);
  rules.at("min_pt").get_to(profile.min_pt);
  rules.at("max_eta").get_to(profile.max_eta);

  for (const auto& [name, figure] : json.at("figures").items()) {
    baseline.figures.push_back({name, figure.at("value").get<double>(),
                                scoring::Interval{figure.at("low").get<double>(), figure.at("high").get<double>()}});
  }
  for (const auto& [name, table] : json.at("tables").items()) {
    TableFingerprint& print =
        baseline.tables.emplace_back(TableFingerprint{name, table.at("rows").get<std::uint64_t>()});
    for (const Json& checksum : table.at("checksums"))
      print.checksums.push_back(parse_checksum(checksum.get<std::string>()));
  }
  return baseline;
}

}  // namespace

std::string to_json(const Baseline& baseline) {
  Json json;
  json["format"] = kBaselineFormat;
  json["format_version"] = kBaselineVersion;
  json["method"] = baseline.method;
  json["build"] = baseline.build;
  json["device"] = baseline.device;
  json["input_checksum"] = baseline.input_checksum;
  json["detector_checksum"] = baseline.detector_checksum;

  Json rules;
  rules["profile"] = baseline.profile.name;
  rules["matching"] = scoring::rule_name(baseline.profile.rule);
  rules["purity"] = baseline.profile.purity;
  rules["min_hits"] = baseline.profile.min_hits;
  rules["min_layers"] = baseline.profile.min_layers;
  rules["min_pt"] = baseline.profile.min_pt;
  rules["max_eta"] = baseline.profile.max_eta;
  json["scoring"] = rules;

  json["figures"] = Json::object();
  for (const scoring::Figure& figure : baseline.figures) {
    Json& entry = json["figures"][figure.name];
    entry["value"] = *figure.value;
    entry["low"] = figure.interval->low;
    entry["high"] = figure.interval->high;
  }
  for (const TableFingerprint& table : baseline.tables) {
    Json& entry = json["tables"][table.name];
    entry["rows"] = table.rows;
    for (const std::uint64_t checksum : table.checksums) entry["checksums"].push_back(fmt::format("{:016x}", checksum));
  }
  json["settings"] = baseline.settings;
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Baseline load_baseline(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) io::refuse("{}: cannot open: {}; --record writes a baseline", path, std::strerror(errno));
  try {
    return baseline_from(Json::parse(file.get()));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    io::refuse("{}: not a readable baseline: {}", path, cause.substr(cause.find("] ") + 2));
  } catch (const InputError& error) {
    io::refuse("{}: {}", path, error.what());
  }
}

}  // namespace twintrack::regress
