#include "io/csv/column_names.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "io/csv/units.hpp"

namespace twintrack::io {
namespace {

/// Stands for every name that `numbers_events` accepts.
constexpr std::string_view kAnyEventNumber = "event number";

/// Other programs' names for our columns. If a file has several for one column, the earliest here wins.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"tx", "x"},
    {"ty", "y"},
    {"tz", "z"},
    {"event_id", "event"},
    {"eventid", "event"},
    {kAnyEventNumber, "event"},
    {"entry", "event"},
    {"hitid", "hit_id"},
    {"layerid", "layer_id"},
    {"volumeid", "volume_id"},
    {"moduleid", "module_id"},
    {"particleid", "particle_id"},
    {"trackid", "track_id"},
    {"track_nr", "track_id"},
    {"chi2sum", "chi2"},
    {"measurementid", "measurement_id"},
    {"particle_type", "pdg"},
    {"charge", "q"},
    {"b_r", "br"},
    {"b_x", "bx"},
    {"b_y", "by"},
    {"b_z", "bz"},
    {"bz", "field"},
};

/// Whether a column's name suggests event numbers, such as evt, iEvent, event_nr or EventNumber.
bool numbers_events(std::string name) {
  std::erase_if(name, [](char c) { return c == '_' || c == '.' || c == '#'; });
  std::string_view rest = name;
  if (rest.find_first_of("fin") == 0) rest.remove_prefix(1);
  for (const std::string_view stem : {"event", "evt", "ev"}) {
    if (!rest.starts_with(stem)) continue;
    for (const std::string_view ending : {"", "id", "idx", "index", "no", "nr", "num", "number"}) {
      if (rest.substr(stem.size()) == ending) return true;
    }
  }
  return false;
}

/// Whether a field ends in a type code, as the leaves of a ROOT tree do: "x/F".
bool has_root_type(std::string_view field) {
  return field.size() > 2 && field[field.size() - 2] == '/' &&
         std::string_view("BbCDdFfGgIiLlOSs").find(field.back()) != std::string_view::npos;
}

std::string without_spaces(std::string_view text) {
  std::string rest(text);
  std::erase(rest, ' ');
  return rest;
}

/// Takes the unit off "x [cm]" or "x (cm)".
std::string cut_bracketed_unit(std::string& name) {
  const std::size_t open = name.ends_with(']') ? name.find('[') : name.ends_with(')') ? name.find('(') : name.npos;
  if (open == name.npos) return {};
  std::string unit = without_spaces(name.substr(open + 1, name.size() - open - 2));
  name.resize(open);
  return unit;
}

/// Takes the unit off "x/cm", "x_cm" or "x cm". A single letter needs the slash, as x_t or x_g mean something else.
std::string cut_trailing_unit(std::string& name) {
  for (std::size_t at = name.find_first_of("/_ "); at != name.npos; at = name.find_first_of("/_ ", at + 1)) {
    constexpr std::size_t kLongestUnit = 12;
    if (at == 0 || name.size() - at > kLongestUnit) continue;
    std::string unit = without_spaces(name.substr(at + 1));
    if ((unit.size() < 2 && name[at] != '/') || !is_known_unit(unit)) continue;
    name.resize(at);
    return unit;
  }
  return {};
}

/// How well a field matches a column's name. The smallest Claim is the best.
struct Claim {
  bool has_unknown_unit = false;
  std::size_t synonym = 0;  ///< its position in kSynonyms, from 1
  bool has_trailing_unit = false;

  auto operator<=>(const Claim&) const = default;
};

std::pair<CsvColumn, Claim> name_column(std::string_view field, bool may_have_type,
                                        const std::vector<std::string>& required) {
  CsvColumn column{lower_case(field), std::string(field)};
  std::string& name = column.name;
  Claim claim;
  if (may_have_type && has_root_type(field)) name.resize(name.size() - 2);
  column.unit = cut_bracketed_unit(name);
  claim.has_unknown_unit = !column.unit.empty() && !is_known_unit(column.unit);
  if (column.unit.empty() && !numbers_events(name)) {
    column.unit = cut_trailing_unit(name);
    claim.has_trailing_unit = !column.unit.empty();
  }
  name = std::string(trimmed(name));
  std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-'; }, '_');
  for (std::size_t i = 0; i < std::size(kSynonyms); ++i) {
    const auto& [other, ours] = kSynonyms[i];
    const bool is_it = other == kAnyEventNumber ? numbers_events(name) : name == other;
    if (!is_it || name == ours || std::ranges::count(required, name) > 0) continue;
    name = ours;
    claim.synonym = i + 1;
  }
  return {std::move(column), claim};
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::vector<CsvColumn> name_columns(std::span<const std::string_view> fields, char separator,
                                    const std::vector<std::string>& required) {
  while (!fields.empty() && fields.back().empty()) fields = fields.first(fields.size() - 1);
  // A suffix is a ROOT type only in a ROOT-style header. Elsewhere, "time/s" and "bz/G" give units.
  const bool has_types = separator == ':' || std::ranges::all_of(fields, has_root_type);
  std::vector<CsvColumn> columns;
  std::vector<Claim> claims;
  std::map<std::string, Claim> best;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::string field(fields[i]);
    // With spaces as separators, "x [mm]" has been split into two fields.
    if (separator == ' ' && i + 1 < fields.size() && fields[i + 1].find_first_of("[(") == 0 &&
        !fields[i + 1].ends_with('+')) {
      field.append(" ").append(fields[++i]);
    }
    auto [column, claim] = name_column(field, has_types, required);
    Claim& least = best.try_emplace(column.name, claim).first->second;
    least = std::min(least, claim);
    columns.push_back(std::move(column));
    claims.push_back(claim);
  }
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (claims[i] != best.at(columns[i].name)) columns[i].name.clear();
  }
  return columns;
}

}  // namespace twintrack::io
