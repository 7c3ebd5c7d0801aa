#include "apps/cli/tracking.hpp"

#include <algorithm>
#include <future>

#include "apps/cli/console.hpp"
#include "apps/cli/job/meter.hpp"
#include "apps/cli/job/output.hpp"
#include "apps/cli/job/parts.hpp"
#include "apps/cli/job/placement.hpp"
#include "io/base/disk_memory.hpp"
#include "io/base/messages.hpp"
#include "validation/selftest/selftest.hpp"

namespace twintrack::cli {
namespace {

RunOptions options_of(const RunArguments& arguments, const Placement& placement, BlockSource& gauge_memory) {
  RunOptions options = arguments.options;
  options.gauge_memory = &gauge_memory;
  options.cores = placement.cores;
  options.trackers_on_device = placement.ranks_on_device;
  if (!arguments.verbose) return options;
  options.stream.log = [](const LogEntry& entry) {
    fmt::print(stderr, "{:<8} {:<24} {:>12} bytes {:>10.3f} ms\n", entry.action, entry.subject, entry.bytes,
               entry.seconds * 1e3);
  };
  return options;
}

io::BatchLabel label_of(const BatchOutput& output) {
  if (!output.omission) return io::label_batch(output.batch, output.results);
  const std::size_t needs = output.omission->needs_bytes;
  const std::string cause = needs == 0 ? "is left out: " + output.omission->cause
                                       : fmt::format("does not fit in memory: it needs at least {} (--memory-limit {})",
                                                     describe_bytes(needs), needs);
  return io::label_batch(
      output.batch, output.results,
      fmt::format("event {} ({}) {}", output.batch.info()[0].id, io::counted(output.batch.hit_count(), "hit"), cause));
}

/// The first rank checks the whole input, and cuts it into parts. In each round, every rank reads and tracks one part,
/// and the first rank writes them all in order.
class FileTracking {
 public:
  FileTracking(const RunArguments& arguments, BackendChoice backend, Measurement measurement, const Ranks& ranks)
      : arguments_(arguments),
        backend_(backend),
        measurement_(measurement),
        ranks_(ranks),
        reader_(arguments.events),
        job_{reader_.description().detector,
             io::load_settings(arguments.method, reader_.description(), arguments.overrides),
             arguments.dump_stages || arguments.checksum_stages, !arguments.dump_stages},
        progress_(backend_name(), ranks.is_first() ? reader_.hit_count() * pass_count() : 0) {
    if (ranks.is_first()) output_.emplace(arguments, reader_.hit_offsets(), progress_);
    report_.method = arguments.method;
    report_.backend = backend_name();
    report_.ranks = ranks.count();
    report_.events = reader_.event_count();
    report_.hits = reader_.hit_count();
  }

  TrackingReport run() {
    require_same_job();
    Placement placement = place_rank(backend_, arguments_.device, ranks_);
    io::DiskMemory gauge_memory;
    const RunOptions options = options_of(arguments_, placement, gauge_memory);
    Tracker tracker(job_, std::move(placement.backends), options);
    report_.device = placement.all_devices;
    report_.startup = since_start_.seconds();

    Meter meter(measurement_, ranks_, tracker, report_);
    track_parts(ranks_.broadcast(plan(tracker)), tracker, meter);
    meter.collect();
    if (!output_) return report_;
    report_.tracks = output_->totals().tracks;
    report_.missing_events = output_->totals().missing_events;
    report_.writing = output_->totals().seconds;
    output_->commit(provenance());
    report_.writing = output_->totals().seconds;
    return report_;
  }

 private:
  const char* backend_name() const { return backend_ == BackendChoice::kReference ? "reference" : "offload"; }
  bool is_timed() const { return measurement_.timed_passes > 0; }
  std::uint64_t pass_count() const { return 1ULL + measurement_.timed_passes + (measurement_.profiled_pass ? 1 : 0); }

  io::RunIdentity identity() const {
    const char* const stages = arguments_.dump_stages ? "rows" : arguments_.checksum_stages ? "checksums" : "none";
    return {fmt::format("{}\n{}", TWINTRACK_VERSION, selftest::golden_text()),
            input_checksum_,
            fmt::format("{}\n{}", job_.detector.frame_length, reader_.description().text),
            arguments_.method,
            io::settings_to_toml(job_.settings),
            stages};
  }

  void require_same_job() const {
    const io::RunIdentity own = identity(), first = ranks_.broadcast(own);
    const std::uint64_t passes = ranks_.broadcast(pass_count()), events = ranks_.broadcast(report_.events);
    const std::string difference = own.algorithms != first.algorithms ? "another version of twintrack"
                                   : passes != pass_count()           ? "another choice of --repeat or --timing"
                                   : events != report_.events         ? "other events"
                                                                      : first.difference(own);
    if (!difference.empty())
      io::refuse("this rank has {} than the first; for runs that are meant to be separate, add --no-mpi", difference);
  }

