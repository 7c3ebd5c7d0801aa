#include <algorithm>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/pending_file.hpp"
#include "io/events/reader.hpp"
#include "io/hdf5/input.hpp"
#include "validation/calibration/draft.hpp"
#include "validation/calibration/rewrite.hpp"
#include "validation/calibration/summary.hpp"

namespace twintrack::cli {
namespace {

void write_draft(const CalibrateArguments& arguments) {
  io::check_outputs({arguments.output}, arguments.inputs);
  const io::Description draft =
      calibration::draft_description({arguments.inputs, arguments.field, arguments.mm_per_unit});
  save_text(arguments.output, draft.text);
  const auto discs = static_cast<std::size_t>(std::ranges::count_if(draft.detector.layers, &Layer::is_disc));
  say(fmt::format("{}: {} and {}\n", arguments.output, io::counted(draft.detector.layers.size() - discs, "barrel"),
                  io::counted(discs, "disc")));
}

std::vector<calibration::TrueTrack> read_true_tracks(io::EventsReader& reader,
                                                     const calibration::Selection& selection) {
  constexpr std::uint64_t kHitsInPart = 1U << 20U;
  constexpr std::size_t kLeastTracks = 20;
  const Detector& detector = reader.description().detector;
  if (detector.layers.empty())
    io::refuse("{} has no silicon layers, and a chamber cannot be calibrated", reader.path());
  if (!reader.truth_contents().hit_particles || !reader.truth_contents().particles) {
    io::refuse("{} has no truth to calibrate with; import it with --truth and --particles", reader.path());
  }
  std::vector<calibration::TrueTrack> tracks;
  Events events;
  Truth truth;
  while (!reader.at_end() && tracks.size() < selection.max_tracks) {
    reader.read(events, &truth, kHitsInPart);
    calibration::collect_tracks(detector, events, truth, selection, tracks);
  }
  if (tracks.size() < kLeastTracks) {
    io::refuse(
        "{} has {} to follow, but {} are needed: primary muons, pions, kaons or protons with a known charge, "
        "two hits, and pT above the --min-pt of {} GeV",
        reader.path(), io::counted(tracks.size(), "particle"), kLeastTracks, selection.min_pt);
  }
  if (tracks.size() == selection.max_tracks) {
    note(fmt::format("took only the first {} tracks; --max-tracks allows more", tracks.size()));
  }
  return tracks;
}

void write_calibrated(const CalibrateArguments& arguments) {
  if (arguments.inputs.size() > 1) io::refuse("calibrate takes one events file, or CSV files with --draft");
  const std::vector<std::string> inputs = io::hdf5::with_linked_files(arguments.inputs);
  io::check_outputs({arguments.output}, inputs);
  io::TextOutput output(arguments.output);  // a bad path fails before the work
  io::EventsReader reader(arguments.inputs.front());
  const io::Description& description = reader.description();
  const calibration::Calibration result =
      calibration::calibrate(description.detector, read_true_tracks(reader, arguments.selection), reader.path());

  const calibration::Rewritten rewritten = calibration::rewrite(description, result, arguments.output);
  for (const calibration::TextFile& table : rewritten.tables) {
    io::check_outputs({arguments.output, table.path}, inputs);
    save_text(table.path, table.text);
    note(fmt::format("wrote {}, which the new description names", table.path));
  }
  output.write(rewritten.text);
  output.commit();
  for (const std::string& message : notes_on(result, description.detector)) note(message);
  say(to_text(result, description.detector));
}

}  // namespace

ExitStatus calibrate_command(const CalibrateArguments& arguments) {
  if (arguments.draft) {
    write_draft(arguments);
  } else {
    write_calibrated(arguments);
  }
  return kDone;
}

}  // namespace twintrack::cli
