// What all executors share. docs/architecture.md describes the interface that a pipeline sees.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "reference_cpu/executor/arena.hpp"
#include "reference_cpu/executor/metered_source.hpp"
#include "reference_cpu/executor/stream.hpp"
#include "reference_cpu/executor/work_accounts.hpp"
#include "shared/core/stopwatch.hpp"
#include "shared/event/column_spec.hpp"
#include "shared/event/results.hpp"

namespace twintrack {

/// A text that names the type, and is the same for the same type.
template <class T>
constexpr std::string_view signature_of() {
  return __PRETTY_FUNCTION__;
}

class ExecutorBase {
 public:
  /// `finish_work` waits for the device.
  ExecutorBase(BlockSource& source, MemoryKind kind, MemoryBudget& budget, const StreamOptions& options,
               const std::function<void()>& finish_work);

  /// Uninitialised device memory, which lasts until the enclosing `scratch` or the batch ends.
  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    return reinterpret_cast<T*>(arena_.allocate(count * sizeof(T)));
  }
  Scratch scratch() { return Scratch(arena_); }

  /// Names the stage to which the following work belongs, for profiles, dumps and hybrid running.
  void stage(std::string_view name);
  const std::string& current_stage() const { return stages_.back(); }
  const std::vector<std::string>& stages() const { return stages_; }
  /// A copy of `ledger` that books under the current stage.
  Ledger in_this_stage(Ledger ledger) const {
    ledger.stage = static_cast<Index>(stages_.size() - 1);
    return ledger;
  }

  /// Appends a table to the results. `words` holds the `events + 1` offsets and then each spec's column.
  void store_table(std::string_view name, std::span<const ColumnSpec> specs, std::size_t events,
                   std::span<const std::uint32_t> words);
  std::size_t stored_tables() const { return stored_tables_; }

  void set_profiling(bool on) { profiling_ = on; }
  /// Whether a stage's dump is a checksum for each event instead of its rows.
  bool checksums_only() const { return checksums_only_; }
  void set_checksums_only(bool on) { checksums_only_ = on; }

 protected:
  void begin_results(Results& results);
  void end_results();
  /// Frees an arena's buffers after a batch, and prepares it for the next.
  void recycle(Arena& arena) const;
  bool is_timing() const { return profiling_ || options_.log; }

  /// Runs `work`; while profiling or logging, also `wait`. A profile books the time under `name`.
  template <class Work, class Wait>
  void timed(std::string_view name, Work work, Wait wait) {
    if (!is_timing()) return work();
    const Stopwatch watch;
    work();
    wait();
    if (profiling_) book_time(name, watch.seconds());
  }

  StreamOptions options_;
  MeteredSource arena_source_;
  Arena arena_;
  Statistics statistics_;
  Ledger ledger_;  ///< of the current batch

 private:
  void book_time(std::string_view name, double seconds);
  void log_stage() const;

  std::vector<std::string> stages_;
  Stopwatch stage_watch_;
  bool profiling_ = false;
  bool checksums_only_ = false;
  Results* results_ = nullptr;
  std::size_t stored_tables_ = 0;
};

}  // namespace twintrack
