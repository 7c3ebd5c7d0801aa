// Counts that two runs on the same events can compare particle by particle, in little space.
#pragma once

#include <array>
#include <cstdint>

#include "shared/event/checksum.hpp"

namespace twintrack::scoring {

/// A hash assigns each particle or hit to a group, and each group sums its counts. Whatever two runs agree on then
/// cancels in each group's difference.
struct PairedCounts {
  static constexpr std::size_t kGroups = 128;

  std::array<std::uint64_t, kGroups> sums{};

  /// `id` names a particle or a hit within its event.
  void add(std::int64_t event, std::uint64_t id, std::uint64_t count) {
    const auto mixed = [](std::uint64_t bits) { return checksum_term(bits >> 32U, static_cast<std::uint32_t>(bits)); };
    sums[mixed(mixed(static_cast<std::uint64_t>(event)) + id) % kGroups] += count;
  }
};

namespace paired {
/// The paired counts, in order: findable particles found; other particles found; the particles' hits on their best
/// tracks; tracks without a particle; further tracks of a particle; and, without truth, all tracks and their hits.
enum Name : unsigned { kFound, kOthersFound, kHitsFound, kFakes, kClones, kTracks, kTrackHits, kCount };
}  // namespace paired

}  // namespace twintrack::scoring
