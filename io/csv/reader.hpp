// Reads CSV rows by column name. Every failure is an InputError with file, line and cause.
#pragma once

#include <charconv>
#include <cstdint>
#include <limits>
#include <optional>

#include "io/csv/header.hpp"

namespace twintrack::io {

class CsvReader {
 public:
  /// Of consecutive blank rows and comments. A spreadsheet may save a million rows of nothing but separators.
  static constexpr std::uint64_t kMostBytesWithoutData = 1U << 25U;

  /// Reads the header, which must have the `required` columns.
  CsvReader(std::string path, const std::vector<std::string>& required, ByteCounter count_bytes = {});

  bool has(std::string_view name) const;
  /// A column's position. Asking for a column marks it as used.
  std::optional<std::size_t> find(std::string_view name);
  std::size_t require(std::string_view name, std::string_view hint = "");
  std::vector<std::string> unused_columns() const;

  /// Moves to the next row; false at the end of the file.
  bool next_row();

  bool is_empty(std::size_t column) const { return fields_[column].empty(); }
  /// The current row's value, which must be finite and at most `largest` in size.
  double number(std::size_t column, double largest = std::numeric_limits<float>::max());
  /// Also takes whole numbers written as "3.0" or "3e2".
  template <class T>
  T integer(std::size_t column, T low = std::numeric_limits<T>::min(), T high = std::numeric_limits<T>::max()) {
    const std::string_view text = fields_[column];
    T value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error == std::errc() && end == text.data() + text.size() && value >= low && value <= high) return value;
    return static_cast<T>(unusual_integer(column, low, high));
  }
  /// 0, 1, true or false.
  bool flag(std::size_t column);

  const std::string& path() const { return lines_.path(); }
  std::uint64_t line_number() const { return lines_.line_number(); }
  [[noreturn]] void reject_row(std::string_view cause) const;
  [[noreturn]] void reject_value(std::size_t column, std::string_view cause) const;

 private:
  /// The field with a decimal point and without a plus sign, as std::from_chars needs it.
  std::string_view normalised(std::size_t column);
  /// A long double holds every 64-bit integer.
  long double unusual_integer(std::size_t column, long double low, long double high);

  LineReader lines_;
  CsvHeader header_;
  std::uint64_t header_line_;
  std::vector<bool> used_;
  std::vector<std::string_view> fields_;
  std::string rewritten_;
  char decimal_mark_ = 0;  ///< the first one met, which the rest of the file must share
};

}  // namespace twintrack::io
