// The executor for any device that runs items concurrently and behind the host's back. Each primitive means what it
// means in reference_cpu/serial_executor.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "offload/executor/primitive_steps.hpp"
#include "offload/executor/size_history.hpp"
#include "reference_cpu/executor/executor_base.hpp"
#include "shared/core/basic_kernels.hpp"
#include "shared/core/errors.hpp"

namespace twintrack {

/// Counts stay on the device, and lists get the room that earlier batches needed. If one outgrows it, the remaining
/// launches do nothing, and the batch runs again with each size read back first.
///
/// A Device has `Atomics`; the BlockSources `memory()`, `unified()` and `staging()`, the last with a mirror at
/// `device_address`; `wait`; `run_on_host`; and `to_device`, `to_host`, `launch`, `scan` and `radix_pass` or `sort`,
/// which run in the order given.
template <class Device>
class ParallelExecutor : public ExecutorBase {
 public:
  using Atomics = typename Device::Atomics;

  ParallelExecutor(Device& device, MemoryBudget& budget, const StreamOptions& options = {})
      : ExecutorBase(options.device_stages ? device.unified() : device.memory(),
                     options.device_stages ? MemoryKind::kUnified : MemoryKind::kDevice, budget, options,
                     [&device] { device.wait(); }),
        device_(device),
        mirrored_(!options.unified_memory && !options.device_stages && !options.gauge),
        staging_source_(options.gauge ? *options.allocator
                        : mirrored_   ? device.staging()
                                      : device.unified(),
                        mirrored_ ? MemoryKind::kStaging : MemoryKind::kUnified, options.log,
                        [&device] { device.wait(); }),
        staging_(staging_source_, budget) {}

  void stage(std::string_view name) {
    ExecutorBase::stage(name);
    const auto& chosen = options_.device_stages;
    const auto covers = [&](const std::string& choice) { return covers_stage(choice, name); };
    on_host_ = options_.gauge || (chosen && std::none_of(chosen->begin(), chosen->end(), covers));
    device_.run_on_host(on_host_);
  }

  template <class Pipeline>
  void run(std::size_t size, Results& results, Pipeline pipeline) {
    for (sizing_ = options_.gauge ? Sizing::kExact : Sizing::kPredicted;;) {
      try {
        begin_batch(size, results);
        pipeline();
        return end_batch();
      } catch (const Overflow&) {
        if (sizing_ != Sizing::kPredicted) throw std::logic_error("a scan's total exceeds the bound given for it");
        sizing_ = Sizing::kMeasured;
      } catch (const OutOfMemory&) {
        release_memory();
        if (sizing_ == Sizing::kExact) throw;
        sizing_ = Sizing::kExact;
      } catch (...) {
        device_.wait();
        throw;
      }
    }
  }

  template <class T>
  const T* upload(std::span<const T> values) {
    T* const staged = reinterpret_cast<T*>(staging_.allocate(values.size_bytes()));
    timed("copy to staging", [&] { std::copy(values.begin(), values.end(), staged); }, [] {});
    transfer_up(staged, values.size_bytes());
    return device_address(staged);
  }

  void limit_work(const WorkLimit& limit, const Batch& batch) {
    const std::vector<WorkAccount> accounts = open_accounts(limit, batch);
    ledger_ = {const_cast<WorkAccount*>(upload(std::span(accounts))), device_counters_, item_limit_of(limit)};
  }

  template <class Produce, class Consume>
  void download(std::size_t words, Produce produce, Consume consume) {
    const Scratch scope(staging_);
    auto* const staged = reinterpret_cast<std::uint32_t*>(staging_.allocate(words * sizeof(std::uint32_t)));
    produce(device_address(staged));
    transfer_down(staged, words * sizeof(std::uint32_t));
    if (unchecked_) fetch_counters();
    consume(std::span<const std::uint32_t>(staged, words));
  }

  Index* counter() {
    if (used_counters_ == kCounters) throw std::logic_error("a pipeline has taken too many counters");
    return device_counters_ + used_counters_++;
  }

