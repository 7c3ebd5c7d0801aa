#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/hdf5/input.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::cli {

ExitStatus score_command(const ScoreArguments& arguments) {
  io::check_outputs({arguments.json}, io::hdf5::with_linked_files({arguments.events, arguments.tracks}));
  io::EventsReader events(arguments.events);
  const auto tracks = scoring::open_tracks(arguments.tracks, events, arguments.events);
  if (!scoring::has_truth(events)) {
    io::refuse("{} has no truth to score against; import it with --truth and --particles", arguments.events);
  }
  const scoring::Profile profile =
      choose_profile(arguments.scoring, tracks->file() != nullptr ? tracks->file()->method() : "", arguments.events);
  Progress progress("score", events.hit_count());
  const scoring::Score score =
      scoring::score_file(events, *tracks, profile, [&](std::uint64_t hits) { progress.advance(hits); });
  progress.erase();

  fmt::print("{}{}", scoring::to_text(score), arguments.bins ? scoring::bins_to_text(score) : "");
  if (score.efficiency.total == 0) note("no particle is findable; see --profile, --min-layers, --min-pt and --max-eta");
  save_text(arguments.json, scoring::to_json(score));
  return kDone;
}

}  // namespace twintrack::cli
