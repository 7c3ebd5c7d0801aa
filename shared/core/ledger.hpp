// How kernels count their combinatorial work against its limit. docs/work-limit.md explains the scheme.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "shared/core/types.hpp"

namespace twintrack {

/// The unit of work. A step is about one quick test of a candidate hit. shared/finding/search.hpp defines how many
/// steps each loop costs.
using Steps = std::uint64_t;

/// The cost of listing an item of this size. It grows with the size, so that the limit bounds memory too.
constexpr Steps steps_to_list(std::size_t bytes) { return 16 + 4 * Steps{bytes}; }

/// The work that one event of a batch has done, and the most that it may do.
struct WorkAccount {
  Steps spent;
  Steps allowed;
};

/// The work accounts of a batch's events, and the verdict that halts the batch. A default ledger allows any work.
struct Ledger {
  /// kHalt and kEvent index `verdict`. verdict[kHalt] is 0 until the batch is halted. It is then kBadHits for bad
  /// input, or kFirstStage plus the stage's number for too much work, in which case verdict[kEvent] names the event.
  /// These are enumerators, as GCC 12 does not let device code return a struct that has static variables.
  enum : Index { kHalt = 0, kEvent = 1, kVerdictWords = 2, kBadHits = 2, kFirstStage = 3 };

  WorkAccount* accounts = nullptr;
  Index* verdict = nullptr;
  Steps item_limit = 0;  ///< an item must take fewer steps than this, which is a multiple of kPortion
  Index stage = 0;       ///< the current stage's position in the pipeline

  bool is_halted() const { return verdict != nullptr && __atomic_load_n(verdict + kHalt, __ATOMIC_RELAXED) != 0; }

  void refuse_hits() const { __atomic_store_n(verdict + kHalt, Index{kBadHits}, __ATOMIC_RELAXED); }

  /// Adds an item's steps to its event's account, and halts the batch if a limit is passed. Sums only grow, so whether
  /// an event passes its limit does not depend on the order of the items.
  void book(Index event, Steps steps) const {
    WorkAccount& account = accounts[event];
    if (__atomic_add_fetch(&account.spent, steps, __ATOMIC_RELAXED) <= account.allowed && steps < item_limit) return;
    __atomic_store_n(verdict + kEvent, event, __ATOMIC_RELAXED);
    __atomic_store_n(verdict + kHalt, kFirstStage + stage, __ATOMIC_RELAXED);
  }
};

inline constexpr unsigned kPortionBits = 13;
inline constexpr Steps kPortion = Steps{1} << kPortionBits;
inline constexpr std::uint32_t kGoldenStride = 0x9E3779B1U;  // 2^32 over the golden ratio

/// Tells the meter which event pays for a kernel's item, and how to round that item's work.
struct Origin {
  Index event;  ///< the event's position in the batch
  /// Any bits of the item's own data, such as a hit's position, which serve as a reproducible random number. They
  /// should vary between items, and must not depend on the event's position in the batch.
  std::uint32_t salt;
};

/// A kernel whose loops grow with the density of hits has `Origin origin(Index i) const`. Its last argument is then
/// `Work& work`, which it hands to the loops of shared/finding/search.hpp.
template <class Kernel>
concept HasOrigin = requires(const Kernel& kernel) { kernel.origin(Index{}); };

struct MeterReading {
  Steps owed, limit;
};

/// Counts the work of one item in a register, so that counting needs no memory access. It adds only multiples of
/// kPortion to the event's account, so that few items need an atomic operation. The remainder is rounded up or down at
/// random, by the item's salt, so that many small items still add up to the right sum on average.
template <class Kernel>
class ItemMeter {
 public:
  ItemMeter(const Kernel& kernel, const Ledger& ledger, Index item) : kernel_(kernel), ledger_(ledger), item_(item) {}
  [[gnu::always_inline]] ~ItemMeter() {
    if (owed_ == 0 || ledger_.accounts == nullptr) return;
    owed_ += kernel_.origin(item_).salt * kGoldenStride >> (32 - kPortionBits);
    if (owed_ >= kPortion) [[unlikely]] {
      book_portions();
    }
  }
  ItemMeter(const ItemMeter&) = delete;
  ItemMeter& operator=(const ItemMeter&) = delete;

