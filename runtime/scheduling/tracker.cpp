#include "runtime/scheduling/tracker.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>

#include "runtime/scheduling/salvage.hpp"
#include "shared/core/errors.hpp"

namespace twintrack {
namespace {

using Backends = std::vector<std::unique_ptr<Backend>>;

Backends only(std::unique_ptr<Backend> backend) {
  Backends backends;
  backends.push_back(std::move(backend));
  return backends;
}

std::size_t chosen_memory_limit(const DeviceInfo& device, const Backends& all, const RunOptions& options) {
  if (options.memory_limit != 0) return options.memory_limit;
  if (device.memory_bytes == 0) return MemoryBudget::kUnlimited;
  const std::size_t sharers = std::ranges::count_if(
      all, [&](const std::unique_ptr<Backend>& other) { return other->device().gpu_number == device.gpu_number; });
  return device.memory_bytes / 10 * 9 / (sharers * options.trackers_on_device);
}

/// Throws InputError unless each name in `options.device_stages` covers a stage of the method.
void check_device_stages(Backend& backend, const Job& job, const StreamOptions& options) {
  if (!options.device_stages) return;
  if (options.allocator != nullptr) throw InputError("hybrid running needs unified memory, so it takes no allocator");
  MemoryBudget unlimited;
  Output output;
  const std::unique_ptr<Stream> stream = backend.open_stream(unlimited, {});
  stream->process(job, {}, output);
  const std::vector<std::string>& stages = stream->stages();
  for (const std::string& name : *options.device_stages) {
    if (std::ranges::any_of(stages, [&](const std::string& stage) { return covers_stage(name, stage); })) continue;
    std::string message = "this method has no stage '" + name + "'; its stages are";
    for (const std::string& stage : stages) message.append(" ").append(stage);
    throw InputError(message);
  }
}

}  // namespace

class Tracker::Scheduler {
 public:
  Scheduler(Job own_job, Backends own_backends, const RunOptions& options)
      : job(std::move(own_job)), backends(std::move(own_backends)) {
    std::visit([&](const auto& settings) { settings.check(job.detector); }, job.settings);
    const std::size_t cores = backends.at(0)->usable_cores(options.cores != 0 ? options.cores : allowed_cores().size());
    batching = batching_for(job.settings, backends.at(0)->device(), cores / backends.size());
    batching.events = options.batch_events;
    batching.streams = (options.streams != 0 ? options.streams : batching.streams) * backends.size();
    for (const std::unique_ptr<Backend>& backend : backends)
      budgets_.emplace_back(chosen_memory_limit(backend->device(), backends, options));
    for (std::size_t i = 0; i < batching.streams; ++i) {
      const std::size_t device = i % backends.size();
      StreamOptions shared = options.stream;
      shared.batches = &batches_per_device_;
      if (i != device) shared.pool = lanes_[device].own->pool();
      lanes_.emplace_back(*this, i, device, backends[device]->open_stream(budgets_[device], shared));
    }
    // The check runs kernels, so it gets its own thread: the caller's OpenMP threads have their own floating-point
    // modes.
    std::async(std::launch::async, check_device_stages, std::ref(*backends.front()), std::cref(job),
               std::cref(options.stream))
        .get();
    runner_ = backends.front()->open_lanes(lanes_.size(), cores);
    runner_->start([this](std::size_t lane) { serve(lanes_[lane]); });
  }

  ~Scheduler() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    wake_lanes();
    lock.unlock();
    runner_->join();
    for (std::size_t device = 0; device < backends.size(); ++device) {
      pool(device).release_idle();
      pool(device).stop_logging();
    }
  }

  std::future<TrackedBatch> submit(const Request& request) {
    const std::scoped_lock turn(submitting_);
    const std::scoped_lock lock(mutex_);
    set_unfinished(unfinished_ + 1);
    wake_lanes();
    return queue_.emplace_back(Queued{request}).promise.get_future();
  }

  StagingPool& pool(std::size_t device) { return *lanes_.at(device).own->pool(); }

