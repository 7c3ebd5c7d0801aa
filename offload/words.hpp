// Passes a kernel's struct as 64-bit scalars. A struct in `firstprivate` would cost a transfer, and would be read when
// a `nowait` task runs, by which time it is gone. Scalars are captured when the task is created, and travel with the
// launch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace twintrack::offload {

template <class Body>
struct alignas(8) Padded {
  Body body;
};

template <class Body>
using Words = std::array<std::uint64_t, sizeof(Padded<Body>) / 8>;

/// Calls `use(words...)` with the bytes of `body` as 64-bit words.
template <class Body, class Use>
void with_words(const Body& body, Use use) {
  static_assert(std::is_trivially_copyable_v<Body>);
  Words<Body> words{};
  std::memcpy(words.data(), &body, sizeof(Body));
  [&]<std::size_t... kWord>(std::index_sequence<kWord...>) {
    use(words[kWord]...);
  }(std::make_index_sequence<words.size()>{});
}

/// Calls the body that the words hold. GCC 12 lets no function on a device return a struct with a static variable, as
/// std::bit_cast would.
template <class Body, class... Argument>
[[gnu::always_inline]] inline void call_body(const Words<Body>& words, Argument... arguments) {
  __builtin_bit_cast(Padded<Body>, words).body(arguments...);
}

}  // namespace twintrack::offload
