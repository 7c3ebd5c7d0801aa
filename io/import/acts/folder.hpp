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
  /// Empty unless the folder has that table.
  const std::string& stem(FileKind kind) const { return stems_[static_cast<std::size_t>(kind)]; }
  /// The folder must have the table. Refuses an event that lacks its file.
  const std::string& file(FileKind kind, std::int64_t event) const;
  /// Of the table of surfaces, detectors.csv; empty if there is none.
  const std::string& surfaces() const { return surfaces_; }

  /// Of all the files that may be read.
  std::vector<std::string> paths() const;
  /// The stems of the tables that are not among them.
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
