// The branches that a filter has yet to try.
#pragma once

#include "shared/finding/ckf/score.hpp"

namespace twintrack::ckf {

/// A branching point: the filter's state on a layer, saved so that it can return and try the next best hit or none.
struct alignas(16) Fork {
  Progress progress;
  Tally tally;
  TrackState last;  ///< the state at the previous hit
  const Scatterer* surface;
  float above;  ///< the next try takes only hits with a chi2 above this
};

/// Keeps the most promising forks.
class Forks {
 public:
  void clear() {
    for (float& regret : regrets_) regret = kAnyChi2;
    least_dropped_ = kAnyChi2;
  }

  /// Stores a fork in a free slot, or in that of the least promising fork, and returns the slot. `regret` is what the
  /// track's regret would be with the fork's next choice.
  Index add(const Fork& fork, float regret) {
    Index worst = 0;
    for (Index i = 1; i < kRoom; ++i) worst = regrets_[i] > regrets_[worst] ? i : worst;
    least_dropped_ = math::min(least_dropped_, regrets_[worst]);
    forks_[worst] = fork;
    regrets_[worst] = regret;
    return worst;
  }

  /// Makes the best hit with a chi2 over `above` the fork's next choice, if its `cost` gives less regret than the
  /// fork's current choice.
  void offer(Index place, float above, float cost) {
    const float regret = forks_[place].tally.regret + cost;
    if (regret < regrets_[place]) forks_[place].above = above, regrets_[place] = regret;
  }

  /// Removes and returns the latest fork, or null if none is left. Later forks must come first, as backtracking to an
  /// earlier one overwrites their hits in the trail. Forks with a regret of `too_much` or more are discarded.
  const Fork* take_latest(float too_much) {
    Index latest = kNone;
    for (Index i = 0; i < kRoom; ++i) {
      if (!(regrets_[i] < math::min(too_much, kAnyChi2))) {
        regrets_[i] = kAnyChi2;
      } else if (latest == kNone || forks_[i].tally.size > forks_[latest].tally.size) {
        latest = i;
      }
    }
    if (latest == kNone) return nullptr;
    regrets_[latest] = kAnyChi2;
    return &forks_[latest];
  }

  /// Returns the least regret among the forks that were dropped for lack of room.
  float least_dropped() const { return least_dropped_; }

 private:
  static constexpr Index kRoom = 8;

  std::array<Fork, kRoom> forks_;
  std::array<float, kRoom> regrets_;  ///< each fork's regret; kAnyChi2 marks a free slot
  float least_dropped_ = kAnyChi2;
};

}  // namespace twintrack::ckf
