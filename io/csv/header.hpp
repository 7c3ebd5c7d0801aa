// Splits CSV lines, and finds a file's header and separator among titles and comments.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/csv/column_names.hpp"
#include "io/csv/line_reader.hpp"

namespace twintrack::io {

struct CsvHeader {
  char separator = ',';  ///< ' ' stands for any run of spaces and tabs
  std::vector<CsvColumn> columns;

  /// Whether the last column repeats, as in "x, y, z, (id)+".
  bool is_open_ended() const { return columns.back().spelling.ends_with('+'); }
};

/// How a file's header is recognised.
struct WantedHeader {
  std::vector<std::string> required;
  std::vector<std::string> alternative{};  ///< columns that will do in place of the required ones
  /// Several files may be joined into one only if they have one of these columns, or if this is empty.
  std::vector<std::string> needed_to_join{};
};

/// What comes above a file's rows. It comes again in the middle of files that were joined with cat.
struct CsvHead {
  CsvHeader header;
  std::string text;                   ///< the header's line as it stands
  std::vector<std::string> titles{};  ///< the lines above it, without plain comments

  enum class Repeat { kNo, kTitle, kHeader, kOtherHeader };
  /// Whether a later line is part of another file's head.
  Repeat repeated_in(std::string_view line, const WantedHeader& wanted) const;
};

/// Overwrites `fields` with views of `line`, without surrounding spaces and quotes. Returns false if a quote is not
/// closed.
bool split_fields(std::string_view line, char separator, std::vector<std::string_view>& fields);

/// Whether a line is a # comment, or has nothing but separators.
bool has_no_data(std::string_view line);

/// Reads up to and including the header: the line that names all wanted columns. Throws InputError without one.
CsvHead find_header(LineReader& lines, const WantedHeader& wanted);

}  // namespace twintrack::io
