#include "io/csv/header.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

/// Other programs' names for our columns.
constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
    {"tx", "x"},
    {"ty", "y"},
    {"tz", "z"},
    {"event_id", "event"},
    {"eventid", "event"},
    {"hitid", "hit_id"},
    {"layerid", "layer_id"},
    {"volumeid", "volume_id"},
    {"particleid", "particle_id"},
    {"particle_type", "pdg"},
    {"charge", "q"},
    {"deposit_[kev]", "deposit"},
    {"deposit_(kev)", "deposit"},
    {"deposit[kev]", "deposit"},
    {"deposit(kev)", "deposit"},
    {"b_r", "br"},
    {"b_x", "bx"},
    {"b_y", "by"},
    {"b_z", "bz"},
    {"bz", "field"},
};

bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

void add_column(std::string_view field, const WantedHeader& wanted, CsvHeader& header) {
  std::string name = lower_case(field), unit;
  constexpr std::array<std::string_view, 9> kUnits{"mm", "cm", "m", "um", "\xC2\xB5m", "ns", "gev", "t", "rad"};
  if (const std::size_t open = name.find_last_of("[("); open != std::string::npos && name.size() - open > 2) {
    const bool is_closed = name.back() == (name[open] == '[' ? ']' : ')');
    const std::string inside = name.substr(open + 1, name.size() - open - 2);
    if (is_closed && (wanted.takes_any_unit || std::ranges::count(kUnits, inside) > 0)) {
      unit = trimmed(inside);
      name.resize(open);
    }
  }
  name = std::string(trimmed(name));
  std::replace_if(name.begin(), name.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
  for (const auto& [other, ours] : kSynonyms) {
    if (name == other && std::ranges::count(wanted.required, name) == 0) name = ours;
  }
  header.names.push_back(std::move(name));
  header.units.push_back(std::move(unit));
}

/// A line taken as the header.
struct HeaderCandidate {
  CsvHeader header;
  std::vector<std::string> missing;
  std::uint64_t line_number = 0;
  std::string text;
};

HeaderCandidate read_as_header(std::string_view line, std::uint64_t number, const WantedHeader& wanted) {
  HeaderCandidate best{{}, wanted.required, number, std::string(line)};
  line = trimmed(line);
  while (line.starts_with('#')) line = trimmed(line.substr(1));
  if (constexpr std::string_view kLabel = "format:"; lower_case(line).starts_with(kLabel)) {
    line.remove_prefix(kLabel.size());
  }
  std::vector<std::string_view> fields;
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    if (!split_fields(line, separator, fields)) continue;
    CsvHeader header{separator, {}};
    for (const std::string_view field : fields) add_column(field, wanted, header);
    while (!header.names.empty() && header.names.back().empty()) header.names.pop_back();
    const auto missing_of = [&](std::vector<std::string> names) {
      for (const std::string& name : header.names) std::erase(names, name);
      return names;
    };
    std::vector<std::string> missing = missing_of(wanted.required);
    if (!wanted.alternative.empty() && missing_of(wanted.alternative).empty()) missing.clear();
    if (missing.size() >= best.missing.size()) continue;
    best.header = std::move(header);
    best.missing = std::move(missing);
  }
  return best;
}

/// Whether a line is mostly numbers, as a title is not.
bool looks_like_data(std::string_view line) {
  const auto count = [&](int (*is)(int)) {
    return std::count_if(line.begin(), line.end(), [&](unsigned char c) { return is(c); });
  };
  return count(std::isdigit) > 4 * count(std::isalpha);
}

}  // namespace

bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields) {
  fields.clear();
  if (separator == ' ') line = trimmed(line);
  const char* const end = line.data() + line.size();
  for (const char* next = line.data();; ++next) {
    while (next != end && is_blank(*next) && (separator != '\t' || *next == ' ')) ++next;
    const char* const start = next;
    while (next != end && *next == '"') {  // a doubled quote reopens the field
      next = std::find(next + 1, end, '"');
      if (next == end) return false;
      ++next;
    }
    while (next != end && *next != separator && (separator != ' ' || *next != '\t')) ++next;
    std::string_view field = trimmed({start, next});
    if (field.starts_with('"') && field.ends_with('"')) field = trimmed(field.substr(1, field.size() - 2));
    fields.push_back(field);
    if (next == end) return true;
  }
}

bool has_no_data(std::string_view line) {
  if (!line.empty() && line[0] >= '0' && line[0] <= '9') return false;
  // A spreadsheet's error in the first column is bad data, not a comment.
  for (const std::string_view error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.starts_with(error)) return false;
  }
  return line.find_first_not_of(" \t,;|\"\x1A") == std::string_view::npos || trimmed(line).starts_with('#');
}

CsvHeader find_header(LineReader& lines, const WantedHeader& wanted) {
  const std::vector<std::string>& required = wanted.required;
  constexpr int kMostTitleLines = 100;
  constexpr std::uint64_t kMostBytesAbove = 1U << 20U;
  HeaderCandidate best{{}, required, 0, ""};
  std::uint64_t first_numbers = 0;  // the line of what looks like data
  const auto refuse_headless = [&] {
    refuse("{}:{}: numbers come before any header that names the columns {}", lines.path(), first_numbers,
           join(required));
  };
  for (int titles = 0; titles < kMostTitleLines;) {
    const auto line = lines.next();
    if (!line) break;
    if (lines.position() > kMostBytesAbove) {
      if (!best.missing.empty()) {
        refuse("{}: no header with {} comes within the limit of {} bytes", lines.path(), join(required),
               kMostBytesAbove);
      }
      lines.put_back();
      break;
    }
    HeaderCandidate candidate = read_as_header(*line, lines.line_number(), wanted);
    if (candidate.missing.empty()) {
      if (first_numbers > 0) refuse_headless();
      best = std::move(candidate);
      // A comment or a sentence that names the columns may be followed by the real header.
      if (!has_no_data(*line) && best.header.separator != ' ') break;
    } else if (has_no_data(*line)) {
      if (candidate.missing.size() < best.missing.size()) best = std::move(candidate);
    } else if (best.missing.empty()) {
      lines.put_back();
      break;
    } else {
      ++titles;
      const bool has_fields = line->find_first_of(",;\t| ") != std::string_view::npos;
      const bool is_date = line->find_first_of(":/") != std::string_view::npos;
      if (first_numbers == 0 && has_fields && !is_date && looks_like_data(*line)) first_numbers = lines.line_number();
      if (best.line_number == 0 || candidate.missing.size() < best.missing.size()) best = std::move(candidate);
    }
  }
  if (best.missing.empty()) return std::move(best.header);
  if (best.line_number == 0) refuse("{}: the file is empty; it needs a header with {}", lines.path(), join(required));
  if (best.line_number == first_numbers) refuse_headless();
  refuse("{}:{}: the column '{}' is missing from the header {}", lines.path(), best.line_number, best.missing.front(),
         quote(best.text));
}

}  // namespace twintrack::io
