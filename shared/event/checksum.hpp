// The checksum of one event's rows: a sum of one term per word, so that any order of adding gives the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shared/core/math.hpp"
#include "shared/core/views.hpp"
#include "shared/event/column_spec.hpp"

namespace twintrack {

/// Returns one word's term of the checksum. `position` counts words from the event's first, row by row. The mixing,
/// SplitMix64's, is one-to-one, so a change within one word always changes the sum.
constexpr std::uint64_t checksum_term(std::uint64_t position, std::uint32_t word) {
  std::uint64_t bits = (position + 1) << 32U | word;
  bits = (bits ^ bits >> 30U) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27U) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31U;
}

/// One item sums a run of this many consecutive rows, and makes one atomic addition for each event in that run.
inline constexpr Index kRowsPerChecksumRun = 32;

/// Adds the terms of one run of rows to their events' checksums. It treats rows as plain words, so one compiled copy
/// serves every stage.
template <class Atomics>
struct SumChecksumTerms {
  const Index* offsets;        ///< where each event's rows start, followed by the total
  const std::uint32_t* words;  ///< the first word of every row, then the second, and so on
  Index events, row_words;
  std::uint64_t* sums;

  void operator()(Index run) const {
    Index row = run * kRowsPerChecksumRun;
    const Index end = math::min(row + kRowsPerChecksumRun, offsets[events]);
    while (row < end) {
      const Index event = parent_of(row, offsets, events), last = math::min(end, offsets[event + 1]);
      std::uint64_t sum = 0;
      for (Index word = 0; word < row_words; ++word) {
        const std::uint32_t* const column = words + std::size_t{word} * offsets[events];
        for (Index i = row; i < last; ++i)
          sum += checksum_term(std::size_t{i - offsets[event]} * row_words + word, column[i]);
      }
      Atomics::add(sums + event, sum);
      row = last;
    }
  }
};

/// Describes a table of checksums, which has one row for each event.
struct DescribeChecksum {
  struct Row {
    Index row_count;
    std::array<Index, 2> checksum;  ///< the high half first
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("row_count"), ColumnSpec::index("checksum", 2)};
    }
  };
  const Index* offsets;
  const std::uint64_t* sums;

  static Index event(Index i) { return i; }
  Row operator()(Index i) const {
    return {offsets[i + 1] - offsets[i], {static_cast<Index>(sums[i] >> 32U), static_cast<Index>(sums[i])}};
  }
};

}  // namespace twintrack
