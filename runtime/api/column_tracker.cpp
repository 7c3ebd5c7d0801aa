#include <chrono>
#include <limits>

#include "io/base/messages.hpp"
#include "io/config/settings.hpp"
#include "runtime/api/access.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/api/hits.hpp"
#include "runtime/scheduling/tracker.hpp"

namespace twintrack::v1 {
namespace {

Job job_of(const io::Description& description, const std::string& method, const ColumnOptions& options) {
  return {description.detector, io::load_settings(method, description, {options.settings_file, options.settings}),
          options.stages != StageOutput::kNone, options.stages != StageOutput::kRows};
}

RunOptions run_options_of(const ColumnOptions& options) {
  constexpr std::size_t kMostStreams = 64;
  if (options.streams > kMostStreams) {
    io::refuse("Options::streams is {}, but must be at most {}", options.streams, kMostStreams);
  }
  if (options.trackers_on_device == 0) io::refuse("ColumnOptions::trackers_on_device must be at least 1");
  RunOptions run{options.batch_events, options.streams,
                 options.memory_limit, {options.unified_memory, options.device_stages},
                 options.cores,        options.trackers_on_device};
  run.stream.plain_pool = options.memory_limit != 0 && !options.keep_on_device;
  if (options.log) {
    run.stream.log = [log = options.log](const LogEntry& entry) {
      log(entry.action, entry.subject, entry.bytes, entry.seconds);
    };
  }
  return run;
}

}  // namespace

struct Submission::Impl {
  explicit Impl(api::GivenBatch given) : batch(std::move(given)) {}
  ~Impl() {
    if (tracked.valid()) tracked.wait();
  }

