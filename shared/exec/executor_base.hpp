// What all executors share. docs/architecture.md describes the interface that a pipeline sees.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "shared/data/field.hpp"
#include "shared/data/results.hpp"
#include "shared/exec/arena.hpp"
#include "shared/run/backend.hpp"

namespace twintrack {

/// A text that names the type, and is the same for the same type.
template <class T>
constexpr std::string_view signature_of() {
  return __PRETTY_FUNCTION__;
}

class ExecutorBase {
 public:
  ExecutorBase(BlockSource& source, MemoryBudget& budget) : arena_(source, budget) {}

  /// Uninitialised device memory, which lasts until the enclosing `scratch` or the batch ends.
  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    return reinterpret_cast<T*>(arena_.allocate(count * sizeof(T)));
  }
  Scratch scratch() { return Scratch(arena_); }

  /// Names the stage to which the following work belongs, for profiles and dumps.
  void stage(std::string_view name) { stage_ = name; }
  const std::string& current_stage() const { return stage_; }

  /// Appends a table to the results. `words` holds the `events + 1` offsets and then each field's column.
  void store_table(std::string_view name, std::span<const Field> fields, std::size_t events,
                   std::span<const std::uint32_t> words);
  std::size_t stored_tables() const { return stored_tables_; }

  void set_profiling(bool on) { profiling_ = on; }

 protected:
  void begin_results(Results& results);
  void end_results();

  /// Runs `work`; while profiling, also `wait`, and books the time under `name`.
  template <class Work, class Wait>
  void timed(std::string_view name, Work work, Wait wait) {
    if (!profiling_) return work();
    const auto start = std::chrono::steady_clock::now();
    work();
    wait();
    book_time(name, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }

  Arena arena_;
  Statistics statistics_;

 private:
  void book_time(std::string_view name, double seconds);

  std::string stage_;
  bool profiling_ = false;
  Results* results_ = nullptr;
  std::size_t stored_tables_ = 0;
};

}  // namespace twintrack
