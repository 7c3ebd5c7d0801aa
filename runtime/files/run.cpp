#include "runtime/files/run.hpp"

#include <numeric>

#include "io/base/messages.hpp"
#include "io/config/settings.hpp"
#include "runtime/api/access.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/files/earlier_output.hpp"
#include "runtime/files/meter.hpp"
#include "runtime/files/sink.hpp"
#include "runtime/files/track_batch.hpp"
#include "runtime/files/work_probe.hpp"
#include "runtime/ranks/placement.hpp"
#include "runtime/scheduling/batching.hpp"
#include "shared/core/stopwatch.hpp"
#include "shared/core/work_limit.hpp"
#include "shared/event/own_hits.hpp"

namespace twintrack::files {
namespace {

/// One run over a file. The batches go to the ranks in turn, and each rank reads, tracks and writes several at a time.
class FileTracking {
 public:
  FileTracking(const FileRun& run, Listener& listener, const Ranks& ranks)
      : run_(run),
        listener_(listener),
        ranks_(ranks),
        reader_(run.events),
        settings_(io::settings_to_toml(
            io::load_settings(run.method, reader_.description(), {run.options.settings_file, run.options.settings}))),
        sink_(run, ranks, listener) {
    report_.method = run.method;
    report_.backend = api::uses_offload(run.options) ? "offload" : "reference";
    report_.ranks = ranks.count();
    report_.events = reader_.event_count();
    report_.hits = reader_.hit_count();
  }

  TrackingReport run() {
    require_same_job();
    Placement placement = place_rank(run_.options, ranks_);
    track_all(placement);
    if (ranks_.is_first())
      suggest_work_limit(run_, placement.options, refused_for_work(), reader_, *source_, listener_);
    return report_;
  }

 private:
  void track_all(Placement& placement) {
    v1::ColumnOptions& options = placement.options;
    source_.emplace(reader_, std::clamp<std::size_t>(options.cores * 2 / 3, 1, 16));
    // The threads that drive a GPU spin, so give them few cores and leave most for reading and writing. This does not
    // apply when passes from memory are timed.
    if (placement.all_devices.is_gpu && pass_count() == 1) {
      options.cores = std::clamp<std::size_t>(options.cores / 4, 2, 6);
      if (options.streams == 0) options.streams = options.cores;
    }
    v1::ColumnTracker tracker(v1::Access::detector(reader_.description()), run_.method, placement.options);
    report_.device = placement.all_devices;
    for (const std::size_t streams : ranks_.exchange(tracker.streams())) report_.streams += streams;
    report_.startup = since_start_.seconds();

    report_.resumed_events = sink_.begin(identity(), reader_, *source_);
    report_.resumed_hits = reader_.hit_offsets()[report_.resumed_events];
    if (ranks_.is_first()) note_other_hits();
    if (ranks_.is_first()) listener_.expect((report_.hits - report_.resumed_hits) * pass_count());
    const UntrackedEvents untracked(run_, identity(), reader_, ranks_, listener_);
    stream(tracker, untracked);
    const Batching whole_calls{ranks_.count(), 1,
                               std::max<std::size_t>(tracker.streams() * tracker.batch_hits(), 1'000'000)};
    measure(run_, *source_, cut_rest(whole_calls), tracker, ranks_, listener_, report_);

    // Untracked events count as resumed, except with timed passes, which track every event.
    for (std::size_t event = report_.resumed_events; event < report_.events && pass_count() == 1; ++event) {
      if (!untracked.has(event)) continue;
      ++report_.resumed_events;
      report_.resumed_hits += reader_.hit_offsets()[event + 1] - reader_.hit_offsets()[event];
    }
    report_.tracks = sink_.tracks();
    report_.missing_events = sink_.missing_events().size();
    report_.writing = sink_.seconds();
    sink_.commit(provenance());
    report_.writing = sink_.seconds();
  }

  /// Returns the positions of the events that exceeded the work limit. They are recognised by their message, as a
  /// checkpoint keeps nothing else of the cause.
  std::vector<std::size_t> refused_for_work() const {
    std::vector<std::size_t> events;
    std::size_t event = 0;
    for (const io::PartShape::MissingEvent& missing : sink_.missing_events()) {
      while (reader_.info().at(event).id != missing.id) ++event;
      if (missing.message.ends_with(WorkLimit::kName)) events.push_back(event);
    }
    return events;
  }

  std::uint64_t pass_count() const {
    return 1ULL + run_.measurement.timed_passes + (run_.measurement.profiled_pass ? 1 : 0);
  }

  void note_other_hits() {
    const Detector& detector = reader_.description().detector;
    if (!has_both_kinds(detector) || run_.method == matching::Settings::kMethod) return;
    constexpr std::array kKinds{"silicon hits", "chamber's clusters"};
    const std::size_t own = run_.method == tpc::Settings::kMethod ? 1 : 0;
    listener_.note(
        fmt::format("the {} method tracks the {} of detector '{}', and leaves out the {}; its-tpc joins both",
                    run_.method, kKinds.at(own), detector.name, kKinds.at(1 - own)));
  }

