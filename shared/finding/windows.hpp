// Searches windows in a sorted list of tracks. A poorly measured track has a window that covers much of its event, so
// one kernel cuts the windows into pieces, and the next gives each piece its own thread.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/finding/search.hpp"

namespace twintrack {

struct WindowPiece {
  Index owner;       ///< the item that searches
  Range candidates;  ///< positions in the sorted list
};

/// Calls `visit(piece)` for each piece of a window, in order.
template <class Visit>
void for_each_piece(Index owner, Range window, Visit visit) {
  constexpr Index kPiece = 32;  // one candidate for each bit of a 32-bit mask
  for (Index first = window.first; first < window.last; first += kPiece) {
    visit(WindowPiece{owner, {first, math::min(first + kPiece, window.last)}});
  }
}

/// Tests the candidates of each piece, and sets a bit in the piece's mask for each one that passes.
template <class Search>
struct TestPieces {
  Search search;
  std::uint32_t* masks;

  Origin origin(Index i) const { return search.origin(i); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Range candidates = search.candidates(i);
    std::uint32_t mask = 0;
    visit_passing<1>(
        candidates, work, [&](Index k) { return search.is_near(i, k); },
        [&](Index k) {
          typename Search::Item pair{};
          if (search.passes(i, k, pair)) mask |= std::uint32_t{1} << (k - candidates.first);
        });
    masks[i] = mask;
  }
};

/// Lists the pairs whose bits are set in each piece's mask.
template <class Search>
struct ListPassing {
  using Item = typename Search::Item;

  Search search;
  const std::uint32_t* masks;

  Origin origin(Index i) const { return search.origin(i); }

  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& /*work*/) const {
    for (std::uint32_t mask = masks[i]; mask != 0; mask &= mask - 1) {
      Item pair{};
      search.passes(i, search.candidates(i).first + static_cast<Index>(std::countr_zero(mask)), pair);
      emit(pair);
    }
  }
};

/// Lists the pairs of a piece's owner and a candidate that pass both the quick test `search.is_near` and
/// `search.passes`, which also fills in the pair. Few pairs pass, so the tests have their own kernel: `expand` would
/// run them all twice.
template <class Executor, class Search>
List<typename Search::Item> search_pieces(Executor& ex, Count pieces, const Search& search) {
  auto* const masks = ex.template allocate<std::uint32_t>(pieces.bound);
  ex.for_each(pieces, TestPieces<Search>{search, masks});
  return ex.expand(pieces, ListPassing<Search>{search, masks});
}

}  // namespace twintrack
