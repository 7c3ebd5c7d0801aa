// The reference executor: plain loops on one thread. It defines what each primitive means.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "reference_cpu/executor/executor_base.hpp"
#include "reference_cpu/serial_atomics.hpp"
#include "shared/core/basic_kernels.hpp"
#include "shared/core/errors.hpp"
#include "shared/core/lockstep.hpp"
#include "shared/core/views.hpp"

namespace twintrack::reference {

class SerialExecutor : public ExecutorBase {
 public:
  using Atomics = SerialAtomics;
  using Lockstep = NoLockstep;

  SerialExecutor(BlockSource& memory, MemoryBudget& budget, const StreamOptions& options = {})
      : ExecutorBase(memory, MemoryKind::kHost, budget, options, [] {}, std::make_shared<StagingPool>(options.log)) {}

  /// Runs `pipeline`, which may be called more than once, for a batch of about `size` hits.
  template <class Pipeline>
  void run(std::size_t /*size*/, Output& output, Pipeline pipeline) {
    arena_.reset();
    begin_output(output);
    stage("upload");
    pipeline();
    log_stage();
    arena_.reset();
  }

  /// Makes a copy of host data readable by kernels until the batch ends. Upload outside any `scratch`.
  template <class T>
  const T* upload(std::span<const T> values) {
    T* const copy = allocate<T>(values.size());
    std::copy(values.begin(), values.end(), copy);
    return copy;
  }

  /// Makes a batch's hits readable by kernels. They may come in pieces: `arrived(hits, range)` is called for each, and
  /// may launch kernels that read that range.
  template <class Arrived>
  HitColumns upload_hits(const BatchView& batch, Arrived arrived) {
    arrived(batch.hits, Range{0, static_cast<Index>(batch.hit_count())});
    return batch.hits;
  }

  /// Sets the work limit for the rest of the batch. If metered kernels spend more on one event than `limit` allows, the
  /// batch throws TooMuchWork, at the latest in its next `read`. Call it outside any `scratch`.
  void limit_work(const WorkLimit& limit, const BatchView& batch) {
    const std::vector<WorkAccount> accounts = open_accounts(limit, batch);
    ledger_ = {const_cast<WorkAccount*>(upload(std::span(accounts))), filled<Index>(Ledger::kVerdictWords, 0),
               item_limit_of(limit)};
  }

  /// Lets `produce` launch kernels that fill a buffer of `words`, and shows the buffer to `consume` on the host.
  template <class Produce, class Consume>
  void download(std::size_t words, Produce produce, Consume consume) {
    const Scratch scope(arena_);
    auto* const buffer = allocate<std::uint32_t>(words);
    produce(buffer);
    consume(std::span<const std::uint32_t>(buffer, words));
  }

  /// Appends a table to the output, and lets `produce` launch kernels that fill its words: see StagedTable.
  template <class Produce>
  void add_table(std::string_view name, std::span<const ColumnSpec> columns, Index events, Index rows,
                 Produce produce) {
    produce(open_table(name, columns, events, rows).words());
  }

  /// Ends the batch with `stages(executor)`, on an executor whose kernels read host memory.
  template <class Stages>
  void on_host(Stages stages) {
    stages(*this);
  }

  /// Whether other batches are running on the same device. A stage may then take longer itself in order to use less of
  /// the device, as long as its results stay the same.
  static bool shares_device() { return false; }

  /// Returns a device word that starts at 0, and that `read` can bring back. Take a few per stage, and none in a loop.
  Index* counter() { return filled<Index>(1, 0); }
  /// Waits for the device, and returns a count made by this executor or from a `counter`.
  static Index read(Count count) { return count.value(); }

  template <class T>
  T* filled(std::size_t count, const T& value) {
    T* const values = allocate<T>(count);
    std::fill_n(values, count, value);
    return values;
  }

  /// Calls `kernel(i)` for each i below `count`, in any order. Here and below, a kernel may also take a Ledger.
  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    timed_here(signature_of<Kernel>(), [&, size = count.value()] {
      const Kernel local = kernel;  // a copy that no store can alias stays in registers
      const Ledger ledger = in_this_stage(ledger_);
      for (Index i = 0; i < size && !can_stop<Kernel>(ledger); ++i) call_kernel(local, ledger, i);
    });
    check_work();
  }

  /// Replaces the values by their exclusive prefix sums and appends the total, which must not exceed `bound`.
  Count scan(Index* values, Count count, Index /*bound*/) {
    const Index size = count.value();
    timed_here("scan", [&] {
      values[size] = 0;
      std::exclusive_scan(values, values + size + 1, values, Index{0});
    });
    return values[size];
  }

