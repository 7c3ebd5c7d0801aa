// Follows a seed inwards with a Kalman filter, through holes and one hard scatter, and keeps its likeliest branch.
// It works in steps that are alike for every track, so that a GPU's neighbouring threads can take them together.
#pragma once

#include <array>
#include <bit>
#include <utility>

#include "shared/finding/its/fit/resolve_ambiguities.hpp"
#include "shared/finding/its/follower/find_seeds.hpp"

namespace twintrack::its {

struct Followed {
  Road road;
  FollowNotes notes;
  float odds;  ///< the logarithm of the odds that the hits are a track, and not aligned by chance
  float chi2_per_ndf;
  bool is_heavy;  ///< the track was found with the proton's mass
};

template <class Work>
class Follower {
 public:
  struct Tables;

  /// `best` is replaced by any branch with better odds.
  Follower(const Surroundings& around, const TripletSeed& seed, Followed& best, Tables& tables, Work& work)
      : around_(around),
        clusters_(around.clusters),
        settings_(around.cuts.settings),
        seed_(seed),
        best_(best),
        work_(work),
        frame_(clusters_.frames[clusters_.frame[seed.clusters[2]]]),
        beam_{frame_.beam_x, frame_.beam_y},
        vertices_(around.vertices_during(seed.clusters[2])),
        filter_(around.model.field_shape, frame_.field, around.model.scatterers),
        start_(tables.start),
        trail_(tables.trail),
        most_gain_(tables.most_gain),
        forks_(tables.forks),
        top_(clusters_.layer[seed.clusters[2]]) {
    const FitClusters hits{clusters_, seed.clusters.data(), 3};
    const SiliconPath<FitClusters, SensorDetail::kSearch> path(hits, around.model, frame_.field, settings_.usual_pt());
    Propagator start = path.start(Direction::kInwards);
    path.restart(start, Direction::kInwards);
    start_ = start;
    seed_momentum_ = path.momentum();
  }

  float seed_momentum() const { return seed_momentum_; }

  /// Starts a search for a particle of this mass [GeV]. `rarity` is -ln of that species' prior probability.
  void start(float mass, float rarity) {
    mass_ = mass;
    ratio_ = scattering_rate(seed_momentum_, mass) / scattering_rate(seed_momentum_, around_.model.mass);
    static_cast<Progress&>(filter_) = start_;
    filter_.rates = {around_.model.medium, seed_momentum_, mass};
    const float stop = seed_.missed_outside > 0 ? kStopCost : 0;
    tally_ = {.odds = seed_.evidence - rarity - stop, .time = clusters_.common_time(seed_.clusters.data(), 3)};
    branches_ = 0;
    for (float& gain : most_gain_) gain = kAnyChi2;
    layer_ = top_;
    has_arrived_ = true;
  }

  bool is_done() const { return layer_ > top_; }

  /// Takes one step of a depth-first search. Each layer has a fork, which lists its candidate hits; on the seed's
  /// layers it has only the seed's hit. A step opens at most one fork, takes one of its choices or a hole, and moves on
  /// by one layer.
  template <class Lockstep>
  [[gnu::always_inline]] void step(const Lockstep& neighbours) {
    if (std::exchange(has_arrived_, false)) open_fork(layer_);
    neighbours.wait();
    if (!is_done() && !work_.check_in()) layer_ = kNone;
    Way way = Way::kNone;
    while (!is_done() && (way = next_way(layer_)) == Way::kNone) ++layer_;
    if (way != Way::kNone) static_cast<Progress&>(filter_) = forks_[layer_].arrived;
    neighbours.wait();
    if (way == Way::kHit && !take_hit(layer_)) way = Way::kNone;
    neighbours.wait();
    if (way == Way::kNone) return;
    const Layer& described = clusters_.layers[layer_];
    if (way == Way::kHit || math::abs(filter_.state.z) < described.half_length)
      filter_.cross({.x_over_x0 = described.x_over_x0});
    has_arrived_ = layer_ > 0 && reach(layer_ - 1);
    if (has_arrived_) --layer_;
  }

