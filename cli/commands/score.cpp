#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/events/reader.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::cli {
namespace {

void check_same_events(bool same, const ScoreArguments& arguments) {
  if (!same) io::refuse("{} was not made from the events in {}", arguments.tracks, arguments.events);
}

}  // namespace

ExitStatus score_command(const ScoreArguments& arguments) {
  constexpr std::uint64_t kHitsAtOnce = 1U << 20U;
  io::check_outputs({arguments.json}, {arguments.events, arguments.tracks});
  io::EventsReader events_file(arguments.events);
  const io::TracksReader tracks_file(arguments.tracks);
  if (!events_file.truth_contents().hit_particles || !events_file.truth_contents().particles) {
    io::refuse("{} has no truth to score against; import it with --truth and --particles", arguments.events);
  }
  if (const std::string gap = tracks_file.incompleteness(); !gap.empty()) io::refuse("{}", gap);
  check_same_events(events_file.event_count() == tracks_file.event_ids().size(), arguments);

  scoring::Scorer scorer(arguments.profile.empty() ? scoring::default_profile(tracks_file.method())
                                                   : scoring::find_profile(arguments.profile));
  Progress progress("score", events_file.hit_count());
  Events events;
  Truth truth;
  while (!events_file.at_end()) {
    const std::size_t first = events_file.position();
    events_file.read(events, &truth, kHitsAtOnce);
    scorer.add(events, truth, tracks_file.read(first, events_file.position()).results);
    progress.advance(events.hit_count());
  }
  progress.erase();
  const std::string checksum = tracks_file.provenance("input_checksum");
  check_same_events(checksum.empty() || checksum == events_file.checksum(), arguments);

  fmt::print("{}", scoring::to_text(scorer.score()));
  save_text(arguments.json, scoring::to_json(scorer.score()));
  return kDone;
}

}  // namespace twintrack::cli
