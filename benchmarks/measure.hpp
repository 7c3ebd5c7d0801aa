// Times the public ColumnTracker from plain host memory to views of its tables, copies and checks included.
#pragma once

#include <string>

#include "benchmarks/command_line.hpp"
#include "shared/event/events.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::benchmarks {

struct Subject {
  v1::Detector detector;
  std::string method;
  std::string device;  ///< "reference", "cuda" for the baseline, or as for --device
  v1::ColumnOptions options{{}, /*lean=*/true};
};

/// Every iteration uploads and tracks all events afresh. The label has the device and a checksum of the output.
void measure(benchmark::State& state, const Subject& subject, const Events& events);

/// The same, with the hits already in buffers that the tracker has lent.
void measure_lent(benchmark::State& state, const Subject& subject, const Events& events);

/// Every iteration takes the checksum of the output, and throws unless it is the same each time. The label has it.
void measure_repeats(benchmark::State& state, const Subject& subject, const Events& events);

/// Gives each stage's time as a counter, from passes on one stream that wait for every kernel.
void measure_stages(benchmark::State& state, const Subject& subject, const Events& events);

}  // namespace twintrack::benchmarks
