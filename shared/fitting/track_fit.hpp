// The Kalman fit and smoother from which every published track comes. docs/fit.md describes it.
#pragma once

#include <type_traits>

#include "shared/event/track_row.hpp"
#include "shared/fitting/kalman.hpp"

namespace twintrack {

inline constexpr float kAnyChi2 = 1e30F;

/// The prediction of a hit's two coordinates from the hits on one side of it [mm, mm^2].
struct alignas(16) Prediction {
  float y, z;
  float y_variance, z_variance;  ///< a negative y_variance marks a dropped hit

  static Prediction unknown() { return {0, 0, kUnmeasured, kUnmeasured}; }
  bool is_dropped() const { return y_variance < 0; }

  /// Returns a hit's chi2 against all other hits, that is, against the weighted mean of this prediction and the one
  /// from the other side.
  float smoothed_chi2(const TrackState& other, const Measurement& hit) const {
    const auto on_axis = [&](float value, float variance, float a, float a_variance, float b, float b_variance) {
      const float share = a_variance / (a_variance + b_variance);
      return math::square(value - math::fma(share, b - a, a)) / math::fma(share, b_variance, variance);
    };
    return on_axis(hit.y, hit.y_variance, other.y, other.covariance(kY, kY), y, y_variance) +
           on_axis(hit.z, hit.z_variance, other.z, other.covariance(kZ, kZ), z, z_variance);
  }

  /// The chi2 between this and the prediction from the other side.
  float mismatch(const TrackState& other) const {
    return math::square(y - other.y) / (y_variance + other.covariance(kY, kY)) +
           math::square(z - other.z) / (z_variance + other.covariance(kZ, kZ));
  }
};

/// On a track with few hits, a wrong hit also gives its neighbours a large chi2. It is told apart from them by the chi2
/// that the rest of the track has without it, so each prediction keeps its part of that chi2.
struct SiliconPrediction : Prediction {
  float chi2_before;  ///< the chi2 of the hits that gave the prediction
};

struct Fit {
  TrackState inner, outer;  ///< the states at the first and the last fitted hit, outside their material
  float chi2;
  std::int32_t ndf;
  Index hit_count;  ///< the number of fitted hits
  Index flags;      ///< bits of TrackFlag
};

/// Fits a track by filtering inwards and outwards. Each pass ends with the smoothed state at one end, and the two
/// predictions of a hit together tell whether it is an outlier.
///
/// A `Path` has the track's hits, from the inside out, and takes its `Filter` from one to the next:
/// - `start(direction)` gives a filter with the seed's parameters, and `restart(filter, direction)` loosens it;
/// - `visit(filter, i, add)` moves to hit i, and calls `add(state, measurement)` with the state's position in the
///   measurement's coordinates. It returns false if it cannot get there, or if `add` does;
/// - `kHasManyHits` says that there are hits to spare. An outlier is then dropped as soon as it is seen, and so is
///   a hit that cannot be reached. Otherwise only the worst is dropped, and the fit repeated.
template <class Path>
class TrackFit {
 public:
  using Seen = std::conditional_t<Path::kHasManyHits, Prediction, SiliconPrediction>;

  /// `seen` has room for a prediction of each hit. It may be null for a single pass. `first` is the direction of the
  /// first pass, which starts from the seed and so should meet precise hits first.
  TrackFit(const Path& path, Seen* seen, Direction first = Direction::kInwards)
      : path_(path), seen_(seen), first_(first), filter(path.start(first)) {}

  struct Pass {
    float chi2 = 0;
    Index hits = 0, coordinates = 0;
    bool is_broken = false;
  };

  /// Filters each hit that `accepts(i, state, measurement, innovation)`, and ends at the last of them.
  template <class Accepts>
  [[gnu::always_inline]] Pass sweep(Direction direction, bool skips_dropped, Accepts accepts) {
    Pass pass;
    path_.restart(filter, direction);
    for (Index step = 0; step < path_.size() && !pass.is_broken; ++step) {
      const Index i = direction == Direction::kOutwards ? step : path_.size() - 1 - step;
      if (skips_dropped && seen_[i].is_dropped()) continue;
      const auto add = [&](TrackState& state, const Measurement& hit) {
        const Innovation innovation(state, hit);
        if (!accepts(i, state, hit, innovation) || !update(state, hit, innovation)) return false;
        pass.chi2 += innovation.chi2();
        pass.coordinates += hit.z_variance < kUnmeasured ? 2 : 1;
        ++pass.hits;
        return true;
      };
      if constexpr (Path::kHasManyHits) {
        auto trial = filter;
        if (direction == first_) seen_[i] = Prediction::unknown();
        if (path_.visit(trial, i, add)) {
          filter = trial;
        } else if (skips_dropped) {
          seen_[i].y_variance = -1;
        }
      } else {
        pass.is_broken = !path_.visit(filter, i, add);
      }
    }
    return pass;
  }

