// The rate of any method on an events file, and the time of each of its stages.
#include <fmt/format.h>

#include <memory>

#include "benchmarks/cycle.hpp"
#include "benchmarks/measure.hpp"
#include "io/events/reader.hpp"

namespace twintrack::benchmarks {
namespace {

void register_method(const Arguments& arguments) {
  const std::string& method = arguments.positional[0];
  io::EventsReader reader(arguments.positional[1]);
  Events source;
  reader.read(source);
  const v1::Detector detector = v1::EventsFile(arguments.positional[1]).detector();
  for (const std::size_t count : arguments.counts("events")) {
    const auto events =
        std::make_shared<Events>(cycled(source, 0, count == 0 ? source.size() : count, reader.description().detector));
    for (const std::size_t streams : arguments.counts("streams")) {
      for (const std::size_t batch : arguments.counts("batch")) {
        for (const std::string& device : io::split_list(arguments.positional[2])) {
          const std::string tail =
              fmt::format("/{}/events:{}/streams:{}/batch:{}", device, events->size(), streams, batch);
          Subject subject{detector, method, device};
          subject.options.batch_events = batch;
          subject.options.streams = streams;
          subject.options.lean = arguments.counts("full").front() == 0;
          if (arguments.named.contains("set")) subject.options.settings = io::split_list(arguments.named.at("set"));
          for (const auto& [kind, time] :
               {std::pair("/whole", &measure), {"/lent", &measure_lent}, {"/stages", &measure_stages}}) {
            const auto body = [=, run = time](benchmark::State& state) { run(state, subject, *events); };
            benchmark::RegisterBenchmark((method + kind).append(tail).c_str(), body)
                ->UseRealTime()
                ->Unit(benchmark::kMillisecond);
          }
          if (const std::size_t repeats = arguments.counts("repeats").front(); repeats > 0) {
            const auto body = [=](benchmark::State& state) { measure_repeats(state, subject, *events); };
            benchmark::RegisterBenchmark((method + "/repeats").append(tail).c_str(), body)
                ->Iterations(static_cast<benchmark::IterationCount>(repeats));
          }
        }
      }
    }
  }
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) {
  return twintrack::benchmarks::run_benchmarks(
      argc, argv, 3,
      "benchmark_throughput METHOD EVENTS.h5 DEVICE[,...] [events=N,...] [streams=N,...] "
      "[batch=N,...] [set=KEY=VALUE,...] [full=1] [repeats=N]",
      twintrack::benchmarks::register_method);
}
