#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/input.hpp"

namespace twintrack::cli {

ExitStatus export_command(const ExportArguments& arguments) {
  const io::ExportPaths& paths = arguments.paths;
  if (paths.hits.empty() && paths.tracks.empty() && paths.vertices.empty()) {
    io::refuse("nothing to export; give --hits, --tracks or --vertices");
  }
  if (!arguments.at.empty() && paths.tracks.empty()) io::refuse("--at needs --tracks");
  const io::TrackPoint point = arguments.at == "perigee" ? io::TrackPoint::kPerigee
                               : arguments.at == "outer" ? io::TrackPoint::kOuter
                                                         : io::TrackPoint::kInner;
  io::check_outputs({paths.hits, paths.tracks, paths.vertices}, io::hdf5::with_linked_files({arguments.tracks}));
  const io::TracksReader reader(arguments.tracks);
  const std::string incompleteness = reader.incompleteness();
  Progress progress("export", reader.event_ids().size());
  io::export_csv(reader, paths, point, [&](std::size_t events) { progress.advance(events); });
  progress.erase();
  if (incompleteness.empty()) return kDone;
  note(incompleteness + "; the other events were exported");
  return kNoResources;
}

}  // namespace twintrack::cli
