// The executor for any device that runs items concurrently, and asynchronously to the host. Each primitive means what
// it means in reference_cpu/serial_executor.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

#include "offload/executor/expansion.hpp"
#include "offload/executor/primitive_steps.hpp"
#include "offload/executor/size_history.hpp"
#include "offload/executor/transfers.hpp"
#include "reference_cpu/serial_executor.hpp"
#include "shared/core/errors.hpp"

namespace twintrack {

/// Counts stay on the device, and lists get the room that earlier batches needed. If a list outgrows its room, the
/// remaining launches do nothing, and the batch runs again with each size read back first.
/// A Device has `Atomics`; the BlockSources `memory()` and `unified()`; `open_staging(mirrored)`; `run_on_host` and
/// `on_gpu`; a `chain()` with the functions of Chain; and `launch`, `scan` and `radix_pass` or `sort`, which add work
/// to that chain.
template <class Device>
class ParallelExecutor : public ExecutorBase {
 public:
  using Atomics = typename Device::Atomics;
  using Lockstep = typename Device::Lockstep;

  ParallelExecutor(Device& device, MemoryBudget& budget, const StreamOptions& options = {})
      : ExecutorBase(
            options.device_stages ? device.unified() : device.memory(),
            options.device_stages ? MemoryKind::kUnified : MemoryKind::kDevice, budget, options, [this] { wait(); },
            open_pool(device, options)),
        device_(device),
        mirrored_(staging_kind(options) == MemoryKind::kStaging),
        staging_memory_(device.open_staging(mirrored_)),
        staging_source_(*staging_memory_, staging_kind(options), options.log, [this] { wait(); }),
        staging_(staging_source_, budget) {}
  ~ParallelExecutor() { release_memory(); }

  void stage(std::string_view name) {
    ExecutorBase::stage(name);
    const auto& chosen = options_.device_stages;
    const auto covers = [&](const std::string& choice) { return covers_stage(choice, name); };
    on_host_ = chosen && std::none_of(chosen->begin(), chosen->end(), covers);
    device_.run_on_host(on_host_);
  }

  template <class Pipeline>
  void run(std::size_t size, Output& output, Pipeline pipeline) {
    for (sizing_ = Sizing::kPredicted;;) {
      // Streams may share a thread, which can handle only one exception at a time. So wait for the device outside
      // `catch`.
      std::exception_ptr failure;
      Sizing next = sizing_;
      try {
        begin_batch(size, output);
        pipeline();
        return end_batch();
      } catch (const Overflow&) {
        failure = std::make_exception_ptr(std::logic_error("a scan's total exceeds the bound given for it"));
        next = std::max(sizing_, Sizing::kMeasured);
      } catch (const OutOfMemory&) {
        failure = std::current_exception();
        next = Sizing::kExact;
      } catch (...) {
        failure = std::current_exception();
      }
      wait();
      unsent_ = {};
      if (next == Sizing::kExact) release_memory();
      if (std::exchange(sizing_, next) == next) std::rethrow_exception(failure);
    }
  }

  template <class T>
  const T* upload(std::span<const T> values) {
    std::byte* const staged = stage_for_upload(values.size_bytes());
    std::copy(values.begin(), values.end(), reinterpret_cast<T*>(staged));
    return reinterpret_cast<const T*>(device_address(staged));
  }

  template <class Arrived>
  HitColumns upload_hits(const BatchView& batch, Arrived arrived) {
    // A long time frame comes in pieces, so that copying one to staging, sending the next and checking a third overlap.
    constexpr Index kPieceHits = 1U << 22U;
    const auto count = static_cast<Index>(batch.hit_count());
    HitColumns staged = batch.hits, on_device = batch.hits;
    const bool travels = batch.residence != Residence::kDevice && count > 0;
    for_each_column(
        [&]<class T>(const char*, const T*& in_staging, const T*& for_kernels) {
          if (in_staging == nullptr || !travels) return;
          if (batch.residence == Residence::kHost)
            in_staging = reinterpret_cast<T*>(staging_.allocate(count * sizeof(T)));
          for_kernels = reinterpret_cast<T*>(device_address(writable(in_staging)));
        },
        staged, on_device);
    Range piece{0, 0};
    do {
      piece = {piece.last, std::min(count, piece.last + kPieceHits)};
      for_each_column(
          [&]<class T>(const char*, const T* given, const T* in_staging) {
            if (given == nullptr || !travels) return;
            send(writable(in_staging + piece.first), piece.size() * sizeof(T),
                 given == in_staging ? nullptr : given + piece.first);
          },
          batch.hits, staged);
      arrived(on_device, piece);
    } while (piece.last < count);
    return on_device;
  }