  Index read(Count count) {
    if (count.on_device == nullptr) return count.bound;
    const auto position = static_cast<std::size_t>(count.on_device - device_counters_);
    if (unchecked_ || !is_scan_total_[position]) fetch_counters();
    return host_counters_[position];
  }

  template <class T>
  T* filled(std::size_t count, const T& value) {
    if (count > kMaxListSize) throw OutOfMemory(count * sizeof(T));
    T* const values = allocate<T>(count);
    for_each(static_cast<Index>(count), Fill<T>{values, value});
    return values;
  }

  template <class Kernel>
  void for_each(Count count, const Kernel& kernel) {
    if (count.bound == 0) return;
    enqueue(signature_of<Kernel>(), 1, [&] {
      if constexpr (kIsMetered<Kernel>) {
        device_.launch(extent(count), WithLedger<Kernel>{kernel, in_this_stage(ledger_)});
        unchecked_ = true;
      } else {
        device_.launch(extent(count), kernel);
      }
    });
  }

  Count scan(Index* values, Count count, Index bound) {
    const Scratch scope(arena_);
    const ScanStep step{extent(count), values, allocate<Index>(kMaxChunks), counter(), bound};
    enqueue("scan", 2, [&] { device_.scan(step); });
    is_scan_total_.set(used_counters_ - 1);
    unchecked_ = true;
    return {bound, step.total};
  }

  template <class Kernel>
  List<typename Kernel::Item> expand(Count count, const Kernel& kernel) {
    using Item = typename Kernel::Item;
    auto* const offsets = allocate<Index>(std::size_t{count.bound} + 1);
    for_each(count, CountOutputs<Kernel>{kernel, offsets});

    const SizeHistory::Site site = history_.next_site(signature_of<Kernel>());
    const auto predicted = sizing_ == Sizing::kPredicted ? history_.capacity(site) : std::nullopt;
    Count total = scan(offsets, count, predicted.value_or(kNone));
    if (predicted) {
      predictions_.push_back({site, total.on_device});
    } else {
      const Index size = read(total);
      if (size > kMaxListSize) throw OutOfMemory(size * sizeof(Item));
      history_.record(site, size);
      total.bound = sizing_ == Sizing::kExact ? size : *history_.capacity(site);
    }
    auto* const items = allocate<Item>(total.bound);
    for_each(count, WriteOutputs<Kernel>{kernel, offsets, items});
    return {items, offsets, total};
  }

  template <class Predicate>
  List<Index> compact(Count count, const Predicate& predicate) {
    return expand(count, Select<Predicate>{predicate});
  }

  template <class Key>
  Sorted<Key> sort(const Key* keys, Count count, unsigned bits) {
    std::array<Key*, 2> sorted{allocate<Key>(count.bound), nullptr};
    std::array<Index*, 2> order{allocate<Index>(count.bound), nullptr};
    const Scratch scope(arena_);
    sorted[1] = allocate<Key>(count.bound);
    order[1] = allocate<Index>(count.bound);
    const WholeSort<Key> whole{extent(count), keys, sorted[0], sorted[1], order[0], order[1], std::max(bits, 1U)};
    if constexpr (requires { device_.sort(whole); }) {
      enqueue("sort", 1, [&] { device_.sort(whole); });
    } else {
      auto* const histograms = allocate<Index>(most_chunks(count.bound) * kRadix);
      const unsigned passes = std::max((bits + kRadixBits - 1) / kRadixBits, 1U);
      for (unsigned pass = 0; pass < passes; ++pass) {
        const unsigned to = (passes - 1 - pass) % 2;
        const RadixStep<Key> step{extent(count),
                                  pass == 0 ? keys : sorted[1 - to],
                                  pass == 0 ? nullptr : order[1 - to],
                                  sorted[to],
                                  order[to],
                                  histograms,
                                  pass * kRadixBits};
        enqueue("sort", 2, [&] { device_.radix_pass(step); });
      }
    }
    return {sorted[0], order[0]};
  }

