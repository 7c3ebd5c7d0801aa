// Uses the library around a fork, and ends with global objects of it and with batches in flight. Exit 0 if all is well.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "twintrack/columns.hpp"

namespace {

using namespace twintrack;

Event event;
std::optional<ColumnTracker> tracker;
std::optional<Tables> tables;
Buffer<float> buffer;

std::size_t track(const Detector& detector, std::vector<Submission>& in_flight) {
  const Hits hits{{{event.x.size(), 0, event.field, 0, 0, *event.frame_count}},
                  event.x,
                  event.y,
                  event.z,
                  event.layer,
                  event.frame};
  tracker.emplace(detector, "its", ColumnOptions{{.device = "host"}});
  buffer = tracker->lend<float>(100);
  tables = tracker->submit(hits).get();
  for (int i = 0; i < 4; ++i) in_flight.push_back(tracker->submit(hits));
  return tables->offsets("tracks")[1];
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  EventsFile file(argv[1]);
  event = file.read(0);
  std::vector<Submission> in_flight;
  const std::size_t tracks = track(file.detector(), in_flight);
  in_flight.clear();
  tracker.reset();
  const pid_t child = fork();
  if (child == 0) std::exit(tracks > 0 && track(file.detector(), in_flight) == tracks ? 0 : 1);
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0 ? 0 : 1;
} catch (const std::exception&) {
  return 2;
}
