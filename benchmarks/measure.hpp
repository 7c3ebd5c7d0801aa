// Times a tracker from host memory to host memory, copies included.
#pragma once

#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <string>
#include <vector>

#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"
#include "shared/run/tracker.hpp"

namespace twintrack::benchmarks {

/// `device` is "reference", or as for --device. Every iteration uploads and tracks all events afresh.
inline void measure(benchmark::State& state, const Job& job, const Events& events, const std::string& device) {
  Tracker tracker(job, device == "reference" ? reference::open_backend() : offload::open_backend(device));
  std::size_t tracks = 0;
  const auto run = [&] {
    tracks = 0;
    tracker.run(events, [&](const BatchOutput& output) {
      if (output.missing_needs_bytes) throw std::runtime_error("an event does not fit into memory");
      tracks += output.results["tracks"].rows();
    });
  };
  run();  // warms up
  for ([[maybe_unused]] const auto iteration : state) run();

  const auto rate = [](std::size_t count) {
    return benchmark::Counter(static_cast<double>(count), benchmark::Counter::kIsIterationInvariantRate);
  };
  state.counters["hits_per_second"] = rate(events.hit_count());
  state.counters["events_per_second"] = rate(events.size());
  state.counters["hits"] = static_cast<double>(events.hit_count());
  state.counters["tracks"] = static_cast<double>(tracks);
  state.counters["peak_bytes"] = static_cast<double>(tracker.take_statistics().peak_bytes);
  state.SetLabel(tracker.device().name);
}

/// Takes Google Benchmark's flags out of the arguments, lets `prepare` register benchmarks from the `count` that
/// remain, and runs them.
template <class Prepare>
int run_benchmarks(int argc, char** argv, int count, const char* usage, Prepare prepare) try {
  benchmark::Initialize(&argc, argv);
  if (argc != count + 1) {
    std::cerr << "usage: " << usage << " [--benchmark_...]\n";
    return 2;
  }
  prepare(std::vector<std::string>(argv + 1, argv + argc));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace twintrack::benchmarks
