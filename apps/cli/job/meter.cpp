#include "apps/cli/job/meter.hpp"

#include <algorithm>

template <>
struct twintrack::io::Members<twintrack::KernelTime> {
  static void list(auto& archive, auto& time) { archive(time.stage, time.kernel, time.seconds, time.calls); }
};

template <>
struct twintrack::io::Members<twintrack::Statistics> {
  static void list(auto& archive, auto& all) {
    archive(all.bytes_uploaded, all.bytes_downloaded, all.launches, all.host_launches, all.allocations, all.peak_bytes,
            all.memory, all.kernels);
  }
};

namespace twintrack::cli {

Meter::Meter(Measurement measurement, const Ranks& ranks, Tracker& tracker, TrackingReport& report)
    : measurement_(measurement), ranks_(ranks), tracker_(tracker), report_(report) {
  report_.passes.resize(measurement.timed_passes);
}

void Meter::measure(const Events* events, Progress& progress) {
  const auto run_pass = [&] {
    if (events != nullptr)
      tracker_.run(*events,
                   [&](const BatchOutput& output) { progress.advance(output.batch.hit_count() * ranks_.count()); });
  };
  take_statistics();
  if (!report_.passes.empty()) ranks_.meet();
  for (double& seconds : report_.passes) {
    const Stopwatch pass;
    run_pass();
    ranks_.meet();
    seconds += pass.seconds();
  }
  report_.statistics.merge(take_statistics());
  if (!measurement_.profiled_pass) return;
  tracker_.set_profiling(true);
  run_pass();
  tracker_.set_profiling(false);
  for (const KernelTime& time : take_statistics().kernels) report_.statistics.add_time(time);
}

Statistics Meter::take_statistics() {
  Statistics statistics = tracker_.take_statistics();
  report_.statistics.peak_bytes = std::max(report_.statistics.peak_bytes, statistics.peak_bytes);
  MemoryUse& most = report_.statistics.memory;
  most = {std::max(most.host, statistics.memory.host), std::max(most.device, statistics.memory.device),
          std::max(most.unified, statistics.memory.unified)};
  return statistics;
}

void Meter::collect() {
  Statistics total;
  for (const Statistics& part : ranks_.gather(report_.statistics)) {
    total.merge(part);
    total.peak_bytes += part.peak_bytes;
    total.memory = {total.memory.host + part.memory.host, total.memory.device + part.memory.device,
                    total.memory.unified + part.memory.unified};
  }
  report_.statistics = total;
  for (const std::size_t streams : ranks_.gather(tracker_.stream_count())) report_.streams += streams;
}

}  // namespace twintrack::cli
