// Splits CSV lines, and finds a file's header and separator among titles and comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/csv/line_reader.hpp"

namespace twintrack::io {

struct CsvHeader {
  char separator = ',';            ///< ' ' stands for any run of spaces and tabs
  std::vector<std::string> names;  ///< in lower case, without units, and with synonyms replaced

  /// As in "x, y, z, (id)+", whose last column repeats.
  bool is_open_ended() const { return names.back().ends_with('+'); }
};

/// Overwrites `fields` with views of `line`, without surrounding spaces and quotes. False if a quote is left open.
bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields);

/// Whether a line is a # comment, or has nothing but separators.
bool has_no_data(std::string_view line);

/// Reads up to and including the header: the line that names all `required` columns. Throws InputError without one.
CsvHeader find_header(LineReader& lines, const std::vector<std::string>& required);

}  // namespace twintrack::io
