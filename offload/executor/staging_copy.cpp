#include "offload/executor/staging_copy.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace twintrack::offload {

void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
#ifdef __SSE2__
  constexpr std::size_t kLine = 64, kPage = 4096, kPagesAtOnce = 4;  // the processor prefetches in each page
  const std::size_t head = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % kLine);
  std::memcpy(to, from, head);
  std::size_t done = head;
  for (; done + kPagesAtOnce * kPage <= bytes; done += kPagesAtOnce * kPage) {
    for (std::size_t line = done; line < done + kPage; line += kLine) {
      for (std::size_t at = line; at < line + kPagesAtOnce * kPage; at += kPage) {
        __builtin_prefetch(from + at + 4 * kLine);
        for (std::size_t i = at; i < at + kLine; i += sizeof(__m128i)) {
          _mm_stream_si128(reinterpret_cast<__m128i*>(to + i),
                           _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
        }
      }
    }
  }
  _mm_sfence();
  std::memcpy(to + done, from + done, bytes - done);
#else
  std::memcpy(to, from, bytes);
#endif
}

}  // namespace twintrack::offload
