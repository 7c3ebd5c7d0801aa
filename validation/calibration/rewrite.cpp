#include "validation/calibration/rewrite.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <sstream>

#include "io/base/messages.hpp"

namespace twintrack::calibration {
namespace {

/// Changes TOML text at the places of its parsed values.
class TomlEditor {
 public:
  explicit TomlEditor(std::string_view text) : text_(text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text) {
    if (!text_.ends_with('\n')) text_ += '\n';
    root_ = toml::parse(text_);
    for (std::size_t i = 0; i < text_.size(); ++i) {
      if (text_[i] == '\n') line_starts_.push_back(i + 1);
    }
  }

  const toml::table& root() const { return root_; }

  void replace(const toml::node& value, std::string text) {
    edits_[offset_of(value.source().begin)] = {offset_of(value.source().end), std::move(text)};
  }

  /// Removes a table of plain values, however it is written, and the comment right above it.
  void remove(const toml::table& table) {
    std::size_t first = table.source().begin.line;
    while (first > 1 && text_[line_starts_[first - 2]] == '#') --first;
    erase_lines(first, table.source().begin.line);
    for (const auto& [key, value] : table) erase_lines(key.source().begin.line, value.source().end.line);
  }

  std::string edited() const {
    std::string text;
    std::size_t copied = 0;
    for (const auto& [begin, edit] : edits_) {
      text.append(text_, copied, begin - copied).append(edit.text);
      copied = edit.end;
    }
    return text.append(text_, copied);
  }

 private:
  struct Edit {
    std::size_t end;
    std::string text;
  };

  /// Erases the lines from `first` to `last` inclusive, which count from 1.
  void erase_lines(std::size_t first, std::size_t last) {
    for (std::size_t line = first; line <= last; ++line) edits_[line_starts_[line - 1]] = {line_starts_[line], ""};
  }

  /// Returns the byte offset of a position, whose column counts UTF-8 characters from 1.
  std::size_t offset_of(toml::source_position position) const {
    std::size_t offset = line_starts_[position.line - 1];
    for (std::size_t column = 1; column < position.column; ++column) {
      ++offset;
      while ((static_cast<unsigned char>(text_[offset]) & 0xC0U) == 0x80U) ++offset;
    }
    return offset;
  }

  std::string text_;
  toml::table root_;
  std::vector<std::size_t> line_starts_{0};
  std::map<std::size_t, Edit> edits_;  ///< by the offset at which each begins
};

std::string matrix_text(const char* name, const std::vector<std::vector<double>>& rows, double field) {
  constexpr std::size_t kValuesInLine = 11;
  const int decimals = std::max(3 - static_cast<int>(std::floor(std::log10(std::abs(field)))), 3);
  std::string text = fmt::format("{} = [\n", name);
  for (const std::vector<double>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const char* const before = i % kValuesInLine == 0 ? ",\n   " : ", ";
      text += fmt::format("{}{:.{}f}", i == 0 ? "  [" : before, row[i] + 0.0, decimals);  // the sum turns -0 into 0
    }
    text += "],\n";
  }
  return text + "]\n";
}

std::string map_text(const Calibration& calibration) {
  const FittedMap& map = calibration.map;
  return fmt::format(
      "\n# An axially symmetric field with {} terms, fitted to {}.\n[field_map]\n"
      "max_radius = {}\nmin_z = {}\nmax_z = {}\n{}{}",
      calibration.field_terms, io::counted(calibration.tracks, "track"), map.max_radius, map.min_z, map.max_z,
      matrix_text("bz", map.bz, calibration.field.value), matrix_text("br", map.br, calibration.field.value));
}

std::string csv_text(const io::NumberTable& table, double field_scale) {
  std::string text;
  for (const auto& column : table.columns) text.append(column.first).append(",");
  text.back() = '\n';
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const auto& [name, values] : table.columns) {
      const io::Quantity quantity = table.kind.columns.at(name);
      const double value = values[row] * (quantity == io::Quantity::kField ? field_scale : 1);
      text +=
          quantity == io::Quantity::kId ? fmt::format("{:.0f},", value) : fmt::format("{},", static_cast<float>(value));
    }
    text.back() = '\n';
  }
  return text;
}

bool is_found(const io::NumberTable& table, const std::string& name, const std::filesystem::path& folder) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(folder / name, ignored)) return false;
  try {
    return io::csv_tables_in(folder)(table.kind, name)->columns == table.columns;
  } catch (const InputError&) {
    return false;  // a different file has that name
  }
}

}  // namespace

Rewritten rewrite(const io::Description& description, const Calibration& calibration, const std::string& path) {
  constexpr double kLeastSigma = 1e-4, kMostSigmaU = 100, kMostSigmaV = 1000;  // a description's limits [mm]
  TomlEditor editor(description.text);
  const toml::table& root = editor.root();
  const auto set = [&](toml::node_view<const toml::node> node, const Estimate& estimate, double low, double high) {
    if (estimate.outcome == Outcome::kKept) return;
    editor.replace(*node.node(), fmt::format("{:.4g}", std::clamp(estimate.value, low, high)));
  };
  for (std::size_t i = 0; i < calibration.layers.size(); ++i) {
    const LayerEstimates& layer = calibration.layers[i];
    set(root["layers"][i]["sigma_u"], layer.sigma_u, kLeastSigma, kMostSigmaU);
    set(root["layers"][i]["sigma_v"], layer.sigma_v, kLeastSigma, kMostSigmaV);
    set(root["layers"][i]["x_over_x0"], layer.x_over_x0, 0, 1);
  }
  set(root["beam_pipe"]["x_over_x0"], calibration.beam_pipe, 0, 1);

  // A map's values belong to the nominal `field`, so a map that is kept is rescaled with it.
  const Estimate& field = calibration.field;
  const bool map_stays = calibration.field_form == FieldForm::kDescribedMap;
  const double field_scale = map_stays ? field.value / field.described : 1;
  if (field.outcome != Outcome::kKept) editor.replace(*root.get("field"), fmt::format("{:.5g}", field.value));
  if (const toml::table* const map = root["field_map"].as_table(); map != nullptr && !map_stays) editor.remove(*map);
  for (const char* name : {"bz", "br"}) {
    const toml::array* const rows = root["field_map"][name].as_array();
    if (rows == nullptr || field_scale == 1) continue;
    for (const toml::node& row : *rows) {
      for (const toml::node& value : *row.as_array()) {
        editor.replace(value, fmt::format("{:.5g}", field_scale * value.value_or(0.0)));
      }
    }
  }

  std::vector<TextFile> files;
  const std::filesystem::path output(path);
  for (const auto& table : description.tables) {
    const bool is_map = table->kind.name == "field_map";
    if (is_map && !map_stays) continue;
    const toml::node& name = *(is_map ? root["field_map"]["file"] : root[table->kind.name]).node();
    if ((!is_map || field_scale == 1) && is_found(*table, name.as_string()->get(), output.parent_path())) continue;
    const std::string new_name = fmt::format("{}-{}.csv", output.stem().string(), table->kind.name);
    std::ostringstream quoted;
    quoted << toml::value<std::string>(new_name);
    editor.replace(name, quoted.str());
    files.push_back({output.parent_path() / new_name, csv_text(*table, field_scale)});
  }

  std::string text = editor.edited();
  if (calibration.field_form == FieldForm::kFittedMap) text += map_text(calibration);
  return {std::move(text), std::move(files)};
}

}  // namespace twintrack::calibration
