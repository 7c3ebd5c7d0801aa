// A chain of `nowait depend` tasks on one device: the counterpart of a CUDA stream.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "offload/llvm/team.hpp"
#include "shared/core/types.hpp"

namespace twintrack::offload {

/// Work runs in the order given. Only the thread that gave it can wait for it.
class Chain {
 public:
  explicit Chain(int device) : device_(device) {}

  int device() const { return device_; }

  /// Copy part of a mapped host block to its mirror, or back.
  void to_device(std::byte* first, std::size_t bytes);
  void to_host(std::byte* first, std::size_t bytes);
  static void wait();

  /// On a GPU: calls `body()` on every thread of `teams` teams.
  template <Index kThreads, class Body>
  void launch(Index teams, const Body& body) {
    with_words(body, [&](auto... words) { launch_words<kThreads, Body>(device_, &link_, teams, words...); });
  }

  /// On the host device: calls `body()` once, when its turn comes, and waits. LLVM 19's runtime aborts if a
  /// `nowait` region opens a parallel region on a helper thread while another task is being created.
  template <class Body>
  void call(const Body& body) {
    with_words(body, [&](auto... words) { call_words<Body>(device_, &link_, words...); });
  }

 private:
  template <class Body>
  struct alignas(8) Padded {
    Body body;
  };
  template <class Body>
  using Words = std::array<std::uint64_t, sizeof(Padded<Body>) / 8>;

  /// A struct would be read when a `nowait` task runs, by which time it is gone, and would cost a transfer. Scalars are
  /// captured when the task is created, and travel with the launch.
  template <class Body, class Use>
  static void with_words(const Body& body, Use use) {
    static_assert(std::is_trivially_copyable_v<Body>);
    Words<Body> words{};
    std::memcpy(words.data(), &body, sizeof(Body));
    [&]<std::size_t... kWord>(std::index_sequence<kWord...>) {
      use(words[kWord]...);
    }(std::make_index_sequence<words.size()>{});
  }

  /// Every region is in every image, but has a body only in those that run it.
  template <class Body, bool kOnGpu, class... Word>
  [[gnu::always_inline]] static void unpack_and_call([[maybe_unused]] Word... words) {
    if constexpr (kOnGpu == kIsGpuImage) std::bit_cast<Padded<Body>>(Words<Body>{words...}).body();
  }

  template <Index kThreads, class Body, class... Word>
  static void launch_words(int device, [[maybe_unused]] char* link, Index teams, Word... words) {
#pragma omp target teams ompx_bare num_teams(teams) thread_limit(kThreads) device(device) nowait depend(inout : *link)
    {
      unpack_and_call<Body, true>(words...);
    }
  }

  template <class Body, class... Word>
  static void call_words(int device, [[maybe_unused]] char* link, Word... words) {
#pragma omp target device(device) depend(inout : *link)
    {
      unpack_and_call<Body, false>(words...);
    }
  }

  int device_;
  char link_ = 0;  ///< its address names the chain in dependences
};

}  // namespace twintrack::offload
