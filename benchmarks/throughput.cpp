// The rate of any method on an events file, with default settings, and the time of each of its stages.
#include <fmt/format.h>

#include <cmath>
#include <memory>

#include "benchmarks/measure.hpp"
#include "io/config/settings.hpp"
#include "io/events/reader.hpp"
#include "io/events/writer.hpp"

namespace twintrack::benchmarks {
namespace {

void turn(float& x, float& y, double cos, double sin) {
  const double turned_x = x * cos - y * sin;
  y = static_cast<float>(x * sin + y * cos);
  x = static_cast<float>(turned_x);
}

/// Takes `count` events from the source, going round it as often as needed. In each round, silicon events are turned
/// about the z axis by another angle, so that no two are alike. Others have their azimuth built in, and are copied.
Events cycled(const Events& source, std::size_t count, const Detector& detector) {
  constexpr double kGoldenAngle = 2.399963229728653;
  if (source.size() == 0) throw std::invalid_argument("the file has no events");
  const bool turns =
      !detector.chamber.exists() && detector.dead_areas.empty() && source.alpha.empty() && source.vertices.empty();
  Events events;
  for (std::size_t e = 0; e < count; ++e) {
    const Batch one{source, e % source.size(), e % source.size() + 1};
    io::for_each_hit_column([&](const char*, auto member, io::IfAbsent) {
      if ((source.*member).empty()) return;
      const auto values = one.slice(source.*member);
      (events.*member).insert((events.*member).end(), values.begin(), values.end());
    });
    events.vertices.emplace_back(source.vertices_of(one.first).begin(), source.vertices_of(one.first).end());
    EventInfo& info = events.info.emplace_back(one.info()[0]);
    info.id = static_cast<std::int64_t>(e);
    if (const std::size_t round = e / source.size(); turns && round > 0) {
      const double cos = std::cos(kGoldenAngle * static_cast<double>(round)),
                   sin = std::sin(kGoldenAngle * static_cast<double>(round));
      turn(info.beam_x, info.beam_y, cos, sin);
      for (std::size_t i = events.hit_count(); i < events.x.size(); ++i) turn(events.x[i], events.y[i], cos, sin);
    }
    events.offsets.push_back(events.x.size());
  }
  return events;
}

void register_method(const Arguments& arguments) {
  const std::string& method = arguments.positional[0];
  io::EventsReader reader(arguments.positional[1]);
  Events source;
  reader.read(source);
  const Job job{reader.description().detector, io::load_settings(method, reader.description())};
  std::shared_ptr<const Events> events;
  for (const std::size_t count : arguments.counts("events")) {
    events = std::make_shared<Events>(cycled(source, count == 0 ? source.size() : count, job.detector));
    for (const std::size_t streams : arguments.counts("streams")) {
      for (const std::size_t batch : arguments.counts("batch")) {
        for (const std::string& device : io::split_list(arguments.positional[2])) {
          const std::string tail =
              fmt::format("/{}/events:{}/streams:{}/batch:{}", device, events->size(), streams, batch);
          const RunOptions options{.batch_events = batch, .streams = streams};
          for (const auto& [kind, time] : {std::pair("/whole", &measure), std::pair("/stages", &measure_stages)}) {
            const auto body = [=, run = time](benchmark::State& state) { run(state, job, *events, device, options); };
            benchmark::RegisterBenchmark((method + kind).append(tail).c_str(), body)
                ->UseRealTime()
                ->Unit(benchmark::kMillisecond);
          }
        }
      }
    }
  }
  if (!arguments.named.contains("save")) return;
  io::check_outputs({arguments.named.at("save")}, {arguments.positional[1]});
  io::EventsWriter writer(arguments.named.at("save"), reader.description(), {});
  writer.append(*events, {});
  writer.commit();
}

}  // namespace
}  // namespace twintrack::benchmarks

int main(int argc, char** argv) {
  return twintrack::benchmarks::run_benchmarks(
      argc, argv, 3,
      "benchmark_throughput METHOD EVENTS.h5 DEVICE[,...] [events=N,...] [streams=N,...] "
      "[batch=N,...] [save=LAST_EVENTS.h5]",
      twintrack::benchmarks::register_method);
}