  /// Calls `change` while no batch is queued or running.
  template <class Change>
  auto when_idle(const Change& change) {
    const std::scoped_lock no_new_batches(submitting_);
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return unfinished_ == 0; });
    return change();
  }

  void set_profiling(bool on) {
    profiling_ = on;
    for (Lane& lane : lanes_) lane.own->set_profiling(on);
  }

  Statistics take_statistics() {
    Statistics total;
    for (Lane& lane : lanes_) total.merge(lane.own->take_statistics());
    for (std::size_t device = 0; device < backends.size(); ++device) {
      pool(device).report(total);
      total.peak_bytes += budgets_[device].take_peak();
    }
    return total;
  }

  Job job;
  Backends backends;
  Batching batching{};

 private:
  struct Lane final : SharedStream {
    Lane(Scheduler& own_scheduler, std::size_t own_index, std::size_t own_device, std::unique_ptr<Stream> own_stream)
        : scheduler(own_scheduler), index(own_index), device(own_device), own(std::move(own_stream)) {}

    void process(const BatchView& batch, Output& output, Share share) override {
      scheduler.process(*this, batch, output, share);
    }
    const Stream& stream() const override { return *own; }

    Scheduler& scheduler;
    std::size_t index;
    std::size_t device;  ///< index into `backends` and `budgets_`
    std::unique_ptr<Stream> own;
    bool is_free = true;
  };

  struct Queued {
    Request request;
    std::promise<TrackedBatch> promise{};
  };

  bool suits(const Lane& lane, const Request& request) const {
    return (request.batch.residence == Residence::kHost || request.device == lane.device) &&
           (!profiling_ || lane.index == lane.device);
  }

  void serve(Lane& lane) {
    // A batch goes to the first free lane that suits it, so that no more lanes take memory than are needed.
    const auto is_own = [&](const Queued& queued) {
      const auto takes = [&](const Lane& other) { return other.is_free && suits(other, queued.request); };
      const auto first = std::ranges::find_if(lanes_, takes);
      return first != lanes_.end() && first->index == lane.index;
    };
    for (std::unique_lock lock(mutex_);;) {
      wait_until(lane, lock, [&] { return (closing_ && queue_.empty()) || std::ranges::any_of(queue_, is_own); });
      if (queue_.empty()) return;
      const auto found = std::ranges::find_if(queue_, is_own);
      Queued next = std::move(*found);
      queue_.erase(found);
      lane.is_free = false;
      if (!queue_.empty() || closing_) wake_lanes();
      lock.unlock();
      std::optional<TrackedBatch> tracked;
      std::exception_ptr failure;
      try {
        tracked = track_or_salvage(lane, job, next.request.batch, next.request.choice);
        tracked->device = lane.device;
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      lane.is_free = true;
      set_unfinished(unfinished_ - 1);
      tracked ? next.promise.set_value(std::move(*tracked)) : next.promise.set_exception(failure);
      if (unfinished_ == 0) finished_.notify_all();
    }
  }

  void process(Lane& lane, const BatchView& batch, Output& output, SharedStream::Share share) {
    const bool alone = share != SharedStream::Share::kUsual;
    std::unique_lock lock(mutex_);
    wait_until(lane, lock, [&] { return !one_is_alone_; });
    one_is_alone_ = alone;
    wait_until(lane, lock, [&] { return !alone || processing_ == 0; });
    ++processing_;
    lock.unlock();

    MemoryBudget& budget = budgets_[lane.device];
    if (alone) {
      for (Lane& other : lanes_) other.own->release_memory();
      pool(lane.device).release_idle();
    }
    std::optional<std::size_t> limit;
    if (share == SharedStream::Share::kUnlimited) limit = budget.set_limit(MemoryBudget::kUnlimited);
    std::exception_ptr failure;
    try {
      lane.own->process(job, batch, output);
    } catch (...) {
      failure = std::current_exception();
    }
    if (failure || limit) lane.own->release_memory();
    if (limit) budget.set_limit(*limit);

    lock.lock();
    --processing_;
    if (one_is_alone_) wake_lanes();
    if (alone) one_is_alone_ = false;
    if (failure) std::rethrow_exception(failure);
  }

  template <class Holds>
  void wait_until(const Lane& lane, std::unique_lock<std::mutex>& lock, const Holds& holds) {
    while (!holds()) {
      lock.unlock();
      runner_->pause(lane.index);
      lock.lock();
    }
  }

  void set_unfinished(std::size_t count) {
    unfinished_ = count;
    batches_per_device_ = static_cast<Index>((std::min(count, lanes_.size()) + backends.size() - 1) / backends.size());
  }

  void wake_lanes() {
    for (const Lane& lane : lanes_) runner_->wake(lane.index);
  }

  std::atomic<Index> batches_per_device_ = 0;
  std::deque<MemoryBudget> budgets_;
  std::deque<Lane> lanes_;
  std::unique_ptr<Lanes> runner_;

  std::mutex submitting_;
  std::mutex mutex_;  ///< guards the members below
  std::condition_variable finished_;
  std::deque<Queued> queue_;
  std::size_t unfinished_ = 0;  ///< batches that are queued or running
  std::size_t processing_ = 0;  ///< lanes that are running a batch on their stream
  bool one_is_alone_ = false;   ///< a lane has the memory to itself, or waits for that
  bool profiling_ = false;
  bool closing_ = false;
};