  void limit_work(const WorkLimit& limit, const BatchView& batch) {
    const std::vector<WorkAccount> accounts = open_accounts(limit, batch);
    ledger_ = {const_cast<WorkAccount*>(upload(std::span(accounts))), device_counters_, item_limit_of(limit)};
  }

  template <class Produce, class Consume>
  void download(std::size_t words, Produce produce, Consume consume) {
    const Scratch scope(staging_);
    std::byte* const staged = staging_.allocate(words * sizeof(std::uint32_t));
    produce(reinterpret_cast<std::uint32_t*>(device_address(staged)));
    fetch(staged, words * sizeof(std::uint32_t));
    if (unchecked_) fetch_counters();
    wait();
    consume(std::span(reinterpret_cast<const std::uint32_t*>(staged), words));
  }

  template <class Produce>
  void add_table(std::string_view name, std::span<const ColumnSpec> columns, Index events, Index rows,
                 Produce produce) {
    const StagedTable& table = open_table(name, columns, events, rows);
    if (options_.plain_pool) {
      return download(table.start_of(columns.size()), produce,
                      [&](auto arrived) { std::memcpy(table.words(), arrived.data(), table.bytes()); });
    }
    produce(reinterpret_cast<std::uint32_t*>(table.on_device));
    fetch(table.block.get(), output_->choice.on_device ? table.start_of(0) * sizeof(std::uint32_t) : table.bytes());
  }

  template <class Stages>
  void on_host(Stages stages) {
    HostMemory memory;
    MemoryBudget unlimited;
    reference::SerialExecutor serial(memory, unlimited, {.log = options_.log, .pool = pool()});
    const std::size_t first_table = stored_tables();
    std::exception_ptr failure;
    swap_batch(serial);
    device_.chain().then([&] {
      try {
        stages(serial);
      } catch (...) {
        failure = std::current_exception();
      }
    });
    wait();
    swap_batch(serial);
    if (failure) std::rethrow_exception(failure);
    for (const StagedTable& table : std::span(output_->tables).subspan(first_table)) {
      if (output_->choice.on_device) send(table.block.get(), table.bytes());
    }
  }

  bool shares_device() const { return !extent(0).is_alone(); }

  Index* counter() {
    if (used_counters_ == kCounters) throw std::logic_error("a pipeline has taken too many counters");
    return device_counters_ + used_counters_++;
  }

  Index read(Count count) {
    if (count.on_device == nullptr) return count.bound;
    const auto position = static_cast<std::size_t>(count.on_device - device_counters_);
    if (unchecked_ || (has_launched_ && !is_scan_total_[position])) fetch_counters();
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
    launch(count, kernel, in_this_stage(ledger_));
  }

  Count scan(Index* values, Count count, Index bound) {
    const Scratch scope(arena_);
    StepCost cost = usual_scan_cost();
    if constexpr (requires { device_.scan_cost(count.bound); }) cost = device_.scan_cost(count.bound);
    const ScanStep step{extent(count), values, allocate<Index>(cost.scratch), counter(), bound};
    enqueue("scan", cost.launches, [&] { device_.scan(step); });
    is_scan_total_.set(used_counters_ - 1);
    unchecked_ = true;
    return {bound, step.total};
  }

  template <class Kernel>
  List<typename Kernel::Item> expand(Count count, const Kernel& kernel) {
    using Item = typename Kernel::Item;
    auto* const offsets = allocate<Index>(std::size_t{count.bound} + 1);
    const SizeHistory::Site site = history_.next_site(signature_of<Kernel>());
    if constexpr (HasOrigin<Kernel>) {
      // Holding the items saves a second search. On a GPU, that pays only if the list is short or has few per parent.
      constexpr std::size_t kFewForEach = 2, kShortList = 500'000;
      const std::optional<Index> room = predicted_room(site);
      if (room && (!device_.on_gpu() || *room < kFewForEach * count.bound + kShortList))
        return expand_once(count, kernel, site, offsets, *room);
    }
    for_each(count, ListOutputs<Kernel>{kernel, offsets});
    const Count total = place_outputs(offsets, count, site, sizeof(Item));
    const ListOutputs<Kernel> fill{kernel, offsets, allocate<Item>(total.bound), true};
    launch(count, fill, Ledger{});  // no ledger, as the counting pass has been charged for the work
    return {fill.items, offsets, total};
  }