 private:
  static constexpr Index kMostChoices = 6;
  /// The cost of a kink, as -ln(probability). A few hadrons in a thousand scatter elastically on a nucleus in a layer.
  static constexpr float kKinkCost = 6;
  /// The momentum that such a scatter typically transfers in each direction across the track [GeV].
  static constexpr float kKinkMomentum = 0.05F;

  /// No kink is sought below this momentum, where decays are the commoner cause of one [GeV].
  static constexpr float kSlowestKinked = 0.25F;

  /// Each hit's log odds are lowered by this much, as a wrong hit does more harm than a missing one.
  static constexpr float kCaution = 2.2F;

  /// The running totals of one branch.
  struct Tally {
    float odds;  ///< the log odds, without the term for the origin
    Interval time;
    float prospect = 0;  ///< the log odds with the origin, as the hits so far estimate it
    float chi2 = 0;
    HitChi2 spread{};
    Index size = 0, holes = 0;
    Kink kink{};
    float since_hit = 0;  ///< the transverse path from the last hit, negative as it runs inwards [mm]
  };

  struct Choice {
    float prospect = -kAnyChi2;
    Index cluster = kNone;
    bool is_kinked = false;
  };

  struct Fork {
    Progress arrived;
    Tally tally;
    std::array<Choice, kMostChoices> choices;  ///< the candidate hits, the best first
    Index next;                                ///< the next choice to take; the hole comes after all the hits
    float density;                             ///< the density of unrelated hits [1/mm^2]
    bool needs_hit, may_skip;
    float left_out;  ///< the best prospect among the hits for which `choices` had no room
  };

 public:
  /// The follower's arrays. They are large or indexed at run time, so they are kept outside the follower, which can
  /// then stay in a GPU's registers.
  struct Tables {
    Progress start;
    std::array<Index, kMaxLayers> trail;  ///< the branch's clusters, from the outside in
    /// The most that a hit on each layer can add to the odds; kAnyChi2 until a branch gets there.
    std::array<float, kMaxLayers> most_gain;
    std::array<Fork, kMaxLayers> forks;
  };

 private:
  enum class Way { kNone, kHit, kHole };

  /// The result of adding a hit to a branch on trial.
  struct Trial {
    TrackState state;
    Tally tally;
    Approach approach{};
  };

  bool reach(Index layer) {
    constexpr float kMostSin = 0.95F;
    const float curvature = filter_.curvature(), radius = clusters_.layers[layer].radius;
    if (tally_.size + layer + 1 < kMinHits ||
        !(math::abs(sin_on_cylinder(filter_.state, curvature, radius)) < kMostSin))
      return false;
    const float path = path_to_cylinder(filter_.state, curvature, radius);
    tally_.since_hit += path;
    return work_.spend(4 * kStepsToVisit) && filter_.reach(filter_.ahead(path), layer);
  }

  /// Returns a window that contains the hits within `sigmas` standard deviations of the track. The state must lie on a
  /// plane perpendicular to the track.
  GridWindow window_of(const TrackState& state, Index index, float sigmas) const {
    constexpr float kLeastCos = 0.3F;
    const Layer& layer = clusters_.layers[index];
    const HitErrors errors = clusters_.largest_errors(frame_.event, index);
    const Vector2 place = chord_between(beam_, state.position());
    const float radius = place.length(), sin = math::abs(place.cross(state.heading())) / radius;
    const float over_cos = 1 / math::max(cos_from_sin(math::min(sin, 1.0F)), kLeastCos);
    const float depth = math::max(layer.max_radius - layer.radius, layer.radius - layer.min_radius) * over_cos;
    const Covariance& c = state.covariance;
    const auto miss = [&](unsigned i, float of_hit) {
      return sigmas * math::fma(depth, math::sqrt(c(i + kSinPhi, i + kSinPhi)), math::sqrt(c(i, i) + of_hit));
    };
    const float aside =
        (miss(kY, errors.u) + depth * depth * (math::abs(filter_.curvature()) + sin / radius)) * over_cos;
    const float half_height = math::fma(math::abs(state.tan_lambda), math::fma(aside, sin, depth), miss(kZ, errors.v));
    return {math::atan2(place.y, place.x), math::fma(depth, sin, aside) / math::max(radius - depth, 0.5F * radius),
            state.z - half_height, state.z + half_height};
  }

