// A pool of threads that start tasks in the order given. A new thread for each would cost more than reading a column.
#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

namespace twintrack::files {

class Workers {
 public:
  explicit Workers(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
  }

  /// Queues `work` and returns its future. The destructor waits for the work that has begun, and drops the rest.
  template <class Work>
  auto start(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    const std::scoped_lock lock(mutex_);
    queue_.emplace_back(std::move(task));
    changed_.notify_one();
    return result;
  }

 private:
  void serve(const std::stop_token& stop) {
    for (std::unique_lock lock(mutex_);
         changed_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested(); lock.lock()) {
      std::packaged_task<void()> task = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      task();
      task = {};
    }
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::packaged_task<void()>> queue_;
  std::vector<std::jthread> threads_;  ///< the last member, so that the threads end before the others are destroyed
};

}  // namespace twintrack::files
