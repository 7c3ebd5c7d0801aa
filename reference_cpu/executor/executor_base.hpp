// What all executors share. docs/architecture.md describes the interface that a pipeline sees.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "reference_cpu/executor/arena.hpp"
#include "reference_cpu/executor/staging_pool.hpp"
#include "reference_cpu/executor/stream.hpp"
#include "reference_cpu/executor/work_accounts.hpp"
#include "shared/core/stopwatch.hpp"
#include "shared/event/column_spec.hpp"
#include "shared/event/results.hpp"
#include "shared/finding/plan.hpp"

namespace twintrack {

/// Returns a text that contains the type's name, and is the same for the same type.
template <class T>
constexpr std::string_view signature_of() {
  return __PRETTY_FUNCTION__;
}

class ExecutorBase {
 public:
  /// `finish_work` waits for the device. `pool` is the staging pool to use unless the options name one.
  ExecutorBase(BlockSource& source, MemoryKind kind, MemoryBudget& budget, const StreamOptions& options,
               const std::function<void()>& finish_work, std::shared_ptr<StagingPool> pool);

  /// Returns uninitialised device memory, which lasts until the enclosing `scratch` or the batch ends.
  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    return reinterpret_cast<T*>(arena_.allocate(count * sizeof(T)));
  }
  Scratch scratch() { return Scratch(arena_); }

  /// Returns the result of `make()`. Only the first caller for this plan runs it, and later ones get the stored value.
  template <class Make>
  static const auto& planned(const Plan& plan, Make make) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (!plan.value.has_value()) plan.value = make();
    return std::any_cast<const decltype(make())&>(plan.value);
  }

  /// Names the stage to which the following work belongs, for profiles, dumps and hybrid running.
  void stage(std::string_view name);
  const std::string& current_stage() const { return stages_.back(); }
  const std::vector<std::string>& stages() const { return stages_; }
  /// Returns a copy of `ledger` that charges work to the current stage.
  Ledger in_this_stage(Ledger ledger) const {
    ledger.stage = static_cast<Index>(stages_.size() - 1);
    return ledger;
  }

  bool is_lean() const { return output_->choice.lean; }
  /// Returns those of a table's columns that the OutputChoice keeps.
  std::span<const ColumnSpec> wanted_columns(std::string_view table, std::span<const ColumnSpec> all) const;
  std::size_t stored_tables() const { return output_->tables.size(); }
  const std::shared_ptr<StagingPool>& pool() const { return options_.pool; }
  const BlockSource& memory() const { return memory_; }
  /// Exchanges the current batch's output, stages and statistics with another executor, which then goes on with it.
  void swap_batch(ExecutorBase& other);

  void set_profiling(bool on) { profiling_ = on; }
  /// Whether a stage's dump is a checksum for each event instead of its rows.
  bool checksums_only() const { return checksums_only_; }
  void set_checksums_only(bool on) { checksums_only_ = on; }

 protected:
  void begin_output(Output& output);
  const StagedTable& open_table(std::string_view name, std::span<const ColumnSpec> columns, Index events, Index rows);
  void log_stage() const;
  bool is_timing() const { return profiling_ || options_.log; }

  /// Runs `work`. While profiling or logging, it also calls `wait`, and a profile records the time under `name`.
  template <class Work, class Wait>
  void timed(std::string_view name, Work work, Wait wait) {
    if (!is_timing()) return work();
    const Stopwatch watch;
    work();
    wait();
    if (profiling_) book_time(name, watch.seconds());
  }

  const BlockSource& memory_;
  StreamOptions options_;
  MeteredSource arena_source_;
  Arena arena_;
  Statistics statistics_;
  Ledger ledger_;  ///< the current batch's accounts of work
  Output* output_ = nullptr;

 private:
  void book_time(std::string_view name, double seconds);

  std::vector<std::string> stages_;
  Stopwatch stage_watch_;
  bool profiling_ = false;
  bool checksums_only_ = false;
};

}  // namespace twintrack
