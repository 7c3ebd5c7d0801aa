// The ambiguity resolver: candidates bid for the items that they want, such as tracks for hits, and the best one wins.
#pragma once

#include <cstdint>
#include <utility>

#include "shared/core/views.hpp"
#include "shared/finding/search.hpp"

namespace twintrack {

/// The items that a candidate bids for. It stands in for std::span, which GCC 12 refuses in device code.
struct IndexSpan {
  const Index* first;
  Index count;

  const Index* begin() const { return first; }
  const Index* end() const { return first + count; }
  Index size() const { return count; }
  bool empty() const { return count == 0; }
  Index operator[](Index i) const { return first[i]; }
};

/// A candidate's priority. A lower rank is better.
using Rank = std::uint32_t;
inline Rank least_first(float cost) { return math::ordered_bits(cost); }
inline Rank greatest_first(float quality) { return ~math::ordered_bits(quality); }

/// A bid has the rank in its high 32 bits and the candidate's index in the low ones. The lowest bid wins, so a tie in
/// rank goes to the earlier candidate.
using Bid = std::uint64_t;
inline constexpr Bid kNoBid = ~Bid{0};
inline Bid bid_of(Rank rank, Index candidate) { return Bid{rank} << 32U | candidate; }

/// Finds the best bid for each item. One kernel places the bids, and a later one reads who has won.
struct Auction {
  Bid* best;  ///< the lowest bid for each item; must start as kNoBid

  template <class Atomics>
  void place(Bid bid, Index item) const {
    Atomics::min(best + item, bid);
  }
  template <class Atomics>
  void place(Bid bid, IndexSpan items) const {
    for (const Index item : items) place<Atomics>(bid, item);
  }

  /// Returns the candidate that has won the item, or kNone if none has bid for it.
  Index winner(Index item) const { return static_cast<Index>(best[item]); }
};

/// A candidate's state after a round of `resolve`. It is rejected if an accepted candidate has one of its items.
enum class Outcome { kBidding, kOutbid, kAccepted, kRejected };

/// Rejects each open candidate that has lost an item for good, and lets the others bid again.
template <class Atomics, class Candidates>
struct RenewBids : Candidates {
  Auction auction;
  Index round;
  Index* last_open_round;  ///< records the last round in which any candidate bid; may be null

  template <class Work>
  void operator()(Index i, Work& work) const {
    if (!this->is_open(i)) return;
    const IndexSpan items = this->items(i);
    for (const Index item : items) {
      if (this->is_taken(item)) return this->settle(i, Outcome::kRejected);
    }
    // Every round visits all candidates. The open ones keep the rounds going, so they are charged for that work, at a
    // cost that grows with the square of the round's number.
    if (!work.spend(kStepsToVisit * round * round)) return;
    this->settle(i, Outcome::kBidding);
    auction.place<Atomics>(bid_of(this->rank(i), i), items);
    if (last_open_round != nullptr) Atomics::store(last_open_round, round);
  }
};

/// Accepts each open candidate that has won all its items, and marks the others as outbid. Rounds alternate between two
/// auctions, so that one is cleared while the other is read.
template <class Atomics, class Candidates>
struct AcceptWinners {
  Candidates candidates;
  Auction auction;
  Bid* next;  ///< the next round's bids, to be cleared; null in the last round

  void operator()(Index i) const {
    if (!candidates.is_open(i)) return;
    const IndexSpan items = candidates.items(i);
    for (const Index wanted : items) {
      if (auction.winner(wanted) == i) continue;
      for (Index k = 0; next != nullptr && k < items.size(); ++k) Atomics::store(next + items[k], kNoBid);
      return candidates.settle(i, Outcome::kOutbid);
    }
    candidates.settle(i, Outcome::kAccepted);
  }
};

inline constexpr Index kUntilSettled = kNone;

/// Gives each item to at most one candidate, as if they were taken one by one in order of rank. In each round, the open
/// candidates bid for their items, and those that win all of them are accepted. A fixed number of `rounds` needs no
/// wait for the device, but may leave candidates outbid and undecided.
///
/// The kernel that ranks the candidates has placed their first bids in `auction`. `spare` has room for a bid for each
/// item, unless there is one round. Candidates has `is_open(i)`, `rank(i)`, `items(i)`, `is_taken(item)`, `origin(i)`
/// and `settle(i, Outcome)`, which closes an accepted or rejected candidate and marks an accepted one's items as taken.
template <class Executor, class Candidates>
void resolve(Executor& ex, Count count, const Candidates& candidates, Auction auction, Bid* spare, Index rounds) {
  using Atomics = typename Executor::Atomics;
  Index* const last_open_round = rounds == kUntilSettled ? ex.counter() : nullptr;
  for (Index round = 1;;) {
    ex.for_each(count, AcceptWinners<Atomics, Candidates>{candidates, auction, round < rounds ? spare : nullptr});
    if (round++ == rounds) return;
    std::swap(auction.best, spare);
    ex.for_each(count, RenewBids<Atomics, Candidates>{candidates, auction, round, last_open_round});
    // Few batches finish in two rounds, so an earlier check would only add a wait for the device.
    if (last_open_round != nullptr && round > 2 && ex.read({round, last_open_round}) < round) return;
  }
}

}  // namespace twintrack