  /// Returns the logarithm of the peak probability density of a state's prediction over the `density` of unrelated
  /// hits. It is the most that a hit there can add to the odds.
  float sharpness(const TrackState& state, Index layer, float density) const {
    const HitErrors errors = clusters_.largest_errors(frame_.event, layer);
    const float area2 = (state.covariance(kY, kY) + errors.u) * (state.covariance(kZ, kZ) + errors.v);
    return -0.5F * math::log(math::square(math::kTwoPi * density) * area2);
  }

  void open_fork(Index layer) {
    Fork& fork = forks_[layer];
    fork = {filter_, tally_, {}, 0, 0, true, true, -kAnyChi2};
    const GridWindow near = window_of(filter_.state, layer, 2);
    const float half_length = clusters_.layers[layer].half_length;
    fork.needs_hit = !frame_.excuses(layer) && near.min_v > -half_length && near.max_v < half_length &&
                     !around_.topology.has_dead_area(clusters_, layer, near);
    if (tally_.size < 3) {
      const Index given = seed_.clusters[2 - tally_.size];
      if (clusters_.layer[given] == layer) fork.choices[0] = {kAnyChi2, given, false}, fork.may_skip = false;
      return;
    }

    const Index anchor = seed_.clusters[2];
    const Range frames = clusters_.nearest(clusters_.frame[anchor], clusters_.layer[anchor], layer);
    for (const Index frame : metered(frames, work_)) {
      if (frames.size() == 1 || tally_.time.overlaps(clusters_.interval(frame, layer)))
        fork.density += around_.density(frame, layer, {near.phi, filter_.state.z});
    }
    if (fork.density == 0) return;
    const float of_free_hits =
        std::exchange(fork.density, around_.with_relatives(fork.density, layer, seed_.relatives));
    const float gain = math::max(sharpness(filter_.state, layer, fork.density), 0.0F);
    most_gain_[layer] = most_gain_[layer] == kAnyChi2 ? gain : math::max(most_gain_[layer], gain);

    for (Index kinks = 0; kinks <= 1; ++kinks) {
      const bool is_kinked = kinks == 1;
      // A kink is sought only where no good hit lies on the unkinked path, and where unrelated hits would not swamp the
      // right one.
      constexpr float kLeastSharpness = -1;
      // Inside its kink a track points to its vertex again, which raises its log odds by up to this much.
      constexpr float kRegainedOrigin = 12;
      TrackState state = fork.arrived.state;
      if (is_kinked) {
        if (tally_.kink.cluster != kNone || ratio_ != 1 || seed_momentum_ < kSlowestKinked) break;
        if (fork.choices[0].prospect > tally_.prospect + gain - 4) break;
        allow_kink(state, tally_.since_hit);
        if (!has_hope(tally_.prospect - kKinkCost + sharpness(state, layer, fork.density) + kRegainedOrigin, layer))
          break;
        if (sharpness(state, layer, of_free_hits) < kLeastSharpness) break;
      }
      const GridWindow window = window_of(state, layer, math::sqrt(settings_.max_hit_chi2));
      for (Index frame = frames.first; frame < frames.last; ++frame) {
        if (!tally_.time.overlaps(clusters_.interval(frame, layer))) continue;
        clusters_.search(Use::kFree, clusters_.slice(frame, layer), window, work_, [&](Index cluster) {
          Trial trial;
          if (!is_near(state, cluster)) return;
          ++trials_;
          if (!try_hit(fork, cluster, is_kinked, trial)) return;
          Choice choice{trial.tally.prospect, cluster, is_kinked};
          for (Choice& place : fork.choices) {
            if (choice.prospect > place.prospect) std::swap(choice, place);
          }
          fork.left_out = math::max(fork.left_out, choice.prospect);
        });
      }
    }
  }

