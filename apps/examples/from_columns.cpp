// Keeps several batches in flight from buffers that the tracker lends, and prints each event's tracks and mean chi2.
// Usage: from_columns METHOD EVENTS.h5 [DEVICE], for silicon hits with positions, layers and frames.
#include <algorithm>
#include <deque>
#include <iostream>
#include <twintrack/columns.hpp>

namespace {

/// The buffers must last until the batch is tracked. The submission's destructor waits for that, so it is the last
/// member and is destroyed first.
struct Batch {
  twintrack::Buffer<float> x, y, z;
  twintrack::Buffer<std::uint16_t> layer;
  twintrack::Buffer<std::uint32_t> frame;
  std::vector<twintrack::EventHeader> headers;
  std::optional<twintrack::Submission> submission;
};

/// Copies the events into lent buffers and submits them. A real source would write its hits straight into the buffers.
void submit(twintrack::ColumnTracker& tracker, const std::vector<twintrack::Event>& events, std::size_t hits,
            Batch& batch) {
  batch = {tracker.lend<float>(hits),
           tracker.lend<float>(hits),
           tracker.lend<float>(hits),
           tracker.lend<std::uint16_t>(hits),
           tracker.lend<std::uint32_t>(hits),
           {},
           {}};
  std::size_t first = 0;
  for (const twintrack::Event& event : events) {
    const auto copy = [first](const auto& from, const auto& to) {
      std::copy(from.begin(), from.end(), to.begin() + first);
    };
    copy(event.x, batch.x);
    copy(event.y, batch.y);
    copy(event.z, batch.z);
    copy(event.layer, batch.layer);
    copy(event.frame, batch.frame);
    batch.headers.push_back(
        {event.x.size(), *event.id, event.field, event.beam_x, event.beam_y, *event.frame_count, event.vertices});
    first += event.x.size();
  }
  batch.submission = tracker.submit({batch.headers, batch.x, batch.y, batch.z, batch.layer, batch.frame});
}

void print(const Batch& batch) {
  const twintrack::Tables tables = batch.submission->get();
  for (const twintrack::Fault& fault : tables.faults()) {
    std::cerr << "event " << batch.headers[fault.event].id << " was not tracked: " << fault.cause << '\n';
  }
  const auto offsets = tables.offsets("tracks");
  const auto chi2 = tables.column<float>("tracks/chi2");
  for (std::size_t event = 0; event < tables.size(); ++event) {
    const std::uint32_t tracks = offsets[event + 1] - offsets[event];
    double sum = 0;
    for (std::uint32_t row = offsets[event]; row < offsets[event + 1]; ++row) sum += chi2[row];
    std::cout << batch.headers[event].id << ',' << tracks << ',' << sum / std::max(tracks, 1U) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3 || argc > 4) {
    std::cerr << "usage: from_columns METHOD EVENTS.h5 [DEVICE]\n";
    return 2;
  }
  twintrack::EventsFile file(argv[2]);
  twintrack::ColumnOptions options;
  if (argc == 4) options.device = argv[3];
  twintrack::ColumnTracker tracker(file.detector(), argv[1], options);

  std::cout << "event,tracks,mean_chi2\n";
  std::deque<Batch> in_flight;
  for (std::size_t next = 0; next < file.size() || !in_flight.empty(); in_flight.pop_front()) {
    while (next < file.size() && in_flight.size() <= tracker.streams()) {
      std::vector<twintrack::Event> events;
      std::size_t hits = 0;
      while (hits < tracker.batch_hits() && next < file.size()) hits += events.emplace_back(file.read(next++)).x.size();
      submit(tracker, events, hits, in_flight.emplace_back());
    }
    print(in_flight.front());
  }
} catch (const twintrack::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
