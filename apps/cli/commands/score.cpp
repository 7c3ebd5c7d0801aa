#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/hdf5/input.hpp"
#include "validation/scoring/track_source.hpp"
#include "validation/scoring/truth_tables.hpp"

namespace twintrack::cli {

ExitStatus score_command(const ScoreArguments& arguments) {
  io::check_outputs({arguments.json, arguments.matches, arguments.missed},
                    io::hdf5::with_linked_files({arguments.events, arguments.tracks.path, arguments.tracks.values}));
  io::EventsReader events(arguments.events);
  const auto tracks = scoring::open_tracks(arguments.tracks, events,
                                           arguments.missed.empty() ? io::StageTables::kSkip : io::StageTables::kRead);
  if (!scoring::has_truth(events)) {
    io::refuse("{} has no truth to score against; import it with --truth and --particles", arguments.events);
  }
  const scoring::Profile profile = choose_profile(arguments.scoring, method_of({arguments.tracks}), arguments.events);
  std::optional<scoring::MatchTable> matches;
  std::optional<scoring::MissedTable> missed;
  if (!arguments.matches.empty()) matches.emplace(arguments.matches);
  if (!arguments.missed.empty()) missed.emplace(arguments.missed, profile);

  Progress progress("score", events.hit_count());
  scoring::Score score = scoring::score_file(events, *tracks, profile,
                                             {.progress = [&](std::uint64_t hits) { progress.advance(hits); },
                                              .listener =
                                                  [&](const scoring::MatchedEvent& event) {
                                                    if (matches) matches->add(event);
                                                    if (missed) missed->add(event);
                                                  }});
  progress.erase();
  if (matches) matches->commit();
  if (missed) missed->commit();
  if (missed) score.missed_by_stage = missed->counts_by_stage();

  say(scoring::to_text(score).append(arguments.bins ? scoring::bins_to_text(score) : ""));
  if (score.efficiency.total == 0) note("no particle is findable; see --profile, --min-layers, --min-pt and --max-eta");
  if (score.missed_by_stage.contains(scoring::MissedTable::kUnknownStage))
    note("only the tracks of 'run --dump-stages' show which stage lost a particle");
  save_text(arguments.json, scoring::to_json(score));
  return status_after_scoring({arguments.tracks});
}

}  // namespace twintrack::cli
