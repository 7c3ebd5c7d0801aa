// Turns the fields of a CSV header into our names for its columns, and their units.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace twintrack::io {

struct CsvColumn {
  std::string name;        ///< our name, in lower case; empty if another column is the better match for it
  std::string spelling{};  ///< the name as the file spells it
  std::string unit{};      ///< in lower case and without spaces; empty if it has none
};

/// Names a header's columns. If several fields map to one name, our own spelling wins over another program's, as `x`
/// does over `tx`, and equally good matches all keep the name. The `required` names are never treated as synonyms.
std::vector<CsvColumn> name_columns(std::span<const std::string_view> fields, char separator,
                                    const std::vector<std::string>& required);

/// Returns the text without the spaces and tabs at its ends.
inline std::string_view trimmed(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  while (!text.empty() && (text.back() == ' ' || text.back() == '\t')) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text);

}  // namespace twintrack::io
