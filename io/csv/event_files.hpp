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

  /// Nothing if the path's last part is no such name.
  static std::optional<EventFileName> of(const std::string& path);
  std::string path_in(const std::string& folder) const;
};

using PathsByEvent = std::map<std::int64_t, std::string>;

/// By their stems; other files are passed over. Refuses two files of one event and stem, such as a plain and a gzipped.
std::map<std::string, PathsByEvent> list_event_files(const std::string& folder);

/// Such as "event*-hits.csv", for messages.
std::string pattern_of_stem(std::string_view stem);

}  // namespace twintrack::io