  /// The inward pass alone, which gives no outer state and drops no hit.
  Fit run_inwards() {
    const Pass pass = sweep(Direction::kInwards, false, [](auto&&...) { return true; });
    return finish(pass, filter.state, filter.state);
  }

  /// Runs the whole fit, and drops hits whose smoothed chi2 exceeds `max_chi2`. On a path with few hits, the worst one
  /// is dropped only if `is_outlier(its chi2, the pass that found it)` agrees.
  template <class IsOutlier>
  Fit run(float max_chi2, IsOutlier is_outlier) {
    constexpr Index kMostPasses = Path::kHasManyHits ? 3 : 8;
    constexpr float kGross = 3;  // with many hits, the first pass already skips those beyond this multiple of the cut
    Pass inwards;
    TrackState inner{}, outer{};
    for (Index number = 0; number < kMostPasses; ++number) {
      const bool returns = number % 2 == 1;
      const Direction direction =
          returns == (first_ == Direction::kInwards) ? Direction::kOutwards : Direction::kInwards;
      Index worst = kNone;
      float worst_chi2 = 0, least_rest = kAnyChi2, chi2_before = 0;
      const auto judge = [&](Index i, const TrackState& state, const Measurement& hit, const Innovation& innovation) {
        const Prediction own{state.y, state.z, math::abs(state.covariance(kY, kY)), state.covariance(kZ, kZ)};
        if constexpr (Path::kHasManyHits) {
          if (returns) return seen_[i].smoothed_chi2(state, hit) <= max_chi2;
          seen_[i] = own;
          return number > 0 || innovation.chi2() <= kGross * max_chi2;
        } else {
          if (!returns) {
            seen_[i] = {own, chi2_before};
          } else if (const float chi2 = seen_[i].smoothed_chi2(state, hit); chi2 > max_chi2) {
            const float rest = chi2_before + seen_[i].mismatch(state) + seen_[i].chi2_before;
            if (rest < least_rest) worst = i, worst_chi2 = chi2, least_rest = rest;
          }
          chi2_before += innovation.chi2();
          return true;
        }
      };
      const Pass pass = sweep(direction, number > 0, judge);
      if (pass.is_broken) return finish(pass, inner, outer);
      if (direction == Direction::kInwards) {
        inwards = pass;
        inner = filter.state;
      } else {
        outer = filter.state;
      }
      if (!returns) continue;
      if (worst != kNone && number + 1 < kMostPasses && is_outlier(worst_chi2, pass)) {
        seen_[worst].y_variance = -1;
      } else if (!Path::kHasManyHits || (pass.hits == path_.size() && inwards.hits == path_.size())) {
        break;
      }
    }
    return finish(inwards, inner, outer);
  }

  std::int32_t ndf_of(const Pass& pass) const {
    return static_cast<std::int32_t>(pass.coordinates) - path_.parameters();
  }

 private:
  Fit finish(const Pass& pass, const TrackState& inner, const TrackState& outer) const {
    if (!pass.is_broken && ndf_of(pass) >= 0 && math::is_finite(pass.chi2) && is_sound(inner) && is_sound(outer)) {
      return {inner, outer, pass.chi2, ndf_of(pass), pass.hits, pass.hits < path_.size() ? Index{kHasOutliers} : 0};
    }
    return {rough_state(Direction::kOutwards), rough_state(Direction::kInwards), 0, 0, pass.hits, kFitFailed};
  }

  /// Returns the seed's state at one end, or zeros if the hits give no valid seed.
  TrackState rough_state(Direction direction) const {
    auto rough = path_.start(direction);
    path_.restart(rough, direction);
    return is_sound(rough.state) ? rough.state : TrackState{{1, 0}, 0, 0, 0, 0, 0, 0, {}};
  }

  const Path& path_;
  Seen* seen_;
  Direction first_;

 public:
  typename Path::Filter filter;
};

}  // namespace twintrack
