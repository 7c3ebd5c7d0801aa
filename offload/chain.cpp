#include "offload/chain.hpp"

#include <algorithm>

#include "offload/executor/staging_copy.hpp"
#include "offload/task_lanes.hpp"

namespace twintrack::offload {
namespace {

/// Makes the later work on `follower` wait for the work so far on `leader`.
void follow([[maybe_unused]] char* follower, [[maybe_unused]] char* leader) {
#pragma omp task depend(inout : *follower) depend(in : *leader)
  {
    // GCC drops a task without a body, and its dependences with it.
    __asm__ volatile("");
  }
}

}  // namespace

void Chain::share_out(unsigned parts, const std::function<void(unsigned)>& part) {
#pragma omp taskloop grainsize(1) shared(part)
  for (unsigned i = 0; i < parts; ++i) part(i);
}

void Chain::to_device(std::byte* staged, std::size_t bytes, const void* from) {
  if (bytes >= kWorthOverlapping) TaskLanes::call_whole_team();
  char* const branch = next_branch();
  const int device = device_;
  if (from != nullptr) {
    [[maybe_unused]] char* const copier = TaskLanes::next_copier(branch);
#pragma omp task firstprivate(staged, bytes, from) depend(inout : *branch, *copier)
    copy_past_caches(staged, static_cast<const std::byte*>(from), bytes);
  }
#pragma omp target update to(staged[0 : bytes]) device(device) nowait depend(inout : *branch)
  follow(extend(), branch);
}

void Chain::to_host([[maybe_unused]] std::byte* staged, std::size_t bytes) {
  // A download needs no copy on the host, so it must be far longer than an upload to be worth the whole team.
  if (bytes >= 32 * kWorthOverlapping) TaskLanes::call_whole_team();
  char* const branch = next_branch();
  const int device = device_;
  follow(branch, extend());
#pragma omp target update from(staged[0 : bytes]) device(device) nowait depend(inout : *branch)
}

void Chain::wait() {
  if (is_idle_) return;
  const std::size_t used = std::min(std::exchange(used_branches_, 0), branches_.size());
  for (std::size_t i = 0; i < used; ++i) follow(&link_, &branches_[i]);
  TaskLanes::wait_for(&link_);
  is_idle_ = true;
}

}  // namespace twintrack::offload
