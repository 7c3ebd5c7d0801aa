// Tells apart the files that ACTS's CSV writers leave in a folder.
#pragma once

#include <array>
#include <set>
#include <vector>

#include "io/csv/event_files.hpp"

namespace twintrack::io::acts {

enum class FileKind { kMeasurements, kSpacePoints, kCells, kSimHitMap, kSimHits, kParticles };

class Folder {
 public:
  /// Refuses a folder with neither measurements nor space points.
  explicit Folder(std::string path);

  const std::string& path() const { return path_; }
  /// Every event of which some table in use has a file.
  const std::set<std::int64_t>& events() const { return events_; }
  bool has(FileKind kind) const { return !stem(kind).empty(); }
  bool has_truth() const { return has(FileKind::kSimHits); }
  bool has_particles() const { return has(FileKind::kParticles); }
  /// The stem of a table's files, or an empty text if the folder lacks the table.
  const std::string& stem(FileKind kind) const { return stems_[static_cast<std::size_t>(kind)]; }
  /// The path of an event's file for a table that the folder has. Refuses an event that lacks the file.
  const std::string& file(FileKind kind, std::int64_t event) const;
  /// The path of the table of surfaces, detectors.csv; empty if there is none.
  const std::string& surfaces() const { return surfaces_; }

  /// The paths of all the files that may be read.
  std::vector<std::string> paths() const;
  /// The stems of the folder's tables that are not read.
  std::vector<std::string> unused_stems() const;
  /// Says what the folder lacks, if it has only a part of the truth.
  const std::string& lack_of_truth() const { return lack_of_truth_; }

 private:
  void choose(FileKind kind, const std::vector<std::string>& usual, std::string_view word = "");
  void drop_partial_truth();

  std::string path_, surfaces_, lack_of_truth_;
  std::map<std::string, PathsByEvent> files_;
  std::array<std::string, 6> stems_;
  std::set<std::int64_t> events_;
};

}  // namespace twintrack::io::acts
