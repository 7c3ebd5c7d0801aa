// What the files of --conditions and --vertices say about each event.
#pragma once

#include <map>

#include "io/import/import.hpp"
#include "shared/data/events.hpp"

namespace twintrack::io {

class EventRows {
 public:
  /// Reads both files, and notes their unused columns.
  EventRows(const Detector& detector, const ImportOptions& options, std::vector<std::string>& notes);

  /// Gives one event of hits its conditions and vertices. Nothing comes from another event.
  void complete(Events& event);
  /// Counts the events that either file left out, and the rows that no event took.
  void add_notes(std::vector<std::string>& notes) const;

 private:
  struct Conditions {
    std::optional<float> field, beam_x, beam_y;
  };

  void read_conditions(std::vector<std::string>& notes);
  void read_vertices(const Detector& detector, std::vector<std::string>& notes);
  void add_vertices(Events& event);

  const ImportOptions& options_;
  std::map<std::int64_t, Conditions> conditions_;
  std::map<std::int64_t, std::vector<GivenVertex>> vertices_;
  bool vertices_have_events_ = true, vertices_have_frames_ = true;
  std::uint64_t events_ = 0, without_conditions_ = 0, without_vertices_ = 0;
};

}  // namespace twintrack::io