  api::GivenBatch batch;
  std::shared_future<TrackedBatch> tracked;
};

Submission::Submission(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Submission::Submission(Submission&&) noexcept = default;
Submission& Submission::operator=(Submission&&) noexcept = default;
Submission::~Submission() = default;

bool Submission::is_ready() const {
  return impl_->tracked.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

Tables Submission::get() const {
  return api::guarded([&] { return Access::tables(impl_->tracked.get()); });
}

struct ColumnTracker::Impl {
  Impl(Job job, std::vector<std::unique_ptr<twintrack::Backend>> backends, const ColumnOptions& options)
      : tracker(std::move(job), std::move(backends), run_options_of(options)),
        choice{options.lean, options.keep_on_device},
        is_hybrid(options.device_stages.has_value()) {}

  std::size_t checked(std::size_t device) const {
    if (device < tracker.device_count()) return device;
    io::refuse("this tracker has {}, so none is at position {}", io::counted(tracker.device_count(), "device"), device);
  }

  Request request_for(const api::GivenBatch& given, const Hits& hits) const {
    Request request{given.view(), choice};
    if (hits.on_device) {
      if (is_hybrid) io::refuse("stages on the host cannot read hits on the device; go without device_stages");
      request.batch.residence = Residence::kDevice;
      request.device = checked(*hits.on_device);
      return request;
    }
    for (std::size_t device = 0; device < tracker.device_count(); ++device) {
      const StagingPool& pool = tracker.pool(device);
      bool is_lent = pool.kind() != MemoryKind::kHost && !hits.x.empty();
      for_each_column(
          [&](const char*, const auto& column) {
            is_lent = is_lent && (column.empty() || pool.has_lent(column.data(), column.size() * sizeof(column[0])));
          },
          hits);
      if (!is_lent) continue;
      request.batch.residence = Residence::kStaging;
      request.device = device;
    }
    return request;
  }

  twintrack::Tracker tracker;
  OutputChoice choice;
  bool is_hybrid;
};

ColumnTracker Access::tracker(const Detector& detector, const std::string& method, const ColumnOptions& options,
                              std::vector<std::unique_ptr<twintrack::Backend>> backends) {
  return ColumnTracker(std::make_unique<ColumnTracker::Impl>(job_of(description(detector), method, options),
                                                             std::move(backends), options));
}

ColumnTracker::ColumnTracker(const Detector& detector, const std::string& method, const ColumnOptions& options)
    : impl_(api::guarded([&] {
        Job job = job_of(Access::description(detector), method, options);
        return std::make_unique<Impl>(std::move(job), api::open_backends(options), options);
      })) {}
ColumnTracker::ColumnTracker(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
ColumnTracker::ColumnTracker(ColumnTracker&&) noexcept = default;
ColumnTracker& ColumnTracker::operator=(ColumnTracker&&) noexcept = default;
ColumnTracker::~ColumnTracker() = default;

std::shared_ptr<void> ColumnTracker::lend_block(std::size_t count, std::size_t value_bytes, std::size_t device) {
  return api::guarded([&]() -> std::shared_ptr<void> {
    if (count > std::numeric_limits<std::size_t>::max() / 2 / value_bytes) throw std::bad_alloc();
    try {
      return impl_->tracker.pool(impl_->checked(device)).lend(count * value_bytes);
    } catch (const OutOfMemory&) {
      // Fall back on plain host memory. Hits too many for the device are then tracked in parts, or reported as faults.
      return std::make_shared<StagingPool>(LogSink{})->lend(count * value_bytes);
    }
  });
}

Submission ColumnTracker::submit(const Hits& hits) {
  return api::guarded([&] {
    auto submission = std::make_unique<Submission::Impl>(api::GivenBatch(hits, impl_->tracker.job().detector));
    submission->tracked = impl_->tracker.submit(impl_->request_for(submission->batch, hits));
    return Submission(std::move(submission));
  });
}

void ColumnTracker::run(const Hits& hits, const Sink& sink) {
  std::fenv_t callers;
  std::fegetenv(&callers);
  api::guarded([&] {
    const api::GivenBatch batch(hits, impl_->tracker.job().detector);
    impl_->tracker.run(impl_->request_for(batch, hits), [&](std::size_t first_event, TrackedBatch& tracked) {
      const api::ScopedArithmetic arithmetic(&callers);
      sink(first_event, Access::tables(std::move(tracked)));
    });
  });
}

std::vector<std::size_t> ColumnTracker::cut_into_batches(const std::vector<EventHeader>& events) const {
  std::vector<EventInfo> info(events.size());
  std::vector<std::uint64_t> offsets(events.size() + 1);
  for (std::size_t e = 0; e < events.size(); ++e) {
    info[e].frame_count = events[e].frame_count;
    offsets[e + 1] = offsets[e] + events[e].hit_count;
  }
  return twintrack::cut_into_batches({info, offsets}, impl_->tracker.batching());
}

std::size_t ColumnTracker::batch_hits() const { return impl_->tracker.batching().max_hits; }

std::size_t ColumnTracker::streams() const { return impl_->tracker.batching().streams; }

std::vector<Device> ColumnTracker::devices() const {
  std::vector<Device> devices;
  devices.reserve(impl_->tracker.device_count());
  for (std::size_t i = 0; i < impl_->tracker.device_count(); ++i)
    devices.push_back(api::public_device(impl_->tracker.device(i)));
  return devices;
}

int ColumnTracker::openmp_device(std::size_t device) const {
  return api::guarded([&] { return impl_->tracker.device(impl_->checked(device)).openmp_number; });
}

std::string ColumnTracker::settings() const {
  return api::guarded([&] { return io::settings_to_toml(impl_->tracker.job().settings); });
}

void ColumnTracker::set_stage_output(StageOutput stages) {
  impl_->tracker.set_stage_dumps(stages != StageOutput::kNone, stages != StageOutput::kRows);
}

void ColumnTracker::set_profiling(bool on) { impl_->tracker.set_profiling(on); }

Counters ColumnTracker::take_counters() {
  const Statistics all = impl_->tracker.take_statistics();
  Counters counters{all.bytes_uploaded, all.bytes_downloaded, all.launches,      all.host_launches, all.allocations,
                    all.peak_bytes,     all.memory.host,      all.memory.device, all.memory.unified};
  for (const KernelTime& time : all.kernels)
    counters.kernels.push_back({time.stage, time.kernel, time.seconds, time.calls});
  return counters;
}

}  // namespace twintrack::v1
