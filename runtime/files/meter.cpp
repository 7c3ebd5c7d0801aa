#include "runtime/files/meter.hpp"

#include <algorithm>

#include "shared/core/stopwatch.hpp"

template <>
struct twintrack::io::Members<twintrack::v1::Counters::Kernel> {
  static void list(auto& archive, auto& time) { archive(time.stage, time.name, time.seconds, time.calls); }
};

template <>
struct twintrack::io::Members<twintrack::v1::Counters> {
  static void list(auto& archive, auto& all) {
    archive(all.bytes_uploaded, all.bytes_downloaded, all.launches, all.host_launches, all.allocations,
            all.peak_memory_bytes, all.host_bytes, all.device_bytes, all.unified_bytes, all.kernels);
  }
};

namespace twintrack::files {
namespace {

using v1::Counters;

constexpr std::array kCounts{&Counters::bytes_uploaded, &Counters::bytes_downloaded, &Counters::launches,
                             &Counters::host_launches, &Counters::allocations};
constexpr std::array kPeaks{&Counters::peak_memory_bytes, &Counters::host_bytes, &Counters::device_bytes,
                            &Counters::unified_bytes};

void add_kernels(const Counters& more, Counters& total) {
  for (const Counters::Kernel& kernel : more.kernels) {
    const auto known = std::ranges::find_if(total.kernels, [&](const Counters::Kernel& other) {
      return other.stage == kernel.stage && other.name == kernel.name;
    });
    if (known == total.kernels.end()) {
      total.kernels.push_back(kernel);
      continue;
    }
    known->seconds += kernel.seconds;
    known->calls += kernel.calls;
  }
}

}  // namespace

void measure(const FileRun& run, const FileSource& source, const std::vector<std::size_t>& cuts,
             v1::ColumnTracker& tracker, const Ranks& ranks, Listener& listener, TrackingReport& report) {
  Counters own;
  const auto take_counters = [&] {
    Counters counters = tracker.take_counters();
    for (const auto peak : kPeaks) own.*peak = std::max(own.*peak, counters.*peak);
    return counters;
  };
  take_counters();
  if (run.options.stages == v1::StageOutput::kChecksums) tracker.set_stage_output(v1::StageOutput::kNone);
  report.passes.resize(run.measurement.timed_passes);
  const bool has_passes = run.measurement.timed_passes > 0 || run.measurement.profiled_pass;
  for (std::size_t round = 0; has_passes && round + 1 < cuts.size(); round += ranks.count()) {
    const std::size_t turn = round + ranks.index();
    const bool has_events = turn + 1 < cuts.size();
    const SourceBatch batch = has_events ? source.read(cuts[turn], cuts[turn + 1]) : SourceBatch{};
    const auto run_pass = [&] {
      if (has_events) tracker.run(batch.hits, [](std::size_t, const v1::Tables&) {});
    };
    // Warm up, as the first pass had other batches and did not copy hits into staging.
    if (round == 0 && report.backend == "offload") run_pass();
    take_counters();
    ranks.meet();
    for (double& seconds : report.passes) {
      const Stopwatch pass;
      run_pass();
      ranks.meet();
      seconds += pass.seconds();
      listener.advance(batch.hits.x.size() * ranks.count());
    }
    const Counters timed = take_counters();
    for (const auto count : kCounts) own.*count += timed.*count;
    if (!run.measurement.profiled_pass) continue;
    tracker.set_profiling(true);
    run_pass();
    tracker.set_profiling(false);
    add_kernels(take_counters(), own);
    listener.advance(batch.hits.x.size() * ranks.count());
  }
  for (const Counters& of_rank : ranks.exchange(own)) {
    for (const auto count : kCounts) report.counters.*count += of_rank.*count;
    for (const auto peak : kPeaks) report.counters.*peak += of_rank.*peak;
    add_kernels(of_rank, report.counters);
  }
}

}  // namespace twintrack::files
