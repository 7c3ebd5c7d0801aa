// Times a tracker from host memory to host memory, copies included.
#pragma once

#include <string>

#include "benchmarks/command_line.hpp"
#include "runtime/scheduling/tracker.hpp"

namespace twintrack::benchmarks {

/// `device` is "reference", "cuda" for the baseline, or as for --device.
std::unique_ptr<Backend> open_device(const std::string& device);

/// Every iteration uploads and tracks all events afresh. The label has the device and a checksum of the output.
void measure(benchmark::State& state, const Job& job, const Events& events, const std::string& device,
             const RunOptions& options = {});

/// Gives each stage's time as a counter, from passes on one stream that wait for every kernel.
void measure_stages(benchmark::State& state, const Job& job, const Events& events, const std::string& device,
                    const RunOptions& options);

}  // namespace twintrack::benchmarks
