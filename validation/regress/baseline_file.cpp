// A baseline as JSON.
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <memory>
#include <nlohmann/json.hpp>
#include <sstream>

#include <fmt/ranges.h>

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

/// Reads a member and checks its type. The JSON library's own message would not name the key, and it would wrap a
/// negative count around.
template <class T>
T member(const Json& object, const char* key) {
  const Json& value = object.at(key);
  constexpr bool kIsText = std::is_same_v<T, std::string>, kIsCount = std::is_integral_v<T>;
  if (kIsText ? value.is_string() : kIsCount ? value.is_number_unsigned() : value.is_number()) return value.get<T>();
  io::refuse("'{}' must be {}, not {}", key,
             kIsText    ? "text"
             : kIsCount ? "a whole number from 0"
                        : "a number",
             io::quote(value.dump(-1, ' ', false, Json::error_handler_t::replace)));
}

/// Limits the depth while parsing, as copying and printing a JSON value are recursive and could overflow the stack.
bool refuse_deep_nesting(int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
  constexpr int kMostDepth = 16;
  if (depth > kMostDepth) io::refuse("not a baseline: it is nested deeper than the limit of {}", kMostDepth);
  return true;
}

/// Reads a list of counts. It is stored as a string, so that it takes one line of the committed file.
std::vector<std::uint64_t> counts_from(const Json& object, const char* key) {
  const auto text = member<std::string>(object, key);
  std::istringstream words(text);
  std::vector<std::uint64_t> counts;
  for (std::uint64_t count = 0; words >> count;) counts.push_back(count);
  if (!words.eof() || text.find('-') != std::string::npos) io::refuse("'{}' must be a list of counts", key);
  return counts;
}

std::vector<scoring::Figure> figures_from(const Json& json) {
  std::vector<scoring::Figure> figures;
  for (const auto& [name, figure] : json.items()) {
    figures.push_back({name, member<double>(figure, "value"),
                       scoring::Interval{member<double>(figure, "low"), member<double>(figure, "high")}});
  }
  return figures;
}

Json figures_json(const std::vector<scoring::Figure>& figures) {
  Json json = Json::object();
  for (const scoring::Figure& figure : figures) {
    Json& entry = json[figure.name];
    entry["value"] = *figure.value;
    entry["low"] = figure.interval->low;
    entry["high"] = figure.interval->high;
  }
  return json;
}

void read_counts(const Json& json, Baseline& baseline) {
  const Json bins = json.value("bins", Json::object()), paired = json.value("paired", Json::object());
  for (const auto& [name, entry] : bins.items()) {
    const std::vector<std::uint64_t> passed = counts_from(entry, "passed"), total = counts_from(entry, "total");
    if (!std::ranges::equal(passed, total, std::less_equal()))
      io::refuse("the counts of '{}' do not fit each other", name);
    BinnedShares& own = baseline.bins.emplace_back(BinnedShares{name});
    own.shares.resize(total.size());
    for (std::size_t i = 0; i < total.size(); ++i) own.shares[i] = {passed[i], total[i]};
  }
  for (const auto& [name, entry] : paired.items()) {
    const std::vector<std::uint64_t> sums = counts_from(paired, name.c_str());
    if (sums.size() != scoring::PairedCounts::kGroups)
      io::refuse("'{}' must have {} counts", name, scoring::PairedCounts::kGroups);
    std::ranges::copy(sums, baseline.paired.emplace_back(NamedCounts{name}).counts.sums.begin());
  }
}

Baseline baseline_from(const Json& json) {
  if (!json.is_object() || json.value("format", "") != kBaselineFormat) {
    io::refuse("not a baseline: its key 'format' must be '{}'", kBaselineFormat);
  }
  if (const auto version = member<double>(json, "format_version"); version != kBaselineVersion) {
    io::refuse("has format version {}, but this build reads version {}; use a newer twintrack", version,
               kBaselineVersion);
  }
  Baseline baseline;
  baseline.method = member<std::string>(json, "method");
  baseline.build = member<std::string>(json, "build");
  baseline.device = member<std::string>(json, "device");
  baseline.input_checksum = member<std::string>(json, "input_checksum");
  baseline.detector_checksum = member<std::string>(json, "detector_checksum");
  json.at("settings").get_to(baseline.settings);

  const Json& rules = json.at("scoring");
  scoring::Profile& profile = baseline.profile = scoring::find_profile(member<std::string>(rules, "profile"));
  profile.rule = scoring::find_rule(member<std::string>(rules, "matching"));
  profile.purity = member<double>(rules, "purity");
  profile.min_hits = member<std::uint32_t>(rules, "min_hits");
  profile.min_layers = member<std::uint32_t>(rules, "min_layers");
  profile.min_pt = member<double>(rules, "min_pt");
  profile.max_eta = member<double>(rules, "max_eta");

  baseline.figures = figures_from(json.at("figures"));
  baseline.pulls = figures_from(json.value("pulls", Json::object()));
  read_counts(json, baseline);
  for (const auto& [name, table] : json.at("tables").items()) {
    TableFingerprint& print =
        baseline.tables.emplace_back(TableFingerprint{name, member<std::uint64_t>(table, "rows")});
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

  json["figures"] = figures_json(baseline.figures);
  json["pulls"] = figures_json(baseline.pulls);
  for (const BinnedShares& bins : baseline.bins) {
    std::vector<std::uint64_t> passed(bins.shares.size()), total(bins.shares.size());
    std::ranges::transform(bins.shares, passed.begin(), &scoring::Share::passed);
    std::ranges::transform(bins.shares, total.begin(), &scoring::Share::total);
    json["bins"][bins.name]["passed"] = fmt::format("{}", fmt::join(passed, " "));
    json["bins"][bins.name]["total"] = fmt::format("{}", fmt::join(total, " "));
  }
  for (const NamedCounts& own : baseline.paired)
    json["paired"][own.name] = fmt::format("{}", fmt::join(own.counts.sums, " "));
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
    return baseline_from(Json::parse(file.get(), refuse_deep_nesting));
  } catch (const Json::exception& error) {
    const std::string_view cause = error.what();
    io::refuse("{}: not a readable baseline: {}", path, cause.substr(cause.find("] ") + 2));
  } catch (const InputError& error) {
    io::refuse("{}: {}", path, error.what());
  }
}

}  // namespace twintrack::regress
