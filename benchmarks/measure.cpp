#include "benchmarks/measure.hpp"

#include <fmt/format.h>

#include "benchmarks/cuda/backend.hpp"
#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"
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

void require_whole(const BatchOutput& output) {
  if (output.omission) throw std::runtime_error("an event was left out: " + output.omission->cause);
}

}  // namespace

std::unique_ptr<Backend> open_device(const std::string& device) {
  if (device == "reference") return reference::open_backend();
  if (device != "cuda") return offload::open_backend(device);
#ifdef TWINTRACK_CUDA_BASELINE
  return cuda::open_backend();
#else
  throw std::invalid_argument("this build has no CUDA baseline; configure with TWINTRACK_CUDA_BASELINE");
#endif
}

void measure(benchmark::State& state, const Job& job, const Events& events, const std::string& device,
             const RunOptions& options) {
  Tracker tracker(job, open_device(device), options);
  std::size_t tracks = 0;
  const auto checked_pass = [&] {
    regress::Fingerprint fingerprint(1);
    tracks = 0;
    tracker.run(events, [&](const BatchOutput& output) {
      fingerprint.add(output.results);
      tracks += output.results["tracks"].rows();
    });
    return checksum_text(fingerprint);
  };
  const std::string checksum = checked_pass();                        // warms up
  if (tracker.device().is_gpu()) tracker.run(events, require_whole);  // the arenas settle in a second pass
  tracker.take_statistics();
  for ([[maybe_unused]] const auto iteration : state) tracker.run(events, require_whole);

  const auto count = [&](const char* name, auto value,
                         benchmark::Counter::Flags flags = benchmark::Counter::kDefaults) {
    state.counters[name] = benchmark::Counter(static_cast<double>(value), flags);
  };
  const Statistics statistics = tracker.take_statistics();
  count("hits_per_second", events.hit_count(), benchmark::Counter::kIsIterationInvariantRate);
  count("events_per_second", events.size(), benchmark::Counter::kIsIterationInvariantRate);
  count("hits", events.hit_count());
  count("tracks", tracks);
  count("peak_bytes", statistics.peak_bytes);
  count("launches", statistics.launches, benchmark::Counter::kAvgIterations);
  count("bytes_uploaded", statistics.bytes_uploaded, benchmark::Counter::kAvgIterations);
  count("bytes_downloaded", statistics.bytes_downloaded, benchmark::Counter::kAvgIterations);
  // A stream's first batch reads each size back and later ones predict it, so both ways are checked.
  if (checked_pass() != checksum) throw std::runtime_error("a later pass gave other bits than the first");
  state.SetLabel(tracker.device().name + ", checksum " + checksum);
}

void measure_stages(benchmark::State& state, const Job& job, const Events& events, const std::string& device,
                    const RunOptions& options) {
  Tracker tracker(job, open_device(device), options);
  tracker.set_profiling(true);
  tracker.run(events, require_whole);  // warms up
  tracker.take_statistics();
  for ([[maybe_unused]] const auto iteration : state) tracker.run(events, require_whole);
  for (const KernelTime& time : tracker.take_statistics().kernels) {
    benchmark::Counter& counter = state.counters[time.stage + "_seconds"];
    counter = benchmark::Counter(counter.value + time.seconds, benchmark::Counter::kAvgIterations);
  }
  state.SetLabel(tracker.device().name);
}

}  // namespace twintrack::benchmarks
