// Finds the event and the hit to which a row of truth, particles or cells belongs.
#pragma once

#include <algorithm>

#include "io/import/draft.hpp"

namespace twintrack::io {

class EventFinder {
 public:
  EventFinder(CsvReader& csv, Draft& draft) : csv_(csv), draft_(draft), column_(csv.find("event")) {
    if (draft.events.size() > 1) csv.require("event", ", and the hits have several events");
  }

  /// Null if no hit has the row's event.
  DraftEvent* find() {
    if (!column_) return &draft_.events.begin()->second;
    const auto id = csv_.integer<std::int64_t>(*column_);
    if (!first_row_ && id == last_id_) return last_event_;
    if (draft_.only_event && !first_row_) {
      csv_.reject_value(*column_, "a second event in this file, but the hits have no column 'event'");
    }
    const auto found = draft_.events.find(draft_.only_event.value_or(id));
    first_row_ = false;
    last_id_ = id;
    return last_event_ = found == draft_.events.end() ? nullptr : &found->second;
  }

 private:
  CsvReader& csv_;
  Draft& draft_;
  std::optional<std::size_t> column_;
  bool first_row_ = true;
  std::int64_t last_id_ = 0;
  DraftEvent* last_event_ = nullptr;
};

/// The position of a hit among the sorted `ids`, or their number if it is not there.
inline std::size_t position_of(const std::vector<std::uint64_t>& ids, std::uint64_t id) {
  if (!ids.empty() && id - ids[0] < ids.size() && ids[id - ids[0]] == id) return id - ids[0];  // IDs without gaps
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  return found != ids.end() && *found == id ? found - ids.begin() : ids.size();
}

}  // namespace twintrack::io
