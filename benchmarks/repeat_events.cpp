// Writes a large events file from a small one, without its truth.
#include <cstdio>
#include <deque>
#include <future>
#include <string>

#include "benchmarks/cycle.hpp"
#include "io/events/reader.hpp"
#include "io/events/writer.hpp"

int main(int argc, char** argv) try {
  using namespace twintrack;
  if (argc != 4) throw std::invalid_argument("usage: benchmark_repeat_events EVENTS.h5 COUNT OUTPUT.h5");
  io::check_outputs({argv[3]}, {argv[1]});
  io::EventsReader reader(argv[1]);
  Events source;
  reader.read(source);
  const std::size_t count = std::stoul(argv[2]), step = source.size() * 1'000'000 / (source.hit_count() + 1) + 1;
  io::EventsWriter writer(argv[3], reader.description());
  std::deque<std::future<Events>> ahead;
  for (std::size_t next = 0; next < count || !ahead.empty(); ahead.pop_front()) {
    for (; next < count && ahead.size() < 4; next += step) {
      ahead.push_back(std::async(std::launch::async, [&, next] {
        return benchmarks::cycled(source, next, std::min(next + step, count), reader.description().detector);
      }));
    }
    writer.append(ahead.front().get());
  }
  writer.commit();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
