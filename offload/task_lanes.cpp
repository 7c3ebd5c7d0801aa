#include "offload/task_lanes.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <deque>
#include <thread>
#include <utility>

namespace twintrack::offload {
namespace {

/// The TaskLanes whose `run` this thread is executing, if any.
thread_local TaskLanes* own_lanes = nullptr;

/// How many threads have a lane that is woken, or waits for tasks.
std::atomic<int> busy_threads = 0;

constexpr int kSmallTeam = 2;
constexpr std::size_t kStackBytes = 8U << 20U;  // as for a thread's stack; only the used part takes memory

/// Waits until no thread of the last team still looks for its tasks. A thread may go on looking after its region has
/// ended, and LLVM 19 aborts if a smaller team has begun meanwhile. An empty region needs all of them to come back.
void recall_threads(int team_size) {
#pragma omp parallel num_threads(team_size)
  {
    __asm__ volatile("");  // keeps the compiler from dropping the region
  }
}

/// Threads that never end, and are reused. When a thread that created tasks ends, LLVM 19 frees memory that the threads
/// which ran those tasks still refer to.
class LastingThreads {
 public:
  static std::future<void> run(std::function<void()> work) {
    // The pool is never destroyed, as it must outlast its threads. A forked child has none of them, and gets a new
    // pool.
    static LastingThreads* own =
        (pthread_atfork(nullptr, nullptr, [] { own = new LastingThreads, busy_threads = 0; }), new LastingThreads);
    LastingThreads& self = *own;
    const std::scoped_lock lock(self.mutex_);
    if (self.queue_.size() == self.idle_) {
      std::thread([&self] { self.serve(); }).detach();
      ++self.idle_;
    }
    self.changed_.notify_one();
    return self.queue_.emplace_back(std::move(work)).get_future();
  }

