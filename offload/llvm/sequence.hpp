// Runs consecutive kernels as the steps of one launch. OpenMP waits on the host between two launches, which takes about
// 13 us. That is longer than most kernels take on a single event.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <unordered_map>

#include "offload/device_memory.hpp"
#include "offload/llvm/launch.hpp"
#include "reference_cpu/executor/executor_base.hpp"

namespace twintrack::offload {

/// The number of threads in each team of a sequence on a GPU.
inline constexpr Index kSequenceThreads = 256;
/// The most teams of a sequence. A multiprocessor has the registers for two.
inline constexpr Index kSequenceTeams = 2 * kMultiprocessors;

/// A kernel as a function on the device. It takes the kernel's body.
using Step = void (*)(const void* body, Index team, Index teams);

template <class Body>
[[gnu::noinline]] void run_step([[maybe_unused]] const void* __restrict body, [[maybe_unused]] Index team,
                                [[maybe_unused]] Index teams) {
#ifdef __NVPTX__
  __builtin_assume(__nvvm_isspacep_shared(body));
  const Seat seat{team, teams, team::thread(), kSequenceThreads};
  if constexpr (requires { &Body::as_step; }) {
    static_cast<const Body*>(body)->as_step(seat);
  } else {
    (*static_cast<const Body*>(body))(seat);
  }
#elif !defined(TWINTRACK_GPU_IMAGE)
  const Body local = *static_cast<const Body*>(body);  // a copy that no store can alias stays in registers
  local({team, teams});
#endif
}

/// Introduces a kernel for use as a step. The host cannot know the address of a function on the device, so the device
/// stores it for later sequences.
template <class Body>
struct Introduction {
  Step* address;  ///< where to store the step's address; null if that has been done

  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifndef __AMDGCN__
    if (address != nullptr && seat.team == 0 && seat.thread == 0) *address = &run_step<Body>;
#endif
  }
};

/// A kernel in a launch of its own, which also introduces it.
template <class Body>
struct Introduced {
  Body body;
  Introduction<Body> introduction;

  [[gnu::always_inline]] void operator()(Seat seat) const {
    introduction(seat);
#ifdef TWINTRACK_GPU_IMAGE
    body(seat);
#else
    run_step<Body>(&body, seat.team, seat.teams);
#endif
  }
};

/// The steps of one stream that have not been launched yet.
class Sequence {
 public:
  /// The header that precedes the words of each step's body.
  struct Head {
    const Step* address;
    Index after;  ///< the number of the launch's parts that must be done before this step starts
    std::uint16_t teams;
    std::uint16_t words;  ///< length of the step in 64-bit words, including this header
  };
  /// As on a Chain, an upload does not wait for the step before it, and no step waits for the download before it.
  enum class Role { kKernel, kUpload, kDownload };
  /// Orders the steps within a launch. Teams draw tickets in the order of the steps, each for one team's part of one
  /// step. A part waits until the parts of the earlier steps are done. Those parts belong to teams that are already
  /// running, so there is no deadlock, however few teams fit on the device. Neither count is reset between launches.
  struct Tickets {
    alignas(128) Index taken;
    alignas(128) Index done;
  };

  Sequence(Chain& chain, int device, bool is_gpu);
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;
  ~Sequence();

  /// Appends a step and returns true, unless the kernel has not been introduced to the device yet.
  template <class Body>
  bool append(Index teams, const Body& body, Role role = Role::kKernel) {
    static_assert(alignof(Body) <= alignof(std::uint64_t));
    const auto known = addresses_.find(signature_of<Body>().data());
    if (known != addresses_.end()) append(known->second, teams, role, &body, sizeof(Body));
    return known != addresses_.end();
  }

  /// The results of these two must be launched next, unless the introduction's address is null.
  template <class Body>
  Introduction<Body> introduction() {
    return {new_address(signature_of<Body>())};
  }
  template <class Body>
  Introduced<Body> introduce(const Body& body) {
    return {body, introduction<Body>()};
  }

  /// Launches the steps so far. Call it before anything else joins the chain.
  void flush();

  struct Totals {
    std::size_t launches = 0, steps = 0;
  };
  Totals totals() const { return totals_; }

 private:
  static constexpr std::size_t kMostKernels = 1024;
  struct OnDevice {
    Tickets tickets;
    Step addresses[kMostKernels];
  };

  /// The room for the steps of all launches that have not ended [words].
  static constexpr std::size_t kListWords = 1U << 15U;

  void append(const Step* address, Index teams, Role role, const void* body, std::size_t bytes);
  Step* new_address(std::string_view signature);

  Chain& chain_;
  int device_;
  bool is_gpu_;
  DeviceMemory memory_;
  OnDevice* on_device_;
  std::unordered_map<const char*, Step*> addresses_;  ///< where the device keeps each step's address, by signature
  /// The steps are listed in pinned memory, from which a launch fetches its own. As arguments, a GPU would take only
  /// 4 kB of them, and each word would cost the host time.
  StagingMemory staging_;
  std::uint64_t* list_;
  std::uint64_t* mirror_ = nullptr;
  Range pending_{0, 0};           ///< the words of `list_` that have not been launched
  Index parts_ = 0, widest_ = 0;  ///< the sum and the largest of the steps' teams
  Index last_after_ = 0;          ///< Head::after of the last step
  Role last_role_ = Role::kKernel;
  Tickets tickets_{};  ///< the counts at the start of the next launch
  Totals totals_;
};

}  // namespace twintrack::offload
