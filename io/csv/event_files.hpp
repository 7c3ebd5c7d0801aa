// Folders with a CSV file for each event and table, named as ACTS does: event000000012-hits.csv, perhaps gzipped.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace twintrack::io {

struct EventFileName {
  std::int64_t event;
  std::string stem;  ///< such as "hits"

  /// Parses the file name in `path`, or returns nothing if it has another form.
  static std::optional<EventFileName> of(const std::string& path);
  std::string path_in(const std::string& folder) const;
};

using PathsByEvent = std::map<std::int64_t, std::string>;

/// Lists a folder's event files by stem, and ignores other files. Refuses two files with the same event and stem, such
/// as a plain and a gzipped one.
std::map<std::string, PathsByEvent> list_event_files(const std::string& folder);

/// Returns a pattern such as "event*-hits.csv", for messages.
std::string pattern_of_stem(std::string_view stem);

}  // namespace twintrack::io
