// The loops over candidates that all searches are made of. Each charges the item's `work` for what it looks at, and
// ends early once the item has done too much; the batch's output is then never read. See docs/work-limit.md.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "shared/core/effort.hpp"
#include "shared/core/math.hpp"

namespace twintrack {

/// The cost of each kind of operation, in steps. A glance is a branch-free test of a candidate, a test takes a few
/// operations, and a visit computes a helix or a chi2.
inline constexpr Steps kStepsToGlance = 1, kStepsToTest = 3, kStepsToVisit = 8;

/// A Range that a `for` loop can run over.
struct IndexLoop : Range {
  struct Iterator {
    Index index;

    Index operator*() const { return index; }
    void operator++() { ++index; }
    bool operator!=(Iterator end) const { return index < end.index; }
  };
  Iterator begin() const { return {first}; }
  Iterator end() const { return {last}; }
};

/// Charges for a test of every candidate, and returns the range to loop over, which is empty if the item has passed its
/// limit. Use it as `for (const Index i : metered(range, work))`.
template <class Work>
IndexLoop metered(Range candidates, Work& work) {
  return {{candidates.first, work.spend(kStepsToTest * candidates.size()) ? candidates.last : candidates.first}};
}

/// Returns the first candidate for which `is_wanted(i)`, or kNone. It charges only for the candidates that it tests.
template <class Work, class IsWanted>
Index find_first(Range candidates, Work& work, IsWanted is_wanted) {
  Index i = candidates.first;
  while (i < candidates.last && !is_wanted(i)) ++i;
  return work.spend(kStepsToTest * (i - candidates.first + 1)) && i < candidates.last ? i : kNone;
}

/// Calls `visit(i)`, in order, for each candidate that `passes(i)`. Testing up to 32 candidates before visiting any
/// spares a CPU its mispredicted branches, and keeps a GPU's threads in step. Long ranges do best with kAtOnce = 4,
/// which fills a vector register, and those of a few candidates with 1.
template <Index kAtOnce, class Work, class Passes, class Visit>
[[gnu::always_inline, gnu::flatten]] inline void visit_passing(Range candidates, Work& work, Passes passes,
                                                               Visit visit) {
  for (Index first = candidates.first; first < candidates.last; first += 32) {
    const Index size = math::min(candidates.last - first, Index{32});
    std::uint32_t mask = 0;
    for (Index i = 0; i < size; i += kAtOnce) {
      std::uint32_t some = 0;
      for (Index k = 0; k < kAtOnce; ++k) {
        some |= std::uint32_t{passes(k == 0 ? first + i : math::min(first + i + k, candidates.last - 1))} << k;
      }
      mask |= some << i;
    }
    if constexpr (kAtOnce > 1) mask &= ~std::uint32_t{0} >> (32 - size);
    if (!work.spend(kStepsToGlance * size + kStepsToVisit * static_cast<Index>(std::popcount(mask)))) return;
    for (; mask != 0; mask &= mask - 1) visit(first + static_cast<Index>(std::countr_zero(mask)));
  }
}

/// Charges for the memory that later stages need for an item, beyond what it emits. Returns false if the item has
/// passed its limit.
template <class Work>
bool reserve(std::size_t bytes, Work& work) {
  return work.spend(steps_to_list(bytes));
}

}  // namespace twintrack
