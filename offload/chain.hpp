// A chain of `nowait depend` tasks on one device: the counterpart of a CUDA stream.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <utility>

namespace twintrack::offload {

/// Within TaskLanes, every call but `wait` returns before its work has run. Outside a parallel region, OpenMP runs a
/// task at once. Transfers run on branches of the chain, so that they overlap with its kernels and with each other.
class Chain {
 public:
  /// From this size on, an upload is worth waking the whole team, so that it overlaps with others [bytes].
  static constexpr std::size_t kWorthOverlapping = 1U << 19U;

  explicit Chain(int device) : device_(device) {}
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  /// A task with `depend(inout : *extend())` follows all work so far, and comes before all that is given later.
  char* extend() {
    is_idle_ = false;
    return &link_;
  }

  /// Queues `work()`, which must not throw, to run on the host after the chain's work so far.
  template <class Work>
  void then(Work work) {  // NOLINT(performance-unnecessary-value-param): the task takes a copy
    [[maybe_unused]] char* const link = extend();
#pragma omp task firstprivate(work) depend(inout : *link)
    work();
  }

  /// Calls `part(i)` for each i below `parts`, with the help of the team's free threads. Call it from work in `then`.
  static void share_out(unsigned parts, const std::function<void(unsigned)>& part);

  /// Copies `from`, if given, to part of a mapped host block, and that part to its mirror. Later work waits for it, but
  /// it does not wait for earlier work, which must not use that part.
  void to_device(std::byte* staged, std::size_t bytes, const void* from = nullptr);
  /// Copies part of a mirror back once the work so far is done. Later work does not wait for it.
  void to_host(std::byte* staged, std::size_t bytes);
  /// Waits until all the chain's work is done. Meanwhile the thread serves its other lanes.
  void wait();
  /// Whether no work has been given since the last `wait`.
  bool is_idle() const { return is_idle_; }

 private:
  char* next_branch() { return &branches_[used_branches_++ % branches_.size()]; }

  int device_;
  bool is_idle_ = true;
  // These bytes hold no value. Their addresses name the chain and its branches in `depend` clauses.
  char link_ = 0;
  std::array<char, 16> branches_{};
  std::size_t used_branches_ = 0;
};

}  // namespace twintrack::offload