  template <class Predicate>
  List<Index> compact(Count count, const Predicate& predicate) {
    auto* const offsets = allocate<Index>(std::size_t{count.bound} + 1);
    for_each(count, FlagItems<Predicate>{predicate, offsets});
    const Count total = place_outputs(offsets, count, history_.next_site(signature_of<Predicate>()), sizeof(Index));
    auto* const items = allocate<Index>(total.bound);
    for_each(count, ListFlagged{offsets, items});
    return {items, offsets, total};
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
      StepCost cost = usual_radix_cost(count.bound);
      if constexpr (requires { device_.radix_cost(count.bound); }) cost = device_.radix_cost(count.bound);
      auto* const histograms = allocate<Index>(cost.scratch);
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
        enqueue("sort", cost.launches, [&] { device_.radix_pass(step); });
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
    kPredicted,  ///< sizes come from earlier batches, where there are any
    kMeasured,   ///< sizes are read back, with room to spare so that the arena grows to its steady size
    kExact       ///< sizes are read back and used exactly, for the least memory
  };
  struct Overflow : std::exception {};
  struct Prediction {
    SizeHistory::Site site;
    const Index* total;
  };
  /// The number of counters. The first ones are the ledger's verdict, whose first word is also the overflow flag.
  static constexpr Index kCounters = 1024;

  static MemoryKind staging_kind(const StreamOptions& options) {
    return options.unified_memory || options.device_stages ? MemoryKind::kUnified : MemoryKind::kStaging;
  }
  static std::shared_ptr<StagingPool> open_pool(Device& device, const StreamOptions& options) {
    if (options.plain_pool) return std::make_shared<StagingPool>(options.log);
    const MemoryKind kind = staging_kind(options);
    return std::make_shared<StagingPool>(device.open_staging(kind == MemoryKind::kStaging), kind, options.log);
  }

  template <class Kernel>
  void launch(Count count, const Kernel& kernel, [[maybe_unused]] const Ledger& ledger) {
    if (count.bound == 0) return;
    enqueue(signature_of<Kernel>(), 1, [&] {
      if constexpr (kIsMetered<Kernel>) {
        device_.launch(extent(count), WithLedger<Kernel>{kernel, ledger});
        unchecked_ = unchecked_ || ledger.verdict != nullptr;
      } else {
        device_.launch(extent(count), kernel);
      }
    });
  }

  std::optional<Index> predicted_room(const SizeHistory::Site& site) const {
    return sizing_ == Sizing::kPredicted ? history_.capacity(site) : std::nullopt;
  }

  /// Turns the parents' counts into offsets, and returns the total. Its bound is the room that the list gets.
  Count place_outputs(Index* offsets, Count parents, const SizeHistory::Site& site, std::size_t item_bytes) {
    const std::optional<Index> predicted = predicted_room(site);
    Count total = scan(offsets, parents, predicted.value_or(kNone));
    if (predicted) {
      predictions_.push_back({site, total.on_device});
      return total;
    }
    const Index size = read(total);
    if (size > kMaxListSize) throw OutOfMemory(size * item_bytes);
    history_.record(site, size);
    total.bound = sizing_ == Sizing::kExact ? size : *history_.capacity(site);
    return total;
  }

  template <class Kernel>
  List<typename Kernel::Item> expand_once(Count count, const Kernel& kernel, const SizeHistory::Site& site,
                                          Index* offsets, Index room) {
    using Item = typename Kernel::Item;
    auto* const items = allocate<Item>(room);
    const Scratch scope(arena_);
    const Index stripe_size = room / Holding::kStripes + 1, places = stripe_size * Holding::kStripes;
    const Holding holding{stripe_counters_[0], stripe_size, allocate<Holding::Address>(places)};
    auto* const held = allocate<Item>(places);
    for_each(count, ListOutputs<Kernel>{kernel, offsets, held, false, holding});
    const List<Item> list{items, offsets, place_outputs(offsets, count, site, sizeof(Item))};
    for_each(places, DeliverOutputs<Item>{holding, held, list, stripe_counters_[1]});
    std::swap(stripe_counters_[0], stripe_counters_[1]);
    return list;
  }

