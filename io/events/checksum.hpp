// The checksum of a file's events, without their truth. It is a sum, so threads and ranks can each take their share.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "shared/event/events.hpp"

namespace twintrack::io {

/// A column of an event adds a term for each block of this many hits, which is hashed while it is still in the caches.
inline constexpr std::uint64_t kHitsPerChecksumBlock = 1U << 15U;

/// These give the checksum's terms for the event at `position` in its file. Frames that are all 0 add nothing, as that
/// column may be absent.
std::uint64_t checksum_of_header(const EventInfo& info, std::span<const GivenVertex> vertices, std::uint64_t position);
std::uint64_t checksum_of_block(std::string_view column, std::span<const std::byte> values, std::uint64_t position,
                                std::uint64_t block);
bool is_all_zero(std::span<const std::byte> bytes);

std::string checksum_text(std::uint64_t sum);
/// Whether two checksum texts can be compared. Files of release 0.1.0 hold a chained checksum instead of the sum.
bool are_of_one_kind(std::string_view a, std::string_view b);

/// Takes a file's events in order, and computes both the sum and the chained checksum of release 0.1.0.
class RunningChecksum {
 public:
  void add(const Events& events);

  std::string text() const { return checksum_text(sum_); }
  bool matches(std::string_view text) const;

 private:
  std::uint64_t events_ = 0, sum_ = 0, chained_ = 0;
};

}  // namespace twintrack::io
