// How the its method scales with the readout frames in a time frame, and with the collisions in a readout frame.
#include <fmt/format.h>

#include <iterator>
#include <memory>

#include "benchmarks/measure.hpp"
#include "io/config/description.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::benchmarks {
namespace {

/// Time frames of Pb-Pb collisions of average multiplicity. A few are simulated, and taken again and again.
Events time_frames(std::size_t count, Index frames_in_each, Index pile_up) {
  constexpr std::int64_t kCollisions = 32;
  static const Events source = [] {
    simulation::Settings settings;
    settings.frames = 1;
    settings.dndeta = 500;
    settings.one_collision_per_frame = true;
    const Detector detector = io::load_description("alice-its").detector;
    const simulation::Simulator simulator(detector, settings);
    simulation::Sample sample;
    for (std::int64_t collision = 0; collision < kCollisions; ++collision) simulator.append_event(collision, sample);
    return std::move(sample.events);
  }();
  Events events;
  for (std::size_t event = 0, next = 0; event < count; ++event) {
    for (Index collision = 0; collision < frames_in_each * pile_up; ++collision, ++next) {
      const Batch one{source, next % source.size(), next % source.size() + 1};
      const auto append = [&](auto column) {
        std::ranges::copy(one.slice(source.*column), std::back_inserter(events.*column));
      };
      append(&Events::x), append(&Events::y), append(&Events::z), append(&Events::layer);
      events.frame.resize(events.x.size(), collision / pile_up);
    }
    events.info.emplace_back(source.info[0]).frame_count = frames_in_each;
    events.offsets.push_back(events.x.size());
  }
  return events;
}

void register_frames(const Arguments& arguments) {
  const Subject subject{v1::Detector::load("alice-its"), "its", arguments.positional[0]};
  const auto list_of = [&](const char* key, std::size_t usual) {
    std::vector<std::size_t> values = arguments.counts(key);
    std::ranges::replace(values, 0, usual);
    return values;
  };
  const std::size_t collisions = list_of("collisions", 1280).front();
  for (const std::size_t pile_up : list_of("pile_up", 1)) {
    for (const std::size_t frames : list_of("frames", collisions / pile_up)) {
      if (frames == 0 || collisions % (frames * pile_up) != 0)
        throw std::invalid_argument("collisions must be a multiple of frames times pile_up");
      const auto events = std::make_shared<Events>(
          time_frames(collisions / (frames * pile_up), static_cast<Index>(frames), static_cast<Index>(pile_up)));
      const std::string name = fmt::format("its/collisions:{}/frames:{}/pile_up:{}", collisions, frames, pile_up);
      benchmark::RegisterBenchmark(name.c_str(), [=](benchmark::State& state) { measure(state, subject, *events); })
          ->UseRealTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) {
  using namespace twintrack::benchmarks;
  return run_benchmarks(argc, argv, 1, "benchmark_frames DEVICE [collisions=N] [frames=N,...] [pile_up=N,...]",
                        register_frames);
}
