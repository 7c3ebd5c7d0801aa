// Adds a kernel to a chain, with LLVM's extensions.
#pragma once

#include "offload/chain.hpp"
#include "offload/llvm/team.hpp"
#include "offload/words.hpp"
#include "shared/core/types.hpp"

namespace twintrack::offload {

class Launch {
 public:
  /// Calls `body()` on every thread of `teams` teams of a GPU.
  template <Index kThreads, class Body>
  static void on_gpu(Chain& chain, int device, Index teams, const Body& body) {
    with_words(body, [&](auto... words) { launch_words<kThreads, Body>(device, chain.extend(), teams, words...); });
  }

  /// Calls `body()` once on the host device, from a task of the host. A `nowait` region could go to one of LLVM 19's
  /// helper threads, and the runtime aborts if that opens a parallel region while another task is being created.
  template <class Body>
  static void on_host_device(Chain& chain, int device, const Body& body) {
    chain.then([device, body] { with_words(body, [&](auto... words) { call_words<Body>(device, words...); }); });
  }

 private:
  /// Every region is in every image, but has a body only in those that run it.
  template <class Body, bool kOnGpu, class... Word>
  [[gnu::always_inline]] static void unpack_and_call([[maybe_unused]] Word... words) {
    if constexpr (kOnGpu == kIsGpuImage) call_body<Body>({words...});
  }

  template <Index kThreads, class Body, class... Word>
  static void launch_words(int device, [[maybe_unused]] char* link, Index teams, Word... words) {
#pragma omp target teams ompx_bare num_teams(teams) thread_limit(kThreads) device(device) nowait depend(inout : *link)
    {
      unpack_and_call<Body, true>(words...);
    }
  }

  template <class Body, class... Word>
  static void call_words(int device, Word... words) {
#pragma omp target device(device)
    {
      unpack_and_call<Body, false>(words...);
    }
  }
};

}  // namespace twintrack::offload