  /// Calls `kernel(i, emit)` for each i and lists every `emit(item)`. The kernel may run twice for an item, so it must
  /// write nothing else.
  template <class Kernel>
  List<typename Kernel::Item> expand(Count count, const Kernel& kernel) {
    using Item = typename Kernel::Item;
    const Index parents = count.value();
    auto* const offsets = allocate<Index>(std::size_t{parents} + 1);
    // The items go straight to their place if the arena has room. Until it has grown, the rest wait in `spilled`. Only
    // if they are too many for that does the kernel run again.
    std::deque<Item> spilled;
    constexpr std::size_t kMostSpilledBytes = 1U << 28U;
    const std::size_t most_spilled = std::min(arena_.unclaimed_bytes() / 4, kMostSpilledBytes) / sizeof(Item);
    const auto spill = [&](Item item) __attribute__((noinline, cold)) {
      if (spilled.size() < most_spilled) spilled.push_back(item);
    };
    const auto emit_into = [&](Item* items, std::size_t capacity, const Ledger ledger) {
      std::size_t total = 0;
      timed_here(signature_of<Kernel>(), [&] {
        const Kernel local = kernel;
        std::size_t next = 0;
        auto emit = [&](const Item& item) {
          if (next < capacity) [[likely]] {
            items[next] = item;
          } else {
            spill(item);
          }
          ++next;
        };
        for (Index i = 0; i < parents && next <= kMaxListSize && !can_stop<Kernel>(ledger); ++i) {
          offsets[i] = static_cast<Index>(next);
          call_kernel(local, ledger, i, emit);
        }
        total = next;
      });
      return total;
    };
    const std::span<std::byte> room = arena_.free_space();
    const std::span in_place(reinterpret_cast<Item*>(room.data()), room.size() / sizeof(Item));
    const std::size_t total = emit_into(in_place.data(), in_place.size(), in_this_stage(ledger_));
    check_work();
    if (total > kMaxListSize) throw OutOfMemory(total * sizeof(Item));
    const bool is_whole = total <= in_place.size() + spilled.size();
    if (!is_whole) spilled.clear();
    auto* const items = allocate<Item>(total);
    if (!is_whole) {
      emit_into(items, total, Ledger{});
    } else if (items != in_place.data()) {
      std::ranges::copy(spilled, std::copy_n(in_place.data(), total - spilled.size(), items));
    }
    offsets[parents] = static_cast<Index>(total);
    return {items, offsets, offsets[parents]};
  }

  /// Lists the indices at which `predicate` holds. `offsets[i]` is the new position of a kept item i.
  template <class Predicate>
  List<Index> compact(Count count, const Predicate& predicate) {
    return expand(count, Select<Predicate>{predicate});
  }

  /// Sorts unsigned keys below 2^bits, stably. The input is left as it is.
  template <class Key>
  Sorted<Key> sort(const Key* keys, Count count, unsigned bits) {
    const Index size = count.value();
    std::array<Key*, 2> sorted{allocate<Key>(size), nullptr};
    std::array<Index*, 2> order{allocate<Index>(size), nullptr};
    const Scratch scope(arena_);
    sorted[1] = allocate<Key>(size);
    order[1] = allocate<Index>(size);
    timed_here("sort", [&] {
      constexpr unsigned kDigitBits = 11;  // the histogram stays in the first-level cache
      constexpr Key kMask = (1U << kDigitBits) - 1;
      const unsigned passes = std::max((bits + kDigitBits - 1) / kDigitBits, 1U);
      for (unsigned pass = 0; pass < passes; ++pass) {
        const unsigned to = (passes - 1 - pass) % 2;
        const Key* const from = pass == 0 ? keys : sorted[1 - to];
        const auto digit = [&](Index i) { return (from[i] >> (pass * kDigitBits)) & kMask; };
        std::array<Index, kMask + 1> next{};
        for (Index i = 0; i < size; ++i) ++next[digit(i)];
        std::exclusive_scan(next.begin(), next.end(), next.begin(), Index{0});
        for (Index i = 0; i < size; ++i) {
          const Index position = next[digit(i)]++;
          sorted[to][position] = from[i];
          order[to][position] = pass == 0 ? i : order[1 - to][i];
        }
      }
    });
    return {sorted[0], order[0]};
  }

  /// Sorts by keys below `key_count`, stably, and finds where each key's group starts.
  Groups group(const Index* keys, Count count, Count key_count) {
    const Index size = count.value();
    const std::size_t groups = key_count.value();
    auto* const order = allocate<Index>(size);
    auto* const offsets = filled<Index>(groups + 2, 0);
    timed_here("group", [&] {
      for (Index i = 0; i < size; ++i) ++offsets[keys[i] + 2];
      std::inclusive_scan(offsets, offsets + groups + 2, offsets);
      for (Index i = 0; i < size; ++i) order[offsets[keys[i] + 1]++] = i;
    });
    return {order, offsets};
  }

  void release_memory() { arena_.release(); }
  Statistics take_statistics() {
    arena_source_.report(statistics_);
    return std::exchange(statistics_, {});
  }

 private:
  void check_work() const {
    if (ledger_.verdict != nullptr) check_verdict(ledger_.verdict, stages());
  }

  template <class Work>
  void timed_here(std::string_view name, Work work) {
    ++statistics_.launches;
    timed(name, work, [] {});
  }
};

}  // namespace twintrack::reference
