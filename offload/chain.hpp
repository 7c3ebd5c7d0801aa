// A chain of `nowait depend` tasks on one device: the counterpart of a CUDA stream.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "shared/base/types.hpp"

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

  /// Calls `body()` on every thread of `teams` teams. On the host device, a team is one thread.
  template <Index kThreads, class Body>
  void launch(Index teams, const Body& body) {
    static_assert(std::is_trivially_copyable_v<Body>);
    // A struct would be read when the task runs, by which time it is gone, and would cost a transfer. Scalars are
    // captured now, and travel with the launch.
    constexpr std::size_t kWords = (sizeof(Body) + 7) / 8;
    std::array<std::uint64_t, kWords> words{};
    std::memcpy(words.data(), &body, sizeof(Body));
    [&]<std::size_t... kWord>(std::index_sequence<kWord...>) {
      launch_words<kThreads, Body>(device_, &link_, teams, words[kWord]...);
    }(std::make_index_sequence<kWords>{});
  }

 private:
  template <class Body>
  struct alignas(8) Padded {
    Body body;
  };

  template <class Body, class... Words>
  [[gnu::always_inline]] static void unpack_and_call(Words... words) {
    struct alignas(Padded<Body>) Packed {
      std::array<std::uint64_t, sizeof(Padded<Body>) / 8> words;
    };
    std::bit_cast<Padded<Body>>(Packed{{words...}}).body();
  }

  template <Index kThreads, class Body, class... Words>
  static void launch_words(int device, [[maybe_unused]] char* link, Index teams, Words... words) {
#pragma omp target teams ompx_bare num_teams(teams) thread_limit(kThreads) device(device) nowait depend(inout : *link)
    {
      unpack_and_call<Body>(words...);
    }
  }

  int device_;
  char link_ = 0;  ///< its address names the chain in dependences
};

}  // namespace twintrack::offload
