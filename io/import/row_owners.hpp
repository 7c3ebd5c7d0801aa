// Finds the event and the hit to which a row of truth, particles or cells belongs.
#pragma once

#include <algorithm>

#include "io/import/tables.hpp"

namespace twintrack::io {

class EventFinder {
 public:
  EventFinder(CsvBlock& csv, const KnownEvents& events) : csv_(csv), events_(events), column_(csv.find("event")) {
    if (events.ids.size() > 1) csv.require("event", ", and the hits have several events");
  }

  /// Returns the row's event, or nothing if no hit has that event.
  std::optional<std::int64_t> find() {
    if (!column_) return events_.ids[0];
    const auto id = csv_.integer<std::int64_t>(*column_);
    if (events_.are_files) {
      if (!accepted_) accepted_ = csv_.first_row_of_file().integer<std::int64_t>(*column_);
      if (id == accepted_) return events_.ids[0];
      csv_.reject_value(*column_, "a second event in this file, but the hits have no column 'event'");
    }
    if (id != accepted_ && !std::ranges::binary_search(events_.ids, id)) return std::nullopt;
    return accepted_ = id;
  }

  std::int64_t require() {
    const auto id = find();
    if (!id) csv_.reject_value(*column_, "but no hit has that event");
    return *id;
  }

 private:
  CsvBlock& csv_;
  const KnownEvents& events_;
  std::optional<std::size_t> column_;
  std::optional<std::int64_t> accepted_;  ///< the last value of the column that matched an event
};

/// The position of a hit among the sorted `ids`, or their number if it is not there.
inline std::size_t position_of(const std::vector<std::uint64_t>& ids, std::uint64_t id) {
  if (!ids.empty() && id - ids[0] < ids.size() && ids[id - ids[0]] == id) return id - ids[0];  // IDs without gaps
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  return found != ids.end() && *found == id ? found - ids.begin() : ids.size();
}

}  // namespace twintrack::io
