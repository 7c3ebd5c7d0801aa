#include "runtime/scheduling/worker_pool.hpp"

namespace twintrack {

WorkerPool::WorkerPool(std::size_t workers) {
  for (std::size_t worker = 1; worker < workers; ++worker) threads_.emplace_back([this, worker] { serve(worker); });
}

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::run(std::size_t workers, const Task& task) {
  if (workers <= 1) return task(0);
  std::unique_lock lock(mutex_);
  task_ = &task;
  wanted_ = workers;
  busy_ = workers - 1;
  ++generation_;
  lock.unlock();
  changed_.notify_all();
  task(0);
  lock.lock();
  changed_.wait(lock, [&] { return busy_ == 0; });
}

void WorkerPool::serve(std::size_t worker) {
  std::unique_lock lock(mutex_);
  for (std::uint64_t served = 0;;) {
    changed_.wait(lock, [&] { return closing_ || (generation_ != served && worker < wanted_); });
    if (closing_) return;
    served = generation_;
    lock.unlock();
    (*task_)(worker);
    lock.lock();
    if (--busy_ == 0) changed_.notify_all();
  }
}

}  // namespace twintrack