  /// Applies a quick chi2 cut, which spares most hits in a window the full Kalman update.
  bool is_near(const TrackState& state, Index cluster) const {
    constexpr float kSlack = 1.2F;
    const Vector3f step = clusters_.points[cluster].position() - state.position();
    const float s = state.heading().dot(step.transverse());
    const HitErrors errors = clusters_.errors(cluster, clusters_.layer[cluster]);
    const Covariance& c = state.covariance;
    const auto chi2_on = [&](unsigned i, float miss, float of_hit) {
      return miss * miss / (c(i, i) + s * (2 * c(i + kSinPhi, i) + s * c(i + kSinPhi, i + kSinPhi)) + of_hit);
    };
    const float aside = state.heading().cross(step.transverse()) - 0.5F * filter_.curvature() * s * s;
    return chi2_on(kY, aside, errors.u) + chi2_on(kZ, step.z - s * state.tan_lambda, errors.v) <
           kSlack * settings_.max_hit_chi2;
  }

  /// Widens a state's covariance for a hard scatter that lies `path` before it, and returns the variance of the
  /// scattering angle.
  float allow_kink(TrackState& state, float path) const {
    constexpr float kLeastAngle = 0.03F, kMostAngle = 0.1F;
    const float secant2 = state.secant2();
    const float angle =
        math::clamp(kKinkMomentum * math::abs(state.q_over_pt) / math::sqrt(secant2), kLeastAngle, kMostAngle);
    Covariance& c = state.covariance;
    for (const unsigned i : {kY, kZ}) {
      const float variance = angle * angle * (i == kY ? secant2 : secant2 * secant2);
      c(i, i) += variance * path * path;
      c(i + kSinPhi, i) += variance * path;
      c(i + kSinPhi, i + kSinPhi) += variance;
    }
    // The scatter keeps the total momentum, so pT changes with the dip.
    const float q_tan = state.q_over_pt * state.tan_lambda, with_dip = angle * angle * secant2 * q_tan;
    c(kQOverPt, kZ) += with_dip * path;
    c(kQOverPt, kTanLambda) += with_dip;
    c(kQOverPt, kQOverPt) += math::square(angle * q_tan);
    return angle * angle;
  }

  bool try_hit(const Fork& fork, Index cluster, bool is_kinked, Trial& trial) {
    TrackState& state = trial.state = fork.arrived.state;
    Tally& tally = trial.tally = fork.tally;
    if (is_kinked) {
      tally.kink = {trail_[tally.size - 1], allow_kink(state, tally.since_hit)};
      tally.odds -= kKinkCost;
    }
    const Cluster point = clusters_.points[cluster];
    const Index layer = clusters_.layer[cluster];
    const Vector2 place{point.x, point.y};
    const float field = filter_.local_field();
    if (!propagate(state, state.axis().dot(place), field)) return false;
    const HitErrors errors = clusters_.errors(cluster, layer);
    const Measurement hit{state.axis().cross(place), point.z, errors.u, errors.v};
    const Innovation innovation(state, hit);
    const float chi2 = innovation.chi2();
    if (!(chi2 <= settings_.max_hit_chi2) || !update(state, hit, innovation)) return false;

    tally.chi2 += chi2;
    tally.spread.add(chi2);
    tally.since_hit = 0;
    tally.time = tally.time.common(clusters_.interval(cluster));
    // The first two hits add nothing to the odds, and the third only its kink in dip: the seed's evidence has the rest.
    if (++tally.size < 3) return true;
    tally.odds -=
        cost_of(chi2) + (tally.size == 3 ? 0.5F * math::log(math::kTwoPi / innovation.weight_zz)
                                         : kCaution + 0.5F * math::log(math::square(math::kTwoPi * fork.density) *
                                                                       innovation.determinant));
    trial.approach = approach_of(state, field, layer, fork.arrived.rates);
    tally.prospect = tally.odds + origin_of(trial.approach, layer).log_density(0);
    return work_.spend(2 * kStepsToVisit + kStepsToTest * vertices_.size());
  }

