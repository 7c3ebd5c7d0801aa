// The tpc method on one long continuous frame of 50 kHz Pb-Pb collisions, and on the same clusters in short ones.
#include <future>
#include <memory>

#include "benchmarks/measure.hpp"
#include "io/config/description.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::benchmarks {
namespace {

/// Appends a short frame's clusters to the last event, `shift` later [ns].
void append_shifted(const Events& piece, double shift, Events& events) {
  for (std::size_t i = 0; i < piece.hit_count(); ++i) {
    events.x.push_back(piece.x[i]);
    events.y.push_back(piece.y[i]);
    events.time.push_back(static_cast<float>(piece.time[i] + shift));
    events.layer.push_back(piece.layer[i]);
    events.sector.push_back(piece.sector[i]);
  }
  events.offsets.back() = events.x.size();
}

void register_frames(const Arguments& arguments) {
  constexpr std::size_t kPieces = 12;
  const double millions = std::strtod(arguments.positional[0].c_str(), nullptr);
  if (!(millions > 0 && millions <= 250)) throw std::invalid_argument("MILLIONS must be above 0, and at most 250");
  const Detector detector = io::load_description("alice-tpc").detector;
  simulation::Settings settings;
  settings.continuous = true;
  const simulation::Simulator simulator(detector, settings);
  const auto simulate_piece = [&](std::int64_t number) {
    simulation::Sample sample;
    simulator.append_event(number, sample);
    return std::move(sample.events);
  };
  std::vector<std::shared_future<Events>> pieces(kPieces);
  for (std::size_t i = 0; i < kPieces; ++i) pieces[i] = std::async(std::launch::async, simulate_piece, i);

  // The pieces are taken again and again. In the long frame, each one's electrons have drifted out before the next
  // one's collisions happen, so that both have the same tracks to find.
  const double drift = detector.chamber.drift_length / detector.chamber.drift_velocity;
  const double span = simulator.frames_per_event() * simulation::find_preset("pbpb").frame_length() + drift;
  const Subject subject{v1::Detector::load("alice-tpc"), "tpc", arguments.positional[1]};
  for (const bool is_long : {true, false}) {
    const auto events = std::make_shared<Events>();
    for (std::size_t i = 0; static_cast<double>(events->x.size()) < 1e6 * millions; ++i) {
      if (i == 0 || !is_long) events->info.push_back({0, detector.field}), events->offsets.push_back(0);
      append_shifted(pieces[i % kPieces].get(), is_long ? static_cast<double>(i) * span : 0, *events);
    }
    benchmark::RegisterBenchmark(is_long ? "tpc/long_frame" : "tpc/short_frames",
                                 [=](benchmark::State& state) { measure(state, subject, *events); })
        ->UseRealTime()
        ->Iterations(2)
        ->Unit(benchmark::kMillisecond);
  }
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) {
  using namespace twintrack;
  return benchmarks::run_benchmarks(argc, argv, 2, "benchmark_time_frame MILLIONS DEVICE", benchmarks::register_frames);
}
