// Splits CSV lines, and finds a file's header and separator among titles and comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/csv/line_reader.hpp"

namespace twintrack::io {

struct CsvHeader {
  char separator = ',';              ///< ' ' stands for any run of spaces and tabs
  std::vector<std::string> names;    ///< in lower case, without units, and with synonyms replaced
  std::vector<std::string> units{};  ///< of each name, in lower case; empty where it has none

  /// As in "x, y, z, (id)+", whose last column repeats.
  bool is_open_ended() const { return names.back().ends_with('+'); }
};

/// How a file's header is recognised.
struct WantedHeader {
  std::vector<std::string> required;
  std::vector<std::string> alternative{};  ///< columns that will do in place of the required ones
  /// The caller reads the units. Otherwise only the usual ones are split off, and others stay part of the name.
  bool takes_any_unit = false;
};

/// Overwrites `fields` with views of `line`, without surrounding spaces and quotes. False if a quote is left open.
bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields);

/// Whether a line is a # comment, or has nothing but separators.
bool has_no_data(std::string_view line);

/// Reads up to and including the header: the line that names all wanted columns. Throws InputError without one.
CsvHeader find_header(LineReader& lines, const WantedHeader& wanted);

}  // namespace twintrack::io
