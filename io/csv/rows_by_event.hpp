// Hands out a CSV file's rows event by event, whatever their order in the file.
#pragma once

#include <filesystem>
#include <unordered_map>
#include <utility>
#include <vector>

#include "io/base/messages.hpp"
#include "io/csv/reader.hpp"

namespace twintrack::io {

/// A first pass counts each event's rows. The second reads only up to the last row of the event that is asked for, so a
/// file in the order of the requests takes the memory of one event. A pipe is held whole.
/// A `Parser` is constructed from the reader at its header, and then gives a `Row` for each of the file's rows.
template <class Parser>
class RowsByEvent {
 public:
  using Row = typename Parser::Row;

  RowsByEvent(const std::string& path, const WantedHeader& wanted)
      : csv_(LineReader(path), wanted), event_column_(csv_.find("event")), parser_(csv_) {
    if (std::filesystem::is_regular_file(path)) {
      for (CsvReader first(LineReader(path), wanted); first.next_row();) ++event_of(first).size;
    } else {
      while (read_row()) continue;
    }
  }

  const Parser& parser() const { return parser_; }
  const CsvRow& header() const { return csv_; }
  /// Whether the file has a column `event`. Without it, all rows belong to event 0.
  bool has_event_column() const { return event_column_.has_value(); }
  /// The events' IDs, in the order of their first rows.
  const std::vector<std::int64_t>& event_ids() const { return ids_; }

  /// Returns an event's rows, or none if the file lacks it. Each event can be taken once.
  std::vector<Row> take(std::int64_t id) {
    const auto found = events_.find(id);
    if (found == events_.end()) return {};
    Event& event = found->second;
    while (event.rows.size() < event.size) {
      if (!read_row()) refuse("{}: it has changed while it was read", csv_.path());
    }
    std::vector<Row> rows = std::move(event.rows);
    events_.erase(id);
    return rows;
  }

  /// The first event that has not been taken, and the line of its first row.
  std::optional<std::pair<std::int64_t, std::uint64_t>> first_left() const {
    for (const std::int64_t id : ids_) {
      if (events_.contains(id)) return std::pair(id, events_.at(id).first_line);
    }
    return std::nullopt;
  }

 private:
  struct Event {
    std::uint64_t first_line;
    std::size_t size = 0;
    std::vector<Row> rows{};
  };

  Event& event_of(CsvRow& row) {
    const std::int64_t id = event_column_ ? row.integer<std::int64_t>(*event_column_) : 0;
    const auto [entry, is_new] = events_.try_emplace(id, Event{row.line_number()});
    if (is_new) ids_.push_back(id);
    return entry->second;
  }

  bool read_row() {
    if (!csv_.next_row()) return false;
    event_of(csv_).rows.push_back(parser_(csv_));
    return true;
  }

  CsvReader csv_;
  std::optional<std::size_t> event_column_;
  Parser parser_;
  std::vector<std::int64_t> ids_;
  std::unordered_map<std::int64_t, Event> events_;
};

}  // namespace twintrack::io
