#include "shared/run/tracker.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <shared_mutex>
#include <utility>

#include "shared/base/errors.hpp"
#include "shared/exec/memory.hpp"
#include "shared/run/batching.hpp"
#include "shared/run/worker_pool.hpp"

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

BatchingDefaults chosen_batching(const DeviceInfo& device, const RunOptions& options) {
  BatchingDefaults batching = batching_for(device);
  if (options.streams != 0) batching.streams = options.streams;
  return batching;
}

std::size_t chosen_memory_limit(const DeviceInfo& device, const RunOptions& options) {
  if (options.memory_limit != 0) return options.memory_limit;
  return device.memory_bytes != 0 ? device.memory_bytes / 10 * 9 : MemoryBudget::kUnlimited;
}

}  // namespace

class Tracker::Scheduler {
 public:
  Scheduler(Job job, std::unique_ptr<Backend> backend, const RunOptions& options)
      : job_(std::move(job)),
        backend_(std::move(backend)),
        batch_events_(options.batch_events),
        gauge_memory_(options.gauge_memory),
        batching_(chosen_batching(backend_->device(), options)),
        budget_(chosen_memory_limit(backend_->device(), options)),
        workers_(batching_.streams) {
    std::visit([&](const auto& settings) { settings.check(job_.detector); }, job_.settings);
    for (std::size_t i = 0; i < batching_.streams; ++i)
      lanes_.push_back({backend_->open_stream(budget_, options.stream), {}});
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

  const DeviceInfo& device() const { return backend_->device(); }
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
    total.peak_bytes = budget_.take_peak();
    return total;
  }

 private:
  struct Lane {
    std::unique_ptr<Stream> stream;
    Results results;
  };

  void process(Lane& lane, const Batch& batch, Turns& turns, const Sink& sink) {
    std::optional<std::size_t> needs;
    {
      const std::shared_lock beside_others(memory_use_);
      needs = shortfall(lane, batch);
    }
    if (needs && batch.size() > 1) {
      const std::size_t middle = batch.first + batch.size() / 2;
      process(lane, {batch.events, batch.first, middle}, turns, sink);
      return process(lane, {batch.events, middle, batch.last}, turns, sink);
    }
    if (needs) needs = process_alone(lane, batch);
    turns.take(batch, [&] { sink({batch, lane.results, needs}); });
  }

  /// Runs the batch. If it does not fit, returns the bytes that it needs at least.
  std::optional<std::size_t> shortfall(Lane& lane, const Batch& batch) {
    try {
      lane.stream->process(job_, batch, lane.results);
      return std::nullopt;
    } catch (const OutOfMemory& failure) {
      lane.stream->release_memory();
      return failure.needed_bytes();
    }
  }

  /// Gives an event the whole budget, so that whether it fits does not depend on what ran beside it.
  std::optional<std::size_t> process_alone(Lane& lane, const Batch& batch) {
    const std::scoped_lock alone(memory_use_);
    for (Lane& other : lanes_) other.stream->release_memory();
    const std::optional<std::size_t> needs = shortfall(lane, batch);
    if (!needs) return needs;

    // A batch without events gives the empty tables. Its few kilobytes are not worth failing for.
    const std::size_t limit = budget_.set_limit(MemoryBudget::kUnlimited);
    const std::optional<std::size_t> still_needs = shortfall(lane, {batch.events, batch.first, batch.first});
    lane.stream->release_memory();
    budget_.set_limit(limit);
    if (still_needs) throw OutOfMemory(*still_needs);
    for (Table& table : lane.results.tables) table.offsets.assign(batch.size() + 1, 0);
    if (batch.size() == 0) return std::nullopt;
    return std::max(*needs, gauge(batch, limit));
  }

  /// The least memory limit with which the batch runs; a lower bound if even the gauge has too little.
  std::size_t gauge(const Batch& batch, std::size_t limit) {
    if (gauge_memory_ == nullptr) return 0;
    // An event that needs far more than it was given would take hours to measure.
    constexpr std::size_t kMostExcess = 64, kAlwaysAffordable = std::size_t{1} << 29U;
    const std::size_t installed =
        backend_->device().memory_bytes != 0 ? backend_->device().memory_bytes : MemoryBudget::kUnlimited;
    MemoryBudget budget(
        std::min(std::max(std::min(limit, installed / kMostExcess) * kMostExcess, kAlwaysAffordable), installed));
    Lane lane{backend_->open_stream(budget, {.allocator = gauge_memory_, .gauge = true}), {}};
    const std::optional<std::size_t> beyond = shortfall(lane, batch);
    return beyond ? *beyond : budget.take_peak();
  }

  void check_hybrid(const StreamOptions& options) {
    if (!options.device_stages) return;
    if (options.allocator != nullptr) throw InputError("hybrid running needs unified memory, so it takes no allocator");
    MemoryBudget unlimited;
    Results results;
    const Events none;
    const std::unique_ptr<Stream> stream = backend_->open_stream(unlimited, {});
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
  std::unique_ptr<Backend> backend_;
  std::size_t batch_events_;
  BlockSource* gauge_memory_;
  BatchingDefaults batching_;
  MemoryBudget budget_;
  std::shared_mutex memory_use_;
  std::vector<Lane> lanes_;
  WorkerPool workers_;
  bool profiling_ = false;
};

Tracker::Tracker(Job job, std::unique_ptr<Backend> backend, const RunOptions& options)
    : scheduler_(std::make_unique<Scheduler>(std::move(job), std::move(backend), options)) {}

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
