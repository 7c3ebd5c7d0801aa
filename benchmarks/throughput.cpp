// The rate of any method on an events file, with default settings.
#include <memory>

#include "benchmarks/measure.hpp"
#include "io/config/settings.hpp"
#include "io/events/reader.hpp"

int main(int argc, char** argv) {
  using namespace twintrack;
  const auto prepare = [](const std::vector<std::string>& arguments) {
    const std::string &method = arguments[0], &device = arguments[2];
    io::EventsReader reader(arguments[1]);
    const auto events = std::make_shared<Events>();
    reader.read(*events);
    const Job job{reader.description().detector, io::load_settings(method, reader.description())};
    benchmark::RegisterBenchmark((method + "/" + device).c_str(),
                                 [=](benchmark::State& state) { benchmarks::measure(state, job, *events, device); })
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  };
  return benchmarks::run_benchmarks(argc, argv, 3, "benchmark_throughput METHOD EVENTS.h5 reference|auto|gpu|host|N",
                                    prepare);
}
