// How kernels count their combinatorial work against its limit. docs/work-limit.md explains the scheme.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "shared/core/types.hpp"

namespace twintrack {

/// The unit of work. A step is about one glance at a candidate. shared/finding/search.hpp has the costs of the loops.
using Steps = std::uint64_t;

/// The cost of listing an item of this size. It grows with the size, so that the limit bounds memory too.
constexpr Steps steps_to_list(std::size_t bytes) { return 16 + 4 * Steps{bytes}; }

/// One for each event of a batch.
struct WorkAccount {
  Steps spent;
  Steps allowed;
};

/// The accounts of a batch. The default one allows everything.
struct Ledger {
  /// The words of a verdict. The first is 0 until the batch is halted, then kBadHits for bad input, or
  /// at least kFirstStage for too much work.
  /// GCC 12 would not let a kernel's function return a meter that held a struct with static variables.
  enum : Index { kHalt = 0, kEvent = 1, kVerdictWords = 2, kBadHits = 2, kFirstStage = 3 };

  WorkAccount* accounts = nullptr;
  Index* verdict = nullptr;
  Steps item_limit = 0;  ///< the least that is too much for one item, in whole portions
  Index stage = 0;       ///< its position in the pipeline

  bool is_halted() const { return verdict != nullptr && __atomic_load_n(verdict + kHalt, __ATOMIC_RELAXED) != 0; }

  void refuse_hits() const { __atomic_store_n(verdict + kHalt, Index{kBadHits}, __ATOMIC_RELAXED); }

  /// Books an item's steps. Sums only grow, so whether an event passes its limit does not depend on the order of the
  /// items.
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

/// Where an item of a kernel comes from.
struct Origin {
  Index event;  ///< its place in the batch
  /// Any bits of the item's own data, such as a hit's position. They should vary between items, and must not depend on
  /// the event's place in the batch.
  std::uint32_t salt;
};

/// A kernel whose loops grow with the density of hits has `Origin origin(Index i) const`. Its last argument is then
/// `Work& work`, which it hands to the loops of shared/finding/search.hpp.
template <class Kernel>
concept HasOrigin = requires(const Kernel& kernel) { kernel.origin(Index{}); };

struct MeterReading {
  Steps owed, limit;
};

/// Counts the work of one item in a register, so that its loops touch no memory for it. It books whole portions, so
/// that few items touch the account. The rest is rounded up or down by the item's salt, so that countless small items
/// still add up to their sum.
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

  /// False once the item has done too much. The batch's output is then never read, and loops should end.
  bool spend(Steps steps) {
    owed_ += steps;
    if (owed_ < ledger_.item_limit) [[likely]] {
      return true;
    }
    return ledger_.accounts == nullptr;
  }

  /// Books a long item's work before it ends; false if the batch is then halted. Without it, all the threads of a GPU
  /// may each run up to the limit for one item. It slows a search, so only kernels with `kNestsSearches` do it.
  bool check_in() {
    if constexpr (requires { Kernel::kNestsSearches; }) {
      if (owed_ >= 16 * kPortion && ledger_.accounts != nullptr) [[unlikely]] {
        book_portions();
        is_halted_ = ledger_.is_halted();
      }
    }
    return !is_halted_;
  }

  /// For an item that goes on in a later launch. Its work is then booked just as if it had not stopped.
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

/// Calls any kernel for one item. One with an origin gets a meter, and pays for each item that it emits.
template <class Kernel, class... Emit>
[[gnu::always_inline]] inline auto call_kernel(const Kernel& kernel, [[maybe_unused]] const Ledger& ledger, Index i,
                                               Emit&... emit) {
  if constexpr (HasOrigin<Kernel>) {
    ItemMeter<Kernel> work(kernel, ledger, i);
    if constexpr (sizeof...(Emit) == 0) {
      return kernel(i, work);
    } else {
      auto pay_and_emit = [&](const typename Kernel::Item& item) {
        if (work.spend(steps_to_list(sizeof(item)))) (emit(item), ...);
      };
      return kernel(i, pay_and_emit, work);
    }
  } else if constexpr (kIsMetered<Kernel>) {
    return kernel(i, emit..., ledger);
  } else {
    return kernel(i, emit...);
  }
}

/// Whether a loop over items may stop early. A GPU need not ask, as each of its threads looks before it starts.
template <class Kernel>
bool can_stop(const Ledger& ledger) {
  return kIsMetered<Kernel> && ledger.is_halted();
}

/// A metered kernel as a device launches it.
template <class Kernel>
struct WithLedger {
  Kernel kernel;
  Ledger ledger;

  void operator()(Index i) const { call_kernel(kernel, ledger, i); }
};

}  // namespace twintrack
