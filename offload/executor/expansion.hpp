// The kernels of a parallel `expand`. It counts the items that each parent (an index of the input) emits, and scans the
// counts. Then it either runs the kernel again to fill the list, or moves in the items that the first run has held.
#pragma once

#include "offload/executor/wide_copy.hpp"
#include "shared/core/basic_kernels.hpp"

namespace twintrack {

/// Sets a flag of 1 or 0 for each candidate of `compact`, from the predicate.
template <class Predicate>
struct FlagItems {
  Predicate kernel;
  Index* flags;

  void operator()(Index i, const Ledger& ledger = {}) const { flags[i] = call_kernel(kernel, ledger, i) ? 1 : 0; }
};
template <class Predicate>
inline constexpr bool kIsMetered<FlagItems<Predicate>> = kIsMetered<Predicate>;

/// Temporary places for the emitted items until the list has its offsets. Which place an item gets depends on thread
/// timing, but each item records its parent and rank, so the final list does not.
struct Holding {
  /// Places are taken from several stripes, as all threads would queue up for a single counter. Each counter has a
  /// cache line of its own.
  enum : Index { kStripes = 64, kWordsPerCounter = 32, kCounterWords = kStripes * kWordsPerCounter };

  struct alignas(8) Address {
    Index parent;
    Index rank;  ///< position among the parent's items
  };

  Index* counters = nullptr;  ///< places taken in each stripe, zero on entry; null if no items are held
  Index stripe_size = 0;
  Address* addresses = nullptr;  ///< the parent and rank of the item in each place

  /// Takes a free place for an item. Returns kNone if all stripes are full, and then the list has overflowed too.
  Index take_place(Address address, Index& full_stripes) const {
    constexpr Index kNeighbours = 256;  // consecutive parents that share a stripe, so that their items stay close
    for (; full_stripes < kStripes; ++full_stripes) {
      const Index stripe = (address.parent / kNeighbours + full_stripes) % kStripes;
      const Index taken = __atomic_fetch_add(counters + stripe * kWordsPerCounter, 1, __ATOMIC_RELAXED);
      if (taken >= stripe_size) continue;
      addresses[stripe * stripe_size + taken] = address;
      return stripe * stripe_size + taken;
    }
    return kNone;
  }

  bool is_taken(Index place) const { return place % stripe_size < counters[place / stripe_size * kWordsPerCounter]; }
};

/// Runs the kernel for one parent. The same code counts, holds and fills, so that a search is compiled only once.
template <class Kernel>
struct ListOutputs {
  using Output = typename Kernel::Item;

  Kernel kernel;
  Index* offsets;           ///< receives the counts; when filling, holds their prefix sums
  Output* items = nullptr;  ///< the list, or the places of `holding`; null when only counting
  bool fills = false;
  Holding holding{};

  void operator()(Index i, const Ledger& ledger = {}) const {
    Index next = fills ? offsets[i] : 0, full_stripes = 0;
    if (fills && next == offsets[i + 1]) return;
    auto emit = [&]<class Given = Output>(const Given& item) {
      const bool holds = HasOrigin<Kernel> && holding.counters != nullptr;
      const Index place = holds ? holding.take_place({i, next}, full_stripes) : next;
      next = saturating_add(next, 1);
      if (items != nullptr && place != kNone) items[place] = item;
    };
    call_kernel(kernel, ledger, i, emit);
    if (!fills) offsets[i] = next;
  }
};
template <class Kernel>
inline constexpr bool kIsMetered<ListOutputs<Kernel>> = kIsMetered<Kernel>;

/// Moves the item in one place of the Holding to its position in the list.
template <class Output>
struct DeliverOutputs {
  Holding holding;
  const Output* held;
  List<Output> list;
  Index* next_counters;  ///< the next Holding's counters, which this kernel sets to zero

  void operator()(Index place) const {
    if (place < Holding::kStripes) next_counters[place * Holding::kWordsPerCounter] = 0;
    if (!holding.is_taken(place)) return;
    const Holding::Address address = holding.addresses[place];
    wide_copy(held[place], list[list.offsets[address.parent] + address.rank]);
  }
};

}  // namespace twintrack