  /// Extrapolates to the closest approach to the beam, from a state that has not yet crossed its layer's material.
  Approach approach_of(const TrackState& state, float field, Index layer, const MaterialRates& rates) const {
    float s = 0;
    Approach approach = Approach::from(state.position(), state.heading(), curvature_of(state.q_over_pt, field),
                                       state.tan_lambda, beam_, s);
    const Covariance& c = state.covariance;
    const float secant2 = state.secant2(), bend = 0.5F * s * s * curvature_of(1, field);
    const float inside = around_.cuts.layers[layer].pointing * math::square(clusters_.layers[layer].radius) *
                         around_.scattering_scale(rates.scattering, secant2) * secant2;
    const auto along = [&](unsigned i) { return c(i, kY) + s * c(i, kSinPhi) + bend * c(i, kQOverPt); };
    approach.d0_variance = inside + math::max(along(kY) + s * along(kSinPhi) + bend * along(kQOverPt), c(kY, kY));
    approach.z0_variance =
        inside * secant2 +
        math::max(c(kZ, kZ) + s * (2 * c(kTanLambda, kZ) + s * c(kTanLambda, kTanLambda)), c(kZ, kZ));
    return approach;
  }

  TrackOrigin origin_of(const Approach& approach, Index layer) const {
    return {around_, vertices_, beam_, approach, clusters_.layers[layer].radius};
  }

  /// Returns whether hits on the layers inside this one could raise a branch's prospect above the best odds so far.
  bool has_hope(float prospect, Index layer) const {
    constexpr float kSharperOrigin = 5, kHopeless = 7;
    if (prospect < around_.min_odds - kHopeless) return false;
    for (Index inner = 0; inner < layer; ++inner) prospect += most_gain_[inner];
    return prospect + kSharperOrigin > best_.odds;
  }

  /// Chooses a fork's next hit. Once its hits are used up, it charges the branch for a hole and takes that, if allowed.
  Way next_way(Index layer) {
    Fork& fork = forks_[layer];
    while (fork.next < kMostChoices) {
      const Choice& choice = fork.choices[fork.next++];
      if (choice.cluster != kNone && has_hope(choice.prospect, layer) && (fork.next == 1 || may_branch()))
        return Way::kHit;
    }
    if (fork.next++ > kMostChoices) return Way::kNone;
    // A hit that found no room caps the search only if it was nearly as good as the best of its fork.
    if (fork.left_out > fork.choices[0].prospect - 2 && has_hope(fork.left_out, layer)) best_.notes.is_capped = true;
    if (!fork.may_skip) return Way::kNone;
    tally_ = fork.tally;
    if (fork.needs_hit) {
      if (!around_.topology.allows_hole(layer, seed_.missed_outside + tally_.holes++)) return Way::kNone;
      tally_.odds -= kHoleCost;
      tally_.prospect -= kHoleCost;
    }
    return tally_.size < 3 || has_hope(tally_.prospect, layer) ? Way::kHole : Way::kNone;
  }

  /// Takes the hit that `next_way` has chosen.
  bool take_hit(Index layer) {
    const Fork& fork = forks_[layer];
    const Choice choice = fork.choices[fork.next - 1];
    Trial trial;
    if (!try_hit(fork, choice.cluster, choice.is_kinked, trial)) return false;
    trail_[fork.tally.size] = choice.cluster;
    tally_ = trial.tally;
    filter_.state = trial.state;
    if (tally_.size >= kMinHits) offer(trial.approach, layer);
    if (tally_.size >= 3) assume_momentum();
    return true;
  }

  bool may_branch() {
    // In a jet, each branch meets many hits that fit, so the number of trial updates is limited too.
    constexpr Index kTrialsPerBranch = 8;
    if (++branches_ <= settings_.max_branches && trials_ <= kTrialsPerBranch * settings_.max_branches) return true;
    best_.notes.is_capped = true;
    return false;
  }

