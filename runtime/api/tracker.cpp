#include <future>
#include <mutex>

#include "io/base/disk_memory.hpp"
#include "io/base/messages.hpp"
#include "io/config/settings.hpp"
#include "runtime/api/access.hpp"
#include "runtime/api/boundary.hpp"
#include "runtime/api/devices.hpp"
#include "runtime/api/events.hpp"
#include "runtime/api/result.hpp"
#include "runtime/scheduling/worker_pool.hpp"

namespace twintrack::v1 {

struct Tracker::Impl {
  Impl(const io::Description& description, const std::string& method, const Options& options)
      : job{description.detector, io::load_settings(method, description, {options.settings_file, options.settings})} {
    constexpr std::size_t kMostStreams = 64;
    if (options.streams > kMostStreams) {
      io::refuse("Options::streams is {}, but must be at most {}", options.streams, kMostStreams);
    }
    auto backends = api::open_backends(options);
    for (const auto& backend : backends) devices.push_back(api::public_device(backend->device()));
    tracker.emplace(job, std::move(backends),
                    RunOptions{.batch_events = options.batch_events,
                               .streams = options.streams,
                               .memory_limit = options.memory_limit,
                               .gauge_memory = &gauge_memory});
  }

  std::vector<Result> run(std::span<const Event> given) {
    const Events events = api::gather_events(given, job.detector);
    std::vector<Result> results;
    results.reserve(events.size());
    std::packaged_task<void()> track(
        [&] { tracker->run(events, [&](const BatchOutput& output) { api::append_results(output, results); }); });
    const std::scoped_lock turn(running);
    threads.run(2, [&](std::size_t thread) {
      if (thread == 1) track();
    });
    track.get_future().get();
    return results;
  }

  Job job;
  std::vector<Device> devices;
  io::DiskMemory gauge_memory;
  std::mutex running;
  /// Thread 0 is the caller's, and only waits. Kernels would share its OpenMP threads, with their floating-point modes.
  WorkerPool threads{2};
  std::optional<twintrack::Tracker> tracker;
};

Tracker::Tracker(const Detector& detector, const std::string& method, const Options& options)
    : impl_(api::guarded([&] { return std::make_unique<Impl>(Access::description(detector), method, options); })) {}
Tracker::Tracker(Tracker&&) noexcept = default;
Tracker& Tracker::operator=(Tracker&&) noexcept = default;
Tracker::~Tracker() = default;

std::vector<Result> Tracker::run(const std::vector<Event>& events) {
  return api::guarded([&] { return impl_->run(events); });
}

Result Tracker::run(const Event& event) {
  return api::guarded([&] { return impl_->run({&event, 1}).front(); });
}

std::vector<Device> Tracker::devices() const { return impl_->devices; }

std::string Tracker::settings() const {
  return api::guarded([&] { return io::settings_to_toml(impl_->job.settings); });
}

}  // namespace twintrack::v1