  Groups group(const Index* keys, Count count, Count key_count) {
    auto* const offsets = allocate<Index>(std::size_t{key_count.bound} + 1);
    const Sorted<Index> sorted = sort(keys, count, std::bit_width(std::max(key_count.bound, 1U) - 1));
    for_each(key_count.bound + 1, FindGroupOffsets{sorted.keys, count, key_count, offsets});
    return {sorted.order, offsets};
  }

  void release_memory() {
    arena_.release();
    staging_.release();
  }
  Statistics take_statistics() {
    arena_source_.report(statistics_);
    staging_source_.report(statistics_);
    return std::exchange(statistics_, {});
  }

 private:
  enum class Sizing {
    kPredicted,  ///< from the history, where there is one
    kMeasured,   ///< read back, with room to spare so that the arena grows to its steady size
    kExact       ///< read back, for the least memory
  };
  struct Overflow : std::exception {};
  struct Prediction {
    SizeHistory::Site site;
    const Index* total;
  };
  /// They start with the ledger's verdict, whose first word is also the overflow flag.
  static constexpr Index kCounters = 1024;

  void begin_batch(std::size_t size, Results& results) {
    device_.wait();
    arena_.reset();
    staging_.reset();
    begin_results(results);
    history_.begin_batch(size);
    predictions_.clear();
    stage("upload");
    host_counters_ = reinterpret_cast<Index*>(staging_.allocate(kCounters * sizeof(Index)));
    device_counters_ = device_address(host_counters_);
    used_counters_ = Ledger::kVerdictWords;
    is_scan_total_.reset();
    unchecked_ = false;
    std::fill_n(host_counters_, kCounters, 0);
    transfer_up(host_counters_, kCounters * sizeof(Index));
  }

  void end_batch() {
    if (unchecked_) fetch_counters();
    device_.wait();
    for (const Prediction& list : predictions_)
      history_.record(list.site, host_counters_[list.total - device_counters_]);
    end_results();
    recycle(arena_);
    recycle(staging_);
  }

  void fetch_counters() {
    transfer_down(host_counters_, used_counters_ * sizeof(Index));
    unchecked_ = false;
    check_verdict(host_counters_, stages());
    if (host_counters_[Ledger::kHalt] != 0) throw Overflow{};
  }

  template <class T>
  T* device_address(T* staged) {
    return mirrored_ ? device_.device_address(staged) : staged;
  }

  void transfer_up(void* staged, std::size_t bytes) {
    transfer("upload", bytes, statistics_.bytes_uploaded,
             [&] { device_.to_device(static_cast<std::byte*>(staged), bytes); });
  }

  void transfer_down(void* staged, std::size_t bytes) {
    transfer("download", bytes, statistics_.bytes_downloaded,
             [&] { device_.to_host(static_cast<std::byte*>(staged), bytes); });
    device_.wait();
  }

  template <class Copy>
  void transfer(std::string_view action, std::size_t bytes, std::uint64_t& total, Copy copy) {
    if (bytes == 0 || !mirrored_) return;
    total += bytes;
    const Stopwatch watch;
    enqueue(action, 0, copy);
    if (options_.log) options_.log({action, current_stage(), bytes, watch.seconds()});
  }

  template <class Work>
  void enqueue(std::string_view name, unsigned launches, Work work) {
    statistics_.launches += launches;
    if (on_host_) statistics_.host_launches += launches;
    timed(name, work, [&] { device_.wait(); });
  }

  Extent extent(Count count) const { return {count, device_counters_}; }

  Device& device_;
  bool mirrored_;  ///< whether staged data must be copied to reach the device
  bool on_host_ = false;
  MeteredSource staging_source_;
  Arena staging_;
  SizeHistory history_;
  Sizing sizing_ = Sizing::kPredicted;
  std::vector<Prediction> predictions_;
  Index* host_counters_ = nullptr;
  Index* device_counters_ = nullptr;
  Index used_counters_ = 0;
  std::bitset<kCounters> is_scan_total_;  ///< such a counter never changes, so one fetch is enough
  bool unchecked_ = false;                ///< a scan or a metered kernel has run since the verdict was last read
};

}  // namespace twintrack