  void assume_momentum() {
    const TrackState& state = filter_.state;
    if (frame_.field == 0) return;
    const float pt = around_.likely_pt(
        state.q_over_pt, math::max(state.covariance(kQOverPt, kQOverPt) - math::square(0.3F * state.q_over_pt), 0.0F));
    filter_.rates = {around_.model.medium, pt * math::sqrt(state.secant2()), mass_};
  }

  /// Returns whether a decay in flight would explain the branch as well as one track does. Its hits would then be those
  /// of two particles.
  bool may_be_decay(const TrackOrigin& origin, Index missed) const {
    constexpr float kLeastHeavyOdds = 4;
    // The faster a particle, the less likely it is to decay.
    const float max_chi2_per_ndf = 1.1F + 0.9F * math::min(seed_momentum_ / 1.5F, 1.0F);
    const auto ndf = static_cast<float>(2 * tally_.size - 5);
    // A hard scatter lies on a layer and keeps the momentum. Only a primary has enough constraints to show that.
    if (tally_.kink.cluster != kNone) return missed > 0 || tally_.chi2 + origin.chi2() > max_chi2_per_ndf * ndf;
    // A heavy particle must be clearly likelier than the fit's mass hypothesis, even without its two worst consecutive
    // hits.
    const float rest = ndf - 4;
    if (rest <= 0 || ratio_ == 1) return false;
    return (tally_.chi2 - tally_.spread.worst_pair) * (ratio_ - 1) - rest * math::log(ratio_) < kLeastHeavyOdds;
  }

  /// Keeps the branch as it stands, if it is the best so far.
  void offer(const Approach& approach, Index layer) {
    const auto missed = static_cast<Index>(std::popcount(~Index{frame_.excused_layers} & ((1U << layer) - 1)));
    const TrackOrigin origin = origin_of(approach, layer);
    const float odds = tally_.odds + origin.log_density(missed);
    const float chi2_per_ndf = tally_.chi2 / static_cast<float>(2 * tally_.size - 5);
    if (!(odds > best_.odds && chi2_per_ndf <= settings_.max_chi2_per_ndf) ||
        missed + tally_.holes + seed_.missed_outside > settings_.max_missing)
      return;
    if (may_be_decay(origin, missed)) return;
    const float sigmas = settings_.window, z_margin = sigmas * math::sqrt(approach.z0_variance);
    if (math::abs(approach.d0) > math::fma(sigmas, math::sqrt(approach.d0_variance), settings_.vertex_tolerance))
      return;
    if (!around_.has_vertices &&
        (approach.z0 < around_.beam_line.min_z - z_margin || approach.z0 > around_.beam_line.max_z + z_margin))
      return;
    if (around_.is_off(clusters_.frame_holding(tally_.time, trail_[0], kVertexLayer))) return;

    for (Index k = 0; k < tally_.size; ++k) best_.road.clusters[k] = trail_[tally_.size - 1 - k];
    best_.road.size = tally_.size;
    best_.road.vertex = origin.vertex();
    best_.notes.kink = tally_.kink;
    best_.odds = odds;
    best_.is_heavy = ratio_ != 1;
    best_.chi2_per_ndf = chi2_per_ndf;
  }

  const Surroundings& around_;
  const Clusters& clusters_;
  const PassSettings& settings_;
  const TripletSeed& seed_;
  Followed& best_;
  Work& work_;
  const ReadoutFrame& frame_;
  Vector2 beam_;
  Range vertices_;
  Propagator filter_;
  Progress& start_;
  std::array<Index, kMaxLayers>& trail_;
  std::array<float, kMaxLayers>& most_gain_;
  std::array<Fork, kMaxLayers>& forks_;
  Index top_;                       ///< the layer of the seed's outermost hit
  Index layer_ = kNone;             ///< the layer of the current fork
  bool has_arrived_ = false;        ///< the filter has reached that layer, but its fork is not open yet
  float seed_momentum_, mass_ = 0;  ///< [GeV]
  float ratio_ = 1;                 ///< the scattering variance over that of the fit's mass hypothesis
  Tally tally_{};
  Index branches_ = 0, trials_ = 0;
};

}  // namespace twintrack::its
