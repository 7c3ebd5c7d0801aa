#include "io/events/checksum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "io/events/columns.hpp"

// Inlined, xxHash uses the vector instructions of this build, and is twice as fast as its shared library.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace twintrack::io {
namespace {

std::uint64_t hashed(std::span<const std::byte> bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace

std::uint64_t checksum_of_header(const EventInfo& info, std::span<const GivenVertex> vertices, std::uint64_t position) {
  std::uint64_t hash = position;
  for_each_event_column(
      [&](const char*, auto member, IfAbsent) { hash = hashed(std::as_bytes(std::span(&(info.*member), 1)), hash); });
  return vertices.empty() ? hash : hashed(std::as_bytes(vertices), hash);
}

std::uint64_t checksum_of_block(std::string_view column, std::span<const std::byte> values, std::uint64_t position,
                                std::uint64_t block) {
  if (column == "frame" && is_all_zero(values)) return 0;
  return hashed(values, hashed(std::as_bytes(std::span(column)), position << 32U | block));
}

bool is_all_zero(std::span<const std::byte> bytes) {
  return bytes.empty() ||
         (bytes[0] == std::byte{} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

std::string checksum_text(std::uint64_t sum) { return fmt::format("xxh3-sum:{:016x}", sum); }

bool are_of_one_kind(std::string_view a, std::string_view b) {
  return a.starts_with("xxh3:") == b.starts_with("xxh3:");
}

void RunningChecksum::add(const Events& events) {
  for (std::size_t e = 0; e < events.size(); ++e, ++events_) {
    sum_ += checksum_of_header(events.info[e], events.vertices_of(e), events_);
    chained_ = checksum_of_header(events.info[e], events.vertices_of(e), chained_);
    const Batch event{events, e, e + 1};
    for_each_hit_column([&](const char* name, auto member, IfAbsent) {
      if (event.hit_count() == 0 || (events.*member).empty()) return;
      const auto values = event.slice(events.*member);
      for (std::uint64_t block = 0, at = 0; at < values.size(); ++block, at += kHitsPerChecksumBlock) {
        sum_ += checksum_of_block(
            name, std::as_bytes(values.subspan(at, std::min(kHitsPerChecksumBlock, values.size() - at))), events_,
            block);
      }
      chained_ = hashed(std::as_bytes(values), chained_);
    });
  }
}

bool RunningChecksum::matches(std::string_view text) const {
  return text == checksum_text(sum_) || text == fmt::format("xxh3:{:016x}", chained_);
}

}  // namespace twintrack::io
