// Writes a tracks file's contents as CSV. docs/formats.md lists the columns.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/tracks/reader.hpp"

namespace twintrack::io {

/// Where a track's position and momentum are given.
enum class TrackPoint { kInner, kOuter, kPerigee };

/// An empty path skips that table.
struct ExportPaths {
  std::string hits;
  std::string tracks;
  std::string vertices;
  std::string submission{};
  std::string events{};  ///< the events file, which the submission needs
  std::string decays{};
};

/// Writes the CSV files, and returns notes for the user. It tells `count_events`, if given, how many more are done.
std::vector<std::string> export_csv(const TracksReader& reader, const ExportPaths& paths,
                                    TrackPoint point = TrackPoint::kInner,
                                    const std::function<void(std::size_t)>& count_events = {});

}  // namespace twintrack::io
