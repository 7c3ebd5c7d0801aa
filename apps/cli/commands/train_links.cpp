#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/events/reader.hpp"
#include "io/hdf5/input.hpp"

namespace twintrack::cli {

ExitStatus train_links_command(const TrainLinksArguments& arguments) {
  constexpr std::uint64_t kHitsAtOnce = 1U << 20U;
  io::check_outputs({arguments.output}, io::hdf5::with_linked_files({arguments.events}));
  io::EventsReader reader(arguments.events);
  if (reader.description().detector.layers.empty()) {
    io::refuse("{} has no silicon layers to connect", arguments.events);
  }
  if (!reader.truth_contents().hit_particles || !reader.truth_contents().particles) {
    io::refuse("{} has no truth to learn from; import it with --truth and --particles", arguments.events);
  }

  training::LinkTrainer trainer(reader.description().detector, arguments.settings);
  Progress progress("train-links", reader.hit_count());
  Events events;
  Truth truth;
  while (!reader.at_end()) {
    reader.read(events, &truth, kHitsAtOnce);
    trainer.add(events, truth);
    progress.advance(events.hit_count());
  }
  progress.erase();

  const training::LinkTable table = trainer.table();
  if (table.particles == 0) {
    io::refuse("{} has no primary particle of at least {} GeV with hits on two layers; lower --min-pt",
               arguments.events, arguments.settings.min_pt);
  }
  if (table.links.empty()) io::refuse("no link has a share of {}; lower --min-share", arguments.settings.min_share);
  if (table.rare != 0) note(fmt::format("left out {} below --min-share", io::counted(table.rare, "link")));
  if (table.looping != 0) note(fmt::format("left out {} that would close a loop", io::counted(table.looping, "link")));
  save_text(arguments.output, training::to_toml(table));
  say(fmt::format("{}: {} from {}\n", arguments.output, io::counted(table.links.size(), "link"),
                  io::counted(table.particles, "particle")));
  return kDone;
}

}  // namespace twintrack::cli
