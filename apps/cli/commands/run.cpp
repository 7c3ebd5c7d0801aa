#include <algorithm>
#include <cstdlib>

#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/values.hpp"
#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/hdf5/input.hpp"
#include "io/tracks/checkpoint.hpp"
#include "io/tracks/reader.hpp"
#include "shared/event/track_row.hpp"

namespace twintrack::cli {
namespace {

void note_discharges(const io::TracksReader& reader) {
  constexpr std::size_t kMostNamed = 10;
  if (!reader.has_table("sectors")) return;
  const std::vector<std::uint64_t> dropped = reader.sum_by_event("sectors", "dropped_clusters");
  std::size_t events = 0;
  for (std::size_t e = 0; e < dropped.size(); ++e) {
    if (dropped[e] == 0 || ++events > kMostNamed) continue;
    note(fmt::format("event {}: dropped {} that lie as densely as in a discharge; sectors/dropped_clusters says where",
                     reader.event_ids()[e], io::counted(dropped[e], "cluster")));
  }
  if (events > kMostNamed) note(fmt::format("and likewise in {}", io::counted(events - kMostNamed, "more event")));
}

void note_omissions(const io::TracksReader& reader) {
  if (!reader.has_table("omissions")) return;
  const std::vector<std::uint64_t> hits = reader.sum_by_event("omissions", "noisy_hits");
  const std::string events = io::counted(hits.size(), "event");
  if (const auto dense = std::ranges::count(reader.sum_by_event("omissions", "is_unfollowed"), 1U); dense > 0) {
    note(
        fmt::format("in {} of {}, a frame is so dense that displaced and very soft tracks were not sought; the its "
                    "setting passes.3.max_contributors sets that limit",
                    dense, events));
  }
  const auto is_noisy = [](std::uint64_t count) { return count > 0; };
  const auto first = static_cast<std::size_t>(std::ranges::find_if(hits, is_noisy) - hits.begin());
  if (first == hits.size()) return;
  note(fmt::format(
      "the hits of noisy spots are left off the tracks in {} of {}: event {} has {}, with a spot on layer {}",
      std::ranges::count_if(hits, is_noisy), events, reader.event_ids()[first], hits[first],
      reader.read(first, first + 1).results["omissions"]["noisy_layer"].words[0]));
}

void note_wrong_beam(const io::TracksReader& reader) {
  if (!reader.has_table("beam")) return;
  const std::vector<std::uint64_t> is_wrong = reader.sum_by_event("beam", "is_wrong");
  const auto first = static_cast<std::size_t>(std::ranges::find(is_wrong, 1U) - is_wrong.begin());
  if (first == is_wrong.size()) return;
  const io::TracksPart part = reader.read(first, first + 1);
  const Table& beam = part.results["beam"];
  note(fmt::format(
      "the given beam position is wrong in {} of {}: in event {}, the tracks come from ({:+.2f}, {:+.2f}) mm "
      "beside it. Impact parameters refer to the given position, and tracks may be lost; import the events "
      "with --beam or --conditions",
      std::ranges::count(is_wrong, 1U), io::counted(is_wrong.size(), "event"), reader.event_ids()[first],
      beam["shift_x"].at<float>(0), beam["shift_y"].at<float>(0)));
}

ExitStatus conclude(const RunArguments& arguments, const TrackingReport& report) {
  say(fmt::format("{}: {} from {} in {}\n{}\n", arguments.output, io::counted(report.tracks, "track"),
                  io::counted(report.hits, "hit"), io::counted(report.events, "event"), describe_speed(report)));
  save_text(arguments.timing, timing_json(report));
  const io::TracksReader reader(arguments.output);
  if (const std::uint64_t capped = reader.count_flagged(kSearchCapped); capped > 0) {
    note(fmt::format("the search for {} stopped at its limit on branches or hits; they have the flag {}",
                     io::counted(capped, "track"), Index{kSearchCapped}));
  }
  note_discharges(reader);
  note_omissions(reader);
  note_wrong_beam(reader);
  if (report.missing_events == 0) return kDone;
  note(fmt::format("{} is marked incomplete: {} did not fit the limits on memory or work", arguments.output,
                   io::counted(report.missing_events, "event")));
  return kNoResources;
}

}  // namespace

ExitStatus run_command(const RunArguments& arguments) {
  const char* const patience = std::getenv("TWINTRACK_MPI_START_SECONDS");
  const auto seconds = patience != nullptr ? parse_count("TWINTRACK_MPI_START_SECONDS", patience, 1, 1'000'000) : 300;
  Ranks ranks = Ranks::join(arguments.output, arguments.mpi, seconds, kBadInput);
  if (ranks.is_first()) {
    io::check_outputs(
        {arguments.output, arguments.timing, arguments.checkpoint ? io::checkpoint_path(arguments.output) : ""},
        io::hdf5::with_linked_files({arguments.events, arguments.overrides.config_path}));
  }
  const bool timed = !arguments.timing.empty();
  const TrackingReport report = track_file(arguments, choose_backend(arguments.backend, arguments.device),
                                           {std::max(arguments.repeat, timed ? 1U : 0U), timed}, ranks);
  const ExitStatus status = ranks.is_first() ? conclude(arguments, report) : kDone;
  ranks.leave();
  return status;
}

}  // namespace twintrack::cli