Tracker::Tracker(Job job, std::unique_ptr<Backend> backend, const RunOptions& options)
    : Tracker(std::move(job), only(std::move(backend)), options) {}

Tracker::Tracker(Job job, Backends backends, const RunOptions& options)
    : scheduler_(std::make_unique<Scheduler>(std::move(job), std::move(backends), options)) {}

Tracker::~Tracker() = default;

std::future<TrackedBatch> Tracker::submit(const Request& request) { return scheduler_->submit(request); }

void Tracker::run(const Request& all, const Sink& sink) {
  const std::vector<std::size_t> cuts = cut_into_batches(all.batch, batching());
  // Results leave in order, so a few more batches than streams keep all of them busy.
  const std::size_t most_in_flight = batching().streams + batching().streams / 2 + 1;
  std::deque<std::future<TrackedBatch>> in_flight;
  try {
    for (std::size_t done = 0, next = 0; done + 1 < cuts.size(); ++done) {
      for (; next + 1 < cuts.size() && in_flight.size() < most_in_flight; ++next) {
        in_flight.push_back(submit({all.batch.part(cuts[next], cuts[next + 1]), all.choice, all.device}));
      }
      std::future<TrackedBatch> first = std::move(in_flight.front());
      in_flight.pop_front();
      if (cuts.size() == 2 && device(0).is_gpu()) {
        spin_until(kLongestSpin, [&] { return first.wait_for(std::chrono::seconds(0)) == std::future_status::ready; });
      }
      TrackedBatch tracked = first.get();
      sink(cuts[done], tracked);
    }
  } catch (...) {
    for (const std::future<TrackedBatch>& batch : in_flight) batch.wait();  // they read the caller's hits
    throw;
  }
}

const Job& Tracker::job() const { return scheduler_->job; }

std::size_t Tracker::device_count() const { return scheduler_->backends.size(); }

const DeviceInfo& Tracker::device(std::size_t index) const { return scheduler_->backends.at(index)->device(); }

StagingPool& Tracker::pool(std::size_t device) const { return scheduler_->pool(device); }

const Batching& Tracker::batching() const { return scheduler_->batching; }

void Tracker::set_profiling(bool on) {
  scheduler_->when_idle([&] { scheduler_->set_profiling(on); });
}

void Tracker::set_stage_dumps(bool dump_stages, bool checksums_only) {
  scheduler_->when_idle([&] {
    scheduler_->job.dump_stages = dump_stages;
    scheduler_->job.checksums_only = checksums_only;
  });
}

Statistics Tracker::take_statistics() {
  return scheduler_->when_idle([&] { return scheduler_->take_statistics(); });
}

}  // namespace twintrack
