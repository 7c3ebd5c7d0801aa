// Finds the tracks among the files that ACTS's CSV writers leave in a folder.
#pragma once

#include "io/csv/event_files.hpp"

namespace twintrack::io {

/// Lists the files of tracks. `path` is a folder, or a folder and a stem such as "out/tracks_ckf"; anything else gives
/// none. If a folder has several kinds of tracks, it takes those from the end of ACTS's chain, and says so.
PathsByEvent files_of_tracks(const std::string& path);

/// Lists in the same way the files of fitted parameters that belong to the tracks in the file `tracks`.
PathsByEvent files_of_parameters(const std::string& path, const std::string& tracks);

}  // namespace twintrack::io
