#include "benchmarks/measure.hpp"

#include <fmt/format.h>

#include <any>

#include "benchmarks/cuda/backend.hpp"
#include "runtime/api/access.hpp"
#include "runtime/api/hits.hpp"
#include "validation/regress/fingerprint.hpp"

namespace twintrack::benchmarks {
namespace {

std::string checksum_text(const regress::Fingerprint& fingerprint) {
  std::vector<std::uint32_t> words;
  for (const regress::TableFingerprint& table : fingerprint.tables()) {
    for (const std::uint64_t sum : table.checksums)
      words.insert(words.end(), {static_cast<Index>(sum >> 32U), static_cast<Index>(sum)});
  }
  return fmt::format("{:016x}", regress::checksum_of_words(words));
}

void require_whole(std::size_t /*first_event*/, const v1::Tables& tables) {
  if (!tables.faults().empty()) throw std::runtime_error("an event was left out: " + tables.faults().front().cause);
}

v1::ColumnTracker open_tracker(const Subject& subject) {
  v1::ColumnOptions options = subject.options;
  if (subject.device == "cuda") {
#ifdef TWINTRACK_CUDA_BASELINE
    std::vector<std::unique_ptr<Backend>> backends;
    backends.push_back(cuda::open_backend());
    return v1::Access::tracker(subject.detector, subject.method, options, std::move(backends));
#else
    throw std::invalid_argument("this build has no CUDA baseline; configure with TWINTRACK_CUDA_BASELINE");
#endif
  }
  if (subject.device == "reference") {
    options.backend = v1::Backend::kReference;
  } else {
    options.device = subject.device;
  }
  return {subject.detector, subject.method, options};
}

/// Events of one frame each need no column of frames.
v1::Hits hits_of(const Events& events) {
  v1::Hits hits = api::public_hits(view_of(events));
  if (std::ranges::all_of(events.info, [](const EventInfo& info) { return info.frame_count == 1; })) hits.frame = {};
  return hits;
}

struct CheckedPass {
  std::string checksum;
  std::size_t tracks = 0;

  CheckedPass(v1::ColumnTracker& tracker, const v1::Hits& hits) {
    regress::Fingerprint fingerprint(1);
    tracker.run(hits, [&](std::size_t first_event, const v1::Tables& tables) {
      require_whole(first_event, tables);
      fingerprint.add(v1::Access::results(tables));
      tracks += tables.offsets("tracks")[tables.size()];
    });
    checksum = checksum_text(fingerprint);
  }

  void repeat(v1::ColumnTracker& tracker, const v1::Hits& hits) const {
    if (CheckedPass(tracker, hits).checksum != checksum)
      throw std::runtime_error("a later pass gave other bits than the first");
  }
};

void time_passes(benchmark::State& state, v1::ColumnTracker& tracker, const v1::Hits& hits) {
  const v1::Device device = tracker.devices().front();
  const CheckedPass first(tracker, hits);                                                  // warms up
  for (int pass = 0; pass < 2 && device.is_gpu; ++pass) tracker.run(hits, require_whole);  // the memory settles
  tracker.take_counters();
  for ([[maybe_unused]] const auto iteration : state) tracker.run(hits, require_whole);

  const auto count = [&](const char* name, auto value,
                         benchmark::Counter::Flags flags = benchmark::Counter::kDefaults) {
    state.counters[name] = benchmark::Counter(static_cast<double>(value), flags);
  };
  const v1::Counters counters = tracker.take_counters();
  count("hits_per_second", hits.x.size(), benchmark::Counter::kIsIterationInvariantRate);
  count("events_per_second", hits.events.size(), benchmark::Counter::kIsIterationInvariantRate);
  count("hits", hits.x.size());
  count("tracks", first.tracks);
  count("peak_bytes", counters.peak_memory_bytes);
  count("allocations", counters.allocations);
  count("launches", counters.launches, benchmark::Counter::kAvgIterations);
  count("bytes_uploaded", counters.bytes_uploaded, benchmark::Counter::kAvgIterations);
  count("bytes_downloaded", counters.bytes_downloaded, benchmark::Counter::kAvgIterations);
  // A stream's first batch reads each size back and later ones predict it, so both ways are checked.
  first.repeat(tracker, hits);
  state.SetLabel(device.name + ", checksum " + first.checksum);
}

}  // namespace

void measure(benchmark::State& state, const Subject& subject, const Events& events) {
  v1::ColumnTracker tracker = open_tracker(subject);
  time_passes(state, tracker, hits_of(events));
}

void measure_lent(benchmark::State& state, const Subject& subject, const Events& events) {
  v1::ColumnTracker tracker = open_tracker(subject);
  v1::Hits hits = hits_of(events);
  std::vector<std::any> buffers;
  for_each_column(
      [&]<class T>(const char*, v1::Span<const T>& column) {
        const v1::Buffer<T> buffer = tracker.lend<T>(column.size());
        std::ranges::copy(column, buffer.begin());
        column = buffer;
        buffers.emplace_back(buffer);
      },
      hits);
  time_passes(state, tracker, hits);
}

void measure_repeats(benchmark::State& state, const Subject& subject, const Events& events) {
  v1::ColumnTracker tracker = open_tracker(subject);
  const v1::Hits hits = hits_of(events);
  const CheckedPass first(tracker, hits);
  for ([[maybe_unused]] const auto iteration : state) first.repeat(tracker, hits);
  state.SetLabel("checksum " + first.checksum);
}

void measure_stages(benchmark::State& state, const Subject& subject, const Events& events) {
  v1::ColumnTracker tracker = open_tracker(subject);
  const v1::Hits hits = hits_of(events);
  tracker.set_profiling(true);
  tracker.run(hits, require_whole);  // warms up
  tracker.take_counters();
  for ([[maybe_unused]] const auto iteration : state) tracker.run(hits, require_whole);
  for (const v1::Counters::Kernel& time : tracker.take_counters().kernels) {
    benchmark::Counter& counter = state.counters[time.stage + "_seconds"];
    counter = benchmark::Counter(counter.value + time.seconds, benchmark::Counter::kAvgIterations);
  }
  state.SetLabel(tracker.devices().front().name);
}

}  // namespace twintrack::benchmarks