  void begin_batch(std::size_t size, Output& output) {
    arena_.reset();
    staging_.reset();
    begin_output(output);
    history_.begin_batch(size);
    predictions_.clear();
    stage("upload");
    host_counters_ =
        reinterpret_cast<Index*>(stage_for_upload((kCounters + 2 * Holding::kCounterWords) * sizeof(Index)));
    device_counters_ = reinterpret_cast<Index*>(device_address(writable(host_counters_)));
    stripe_counters_ = {device_counters_ + kCounters, device_counters_ + kCounters + Holding::kCounterWords};
    used_counters_ = Ledger::kVerdictWords;
    is_scan_total_.reset();
    unchecked_ = false;
    std::fill_n(host_counters_, kCounters + 2 * Holding::kCounterWords, 0);
  }

  void end_batch() {
    if (unchecked_) fetch_counters();
    wait();
    unsent_ = {};
    for (const Prediction& list : predictions_)
      history_.record(list.site, host_counters_[list.total - device_counters_]);
    log_stage();
    arena_.reset();
    staging_.reset();
  }

  void fetch_counters() {
    fetch(writable(host_counters_), used_counters_ * sizeof(Index));
    wait();
    unchecked_ = has_launched_ = false;
    check_verdict(host_counters_, stages());
    if (host_counters_[Ledger::kHalt] != 0) throw Overflow{};
  }

  static std::byte* writable(const void* staged) { return static_cast<std::byte*>(const_cast<void*>(staged)); }
  std::byte* device_address(std::byte* staged) const { return staging_memory_->device_address(staged); }
  void wait() { device_.chain().wait(); }

  /// Returns staging memory that the caller must fill at once. Adjacent buffers are sent in one transfer, before the
  /// device's next work.
  std::byte* stage_for_upload(std::size_t bytes) {
    const std::size_t size = Arena::padded_size(bytes);
    std::byte* const staged = staging_.allocate(size);
    const bool is_neighbour = staged == unsent_.data() + unsent_.size() && staging_.is_in_main_block(staged) &&
                              staging_.is_in_main_block(unsent_.data());
    if (!is_neighbour) flush();
    unsent_ = {staged - unsent_.size(), staged + size};
    return staged;
  }
  void flush() {
    const std::span<std::byte> staged = std::exchange(unsent_, {});
    if (!staged.empty()) send(staged.data(), staged.size());
  }

  /// Sends staged bytes to the device. `from`, if given, is first copied to `staged`.
  void send(std::byte* staged, std::size_t bytes, const void* from = nullptr) {
    if (mirrored_) {
      transfer("upload", bytes, statistics_.bytes_uploaded,
               [&] { send_staged(device_, staged, bytes, from, !shares_device()); });
    } else if (from != nullptr) {
      enqueue("copy to staging", 0, [&] { device_.chain().then([=] { std::memcpy(staged, from, bytes); }); });
    }
  }
  void fetch(std::byte* staged, std::size_t bytes) {
    if (bytes == 0 || !mirrored_) return;
    transfer("download", bytes, statistics_.bytes_downloaded,
             [&] { fetch_staged(device_, staged, bytes, !shares_device()); });
  }
  template <class Copy>
  void transfer(std::string_view action, std::size_t bytes, std::uint64_t& total, Copy copy) {
    flush();
    total += bytes;
    const Stopwatch watch;
    enqueue(action, 0, copy);
    if (options_.log) options_.log({action, current_stage(), bytes, watch.seconds()});
  }

  template <class Work>
  void enqueue(std::string_view name, unsigned launches, Work work) {
    flush();
    statistics_.launches += launches;
    has_launched_ = has_launched_ || launches > 0;
    if (on_host_) statistics_.host_launches += launches;
    timed(name, work, [&] { wait(); });
  }

  Extent extent(Count count) const {
    return {count, device_counters_, options_.batches != nullptr ? std::max(options_.batches->load(), Index{1}) : 1};
  }

  Device& device_;
  bool mirrored_;  ///< whether staged data must be copied to reach the device
  bool on_host_ = false;
  std::unique_ptr<BlockSource> staging_memory_;
  MeteredSource staging_source_;
  Arena staging_;
  std::span<std::byte> unsent_;
  SizeHistory history_;
  Sizing sizing_ = Sizing::kPredicted;
  std::vector<Prediction> predictions_;
  Index* host_counters_ = nullptr;
  Index* device_counters_ = nullptr;
  std::array<Index*, 2> stripe_counters_{};  ///< counters of the next Holding, and of the one after
  Index used_counters_ = 0;
  std::bitset<kCounters> is_scan_total_;  ///< marks the counters that hold a scan's total, which needs only one fetch
  bool unchecked_ = false;                ///< a scan or a metered kernel has run since the verdict was last read
  bool has_launched_ = false;             ///< any kernel has run since the counters were last fetched
};

}  // namespace twintrack
