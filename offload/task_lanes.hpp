// Lets one host thread create the OpenMP tasks of every stream, so that it keeps several batches in flight.
#pragma once

#include <ucontext.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "reference_cpu/executor/lanes.hpp"

namespace twintrack::offload {

/// OpenMP defers a task only within a team, so a parallel region stays open while any chain has work. Its first thread
/// runs the lanes, each on a stack of its own, and switches to another lane whenever one waits. The other threads only
/// run tasks. A single batch gets just one of them, as a kernel takes 10 to 50 us longer when the thread changes.
class TaskLanes final : public Lanes {
 public:
  /// With `has_own_core`, the first thread spins while a single batch runs, which spares it being woken at each wait.
  /// That batch then also gives up the whole team at each wait.
  TaskLanes(std::size_t count, std::size_t task_threads, bool has_own_core = false);

  void start(std::function<void(std::size_t lane)> body) override;
  void join() override { ended_.wait(); }
  void pause(std::size_t lane) override;
  void wake(std::size_t lane) override;

  /// Waits for the calling thread's tasks that depend on `link`. Within a lane, the other lanes run meanwhile.
  static void wait_for(char* link);
  /// Asks for the whole team of threads to run the following tasks. It acts only within a lane.
  static void call_whole_team();
  /// Returns the link that a copy to staging should depend on. While other lanes have work, a few shared links make the
  /// copies take turns. Otherwise batches that start together would also end together, and leave the device idle while
  /// the next ones are copied. With no other work, it returns `own`.
  static char* next_copier(char* own);
  /// The number of threads in the whole team that run tasks; 1 outside a lane.
  static std::size_t task_threads();

 private:
  static constexpr std::chrono::microseconds kLeastPatience{100}, kMostPatience{20'000};

  struct Lane {
    std::unique_ptr<std::byte[]> stack;
    ucontext_t context{};
    bool is_woken = true;
    bool has_ended = false;
  };

  void run();
  static void enter_lane();
  /// Runs the first lane that is woken, until it pauses.
  void resume_next();
  bool has_woken_lane();

  std::vector<Lane> lanes_;
  int team_size_;
  bool has_own_core_;
  bool has_whole_team_ = false, needs_whole_team_ = false, dismisses_team_ = false;
  std::function<void(std::size_t)> body_;
  std::future<void> ended_;
  ucontext_t turns_{};             ///< the context of resume_next, to which a lane returns when it pauses
  std::array<char, 4> copiers_{};  ///< the links of next_copier; only their addresses matter
  std::size_t copies_ = 0;
  std::size_t current_ = 0;
  std::size_t running_ = 0;                             ///< lanes whose body has not returned
  std::size_t waiting_ = 0;                             ///< lanes that wait for tasks
  std::chrono::microseconds patience_ = kMostPatience;  ///< wait before this thread runs a task that others missed
  std::atomic<bool> may_resume_ = true;                 ///< a hint that a lane has been woken
  bool is_busy_ = false;  ///< whether this thread counts in busy_threads, for which the program's exit waits
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace twintrack::offload
