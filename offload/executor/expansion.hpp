// The kernels of a parallel `expand`. It counts what each parent emits, and scans the counts. Then it either runs the
// kernel again to fill the list, or delivers what the first run has put aside.
#pragma once

#include "shared/core/basic_kernels.hpp"

namespace twintrack {

/// One item for each candidate of `compact`.
template <class Predicate>
struct FlagItems {
  Predicate kernel;
  Index* flags;

  void operator()(Index i, const Ledger& ledger = {}) const { flags[i] = call_kernel(kernel, ledger, i) ? 1 : 0; }
};
template <class Predicate>
inline constexpr bool kIsMetered<FlagItems<Predicate>> = kIsMetered<Predicate>;

/// Where parents put their items before the list has its offsets. The places depend on the timing, but each item keeps
/// its address, so the list does not.
struct Holding {
  /// Places are taken from several stripes, as all threads would queue up for a single counter. Each counter has a
  /// cache line of its own.
  enum : Index { kStripes = 64, kWordsPerCounter = 32, kCounterWords = kStripes * kWordsPerCounter };

  struct alignas(8) Address {
    Index parent;
    Index rank;  ///< among the parent's items
  };

  Index* counters = nullptr;  ///< zero on entry; null if nothing is put aside
  Index stripe_size = 0;
  Address* addresses = nullptr;  ///< by place

  /// Gives kNone once the parent has found all stripes full. The list has then outgrown its room too.
  Index take_place(Address address, Index& full_stripes) const {
    constexpr Index kNeighbours = 256;  // that share a stripe, so that their items stay close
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

/// One item for each parent. One kernel counts, holds and fills, so that a search is compiled only once.
template <class Kernel>
struct ListOutputs {
  using Output = typename Kernel::Item;

  Kernel kernel;
  Index* offsets;           ///< gets the counts, unless it fills
  Output* items = nullptr;  ///< the list or the places of `holding`; null if it only counts
  bool fills = false;
  Holding holding{};

  void operator()(Index i, const Ledger& ledger = {}) const {
    Index next = fills ? offsets[i] : 0, full_stripes = 0;
    if (fills && next == offsets[i + 1]) return;
    auto emit = [&](const Output& item) {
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

/// One item for each place of the holding.
template <class Output>
struct DeliverOutputs {
  Holding holding;
  const Output* held;
  List<Output> list;
  Index* next_counters;  ///< set to zero for the next holding

  void operator()(Index place) const {
    if (place < Holding::kStripes) next_counters[place * Holding::kWordsPerCounter] = 0;
    if (!holding.is_taken(place)) return;
    const Holding::Address address = holding.addresses[place];
    list[list.offsets[address.parent] + address.rank] = held[place];
  }
};

}  // namespace twintrack
