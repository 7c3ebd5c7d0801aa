#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/hdf5/input.hpp"
#include "validation/report/page.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::cli {

ExitStatus report_command(const ReportArguments& arguments) {
  io::check_outputs({arguments.output},
                    io::hdf5::with_linked_files({arguments.events, arguments.tracks.path, arguments.tracks.values,
                                                 arguments.baseline.path, arguments.baseline.values}));
  Rereadable files(true);
  const io::TrackFiles tracks = files(arguments.tracks), baseline = files(arguments.baseline);
  report::Request request{arguments.events,
                          {tracks, arguments.tracks.path},
                          {},
                          choose_profile(arguments.scoring, method_of({tracks, baseline}), arguments.events),
                          arguments.event};
  if (!baseline.path.empty()) {
    request.baseline = {baseline, arguments.baseline.path};
    if (scoring::is_tracks_file(baseline) && scoring::is_tracks_file(tracks))
      request.comparison = diff::compare_files(baseline.path, tracks.path);
    if (!request.comparison || !request.comparison->differences.empty()) {
      request.pairing =
          compare::compare_tracks(baseline, tracks, arguments.events, {}, compare::UnmatchedValues::kWarn);
      request.pairing->paths = {arguments.baseline.path, arguments.tracks.path};
    }
  }
  save_text(arguments.output, report::make_page(request));
  say(fmt::format("{}: {}\n", arguments.output, request.verdict()));
  return status_after_scoring({tracks, baseline});
}

}  // namespace twintrack::cli
