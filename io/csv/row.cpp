#include "io/csv/row.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"

namespace twintrack::io {

CsvRow::CsvRow(std::string path, CsvHeader header, std::uint64_t header_line)
    : path_(std::move(path)),
      header_(std::move(header)),
      header_line_(header_line),
      used_(header_.columns.size()),
      factors_(used_.size(), 1) {}

bool CsvRow::has(std::string_view name) const {
  return std::ranges::count(header_.columns, name, &CsvColumn::name) > 0;
}

std::optional<std::size_t> CsvRow::find(std::string_view name, Measure measure) {
  const std::vector<CsvColumn>& columns = header_.columns;
  const auto found = std::ranges::find(columns, name, &CsvColumn::name);
  if (found == columns.end()) return std::nullopt;
  if (const auto twin = std::ranges::find(found + 1, columns.end(), name, &CsvColumn::name); twin != columns.end()) {
    refuse("{}:{}: two columns stand for '{}': {} and {}", path(), header_line_, name, quote(found->spelling),
           quote(twin->spelling));
  }
  const std::optional<double> factor =
      found->unit.empty() ? measure.usual_factor : factor_of(found->unit, measure.quantity);
  if (!factor) {
    refuse("{}:{}: the column '{}' has the unit {}, but takes {}", path(), header_line_, name, quote(found->unit),
           usual_units_of(measure.quantity));
  }
  used_[found - columns.begin()] = true;
  factors_[found - columns.begin()] = *factor;
  return found - columns.begin();
}

std::size_t CsvRow::require(std::string_view name, Measure measure, std::string_view hint) {
  const auto column = find(name, measure);
  if (!column) refuse("{}{}", fault_of_missing(name), hint);
  return *column;
}

std::string CsvRow::fault_of_missing(std::string_view name) const {
  return fmt::format("{}:{}: the column '{}' is missing", path(), header_line_, name);
}

std::vector<std::string> CsvRow::unused_columns() const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < used_.size(); ++i) {
    if (!used_[i] && !spelling(i).empty()) names.push_back(quote(spelling(i)));
  }
  return names;
}

void CsvRow::split(std::string_view text, std::uint64_t line) {
  line_ = line;
  if (!split_fields(text, header_.separator, fields_)) reject_row("a quote is not closed on this line");
  const std::size_t expected = header_.columns.size();
  while (fields_.size() > expected && fields_.back().empty()) fields_.pop_back();
  if (fields_.size() < expected || (fields_.size() > expected && !header_.is_open_ended())) {
    reject_row(fmt::format("the row has {}, but the header has {}: {}", counted(fields_.size(), "field"), expected,
                           quote(text)));
  }
}

void CsvRow::set_only_field(std::string_view field, std::uint64_t line) {
  line_ = line;
  fields_.assign(1, field);
}

void CsvRow::reject_row(std::string_view cause) const { refuse("{}:{}: {}", path(), line_number(), cause); }

void CsvRow::reject_value(std::size_t column, std::string_view cause) const {
  if (fields_[column].empty()) reject_row(spelling(column) + " is empty");
  throw InputError(fault_of_value(column, cause));
}

std::string CsvRow::fault_of_value(std::size_t column, std::string_view cause) const {
  return fmt::format("{}:{}: {} is {}, {}", path(), line_, spelling(column), quote(fields_[column]), cause);
}

std::string_view CsvRow::normalised(std::size_t column) {
  std::string_view text = fields_[column];
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto mark = std::find_if(text.begin(), text.end(), [](char c) { return c == '.' || c == ','; });
  if (mark != text.end() && decimal_mark_ != *mark) {
    const std::string cause =
        fmt::format("but earlier numbers have '{}' as their decimal mark; use one mark, and no thousands separators",
                    *mark == '.' ? ',' : '.');
    if (decimal_mark_ != 0) reject_value(column, cause);
    if (on_first_mark_) on_first_mark_(*mark, line_, fault_of_value(column, cause));
    decimal_mark_ = *mark;
  }
  constexpr std::string_view kTypesetMinus = "\xE2\x88\x92";
  if (decimal_mark_ != ',' && !text.starts_with(kTypesetMinus)) return text;
  rewritten_ = text;
  if (text.starts_with(kTypesetMinus)) rewritten_.erase(1, kTypesetMinus.size() - 1).front() = '-';
  if (decimal_mark_ == ',') std::replace(rewritten_.begin(), rewritten_.end(), ',', '.');
  return rewritten_;
}

double CsvRow::number(std::size_t column, double largest) {
  const std::string_view text = normalised(column);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) reject_value(column, "not a number");
  if (!std::isfinite(value)) reject_value(column, "not a finite number");
  value *= factors_[column];
  if (error != std::errc() || std::abs(value) > largest) {
    reject_value(column, fmt::format("outside its range of -{0:g} to {0:g}", largest / factors_[column]));
  }
  return value;
}

long double CsvRow::unusual_integer(std::size_t column, long double low, long double high) {
  // Spreadsheets show long IDs as 4.50367E+15, and programs that print "123.0" held them in a double.
  constexpr double kLargestExact = 9007199254740992.0;
  constexpr double kLargestShownInFull = 1e11;
  constexpr std::size_t kLengthOfAllDigits = 21;
  const std::string_view text = fields_[column];
  const double value = number(column, std::numeric_limits<double>::max());
  if (value != std::floor(value) || value < low || value > high) {
    reject_value(column, fmt::format("not a whole number from {:.0f} to {:.0f}", low, high));
  }
  const bool shortened = text.find_first_of("eE") != std::string_view::npos && text.size() < kLengthOfAllDigits;
  if (std::abs(value) >= (shortened ? kLargestShownInFull : kLargestExact)) {
    reject_value(column, "which may have lost digits; write it as plain digits");
  }
  return value;
}

bool CsvRow::flag(std::size_t column) {
  const std::string text(fields_[column]);
  if (strcasecmp(text.c_str(), "true") == 0) return true;
  return strcasecmp(text.c_str(), "false") != 0 && integer<int>(column, 0, 1) == 1;
}

}  // namespace twintrack::io
