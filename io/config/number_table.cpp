#include "io/config/number_table.hpp"

#include <filesystem>

#include "io/base/messages.hpp"
#include "io/csv/reader.hpp"

namespace twintrack::io {
namespace {

NumberTable read_csv_table(const TableKind& kind, const std::string& path) {
  constexpr double kLargestValue = 1e9;
  struct Source {
    std::size_t column;
    bool is_id;
    std::vector<double>* values;
  };
  CsvReader csv(path, kind.in_header);
  NumberTable table{kind, path};
  std::vector<Source> sources;
  for (const auto& [name, quantity] : kind.columns) {
    const auto column = csv.find(name, quantity);
    if (column) sources.push_back({*column, quantity == Quantity::kId, &table.columns[name]});
  }
  table.unused_columns = join(csv.unused_columns());
  while (csv.next_row()) {
    if (table.lines.size() == kind.most_rows) csv.reject_row(fmt::format("over the limit of {} rows", kind.most_rows));
    table.lines.push_back(csv.line_number());
    for (const auto& [column, is_id, values] : sources) {
      if (is_id) {
        values->push_back(csv.integer<std::uint32_t>(column));
      } else {
        values->push_back(static_cast<float>(csv.number(column, kLargestValue)) + 0.0F);  // -0 becomes 0
      }
    }
  }
  return table;
}

}  // namespace

const std::vector<double>& NumberTable::column(const std::string& name, std::string_view hint) const {
  const auto found = columns.find(name);
  if (found == columns.end()) {
    refuse("{}: the column '{}' is missing{}{}", origin, name, hint,
           unused_columns.empty() ? "" : "; columns of unknown meaning: " + unused_columns);
  }
  return found->second;
}

std::string NumberTable::place(std::size_t row) const {
  return lines.empty() ? fmt::format("{}, row {}", origin, row) : fmt::format("{}:{}", origin, lines[row]);
}

TableSource csv_tables_in(std::string folder) {
  return [start = std::filesystem::path(std::move(folder))](const TableKind& kind, const std::string& file) {
    return std::make_shared<const NumberTable>(read_csv_table(kind, start / file));
  };
}

}  // namespace twintrack::io
