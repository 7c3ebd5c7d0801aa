// Brings rows from the device into the results, as columns.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "shared/core/effort.hpp"
#include "shared/core/math.hpp"
#include "shared/core/views.hpp"
#include "shared/event/checksum.hpp"
#include "shared/event/column_spec.hpp"

namespace twintrack {

/// Writes the event offsets, then each column. `publish` says what Describe must provide.
template <class Describe>
struct WriteColumns {
  using Row = typename Describe::Row;
  static constexpr Index kRowWords = sizeof(Row) / sizeof(std::uint32_t);
  static constexpr Effort kEffort = effort_of<Describe>();

  Describe describe;
  Index rows;
  Index events;
  std::uint32_t* words;
  /// If true, each word of a wide column is stored as a column of its own. Neighbouring GPU threads then write, and in
  /// later kernels read, neighbouring words.
  bool by_words = false;
  Index columns = kColumnCount<Row>;  ///< the number of leading columns that are written

  template <std::size_t kColumn, Index kFirstWord>
  void write_from(Index row, const std::array<std::uint32_t, kRowWords>& values) const {
    if constexpr (kColumn == kColumnCount<Row>) {
      static_assert(kFirstWord == kRowWords, "columns() must list every member of the row, which has no padding");
    } else {
      constexpr Index kWidth = kColumnWidth<Row, kColumn>;
      if (kColumn == columns) return;
      std::uint32_t* const target =
          words + events + 1 + std::size_t{rows} * kFirstWord + std::size_t{row} * (by_words ? 1 : kWidth);
      for (Index i = 0; i < kWidth; ++i) target[i * std::size_t{by_words ? rows : 1}] = values[kFirstWord + i];
      write_from<kColumn + 1, kFirstWord + kWidth>(row, values);
    }
  }

  void operator()(Index i) const {
    if (i <= events) words[i] = partition_point({0, rows}, [&](Index row) { return describe.event(row) < i; });
    if (i >= rows) return;
    if constexpr (requires { describe.order; }) i = describe.order[i];
    write_from<0, 0>(i, std::bit_cast<std::array<std::uint32_t, kRowWords>>(describe(i)));
  }
};

/// Launches WriteColumns. It is never inlined, so that tables and checksums share one compiled copy of the kernel.
template <class Executor, class Describe>
[[gnu::noinline]] void write_columns(Executor& executor, const WriteColumns<Describe>& kernel) {
  executor.for_each(math::max(kernel.rows, kernel.events + 1), kernel);
}

/// Adds a table to the results. `describe` has a type `Row` with `columns()`, `Row operator()(Index)`, and `Index
/// event(Index)`, which must not fall from one row to the next. Indices in a row count from its event's start. If
/// `describe` has a member `order`, the rows are computed in that order, which does not change where they are stored.
template <class Executor, class Describe>
void publish(Executor& executor, std::string_view table, Index events, Count count, const Describe& describe) {
  const Index rows = executor.read(count);
  const auto all = Describe::Row::columns();
  const std::span<const ColumnSpec> kept = executor.wanted_columns(table, all);
  executor.add_table(table, kept, events, rows, [&](std::uint32_t* words) {
    write_columns(executor,
                  WriteColumns<Describe>{describe, rows, events, words, false, static_cast<Index>(kept.size())});
  });
}

/// Publishes a checksum for each event. `words` holds the event offsets and then the rows, as WriteColumns lays them
/// out with `by_words`. The rows stay on the device.
template <class Executor>
[[gnu::noinline]] void publish_checksums(Executor& executor, std::string_view table, Index events, Index rows,
                                         Index row_words, const std::uint32_t* words) {
  auto* const sums = executor.filled(events, std::uint64_t{0});
  executor.for_each(rows / kRowsPerChecksumRun + 1,
                    SumChecksumTerms<typename Executor::Atomics>{words, words + events + 1, events, row_words, sums});
  publish(executor, table, events, events, DescribeChecksum{words, sums});
}

/// Publishes the current stage's output, or its checksums, as "stages/NNN_stage", numbered so that names sort in
/// running order.
template <class Executor, class Describe>
void dump_stage(Executor& executor, Index events, Count count, const Describe& describe) {
  const std::string number = std::to_string(1000 + executor.stored_tables()).substr(1);
  const std::string table = "stages/" + number + "_" + executor.current_stage();
  if (!executor.checksums_only()) return publish(executor, table, events, count, describe);
  constexpr Index kRowWords = WriteColumns<Describe>::kRowWords;
  const Index rows = executor.read(count);
  const auto scope = executor.scratch();
  auto* const words = executor.template allocate<std::uint32_t>(events + 1 + std::size_t{rows} * kRowWords);
  write_columns(executor, WriteColumns<Describe>{describe, rows, events, words, true});
  publish_checksums(executor, table, events, rows, kRowWords, words);
}

}  // namespace twintrack
