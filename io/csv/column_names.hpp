// Turns the fields of a CSV header into our names for its columns, and their units.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace twintrack::io {

struct CsvColumn {
  std::string name;        ///< ours, in lower case; empty if another column has the better claim to it
  std::string spelling{};  ///< as the file has it
  std::string unit{};      ///< in lower case and without spaces; empty if it has none
};

/// Where several fields stand for one name, our own name wins over another program's, as `x` does over `tx`. Fields
/// with equal claims all keep it. The `required` names are never taken for other programs'.
std::vector<CsvColumn> name_columns(std::span<const std::string_view> fields, char separator,
                                    const std::vector<std::string>& required);

/// Without the spaces and tabs at its ends.
inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text);

}  // namespace twintrack::io