  io::RunIdentity identity() const {
    constexpr std::array kStages{"none", "checksums", "rows"};
    const io::Description& description = reader_.description();
    return {run_.algorithms,
            fmt::format("{}\n{}", description.detector.frame_length, description.identity()),
            run_.method,
            settings_,
            kStages.at(static_cast<std::size_t>(run_.options.stages)),
            run_.options.lean};
  }

  void require_same_job() const {
    if (ranks_.count() == 1) return;
    const io::RunIdentity own = identity(), first = ranks_.broadcast(own);
    const std::uint64_t own_shape =
        io::checksum_of_block("offsets", std::as_bytes(std::span(reader_.hit_offsets())), 0, 0);
    const std::uint64_t passes = ranks_.broadcast(pass_count()), shape = ranks_.broadcast(own_shape);
    const std::string difference = own.algorithms != first.algorithms ? "another version of twintrack"
                                   : passes != pass_count()           ? "another choice of --repeat or --timing"
                                                                      : first.difference(own);
    if (!difference.empty())
      io::refuse("this rank has {} than the first; for runs that are meant to be separate, add --no-mpi", difference);
    if (shape != own_shape)
      io::refuse("{}: differs from node to node: this rank has other events than the first", run_.events);
  }

  /// Cuts the events that are not resumed into batches, with the first rank's sizes. Gives none if all are resumed.
  std::vector<std::size_t> cut_rest(const Batching& sizes) const {
    const std::size_t first = report_.resumed_events;
    std::vector<std::size_t> cuts{0};
    if (first == 0 || first < report_.events) {
      cuts = cut_into_batches(BatchView{reader_.info(), reader_.hit_offsets()}.part(first, report_.events),
                              ranks_.broadcast(sizes));
    }
    for (std::size_t& cut : cuts) cut += first;
    return cuts;
  }

  void stream(v1::ColumnTracker& tracker, const UntrackedEvents& untracked) {
    const Stopwatch pass;
    const std::size_t batch_hits = tracker.batch_hits();
    std::size_t batch_events = 0;  // the smallest number of events per batch that any rank asks for
    for (const std::size_t asked : ranks_.exchange(run_.options.batch_events)) {
      if (asked != 0 && (batch_events == 0 || asked < batch_events)) batch_events = asked;
    }
    std::vector<std::size_t> cuts =
        cut_rest({tracker.streams() * ranks_.count(), batch_hits / 2, batch_hits, batch_events});
    untracked.separate(cuts);
    const std::size_t batches = cuts.size() - 1, devices = tracker.devices().size();
    const std::size_t most_in_flight = tracker.streams() + (report_.device.is_gpu ? 3 : 2) * devices;

    Workers carriers(most_in_flight);
    std::deque<std::future<TrackedPart>> in_flight;
    for (std::size_t round = 0, next = ranks_.index(); round < batches; round += ranks_.count()) {
      for (; next < batches && in_flight.size() < most_in_flight; next += ranks_.count()) {
        const BatchTask task{cuts[next], cuts[next + 1], next / ranks_.count() % devices, run_.options.lean,
                             run_.method};
        in_flight.push_back(carriers.start([&, task] {
          return untracked.has(task.first) ? untracked.part_of(task, *source_, tracker)
                                           : track_batch(task, reader_, *source_, tracker);
        }));
      }
      std::optional<FinishedPart> own;
      if (!in_flight.empty()) {
        own = take(in_flight.front());
        in_flight.pop_front();
      }
      const std::uint64_t before = reader_.hit_offsets()[sink_.events()];
      sink_.add(std::move(own));
      listener_.advance(reader_.hit_offsets()[sink_.events()] - before);
    }
    sink_.flush();
    report_.first_pass = pass.seconds();
  }

  FinishedPart take(std::future<TrackedPart>& batch) {
    try {
      TrackedPart tracked = batch.get();
      report_.reading += tracked.reading_seconds;
      return std::move(tracked.part);
    } catch (const InputError&) {
      sink_.note_bad_input();
      throw;
    }
  }

  io::Provenance provenance() const {
    io::Provenance provenance = listener_.provenance(report_);
    provenance.insert({{"backend", report_.backend},
                       {"device", report_.device.name},
                       {kIdentityKey, identity_text(identity())},
                       {"input", run_.events},
                       {"input_checksum", io::checksum_text(sink_.input_checksum())},
                       {"detector", reader_.description().identity()},
                       {"settings", settings_}});
    return provenance;
  }

  Stopwatch since_start_;
  const FileRun& run_;
  Listener& listener_;
  const Ranks& ranks_;
  io::EventsReader reader_;
  std::optional<FileSource> source_;
  std::string settings_;
  FileSink sink_;
  TrackingReport report_;
};

}  // namespace

double TrackingReport::seconds_per_pass() const {
  if (passes.empty()) return first_pass;
  return std::accumulate(passes.begin(), passes.end(), 0.0) / static_cast<double>(passes.size());
}

TrackingReport track_file(const FileRun& run, Listener& listener, const Ranks& ranks) {
  // The first rank opens the files first, so that a fault that all would meet is reported once.
  if (!ranks.is_first()) ranks.meet();
  FileTracking tracking(run, listener, ranks);
  if (ranks.is_first()) ranks.meet();
  return tracking.run();
}

}  // namespace twintrack::files
