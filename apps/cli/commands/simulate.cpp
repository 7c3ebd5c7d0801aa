#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/events/writer.hpp"
#include "validation/simulation/hepmc.hpp"

namespace twintrack::cli {
namespace {

std::shared_ptr<simulation::Source> open_source(const SimulateArguments& arguments) {
  if (!arguments.gun.empty()) return simulation::make_gun(arguments.gun, arguments.gun_count, arguments.aim);
  if (arguments.jets > 0) return simulation::make_jets(arguments.jets, arguments.aim);
  return arguments.hepmc.empty() ? nullptr : simulation::open_hepmc(arguments.hepmc);
}

}  // namespace

ExitStatus simulate_command(const SimulateArguments& arguments) {
  io::check_outputs({arguments.output}, {arguments.detector, arguments.hepmc});
  io::Description description = io::load_description(arguments.detector);
  io::check_outputs({arguments.output}, description.table_files());
  for (const std::string& message : description.notes) note(message);
  simulation::Settings settings = arguments.settings;
  settings.source = open_source(arguments);
  const simulation::Simulator simulator(description.detector, settings);
  description.detector = simulator.detector();
  io::EventsWriter writer(arguments.output, description, {.hit_particles = true, .particles = true});

  const bool takes_all = !arguments.hepmc.empty() && !arguments.events;
  const std::uint32_t wanted = arguments.events.value_or(1);
  Progress progress("simulate", takes_all ? 0 : wanted);
  std::uint64_t hits = 0;
  std::uint32_t events = 0;
  for (; (takes_all || events < wanted) && !(settings.source && settings.source->at_end()); ++events) {
    simulation::Sample sample;
    simulator.append_event(events, sample);
    writer.append(sample.events, sample.truth);
    hits += sample.events.hit_count();
    progress.advance(1);
  }
  if (events < wanted) {
    io::refuse("{} ends after {}, and --events asks for {}; leave it out to take all", arguments.hepmc,
               io::counted(events, "simulated event"), wanted);
  }
  writer.commit();
  progress.erase();
  fmt::print("{}: {} in {} of {}\n", arguments.output, io::counted(hits, "hit"), io::counted(events, "event"),
             io::counted(simulator.frames_per_event(), "frame"));
  return kDone;
}

}  // namespace twintrack::cli
