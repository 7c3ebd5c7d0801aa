// Threads that live as long as a tracker, because an OpenMP runtime sets up state for each thread that calls it.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace twintrack {

class WorkerPool {
 public:
  using Task = std::function<void(std::size_t worker)>;

  /// Worker 0 is the caller's own thread.
  explicit WorkerPool(std::size_t workers);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Calls `task`, which must not throw, on the first `workers` workers, and waits for them.
  void run(std::size_t workers, const Task& task);

 private:
  void serve(std::size_t worker);

  std::mutex mutex_;
  std::condition_variable changed_;
  const Task* task_ = nullptr;
  std::uint64_t generation_ = 0;
  std::size_t wanted_ = 0;
  std::size_t busy_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace twintrack
