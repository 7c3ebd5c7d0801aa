// Hands out a table's rows event by event, from one CSV file or from a file for each event.
#pragma once

#include <memory>
#include <set>

#include "io/csv/event_files.hpp"
#include "io/csv/rows_by_event.hpp"

namespace twintrack::io {

/// Only one file is open at a time. `parser` and `header` refer to that file.
template <class Parser>
class RowsByFile {
 public:
  using Row = typename Parser::Row;

  /// Reads `files`, which messages call `path`. If there are none, it reads `path`, whose name may then give its event.
  RowsByFile(std::string path, PathsByEvent files, WantedHeader wanted)
      : path_(std::move(path)),
        files_(std::move(files)),
        wanted_(std::move(wanted)),
        open_(std::make_unique<RowsByEvent<Parser>>(files_.empty() ? path_ : files_.begin()->second, wanted_)) {
    const std::optional<EventFileName> name = EventFileName::of(path_);
    if (files_.empty() && name && !open_->has_event_column()) files_.emplace(name->event, path_);
    ids_.reserve(files_.size());
    for (const auto& [id, file] : files_) ids_.push_back(id);
  }

  const Parser& parser() const { return open_->parser(); }
  const CsvRow& header() const { return open_->header(); }
  /// Whether a column or the files' names give the events. Otherwise all rows belong to event 0.
  bool numbers_events() const { return !files_.empty() || open_->has_event_column(); }
  const std::vector<std::int64_t>& event_ids() const { return files_.empty() ? open_->event_ids() : ids_; }

  /// Returns an event's rows, once. If each event has its own file, even one without rows must have a file.
  std::vector<Row> take(std::int64_t id) {
    if (files_.empty()) return open_->take(id);
    const auto file = files_.find(id);
    if (file == files_.end()) {
      refuse("{}: has no file for event {}; give a folder with a file for each event", path_, id);
    }
    if (file->second != header().path()) open_ = std::make_unique<RowsByEvent<Parser>>(file->second, wanted_);
    taken_.insert(id);
    std::vector<Row> rows = open_->take(open_->has_event_column() ? id : 0);
    if (const auto other = open_->first_left()) {
      refuse("{}:{}: the row is of event {}, but the file's name says {}", file->second, other->second, other->first,
             id);
    }
    return rows;
  }

  /// The first event that has not been taken, and the place of its rows.
  std::optional<std::pair<std::int64_t, std::string>> first_left() const {
    for (const auto& [id, file] : files_) {
      if (!taken_.contains(id)) return std::pair(id, file);
    }
    const auto left = open_->first_left();
    if (!left) return std::nullopt;
    return std::pair(left->first, fmt::format("{}:{}", path_, left->second));
  }

 private:
  std::string path_;
  PathsByEvent files_;
  WantedHeader wanted_;
  std::unique_ptr<RowsByEvent<Parser>> open_;
  std::vector<std::int64_t> ids_;
  std::set<std::int64_t> taken_;
};

}  // namespace twintrack::io
