#include "io/events/stored_tables.hpp"

#include <cmath>

#include "io/base/messages.hpp"

namespace twintrack::io {
namespace {

template <class T>
std::vector<double> read_table_column(const hdf5::Dataset& dataset) {
  std::vector<T> values;
  dataset.read(0, dataset.rows(), values);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!std::isfinite(values[row]))
      dataset.reject(fmt::format("is {} in row {}, not a finite number", values[row], row));
  }
  return {values.begin(), values.end()};
}

NumberTable read_stored_table(const hdf5::InputFile& file, const TableKind& kind) {
  NumberTable table{kind, fmt::format("{}: /{}", file.path(), kind.name)};
  for (const std::string& name : file.members(kind.name)) {
    const auto column = kind.columns.find(name);
    if (column == kind.columns.end()) {
      std::vector<std::string> known;
      known.reserve(kind.columns.size());
      for (const auto& other : kind.columns) known.push_back(other.first);
      refuse("{}/{} is not a known dataset; {}", table.origin, name, suggest(name, known));
    }
    const hdf5::Dataset dataset = file.open(kind.name + "/" + name);
    if (dataset.rows() > kind.most_rows) dataset.reject(fmt::format("has over the limit of {} rows", kind.most_rows));
    dataset.require_column(table.columns.empty() ? dataset.rows() : table.rows(), "rows of its table");
    table.columns[name] =
        column->second == Quantity::kId ? read_table_column<std::uint32_t>(dataset) : read_table_column<float>(dataset);
  }
  return table;
}

}  // namespace

void store_table(hdf5::WritableFile& file, const NumberTable& table) {
  for (const auto& [name, values] : table.columns) {
    const std::string dataset = table.kind.name + "/" + name;
    if (table.kind.columns.at(name) == Quantity::kId) {
      file.append<std::uint32_t>(dataset, std::vector<std::uint32_t>(values.begin(), values.end()));
    } else {
      file.append<float>(dataset, std::vector<float>(values.begin(), values.end()));
    }
  }
}

TableSource tables_stored_in(const hdf5::InputFile& file) {
  return [&file](const TableKind& kind, const std::string& name) {
    if (file.members(kind.name).empty()) {
      refuse("{}: its description names the file {}, so the group /{} must hold that table's columns", file.path(),
             quote(name), kind.name);
    }
    return std::make_shared<const NumberTable>(read_stored_table(file, kind));
  };
}

}  // namespace twintrack::io
