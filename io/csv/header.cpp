#include "io/csv/header.hpp"

#include <algorithm>
#include <cctype>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Whether some field of the line starts as a number does, whatever its separator.
bool has_number(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (is_digit(line[i]) && (i == 0 || std::string_view(",;\t|: \"+-.").find(line[i - 1]) != line.npos)) return true;
  }
  return false;
}

/// A line that is tried as the header, and the wanted columns that it lacks.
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
  for (const char separator : {',', ';', '\t', '|', ' ', ':'}) {
    if (!split_fields(line, separator, fields) || (separator == ':' && has_number(line))) continue;
    CsvHeader header{separator, name_columns(fields, separator, wanted.required)};
    const auto missing_of = [&](std::vector<std::string> names) {
      for (const CsvColumn& column : header.columns) std::erase(names, column.name);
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

/// Whether a line is mostly digits, and so is no title.
bool looks_like_data(std::string_view line) {
  const auto count = [&](int (*is)(int)) {
    return std::count_if(line.begin(), line.end(), [&](unsigned char c) { return is(c); });
  };
  return count(std::isdigit) > 4 * count(std::isalpha);
}

/// Finds the separator from a row of data. ROOT puts colons between the names, as in "x/F:y/F", but not between values.
char separator_of_row(std::string_view row, std::size_t columns) {
  std::vector<std::string_view> fields;
  for (const char separator : {',', ';', '|', ':'}) {
    if (split_fields(row, separator, fields) && fields.size() == columns) return separator;
  }
  return row.find(',') != row.npos && row.find_first_of(" \t") == row.npos ? ',' : ' ';
}

}  // namespace

CsvHead::Repeat CsvHead::repeated_in(std::string_view line, const WantedHeader& wanted) const {
  if (line == text) return Repeat::kHeader;
  if (std::ranges::count(titles, line) > 0) return Repeat::kTitle;
  const bool is_comment = has_no_data(line);
  if (has_number(line) || (is_comment && !has_no_data(text))) return Repeat::kNo;
  const HeaderCandidate other = read_as_header(line, 0, wanted);
  const std::vector<CsvColumn>& columns = other.header.columns;
  if (!other.missing.empty() || (is_comment && columns.size() != header.columns.size())) return Repeat::kNo;
  const auto is_same = [](const CsvColumn& a, const CsvColumn& b) { return a.name == b.name && a.unit == b.unit; };
  return std::ranges::equal(columns, header.columns, is_same) ? Repeat::kHeader : Repeat::kOtherHeader;
}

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
  if (!line.empty() && is_digit(line[0])) return false;
  // A spreadsheet's error in the first column is bad data, not a comment.
  for (const std::string_view error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.starts_with(error)) return false;
  }
  return line.find_first_not_of(" \t,;|\"\x1A") == std::string_view::npos || trimmed(line).starts_with('#');
}

CsvHead find_header(LineReader& lines, const WantedHeader& wanted) {
  const std::vector<std::string>& required = wanted.required;
  constexpr int kMostTitleLines = 100;
  constexpr std::uint64_t kMostBytesAbove = 1U << 20U;
  HeaderCandidate best{{}, required, 0, ""};
  std::vector<std::string> above;
  std::uint64_t first_numbers = 0;  // the number of the first line that looks like data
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
      if (best.missing.empty() && above.size() < kMostTitleLines) above.push_back(best.text);
      best = std::move(candidate);
      // A comment or a sentence that names the columns may be followed by the real header.
      if (!has_no_data(*line) && best.header.separator != ' ' && best.header.separator != ':') break;
    } else if (has_no_data(*line)) {
      if (candidate.missing.size() < best.missing.size()) best = std::move(candidate);
    } else if (best.missing.empty()) {
      if (best.header.separator == ':') best.header.separator = separator_of_row(*line, best.header.columns.size());
      lines.put_back();
      break;
    } else {
      ++titles;
      above.emplace_back(*line);
      const bool has_fields = line->find_first_of(",;\t| ") != std::string_view::npos;
      const bool is_date = line->find_first_of(":/") != std::string_view::npos;
      if (first_numbers == 0 && has_fields && !is_date && looks_like_data(*line)) first_numbers = lines.line_number();
      if (best.line_number == 0 || candidate.missing.size() < best.missing.size()) best = std::move(candidate);
    }
  }
  if (best.missing.empty()) return {std::move(best.header), std::move(best.text), std::move(above)};
  if (best.line_number == 0) refuse("{}: the file is empty; it needs a header with {}", lines.path(), join(required));
  if (best.line_number == first_numbers) refuse_headless();
  refuse("{}:{}: the column '{}' is missing from the header {}", lines.path(), best.line_number, best.missing.front(),
         quote(best.text));
}

}  // namespace twintrack::io
