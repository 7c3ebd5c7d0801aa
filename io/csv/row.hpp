// The values of a CSV row, by column name. Every failure is an InputError with file, line and cause.
#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>

#include "io/csv/header.hpp"
#include "io/csv/units.hpp"

namespace twintrack::io {

class CsvRow {
 public:
  /// A callback for the first decimal mark that is met. It gets the mark, its line, and the message to report if the
  /// file also uses the other mark.
  using MarkListener = std::function<void(char mark, std::uint64_t line, std::string fault)>;

  CsvRow(std::string path, CsvHeader header, std::uint64_t header_line);

  bool has(std::string_view name) const;
  /// A column's position. Asking for a column marks it as used, and refuses a unit that does not suit `measure`.
  std::optional<std::size_t> find(std::string_view name, Measure measure = {});
  std::size_t require(std::string_view name, Measure measure, std::string_view hint = "");
  std::size_t require(std::string_view name, std::string_view hint = "") { return require(name, Measure(), hint); }
  /// Lists the columns that nobody has asked for, in quotes and as the file spells them.
  std::vector<std::string> unused_columns() const;
  const std::string& spelling(std::size_t column) const { return header_.columns[column].spelling; }
  const std::string& unit(std::size_t column) const { return header_.columns[column].unit; }
  /// The factor that converts a used column's values to our unit.
  double factor(std::size_t column) const { return factors_[column]; }
  /// The message with which `require` refuses a column.
  std::string fault_of_missing(std::string_view name) const;

  /// Makes `text` the current row. It must outlive the use of its values.
  void split(std::string_view text, std::uint64_t line);
  /// Makes a row of one field the current row.
  void set_only_field(std::string_view field, std::uint64_t line);
  void on_first_mark(MarkListener listener) { on_first_mark_ = std::move(listener); }

  std::string_view text(std::size_t column) const { return fields_[column]; }
  bool is_empty(std::size_t column) const { return fields_[column].empty(); }
  /// The current row's value in our unit, which must be finite and at most `largest` in size.
  double number(std::size_t column, double largest = std::numeric_limits<float>::max());
  /// The current row's value as an integer from `low` to `high`. It also accepts whole numbers such as "3.0" or "3e2".
  template <class T>
  T integer(std::size_t column, T low = std::numeric_limits<T>::min(), T high = std::numeric_limits<T>::max()) {
    const std::string_view text = fields_[column];
    T value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size() && value >= low && value <= high) return value;
    return static_cast<T>(unusual_integer(column, low, high));
  }
  /// The current row's value as a flag, which must be 0, 1, true or false.
  bool flag(std::size_t column);

  const std::string& path() const { return path_; }
  /// The current row's line, or 0 before the first row.
  std::uint64_t line_number() const { return line_; }
  [[noreturn]] void reject_row(std::string_view cause) const;
  [[noreturn]] void reject_value(std::size_t column, std::string_view cause) const;

 private:
  std::string fault_of_value(std::size_t column, std::string_view cause) const;
  /// The field with a decimal point and without a plus sign, as std::from_chars needs it.
  std::string_view normalised(std::size_t column);
  /// Parses an integer that is not written as plain digits, or refuses it. A long double holds every 64-bit integer.
  long double unusual_integer(std::size_t column, long double low, long double high);

  std::string path_;
  CsvHeader header_;
  std::uint64_t header_line_;
  std::uint64_t line_ = 0;
  std::vector<bool> used_;
  std::vector<double> factors_;
  std::vector<std::string_view> fields_;
  std::string rewritten_;
  char decimal_mark_ = 0;  ///< the first one met, which the rest of the file must share
  MarkListener on_first_mark_;
};

}  // namespace twintrack::io
