#include "cli/tracking.hpp"

#include <algorithm>
#include <future>

#include "cli/console.hpp"
#include "io/base/disk_memory.hpp"
#include "io/base/messages.hpp"
#include "io/events/reader.hpp"
#include "io/tracks/writer.hpp"
#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"

namespace twintrack::cli {
namespace {

std::unique_ptr<Backend> open_chosen_backend(BackendChoice choice, const std::string& device) {
  if (choice == BackendChoice::kReference) return reference::open_backend();
  std::unique_ptr<Backend> backend = offload::open_backend(device);
  if (device == "auto" && !backend->device().is_gpu())
    note("no GPU found; the offload backend runs on the host device");
  return backend;
}

RunOptions options_of(const RunArguments& arguments, BlockSource& gauge_memory) {
  RunOptions options = arguments.options;
  options.gauge_memory = &gauge_memory;
  if (!arguments.verbose) return options;
  options.stream.log = [](const LogEntry& entry) {
    fmt::print(stderr, "{:<8} {:<24} {:>12} bytes {:>10.3f} ms\n", entry.action, entry.subject, entry.bytes,
               entry.seconds * 1e3);
  };
  return options;
}

class FileTracking {
 public:
  FileTracking(const RunArguments& arguments, BackendChoice backend, Measurement measurement)
      : arguments_(arguments),
        measurement_(measurement),
        reader_(arguments.events),
        job_{reader_.description().detector,
             io::load_settings(arguments.method, reader_.description(), arguments.overrides),
             arguments.dump_stages || arguments.checksum_stages, !arguments.dump_stages},
        writer_(arguments.output, arguments.method),
        tracker_(job_, open_chosen_backend(backend, arguments.device), options_of(arguments, gauge_memory_)),
        progress_(backend == BackendChoice::kReference ? "reference" : "offload",
                  reader_.hit_count() * (1ULL + measurement.timed_passes + (measurement.profiled_pass ? 1 : 0))) {
    report_.method = arguments.method;
    report_.backend = backend == BackendChoice::kReference ? "reference" : "offload";
    report_.device = tracker_.device();
    report_.streams = tracker_.stream_count();
    report_.events = reader_.event_count();
    report_.hits = reader_.hit_count();
    report_.passes.resize(measurement.timed_passes);
    report_.startup = since_start_.seconds();
  }

  TrackingReport run() {
    // Reading ahead would disturb a timed pass, and smaller parts, which get the device going sooner, would slow it.
    const bool timed = measurement_.timed_passes > 0;
    const auto policy = !timed && io::hdf5::is_thread_safe() ? std::launch::async : std::launch::deferred;
    const std::size_t part_hits = tracker_.preferred_hits_per_run() / (timed ? 1 : 4);
    Events events, next;
    const auto read_next = [&] {
      const Stopwatch reading;
      reader_.read(next, nullptr, part_hits);
      return reading.seconds();
    };
    for (std::future<double> ahead = std::async(std::launch::deferred, read_next); ahead.valid();) {
      report_.reading += ahead.get();
      std::swap(events, next);
      if (!reader_.at_end()) ahead = std::async(policy, read_next);
      tracker_.set_dump_stages(job_.dump_stages);
      track_and_write(events);
      tracker_.set_dump_stages(arguments_.dump_stages);  // the timed passes leave the checksums out
      measure(events);
    }
    const Stopwatch closing;
    writer_.commit(provenance());
    report_.writing += closing.seconds();
    return report_;
  }

 private:
  void track_and_write(const Events& events) {
    const Stopwatch pass;
    double writing = 0;
    tracker_.run(events, [&](const BatchOutput& output) {
      const Stopwatch sink;
      writer_.append(output.batch, output.results, output.omission.has_value());
      report_.tracks += output.results["tracks"].rows();
      if (output.omission) report_missing(output.batch, *output.omission);
      progress_.advance(output.batch.hit_count());
      writing += sink.seconds();
    });
    report_.first_pass += pass.seconds() - (report_.streams == 1 ? writing : 0);
    report_.writing += writing;
    take_statistics();
  }

  void measure(const Events& events) {
    const auto discard = [this](const BatchOutput& output) { progress_.advance(output.batch.hit_count()); };
    for (double& seconds : report_.passes) {
      const Stopwatch pass;
      tracker_.run(events, discard);
      seconds += pass.seconds();
    }
    report_.statistics.merge(take_statistics());
    if (!measurement_.profiled_pass) return;
    tracker_.set_profiling(true);
    tracker_.run(events, discard);
    tracker_.set_profiling(false);
    for (const KernelTime& time : take_statistics().kernels) report_.statistics.add_time(time);
  }

  Statistics take_statistics() {
    Statistics statistics = tracker_.take_statistics();
    report_.statistics.peak_bytes = std::max(report_.statistics.peak_bytes, statistics.peak_bytes);
    MemoryUse& most = report_.statistics.memory;
    most = {std::max(most.host, statistics.memory.host), std::max(most.device, statistics.memory.device),
            std::max(most.unified, statistics.memory.unified)};
    return statistics;
  }

  void report_missing(const Batch& batch, const Omission& omission) {
    ++report_.missing_events;
    progress_.erase();
    const std::string event = fmt::format("event {} ({})", batch.info()[0].id, io::counted(batch.hit_count(), "hit"));
    if (omission.needs_bytes == 0) return note(fmt::format("{} is left out: {}", event, omission.cause));
    note(fmt::format("{} does not fit in memory: it needs at least {} (--memory-limit {})", event,
                     describe_bytes(omission.needs_bytes), omission.needs_bytes));
  }

  io::Provenance provenance() const {
    return {{"build", describe_build()},
            {"backend", report_.backend},
            {"device", report_.device.name},
            {"input", arguments_.events},
            {"input_checksum", reader_.checksum()},
            {"detector", reader_.description().text},
            {"settings", io::settings_to_toml(job_.settings)},
            {"timing", timing_json(report_)}};
  }

  Stopwatch since_start_;
  const RunArguments& arguments_;
  Measurement measurement_;
  io::EventsReader reader_;
  Job job_;
  io::TracksWriter writer_;
  io::DiskMemory gauge_memory_;
  Tracker tracker_;
  Progress progress_;
  TrackingReport report_;
};

}  // namespace

TrackingReport track_file(const RunArguments& arguments, BackendChoice backend, Measurement measurement) {
  return FileTracking(arguments, backend, measurement).run();
}

}  // namespace twintrack::cli
