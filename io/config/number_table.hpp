// The tables that a description keeps outside its text. They come from CSV files, or from an events file.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/units.hpp"

namespace twintrack::io {

struct TableKind {
  std::string name;                         ///< its key in a description, and its group in an events file
  std::map<std::string, Quantity> columns;  ///< every column that it may have
  std::vector<std::string> in_header;       ///< the columns by which a CSV file's header is found
  std::size_t most_rows;
};

/// Named columns of equally many finite numbers.
struct NumberTable {
  const TableKind& kind;
  std::string origin;  ///< the path of its CSV file, or else its place in an events file
  std::map<std::string, std::vector<double>> columns{};
  std::vector<std::uint64_t> lines{};  ///< line number of each row in the CSV file
  std::string unused_columns{};

  std::size_t rows() const { return columns.empty() ? 0 : columns.begin()->second.size(); }
  bool has(const std::string& name) const { return columns.contains(name); }
  /// Returns a column. Throws InputError if it is missing, with `hint` at the end of the message.
  const std::vector<double>& column(const std::string& name, std::string_view hint = "") const;
  /// Names a row in messages.
  std::string place(std::size_t row) const;
};

/// Gives the table for which a description's text names `file`, or throws InputError.
using TableSource = std::function<std::shared_ptr<const NumberTable>(const TableKind& kind, const std::string& file)>;

/// Returns a source that reads CSV files, with relative paths from `folder`. It converts the units that a header gives.
TableSource csv_tables_in(std::string folder);

}  // namespace twintrack::io