  /// Counts these steps. Returns false once the item has passed its limit; the batch's output is then never read, and
  /// loops should end.
  bool spend(Steps steps) {
    owed_ += steps;
    if (owed_ < ledger_.item_limit) [[likely]] {
      return true;
    }
    return ledger_.accounts == nullptr;
  }

  /// Books a long item's work before the item ends, and returns false if the batch has been halted. Without this, every
  /// thread of a GPU could run up to the limit for one item. It slows a search, so it acts only in kernels that declare
  /// `kNestsSearches`.
  bool check_in() {
    if constexpr (requires { Kernel::kNestsSearches; }) {
      if (owed_ >= 16 * kPortion && ledger_.accounts != nullptr) [[unlikely]] {
        book_portions();
        is_halted_ = ledger_.is_halted();
      }
    }
    return !is_halted_;
  }

  /// Saves the count of an item that continues in a later launch. After `resume`, its work is booked as if it had not
  /// stopped.
  MeterReading pause() { return {std::exchange(owed_, 0), ledger_.item_limit}; }
  void resume(MeterReading reading) { owed_ = reading.owed, ledger_.item_limit = reading.limit; }

 private:
  void book_portions() {
    const Steps due = owed_ - owed_ % kPortion;
    ledger_.book(kernel_.origin(item_).event, due);
    if (due < ledger_.item_limit) ledger_.item_limit -= due;
    owed_ -= due;
  }

  const Kernel& kernel_;
  Ledger ledger_;
  Index item_;
  Steps owed_ = 0;
  bool is_halted_ = false;
};

/// Stands in for an ItemMeter where a search is called outside a kernel.
struct Unmetered {
  static bool spend(Steps /*steps*/) { return true; }
  static bool check_in() { return true; }
};

/// Whether a kernel of `for_each`, `compact` or `expand` needs the Ledger: for its meter, or as its last argument.
template <class Kernel>
inline constexpr bool kIsMetered = HasOrigin<Kernel> || std::is_invocable_v<const Kernel&, Index, const Ledger&>;
template <class Kernel>
  requires requires { typename Kernel::Item; }
inline constexpr bool kIsMetered<Kernel> =
    HasOrigin<Kernel> ||
    std::is_invocable_v<const Kernel&, Index, void (&)(const typename Kernel::Item&), const Ledger&>;

/// Calls any kernel for one item. A kernel that has `origin` gets a meter, and is charged for each item that it emits.
template <class Kernel, class... Emit>
[[gnu::always_inline]] inline auto call_kernel(const Kernel& kernel, [[maybe_unused]] const Ledger& ledger, Index i,
                                               Emit&... emit) {
  if constexpr (HasOrigin<Kernel>) {
    ItemMeter<Kernel> work(kernel, ledger, i);
    if constexpr (sizeof...(Emit) == 0) {
      return kernel(i, work);
    } else {
      auto pay_and_emit = [&]<class Given = typename Kernel::Item>(const Given& item) {
        if (work.spend(steps_to_list(sizeof(typename Kernel::Item)))) (emit(item), ...);
      };
      return kernel(i, pay_and_emit, work);
    }
  } else if constexpr (kIsMetered<Kernel>) {
    return kernel(i, emit..., ledger);
  } else {
    return kernel(i, emit...);
  }
}

/// Returns whether a loop over items may stop early as the batch is halted. A GPU need not ask, as each of its threads
/// checks before it starts.
template <class Kernel>
bool can_stop(const Ledger& ledger) {
  return kIsMetered<Kernel> && ledger.is_halted();
}

/// Bundles a metered kernel with the ledger, so that a device can launch it with an index alone.
template <class Kernel>
struct WithLedger {
  Kernel kernel;
  Ledger ledger;

  void operator()(Index i) const { call_kernel(kernel, ledger, i); }
};

}  // namespace twintrack
