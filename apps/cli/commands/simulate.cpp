#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/events/writer.hpp"

namespace twintrack::cli {

ExitStatus simulate_command(const SimulateArguments& arguments) {
  io::check_outputs({arguments.output}, {arguments.detector});
  io::Description description = io::load_description(arguments.detector);
  io::check_outputs({arguments.output}, description.table_files());
  for (const std::string& message : description.notes) note(message);
  const simulation::Simulator simulator(description.detector, arguments.settings);
  description.detector = simulator.detector();
  io::EventsWriter writer(arguments.output, description, {.hit_particles = true, .particles = true});

  Progress progress("simulate", arguments.events);
  std::uint64_t hits = 0;
  for (std::uint32_t event = 0; event < arguments.events; ++event) {
    simulation::Sample sample;
    simulator.append_event(event, sample);
    writer.append(sample.events, sample.truth);
    hits += sample.events.hit_count();
    progress.advance(1);
  }
  writer.commit();
  progress.erase();
  fmt::print("{}: {} in {} of {}\n", arguments.output, io::counted(hits, "hit"), io::counted(arguments.events, "event"),
             io::counted(simulator.frames_per_event(), "frame"));
  return kDone;
}

}  // namespace twintrack::cli
