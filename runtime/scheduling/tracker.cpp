#include "runtime/scheduling/tracker.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <utility>

#include "reference_cpu/executor/memory.hpp"
#include "runtime/scheduling/batching.hpp"
#include "runtime/scheduling/worker_pool.hpp"
#include "shared/core/errors.hpp"

namespace twintrack {
namespace {

/// Lets batches hand over their results in order, and stops them all after a failure.
class Turns {
 public:
  struct Stopped : std::exception {};

  /// Waits until all events before `batch` are handed over, and calls `hand_over`.
  template <class HandOver>
  void take(const Batch& batch, HandOver hand_over) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || next_event_ == batch.first; });
    if (failure_) throw Stopped{};
    lock.unlock();
    hand_over();
    lock.lock();
    next_event_ = batch.last;
    changed_.notify_all();
  }

  void fail(const std::exception_ptr& failure) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = failure;
    changed_.notify_all();
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t next_event_ = 0;
  std::exception_ptr failure_;
};

using Backends = std::vector<std::unique_ptr<Backend>>;

Backends only(std::unique_ptr<Backend> backend) {
  Backends backends;
  backends.push_back(std::move(backend));
  return backends;
}

BatchingDefaults chosen_batching(const Backends& backends, const RunOptions& options) {
  const std::size_t cores = options.cores != 0 ? options.cores : std::thread::hardware_concurrency();
  BatchingDefaults batching = batching_for(backends.at(0)->device(), cores / backends.size());
  if (options.streams != 0) batching.streams = options.streams;
  batching.streams *= backends.size();
  return batching;
}

std::size_t chosen_memory_limit(const DeviceInfo& device, const Backends& all, const RunOptions& options) {
  if (options.memory_limit != 0) return options.memory_limit;
  if (device.memory_bytes == 0) return MemoryBudget::kUnlimited;
  const std::size_t sharers = std::ranges::count_if(
      all, [&](const std::unique_ptr<Backend>& other) { return other->device().gpu_number == device.gpu_number; });
  return device.memory_bytes / 10 * 9 / (sharers * options.trackers_on_device);
}

}  // namespace

class Tracker::Scheduler {
 public:
  Scheduler(Job job, Backends backends, const RunOptions& options)
      : job_(std::move(job)),
        backends_(std::move(backends)),
        batch_events_(options.batch_events),
        gauge_memory_(options.gauge_memory),
        batching_(chosen_batching(backends_, options)),
        workers_(batching_.streams) {
    std::visit([&](const auto& settings) { settings.check(job_.detector); }, job_.settings);
    for (const std::unique_ptr<Backend>& backend : backends_)
      budgets_.emplace_back(chosen_memory_limit(backend->device(), backends_, options));
    for (std::size_t i = 0; i < batching_.streams; ++i) {
      const std::size_t device = i % backends_.size();
      lanes_.push_back({device, backends_[device]->open_stream(budgets_[device], options.stream), {}});
    }
    check_hybrid(options.stream);
  }

  void run(const Events& events, const Sink& sink) {
    const std::vector<Batch> batches = cut_into_batches(events, batch_events_, batching_);
    const std::size_t lanes = profiling_ ? 1 : std::min(lanes_.size(), batches.size());
    Turns turns;
    // Results leave in order, so a fixed rotation loses nothing, and each stream sees the same batches in a repeat.
    workers_.run(lanes, [&](std::size_t lane) {
      try {
        for (std::size_t i = lane; i < batches.size(); i += lanes) process(lanes_[lane], batches[i], turns, sink);
      } catch (...) {
        turns.fail(std::current_exception());
      }
    });
    turns.rethrow_failure();
  }

  const DeviceInfo& device() const { return backends_.front()->device(); }
  const BatchingDefaults& batching() const { return batching_; }

  void set_dump_stages(bool on) { job_.dump_stages = on; }

  void set_profiling(bool on) {
    profiling_ = on;
    for (Lane& lane : lanes_) lane.stream->set_profiling(on);
  }

  Statistics take_statistics() {
    Statistics total;
    for (Lane& lane : lanes_) {
      const Statistics part = lane.stream->take_statistics();
      total.merge(part);
      total.memory = {total.memory.host + part.memory.host, total.memory.device + part.memory.device,
                      total.memory.unified + part.memory.unified};
    }
    for (MemoryBudget& budget : budgets_) total.peak_bytes += budget.take_peak();
    return total;
  }

 private:
  struct Lane {
    std::size_t device;  ///< index into backends_ and budgets_
    std::unique_ptr<Stream> stream;
    Results results;
  };

  /// Why a batch did not run, and the event to blame if that is known.
  struct Failure {
    Omission omission;
    std::optional<std::size_t> event;
  };

  void process(Lane& lane, const Batch& batch, Turns& turns, const Sink& sink) {
    std::optional<Failure> failure;
    {
      const std::shared_lock beside_others(memory_use_);
      failure = attempt(lane, batch);
    }
    if (failure && batch.size() > 1) {
      const std::size_t middle = failure->event.value_or(batch.first + batch.size() / 2);
      if (middle > batch.first) process(lane, {batch.events, batch.first, middle}, turns, sink);
      if (failure->event) finish(lane, {batch.events, middle, middle + 1}, failure, turns, sink);
      const std::size_t rest = failure->event ? middle + 1 : middle;
      if (rest < batch.last) process(lane, {batch.events, rest, batch.last}, turns, sink);
      return;
    }
    finish(lane, batch, failure, turns, sink);
  }

