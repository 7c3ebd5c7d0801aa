#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/hdf5/input.hpp"
#include "validation/report/page.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::cli {

ExitStatus report_command(const ReportArguments& arguments) {
  io::check_outputs({arguments.output},
                    io::hdf5::with_linked_files({arguments.events, arguments.tracks, arguments.baseline}));
  const bool has_baseline = !arguments.baseline.empty();
  std::vector<std::string> methods;  // of the sides that are tracks files
  for (const std::string& path : {arguments.tracks, arguments.baseline}) {
    if (!path.empty() && scoring::is_tracks_file(path)) methods.push_back(io::TracksReader(path).method());
  }
  report::Request request{arguments.events,
                          {arguments.tracks, arguments.tracks},
                          {},
                          choose_profile(arguments.scoring, methods.empty() ? "" : methods.front(), arguments.events),
                          arguments.event};
  if (has_baseline) request.baseline = {arguments.baseline, arguments.baseline};
  if (methods.size() == 2) request.comparison = diff::compare_files(arguments.baseline, arguments.tracks);
  save_text(arguments.output, report::make_page(request));
  fmt::print("{}: {}\n", arguments.output, request.comparison ? request.comparison->verdict() : "not compared");
  return kDone;
}

}  // namespace twintrack::cli
