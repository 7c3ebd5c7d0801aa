// Runs consecutive kernels as the steps of one launch. OpenMP waits on the host between two launches, which takes about
// 13 us. That is longer than most kernels take on a single event.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "offload/device_memory.hpp"
#include "offload/llvm/launch.hpp"
#include "reference_cpu/executor/executor_base.hpp"

namespace twintrack::offload {

/// The number of threads in each team of a sequence on a GPU.
inline constexpr Index kSequenceThreads = 256;

/// A kernel as a function on the device. It takes the kernel's body.
using Step = void (*)(const void* body, Index team, Index teams);

template <class Body>
[[gnu::noinline]] void run_step([[maybe_unused]] const void* __restrict body, [[maybe_unused]] Index team,
                                [[maybe_unused]] Index teams) {
#ifdef __NVPTX__
  __builtin_assume(__nvvm_isspacep_shared(body));
  (*static_cast<const Body*>(body))({team, teams, team::thread(), kSequenceThreads});
#elif !defined(TWINTRACK_GPU_IMAGE)
  const Body local = *static_cast<const Body*>(body);  // a copy that no store can alias stays in registers
  local({team, teams});
#endif
}

/// A kernel in a launch of its own, which also introduces it for use as a step. The host cannot know the address of a
/// function on the device, so the first such launch stores it there for later sequences.
template <class Body>
struct Introduced {
  Body body;
  Step* address;  ///< where to store the step's address; null in later launches

  [[gnu::always_inline]] void operator()(Seat seat) const {
#ifndef __AMDGCN__
    if (address != nullptr && seat.team == 0 && seat.thread == 0) *address = &run_step<Body>;
#endif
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
    Index teams;
    Index words;  ///< length of the step in 64-bit words, including this header
  };
  /// Orders the steps within a launch. Teams draw tickets in the order of the steps, each for one team's part of one
  /// step. A part waits until all parts of the earlier steps are done. Those parts belong to teams that are already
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
  bool append(Index teams, const Body& body) {
    static_assert(alignof(Body) <= alignof(std::uint64_t));
    const auto known = addresses_.find(signature_of<Body>().data());
    if (known != addresses_.end()) append(known->second, teams, &body, sizeof(Body));
    return known != addresses_.end();
  }

  /// Wraps a kernel so that its launch stores its address on the device. The result must be launched next.
  template <class Body>
  Introduced<Body> introduce(const Body& body) {
    return {body, new_address(signature_of<Body>())};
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

  void append(const Step* address, Index teams, const void* body, std::size_t bytes);
  Step* new_address(std::string_view signature);
  template <std::size_t kWords>
  void launch();

  Chain& chain_;
  int device_;
  bool is_gpu_;
  DeviceMemory memory_;
  OnDevice* on_device_;
  std::unordered_map<const char*, Step*> addresses_;  ///< where the device keeps each step's address, by signature
  std::vector<std::uint64_t> words_;
  Index parts_ = 0, widest_ = 0;  ///< the sum and the largest of the steps' teams
  Tickets tickets_{};             ///< the counts at the start of the next launch
  Totals totals_;
};

}  // namespace twintrack::offload
