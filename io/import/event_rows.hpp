// What the files of --conditions and --vertices say about each event.
#pragma once

#include <functional>
#include <map>

#include "io/csv/reader.hpp"
#include "io/import/import.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {

class EventRows {
 public:
  using OnRead = std::function<void(const CsvReader&)>;

  /// Reads both files, and calls `on_read` at the end of each.
  EventRows(const Detector& detector, const ImportOptions& options, const OnRead& on_read);

  /// Gives one event of hits its conditions and vertices. Nothing comes from another event.
  void complete(Events& event);
  /// Adds notes on the events that either file left out, the rows that no event took, and values that look mistaken.
  void add_notes(std::vector<std::string>& notes) const;

 private:
  struct Conditions {
    std::optional<float> field, beam_x, beam_y;
  };

  void read_conditions(const OnRead& on_read);
  void read_vertices(const OnRead& on_read);
  void add_vertices(Events& event);

  const Detector& detector_;
  const ImportOptions& options_;
  std::map<std::int64_t, Conditions> conditions_;
  std::map<std::int64_t, std::vector<GivenVertex>> vertices_;
  bool vertices_have_events_ = true, vertices_have_frames_ = true;
  std::uint64_t events_ = 0, without_conditions_ = 0, without_vertices_ = 0;
  std::uint64_t stray_beams_ = 0, stray_vertices_ = 0;
};

}  // namespace twintrack::io