  /// Empty on the other ranks.
  std::vector<io::CheckedPart> plan(const Tracker& tracker) {
    if (!output_) return {};
    const Stopwatch checking;
    const std::vector<std::uint64_t> checksums = reader_.check_every_event();
    input_checksum_ = reader_.checksum();
    report_.reading += checking.seconds();

    output_->begin(identity());
    report_.resumed_events = output_->totals().events;
    report_.resumed_hits = reader_.hit_offsets()[report_.resumed_events];
    progress_.skip(report_.resumed_hits * pass_count());
    // Smaller parts get the device going sooner, but would slow a timed pass.
    const std::size_t part_hits = tracker.preferred_hits_per_run() / (is_timed() ? 1 : 4);
    return cut_into_parts(reader_.hit_offsets(), checksums, report_.resumed_events, part_hits, ranks_.count());
  }

  void track_parts(const std::vector<io::CheckedPart>& parts, Tracker& tracker, Meter& meter) {
    // Reading ahead would disturb a timed pass.
    const auto policy = !is_timed() ? std::launch::async : std::launch::deferred;
    Events events, next;
    const auto read = [&](std::size_t part) {
      const Stopwatch reading;
      if (part < parts.size()) reader_.read_again(parts[part], next);
      return reading.seconds();
    };
    std::future<double> ahead = std::async(std::launch::deferred, read, ranks_.index());
    for (std::size_t first = 0; first < parts.size(); first += ranks_.count()) {
      const std::size_t own = first + ranks_.index();
      report_.reading += ahead.get();
      std::swap(events, next);
      ahead = std::async(policy, read, own + ranks_.count());
      tracker.set_dump_stages(job_.dump_stages);
      if (output_) {
        const std::size_t in_round = std::min(ranks_.count(), parts.size() - first);
        track_and_write(tracker, events, std::span(parts).subspan(first, in_round), *output_);
      } else if (own < parts.size()) {
        track_and_send(tracker, events);
      }
      tracker.set_dump_stages(arguments_.dump_stages);  // the timed passes leave the checksums out
      meter.measure(own < parts.size() ? &events : nullptr, progress_);
    }
  }

  void track_and_write(Tracker& tracker, const Events& events, std::span<const io::CheckedPart> round,
                       RunOutput& output) {
    const Stopwatch pass;
    const double written = output.totals().seconds;
    const auto add = [&](const io::BatchLabel& label, const Results& results) {
      const std::uint64_t before = reader_.hit_offsets()[output.totals().events];
      output.add(label, results);
      progress_.advance(reader_.hit_offsets()[output.totals().events] - before);
    };
    tracker.run(events, [&](const BatchOutput& batch) { add(label_of(batch), batch.results); });
    for (std::size_t rank = 1; rank < round.size(); ++rank) {
      ranks_.receive(rank, message_);
      for (io::Unpacker unpack(message_); output.totals().events < round[rank].last;) {
        unpack(received_label_, received_results_);
        add(received_label_, received_results_);
      }
    }
    const bool writing_overlaps = tracker.stream_count() * ranks_.count() > 1;
    report_.first_pass += pass.seconds() - (writing_overlaps ? 0 : output.totals().seconds - written);
  }

  void track_and_send(Tracker& tracker, const Events& events) {
    message_.clear();
    tracker.run(events, [&](const BatchOutput& batch) { io::Packer{message_}(label_of(batch), batch.results); });
    ranks_.send(0, message_);
  }

  io::Provenance provenance() const {
    return {{"build", describe_build()},
            {"backend", report_.backend},
            {"device", report_.device.name},
            {"input", arguments_.events},
            {"input_checksum", input_checksum_},
            {"detector", reader_.description().text},
            {"settings", io::settings_to_toml(job_.settings)},
            {"timing", timing_json(report_)}};
  }

  Stopwatch since_start_;
  const RunArguments& arguments_;
  BackendChoice backend_;
  Measurement measurement_;
  const Ranks& ranks_;
  io::EventsReader reader_;
  Job job_;
  Progress progress_;
  std::optional<RunOutput> output_;  ///< on the first rank
  std::string input_checksum_;
  TrackingReport report_;
  // Kept from part to part for their storage.
  io::Bytes message_;
  io::BatchLabel received_label_;
  Results received_results_;
};

}  // namespace

TrackingReport track_file(const RunArguments& arguments, BackendChoice backend, Measurement measurement,
                          const Ranks& ranks) {
  // The first rank opens the files first, so that a fault that all would meet is reported once.
  if (!ranks.is_first()) ranks.meet();
  FileTracking tracking(arguments, backend, measurement, ranks);
  if (ranks.is_first()) ranks.meet();
  return tracking.run();
}

}  // namespace twintrack::cli
