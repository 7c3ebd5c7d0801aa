#include "reference_cpu/executor/lanes.hpp"

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "shared/core/stopwatch.hpp"

namespace twintrack {
namespace {

class ThreadLanes final : public Lanes {
 public:
  explicit ThreadLanes(std::size_t count) : woken_(count) {}

  void start(std::function<void(std::size_t)> body) override {
    // No body runs until every thread has started. If one failed to start, nothing would stop the running bodies.
    std::vector<std::jthread> threads;
    std::promise<void> all_started;
    const std::shared_future<void> gate = all_started.get_future();
    threads.reserve(woken_.size());
    for (std::size_t lane = 0; lane < woken_.size(); ++lane) {
      threads.emplace_back([this, gate, body, lane] {
        gate.wait();
        if (has_started_) body(lane);
      });
    }
    threads_ = std::move(threads);
    has_started_ = true;
    all_started.set_value();
  }
  void join() override { threads_.clear(); }
  void pause(std::size_t lane) override {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return bool{woken_[lane]}; });
    woken_[lane] = false;
  }
  void wake(std::size_t lane) override {
    const std::scoped_lock lock(mutex_);
    woken_[lane] = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<bool> woken_;
  bool has_started_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<Lanes> open_thread_lanes(std::size_t count) { return std::make_unique<ThreadLanes>(count); }

void spin_until(double seconds, const std::function<bool()>& holds) {
  // The thread that does the awaited work may need this core.
  for (const Stopwatch watch; !holds() && watch.seconds() < seconds;) std::this_thread::yield();
}

}  // namespace twintrack
