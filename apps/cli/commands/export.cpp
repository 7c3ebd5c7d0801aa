#include <algorithm>
#include <filesystem>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/input.hpp"

namespace twintrack::cli {
namespace {

/// Returns the path of the events file as `run` was given it.
std::string events_of(const io::TracksReader& reader) {
  const std::string path = reader.provenance("input");
  std::error_code unknown;
  if (std::filesystem::exists(path, unknown)) return path;
  io::refuse("--submission needs the events file for the hits on no track{}; name it with --events",
             path.empty() ? "" : fmt::format(", but {} is not found from here", path));
}

}  // namespace

ExitStatus export_command(const ExportArguments& arguments) {
  io::ExportPaths paths = arguments.paths;
  const std::vector outputs{paths.hits, paths.tracks, paths.vertices, paths.decays, paths.submission};
  if (std::ranges::all_of(outputs, [](const std::string& path) { return path.empty(); })) {
    io::refuse("nothing to export; give --hits, --tracks, --vertices, --decays or --submission");
  }
  if (!arguments.at.empty() && paths.tracks.empty()) io::refuse("--at needs --tracks");
  if (!paths.events.empty() && paths.submission.empty()) io::refuse("--events needs --submission");
  const io::TrackPoint point = arguments.at == "perigee" ? io::TrackPoint::kPerigee
                               : arguments.at == "outer" ? io::TrackPoint::kOuter
                                                         : io::TrackPoint::kInner;
  io::check_outputs(outputs, io::hdf5::with_linked_files({arguments.tracks}));
  const io::TracksReader reader(arguments.tracks);
  if (!paths.submission.empty()) {
    if (paths.events.empty()) paths.events = events_of(reader);
    io::check_outputs(outputs, io::hdf5::with_linked_files({paths.events}));
  }
  const std::string incompleteness = reader.incompleteness();
  Progress progress("export", reader.event_ids().size());
  const auto notes = io::export_csv(reader, paths, point, [&](std::size_t events) { progress.advance(events); });
  progress.erase();
  for (const std::string& text : notes) note(text);
  if (incompleteness.empty()) return kDone;
  note(incompleteness + "; the other events were exported");
  return kNoResources;
}

}  // namespace twintrack::cli
