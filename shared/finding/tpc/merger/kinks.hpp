// Finds where a track consists of two particles' hits, as when a pion decays into a muon.
#pragma once

#include "shared/finding/tpc/filter/seed.hpp"
#include "shared/finding/tpc/settings.hpp"

namespace twintrack::tpc {

/// Watches a fit's residuals for signs of a kink, at almost no cost. Beyond a kink a filter lags behind its hits, so
/// its residuals keep one sign.
class KinkAlarm {
 public:
  void add(const Innovation& innovation) {
    constexpr float kGrossChi2 = 30;  // hits above this are outliers, which the fit counts instead
    if (!(innovation.chi2() < kGrossChi2)) return;
    y_.add(innovation.dy, innovation.weight_yy);
    z_.add(innovation.dz, innovation.weight_zz);
    excess_ = math::max(excess_, math::max(y_.excess(), z_.excess()));
  }
  bool has_rung() const { return excess_ > 0; }

 private:
  /// A weighted sum of the latest residuals, and its variance.
  struct Drift {
    float sum = 0, variance = 0;

    void add(float residual, float weight) {
      constexpr float kMemory = 0.85F;
      sum = math::fma(kMemory, sum, residual * weight);
      variance = math::fma(kMemory * kMemory, variance, weight);
    }
    float excess() const {
      constexpr float kChi2 = 13;
      return math::fma(sum, sum, -kChi2 * variance);
    }
  };
  Drift y_, z_;
  float excess_ = 0;
};

/// The state of the outward filter as it reaches a hit.
struct Approach {
  float chi2;  ///< the chi2 of the hits before it; after the inward pass, that of the track if split here
  float sin_phi, tan_lambda, q_over_pt;
};

/// Searches for a kink by filtering a track from both ends. The chi2 of a split is the sum of the two filters' chi2 up
/// to that point.
class KinkSearch {
 public:
  /// `approaches` must have room for an entry per hit.
  KinkSearch(const PackedRows& rows, HitSpan hits, const GasModel& gas, float field, float z_offset,
             Approach* approaches)
      : rows_(rows), hits_(hits), gas_(gas), field_(field), z_offset_(z_offset), approaches_(approaches) {}

  /// Returns the hits around the kink that could belong to either particle, and so go to neither track. If there is no
  /// kink, it returns the range of all hits.
  Range run(const KinkSettings& settings, Index min_hits) {
    const Seed seed = seed_of(rows_, hits_, gas_, field_, z_offset_);
    float unsplit = kAnyChi2;
    for (Index pass = 0; pass < 2; ++pass) {
      unsplit = math::min(unsplit, sweep(seed, pass == 0 ? Direction::kOutwards : Direction::kInwards));
    }
    // Cutting off a few hits cannot make a clone, so it needs less evidence.
    constexpr float kToTrim = 0.8F;
    const bool is_short = math::min(best_, hits_.size - best_) < min_hits;
    if (!(unsplit - least_ > (is_short ? kToTrim : 1) * settings.min_chi2)) return {0, hits_.size};
    if (!is_short && !is_hard(settings.min_kick)) return {0, hits_.size};
    constexpr float kDoubt = 6;  // splits within this chi2 of the best one are possible too
    Range unsure{best_, best_};
    for (Index k = 1; k < hits_.size; ++k) {
      if (approaches_[k].chi2 < least_ + kDoubt) unsure = {math::min(unsure.first, k), math::max(unsure.last, k)};
    }
    return unsure;
  }

 private:
  /// Filters all hits in one direction, and returns the total chi2. A hit that does not fit costs a fixed chi2, and
  /// does not update the filter.
  float sweep(const Seed& seed, Direction direction) {
    constexpr float kMostChi2 = 16;
    constexpr float kLooseness = 10, kMomentumChange = 0.5F;  // wide errors, as the seed may mix both particles
    RowFilter filter = start_filter(rows_, hits_, seed, direction, field_, z_offset_);
    filter.drift_is_known = true;
    seed.loosen(filter.state, kLooseness);
    filter.state.covariance(kQOverPt, kQOverPt) += math::square(kMomentumChange * filter.state.q_over_pt);
    filter.assume_momentum(gas_);
    float chi2 = 0;
    for (Index step = 0; step < hits_.size; ++step) {
      const Index k = hits_.place(step, direction);
      const TrackState& state = filter.state;
      Measurement measured;
      const bool is_reached = filter.reach(rows_, hits_[k], measured);
      if (direction == Direction::kOutwards) approaches_[k] = {chi2, state.sin_phi, state.tan_lambda, state.q_over_pt};
      if (!is_reached || !filter.accept(measured, kMostChi2, chi2)) chi2 += kMostChi2;
      if (direction == Direction::kOutwards || k == 0) continue;
      approaches_[k].chi2 += chi2;
      if (!(approaches_[k].chi2 < least_)) continue;
      best_ = k;
      least_ = approaches_[k].chi2;
      beyond_ = {chi2, state.sin_phi, state.tan_lambda, state.q_over_pt};
    }
    return chi2;
  }

  /// Whether the best split changes the momentum more than a single Coulomb scattering in the gas is likely to.
  bool is_hard(float min_kick) const {
    constexpr float kLeastChange = 0.15F;  // the relative change in curvature that marks a daughter emitted backwards
    const Approach before = approaches_[best_];
    const float secant2 = math::fma(before.tan_lambda, before.tan_lambda, 1);
    const float turn = (beyond_.sin_phi - before.sin_phi) / cos_from_sin(before.sin_phi);
    const float angle2 = (turn * turn + math::square(beyond_.tan_lambda - before.tan_lambda) / secant2) / secant2;
    TrackState state{};
    state.tan_lambda = before.tan_lambda;
    state.q_over_pt = (before.q_over_pt + beyond_.q_over_pt) / 2;
    const float p2 = math::square(assumed_momentum(state, field_));
    return angle2 * p2 * p2 > min_kick * min_kick * math::fma(gas_.mass, gas_.mass, p2) ||
           math::abs(beyond_.q_over_pt - before.q_over_pt) > kLeastChange * math::abs(state.q_over_pt);
  }

  const PackedRows& rows_;
  HitSpan hits_;
  const GasModel& gas_;
  float field_, z_offset_;
  Approach* approaches_;
  Index best_ = 0;  ///< the first hit beyond the best split
  float least_ = kAnyChi2;
  Approach beyond_{};  ///< the inward filter's state at that hit
};

}  // namespace twintrack::tpc