 private:
  [[noreturn]] void serve() {
    for (std::unique_lock lock(mutex_);; ++idle_) {
      changed_.wait(lock, [&] { return !queue_.empty(); });
      std::packaged_task<void()> work = std::move(queue_.front());
      queue_.pop_front();
      --idle_;
      lock.unlock();
      work();
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::packaged_task<void()>> queue_;
  std::size_t idle_ = 0;
};

}  // namespace

TaskLanes::TaskLanes(std::size_t count, std::size_t task_threads, bool has_own_core)
    : lanes_(count), team_size_(static_cast<int>(task_threads) + 1), has_own_core_(has_own_core) {
  for (Lane& lane : lanes_) lane.stack = std::make_unique_for_overwrite<std::byte[]>(kStackBytes);
}

void TaskLanes::start(std::function<void(std::size_t)> body) {
  // The runtime shuts down when the program ends, which must not happen under running tasks.
  [[maybe_unused]] static const int kAtExit = std::atexit([] {
    while (busy_threads > (own_lanes != nullptr ? 1 : 0)) std::this_thread::yield();
  });
  body_ = std::move(body);
  ended_ = LastingThreads::run([this] { run(); });
}

void TaskLanes::run() {
  own_lanes = this;
  for (Lane& lane : lanes_) {
    getcontext(&lane.context);
    lane.context.uc_stack.ss_sp = lane.stack.get();
    lane.context.uc_stack.ss_size = kStackBytes;
    lane.context.uc_link = &turns_;
    makecontext(&lane.context, enter_lane, 0);
  }
  omp_set_max_active_levels(2);  // a kernel on the host device opens a team of its own
  for (running_ = lanes_.size(); running_ > 0;) {
    // A team's threads spin, so no team is open while the lanes have nothing to do. Waking this thread would take a
    // tenth of a small batch's time, so it first spins briefly in case another batch comes.
    constexpr double kLookout = 5e-4;  // [s]
    if (has_own_core_) spin_until(kLookout, [&] { return may_resume_.load(); });
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return std::ranges::any_of(lanes_, &Lane::is_woken); });
    lock.unlock();
    has_whole_team_ = std::exchange(needs_whole_team_, false) || team_size_ <= kSmallTeam;
#pragma omp parallel num_threads(has_whole_team_ ? team_size_ : kSmallTeam)
#pragma omp masked
    do {
      resume_next();
    } while (has_whole_team_ ? waiting_ > 0 || (!std::exchange(dismisses_team_, false) && has_woken_lane())
                             : waiting_ > 0 && !needs_whole_team_);
    if (has_whole_team_ && team_size_ > kSmallTeam) recall_threads(team_size_);
    lock.lock();
    if (waiting_ == 0 && std::ranges::none_of(lanes_, &Lane::is_woken) && std::exchange(is_busy_, false))
      --busy_threads;
  }
  own_lanes = nullptr;
}

void TaskLanes::enter_lane() {
  TaskLanes& self = *own_lanes;
  const std::size_t lane = self.current_;
  self.body_(lane);
  --self.running_;
  const std::scoped_lock lock(self.mutex_);
  self.lanes_[lane].has_ended = true;
  self.lanes_[lane].is_woken = false;
}

void TaskLanes::resume_next() {
  if (has_own_core_ && waiting_ == 1) spin_until(kLongestSpin, [&] { return may_resume_.load(); });
  std::unique_lock lock(mutex_);
  auto next = lanes_.end();
  const auto find_next = [&] { return (next = std::ranges::find_if(lanes_, &Lane::is_woken)) != lanes_.end(); };
  if (!changed_.wait_for(lock, patience_, find_next)) {
    // With OMP_WAIT_POLICY=passive, LLVM's threads often miss a task as they fall asleep. This thread then runs it, and
    // looks sooner the next time.
    lock.unlock();
#pragma omp taskyield
    patience_ = has_woken_lane() ? kLeastPatience : std::min(patience_ + patience_ / 16, kMostPatience);
    return;
  }
  next->is_woken = false;
  may_resume_ = std::ranges::any_of(lanes_, &Lane::is_woken);
  lock.unlock();
  current_ = next - lanes_.begin();
  swapcontext(&turns_, &next->context);
}

void TaskLanes::pause(std::size_t lane) { swapcontext(&lanes_[lane].context, &turns_); }

void TaskLanes::wake(std::size_t lane) {
  {
    const std::scoped_lock lock(mutex_);
    lanes_[lane].is_woken = !lanes_[lane].has_ended;
    if (lanes_[lane].is_woken && !std::exchange(is_busy_, true)) ++busy_threads;
  }
  may_resume_ = true;
  changed_.notify_one();
}

void TaskLanes::call_whole_team() {
  TaskLanes* const self = own_lanes;
  if (self == nullptr) return;
  for (const std::size_t lane = self->current_; !self->has_whole_team_; self->pause(lane)) {
    self->needs_whole_team_ = true;
    self->wake(lane);
  }
}

char* TaskLanes::next_copier(char* own) {
  TaskLanes* const self = own_lanes;
  if (self == nullptr || self->waiting_ == 0) return own;
  return &self->copiers_[self->copies_++ % self->copiers_.size()];
}

std::size_t TaskLanes::task_threads() { return own_lanes != nullptr ? own_lanes->team_size_ - 1 : 1; }

bool TaskLanes::has_woken_lane() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(lanes_, &Lane::is_woken);
}

void TaskLanes::wait_for([[maybe_unused]] char* link) {
  TaskLanes* const self = own_lanes;
  if (self == nullptr || omp_get_num_threads() == 1) {
#pragma omp taskwait
    return;
  }
  const std::size_t lane = self->current_;
  std::atomic<bool> is_done = false;
#pragma omp task shared(is_done) firstprivate(self, lane) depend(inout : *link)
  {
    is_done = true;
    self->wake(lane);
  }
  if (++self->waiting_ > 1 && !self->has_whole_team_) self->needs_whole_team_ = true;
  while (!is_done) self->pause(lane);
  // A batch that is alone needed the whole team only for its transfers, which are now done.
  if (--self->waiting_ == 0 && self->has_own_core_ && self->has_whole_team_ && !self->has_woken_lane()) {
    self->dismisses_team_ = true;
    self->wake(lane);
    self->pause(lane);
  }
}

}  // namespace twintrack::offload