  /// Hands over a batch that has run, or a single event that has failed.
  void finish(Lane& lane, const Batch& batch, const std::optional<Failure>& failure, Turns& turns, const Sink& sink) {
    const std::optional<Omission> omission = failure ? settle(lane, batch, *failure) : std::nullopt;
    turns.take(batch, [&] { sink({batch, lane.results, omission}); });
  }

  std::optional<Failure> attempt(Lane& lane, const Batch& batch) {
    try {
      lane.stream->process(job_, batch, lane.results);
      return std::nullopt;
    } catch (const OutOfMemory& failure) {
      lane.stream->release_memory();
      return Failure{{std::max<std::size_t>(failure.needed_bytes(), 1), "it does not fit in memory"}, std::nullopt};
    } catch (const TooMuchWork& failure) {
      lane.stream->release_memory();
      return Failure{{0, failure.what()}, batch.first + failure.event_in_batch()};
    }
  }

  /// Leaves the event's tables in the lane, empty if it is omitted. One that lacked memory first gets the whole budget,
  /// so that whether it fits does not depend on what ran beside it.
  std::optional<Omission> settle(Lane& lane, const Batch& batch, Failure failure) {
    const std::scoped_lock alone(memory_use_);
    if (!failure.event) {
      for (Lane& other : lanes_) other.stream->release_memory();
      const std::optional<Failure> again = attempt(lane, batch);
      if (!again) return std::nullopt;
      failure = *again;
    }

    // A batch without events gives the empty tables. Its few kilobytes are not worth failing for.
    MemoryBudget& budget = budgets_[lane.device];
    const std::size_t limit = budget.set_limit(MemoryBudget::kUnlimited);
    const std::optional<Failure> even_empty = attempt(lane, {batch.events, batch.first, batch.first});
    lane.stream->release_memory();
    budget.set_limit(limit);
    if (even_empty) throw OutOfMemory(even_empty->omission.needs_bytes);
    for (Table& table : lane.results.tables) table.offsets.assign(batch.size() + 1, 0);
    if (batch.size() == 0) return std::nullopt;
    return failure.event ? failure.omission : gauge(lane.device, batch, limit, failure.omission);
  }

  /// Raises the need to the least memory limit with which the batch runs; a lower bound if even the gauge has too
  /// little. If no memory would help, gives that cause instead.
  Omission gauge(std::size_t device, const Batch& batch, std::size_t limit, Omission omission) {
    if (gauge_memory_ == nullptr) return omission;
    // An event that needs far more than it was given would take hours to measure.
    constexpr std::size_t kMostExcess = 64, kAlwaysAffordable = std::size_t{1} << 29U;
    Backend& backend = *backends_[device];
    const std::size_t installed =
        backend.device().memory_bytes != 0 ? backend.device().memory_bytes : MemoryBudget::kUnlimited;
    MemoryBudget budget(
        std::min(std::max(std::min(limit, installed / kMostExcess) * kMostExcess, kAlwaysAffordable), installed));
    Lane lane{device, backend.open_stream(budget, {.allocator = gauge_memory_, .gauge = true}), {}};
    const std::optional<Failure> beyond = attempt(lane, batch);
    if (beyond && beyond->event) return beyond->omission;
    omission.needs_bytes = std::max(omission.needs_bytes, beyond ? beyond->omission.needs_bytes : budget.take_peak());
    return omission;
  }

  void check_hybrid(const StreamOptions& options) {
    if (!options.device_stages) return;
    if (options.allocator != nullptr) throw InputError("hybrid running needs unified memory, so it takes no allocator");
    MemoryBudget unlimited;
    Results results;
    const Events none;
    const std::unique_ptr<Stream> stream = backends_.front()->open_stream(unlimited, {});
    stream->process(job_, {none, 0, 0}, results);
    const std::vector<std::string>& stages = stream->stages();
    for (const std::string& name : *options.device_stages) {
      if (std::any_of(stages.begin(), stages.end(),
                      [&](const std::string& stage) { return covers_stage(name, stage); }))
        continue;
      std::string message = "this method has no stage '" + name + "'; its stages are";
      for (const std::string& stage : stages) message.append(" ").append(stage);
      throw InputError(message);
    }
  }

  Job job_;
  Backends backends_;
  std::size_t batch_events_;
  BlockSource* gauge_memory_;
  BatchingDefaults batching_;
  std::deque<MemoryBudget> budgets_;
  std::shared_mutex memory_use_;
  std::vector<Lane> lanes_;
  WorkerPool workers_;
  bool profiling_ = false;
};

Tracker::Tracker(Job job, std::unique_ptr<Backend> backend, const RunOptions& options)
    : Tracker(std::move(job), only(std::move(backend)), options) {}

Tracker::Tracker(Job job, Backends backends, const RunOptions& options)
    : scheduler_(std::make_unique<Scheduler>(std::move(job), std::move(backends), options)) {}

Tracker::~Tracker() = default;

void Tracker::run(const Events& events, const Sink& sink) { scheduler_->run(events, sink); }

const DeviceInfo& Tracker::device() const { return scheduler_->device(); }

std::size_t Tracker::stream_count() const { return scheduler_->batching().streams; }

std::size_t Tracker::preferred_hits_per_run() const {
  constexpr std::size_t kLeast = 1'000'000;  // smaller reads are dominated by the file library's overhead
  return std::max(stream_count() * scheduler_->batching().max_hits, kLeast);
}

void Tracker::set_profiling(bool on) { scheduler_->set_profiling(on); }

void Tracker::set_dump_stages(bool on) { scheduler_->set_dump_stages(on); }

Statistics Tracker::take_statistics() { return scheduler_->take_statistics(); }

}  // namespace twintrack
