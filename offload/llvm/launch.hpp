// Adds a kernel to a chain, with LLVM's extensions. A kernel's body is called with its thread's Seat.
#pragma once

#include <cstdint>

#include "offload/chain.hpp"
#include "offload/executor/launch_shape.hpp"
#include "offload/llvm/team.hpp"
#include "offload/words.hpp"

namespace twintrack::offload {

class Launch {
 public:
  /// Calls the body on every thread of `teams` teams of a GPU.
  template <class Body>
  static void on_gpu(Chain& chain, int device, Index teams, Index threads, const Body& body) {
    with_words(body, [&](auto... words) { launch_words<Body>(device, chain.extend(), teams, threads, words...); });
  }

  /// Calls the body for `teams` teams of one thread on the host device. Each team is a host task around a target
  /// region, so that all streams share one pool of threads, and a free thread can help any batch.
  template <class Body>
  static void on_host_device(Chain& chain, int device, Index teams, const Body& body) {
    chain.then([device, teams, body] {
      const auto call = [&](Index team) {
        with_words(body, [&](auto... words) { call_words<Body>(device, team, teams, words...); });
      };
      teams == 1 ? call(0) : Chain::share_out(teams, call);
    });
  }

 private:
  /// Every target region is compiled into every image, so its body is left empty in the images that do not run it.
  template <class Body, class... Word>
  [[gnu::always_inline]] static void unpack_on_gpu([[maybe_unused]] Word... words) {
#ifdef TWINTRACK_GPU_IMAGE
    call_body<Body>({words...}, team::seat());
#endif
  }
  template <class Body, class... Word>
  [[gnu::always_inline]] static void unpack_on_host([[maybe_unused]] Seat seat, [[maybe_unused]] Word... words) {
#ifndef TWINTRACK_GPU_IMAGE
    call_body<Body>({words...}, seat);
#endif
  }

  template <class Body, class... Word>
  static void launch_words(int device, [[maybe_unused]] char* link, Index teams, Index threads, Word... words) {
#pragma omp target teams ompx_bare num_teams(teams) thread_limit(threads) device(device) nowait depend(inout : *link)
    {
      unpack_on_gpu<Body>(words...);
    }
  }

  template <class Body, class... Word>
  static void call_words(int device, Index team, Index teams, Word... words) {
#pragma omp target device(device)
    {
      unpack_on_host<Body>({team, teams}, words...);
    }
  }
};

}  // namespace twintrack::offload
