// The branches that a filter has yet to try.
#pragma once

#include "shared/finding/ckf/score.hpp"

namespace twintrack::ckf {

/// A layer to come back to, for its next best hit or for none.
struct alignas(16) Fork {
  Progress progress;
  Tally tally;
  TrackState last;  ///< at the hit before
  const Scatterer* surface;
  float above;  ///< the chi2 of the hit that has been tried
};

/// Keeps the most promising forks.
class Forks {
 public:
  void clear() {
    for (float& regret : regrets_) regret = kAnyChi2;
    least_dropped_ = kAnyChi2;
  }

  /// `regret` is the track's with the fork's next choice. It takes a free place, or that of the least promising.
  Index add(const Fork& fork, float regret) {
    Index worst = 0;
    for (Index i = 1; i < kRoom; ++i) worst = regrets_[i] > regrets_[worst] ? i : worst;
    least_dropped_ = math::min(least_dropped_, regrets_[worst]);
    forks_[worst] = fork;
    regrets_[worst] = regret;
    return worst;
  }

  /// Makes the best hit above this chi2 the fork's next choice, if that costs less than the one it has.
  void offer(Index place, float above, float cost) {
    const float regret = forks_[place].tally.regret + cost;
    if (regret < regrets_[place]) forks_[place].above = above, regrets_[place] = regret;
  }

  /// Later forks come first, as going back to an earlier one overwrites their hits. Those with `too_much` regret are
  /// given up. Null if none is left.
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

  /// The regret of the best fork that has found no room.
  float least_dropped() const { return least_dropped_; }

 private:
  static constexpr Index kRoom = 8;

  std::array<Fork, kRoom> forks_;
  std::array<float, kRoom> regrets_;  ///< kAnyChi2 for a free place
  float least_dropped_ = kAnyChi2;
};

}  // namespace twintrack::ckf
