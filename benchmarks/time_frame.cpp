// The tpc method's time and memory on one long continuous frame of 50 kHz Pb-Pb collisions.
#include <future>
#include <memory>
#include <thread>

#include "benchmarks/measure.hpp"
#include "io/config/description.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::benchmarks {
namespace {

void append_shifted(const Events& piece, double shift, Events& frame) {
  for (std::size_t i = 0; i < piece.hit_count(); ++i) {
    frame.hit_id.push_back(++frame.offsets.back());
    frame.x.push_back(piece.x[i]);
    frame.y.push_back(piece.y[i]);
    frame.time.push_back(static_cast<float>(piece.time[i] + shift));
    frame.layer.push_back(piece.layer[i]);
    frame.sector.push_back(piece.sector[i]);
    frame.frame.push_back(0);
  }
}

/// Short frames, simulated on all cores and laid end to end in time until there are `clusters`. Each one's electrons
/// still drift while the next one's collisions happen.
Events simulate_long_frame(const Detector& detector, double clusters) {
  simulation::Settings settings;
  settings.continuous = true;
  const simulation::Simulator simulator(detector, settings);
  const double span = simulator.frames_per_event() * simulation::find_preset("pbpb").frame_length();
  const auto simulate_piece = [&](std::int64_t number) {
    simulation::Sample sample;
    simulator.append_event(number, sample);
    return std::move(sample.events);
  };
  Events frame;
  frame.info.push_back({0, detector.field});
  frame.offsets.push_back(0);
  const auto is_full = [&] { return static_cast<double>(frame.hit_count()) >= clusters; };
  for (std::int64_t next = 0; !is_full();) {
    std::vector<std::future<Events>> pieces(std::max(std::thread::hardware_concurrency(), 1U));
    for (auto& piece : pieces) piece = std::async(std::launch::async, simulate_piece, next++);
    for (auto& future : pieces) {
      const Events piece = future.get();
      if (!is_full()) append_shifted(piece, static_cast<double>(piece.info[0].id) * span, frame);
    }
  }
  return frame;
}

void register_frame(const Arguments& arguments) {
  const double millions = std::strtod(arguments.positional[0].c_str(), nullptr);
  if (!(millions > 0 && millions <= 250)) throw std::invalid_argument("MILLIONS must be above 0, and at most 250");
  const Subject subject{v1::Detector::load("alice-tpc"), "tpc", arguments.positional[1]};
  const auto frame =
      std::make_shared<Events>(simulate_long_frame(io::load_description("alice-tpc").detector, 1e6 * millions));
  for (const auto& [name, time] : {std::pair("tpc/time_frame", &measure),
                                   {"tpc/time_frame/lent", &measure_lent},
                                   {"tpc/time_frame/stages", &measure_stages}}) {
    benchmark::RegisterBenchmark(name, [=, run = time](benchmark::State& state) { run(state, subject, *frame); })
        ->UseRealTime()
        ->Iterations(2)
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) {
  using namespace twintrack;
  return benchmarks::run_benchmarks(argc, argv, 2, "benchmark_time_frame MILLIONS DEVICE", benchmarks::register_frame);
}
