// How the its method's time and memory grow with the number of readout frames in one time frame.
#include <map>

#include "benchmarks/measure.hpp"
#include "io/config/description.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::benchmarks {
namespace {

/// Every frame has one Pb-Pb collision of average multiplicity, so that the work per frame is constant.
void track_frames(benchmark::State& state, const std::string& device) {
  const io::Description description = io::load_description("alice-its");
  simulation::Settings settings;
  settings.frames = static_cast<std::uint32_t>(state.range(0));
  settings.dndeta = 500;
  settings.one_collision_per_frame = true;
  static std::map<std::int64_t, simulation::Sample> samples;  // Google Benchmark calls again for each trial
  simulation::Sample& sample = samples[state.range(0)];
  if (sample.events.size() == 0) simulation::Simulator(description.detector, settings).append_event(0, sample);
  measure(state, {v1::Detector::load("alice-its"), "its", device}, sample.events);
  state.SetComplexityN(state.range(0));
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) {
  using namespace twintrack::benchmarks;
  const auto prepare = [](const Arguments& arguments) {
    benchmark::RegisterBenchmark("its/frames", track_frames, arguments.positional[0])
        ->RangeMultiplier(2)
        ->Range(32, 512)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond)
        ->Complexity(benchmark::oN);
  };
  return run_benchmarks(argc, argv, 1, "benchmark_frames DEVICE", prepare);
}
