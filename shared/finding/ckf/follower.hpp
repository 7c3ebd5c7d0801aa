// The combinatorial Kalman filter: follows one track from layer to layer, and tries other hits where it goes badly.
#pragma once

#include "shared/finding/ckf/forks.hpp"
#include "shared/finding/ckf/settings.hpp"
#include "shared/finding/overlaps.hpp"

namespace twintrack::ckf {

/// Hits in the order in which a filter meets them.
struct Trail {
  std::array<Index, kMostHits> hits;
  std::array<float, kMostHits> gains;  ///< what each adds to the score
  Index size;
};

struct Followed {
  Trail trail;
  Tally tally;      ///< its score includes the track's end
  TrackState last;  ///< at the last hit
  bool is_capped;   ///< branches or hits were left out for lack of room
};

/// What a follower knows of its event and pass.
struct Surroundings {
  FreeHits free;
  FitModel model;
  FollowSettings settings;
  float usual_pt;  ///< sets the scattering until the hits tell the momentum [GeV]
};

template <class Work>
class Follower {
 public:
  Follower(const Surroundings& around, Index event, Work& work)
      : around_(around),
        event_(event),
        conditions_(around.free.nodes.events[event]),
        work_(work),
        filter_(around.model.field_shape, conditions_.field, around.model.scatterers) {}

  /// Starts from a state near the first of `given`. It takes those hits unasked, and searches from there on.
  [[gnu::always_inline]] void run(const TrackState& start, Direction direction, const std::array<Index, 3>& given,
                                  Followed& best) {
    filter_.state = start;
    filter_.layer = hit(given[0]).layer;
    filter_.head(direction);
    assume_momentum();
    tally_ = {};
    forks_.clear();
    best.tally = {.score = -kAnyChi2, .regret = kAnyChi2};
    best.is_capped = false;
    float above = -1;
    for (Index branches = 1;; ++branches) {
      const bool is_whole = walk(given, above, best.is_capped);
      if (is_whole) offer(best);
      const float too_much = best.tally.regret + kSlack;
      const Fork* const fork = forks_.take_latest(too_much);
      if (fork == nullptr || branches == around_.settings.max_branches || !work_.check_in()) {
        best.is_capped = best.is_capped || fork != nullptr || forks_.least_dropped() < too_much;
        return;
      }
      static_cast<Progress&>(filter_) = fork->progress;
      tally_ = fork->tally;
      last_ = fork->last;
      surface_ = fork->surface;
      above = fork->above;
    }
  }

 private:
  /// A branch is tried if it has less regret at its start than the best one at its end, or so little more.
  static constexpr float kSlack = 1;

  const SensorHit& hit(Index number) const { return around_.free.hits[number]; }
  bool is_inwards() const { return filter_.direction == Direction::kInwards; }

  /// The scattering follows the momentum as far as the hits so far tell it.
  void assume_momentum() {
    const TrackState& state = filter_.state;
    const float usual2 = 1 / math::square(around_.usual_pt), variance = state.covariance(kQOverPt, kQOverPt);
    const float trust = conditions_.field == 0 ? 0 : usual2 / (usual2 + variance);
    const float inverse_pt2 = math::fma(trust, math::square(state.q_over_pt) - usual2, usual2);
    filter_.rates = {around_.model.medium, math::sqrt(state.secant2() / math::max(inverse_pt2, 1e-6F)),
                     around_.model.mass};
  }

  /// Goes on to the end of one branch. It resumes on the present layer if `above` is not negative. False if the branch
  /// has broken down.
  [[gnu::always_inline]] bool walk(const std::array<Index, 3>& given, float above, bool& is_capped) {
    for (;; above = -1) {
      const Index given_hit = tally_.layers < given.size() ? given[tally_.layers] : kNone;
      if (given_hit != kNone) {
        const SensorHit& next = hit(given_hit);
        const Vector2 place = next.plane.centre.transverse();
        const Plane radial{next.plane.centre, place * (1 / place.length())};
        if (tally_.layers > 0 && !filter_.reach(filter_.facing_track(radial), next.layer)) return false;
      } else if (above < 0) {
        surface_ = reach_next_layer(filter_, around_.model);
        if (surface_ == nullptr) return true;
        if (has_hit_on(filter_.layer)) continue;
      }
      if (!work_.spend(kStepsToVisit)) return false;
      if (tally_.size == kMostHits) {
        is_capped = true;
        return true;
      }

      const Index first = tally_.size;
      const Choice choice = choose(given_hit, above);
      const Match& best = choice.matches[0];
      if (tally_.holes > around_.settings.max_holes) return true;
      if (best.hit == kNone) continue;
      const float evidence = evidence_of(best, choice.density), cost = cost_of(best.chi2);
      const float regret_of_hole = tally_.regret + choice.hole_cost + math::max(evidence, 0.0F);
      const Index fork =
          given_hit != kNone ? kNone : forks_.add({filter_, tally_, last_, surface_, kAnyChi2}, regret_of_hole);
      if (!take(best, evidence - cost, first)) return given_hit == kNone;
      tally_.regret += cost - kUsualCost;
      if (choice.may_overlap) take_overlaps(first, choice.density);
      if (fork != kNone) aim_fork(fork, choice.matches, first);

      tally_.score -= around_.settings.hole_cost * static_cast<float>(tally_.holes);
      tally_.gaps = tally_.gaps << 1U | (tally_.holes > 0 ? 1U : 0U);
      tally_.holes = 0;
      ++tally_.layers;
      last_ = filter_.state;
      if (!is_inwards() && tally_.layers >= given.size() && tally_.layers % 2 == 1) assume_momentum();
    }
  }

  struct Choice {
    Matches matches;  ///< the first has no hit if the track passes the layer without one
    float density;    ///< of the free hits there [1/mm^2]
    float hole_cost;
    bool may_overlap;  ///< whether a search for further sensors can find anything
  };

  Crossing crossing_here(float curvature) const {
    const Nodes& nodes = around_.free.nodes;
    return {filter_.state, curvature, nodes.layers[filter_.layer], nodes.largest_errors(event_, filter_.layer), beam()};
  }

  /// Finds the present layer's best hit above a chi2. If a hole is likelier, it crosses the layer.
  [[gnu::always_inline]] Choice choose(Index given_hit, float above) {
    const FollowSettings& settings = around_.settings;
    const float curvature = filter_.curvature();
    const LocalTrack track(filter_.state, curvature);
    const Crossing crossing = crossing_here(curvature);
    const float density = around_.free.density(event_, filter_.layer, crossing.point.v, crossing.radius);
    // The way back finds the overlaps of the seed's layers.
    if (given_hit != kNone) return {{track.match(given_hit, hit(given_hit))}, density, 0, is_inwards()};

    const seeding::LayerModel& layer = around_.free.nodes.layers[filter_.layer];
    const bool needs_hit = crossing.needs_hit(around_.free.nodes, layer);
    const float hole_cost = needs_hit ? settings.hole_cost : 0;
    const auto lost_evidence = [&] { return -math::log(math::kTwoPi * density * crossing.sigma_u * crossing.sigma_v); };
    for (float below = settings.max_chi2;; below = settings.max_kink_chi2) {
      const Matches found = search_layer(around_.free, event_, filter_.layer, track, crossing, above, below, work_,
                                         [](Index /*any*/) { return true; });
      if (found[0].hit != kNone) {
        if (evidence_of(found[0], density) - cost_of(found[0].chi2) < -hole_cost) break;
        return {found, density, hole_cost, found[1].hit != kNone || above >= 0 || below > settings.max_chi2};
      }
      // A kink is looked for only where a hit so far out could still be likelier than a hole.
      if (!needs_hit || below >= settings.max_kink_chi2 || lost_evidence() - cost_of(below) <= -hole_cost) break;
    }
    if (layer.v.holds(crossing.point.v)) filter_.cross(surface_->surface);
    tally_.holes += needs_hit ? 1 : 0;
    tally_.regret += needs_hit ? hole_cost + math::max(lost_evidence(), 0.0F) : 0;
    return {};
  }

  /// Adds the hits of further sensors to the layer's hits from `first`.
  [[gnu::always_inline]] void take_overlaps(Index first, float density) {
    constexpr float kOverlapCost = 1;  // about a third of the crossings meet a further sensor
    for (bool has_more = true; has_more && tally_.size < kMostHits;) {
      const float curvature = filter_.curvature();
      const Matches found =
          search_layer(around_.free, event_, filter_.layer, {filter_.state, curvature}, crossing_here(curvature), -1,
                       around_.settings.max_chi2, work_, [&](Index other) { return is_on_new_sensor(other, first); });
      if (found[0].hit == kNone) return;
      const float gain = evidence_of(found[0], density) - cost_of(found[0].chi2) - kOverlapCost;
      has_more = gain >= 0 && take(found[0], gain, first) && found[1].hit != kNone;
    }
  }

  /// A fork's next choice is the best rival that has not been taken as an overlap, or else a hole.
  void aim_fork(Index fork, const Matches& rivals, Index first) {
    for (Index k = 1; k < rivals.size() && rivals[k].hit != kNone; ++k) {
      bool is_taken = false;
      for (Index i = first; i < tally_.size; ++i) is_taken = is_taken || trail_.hits[i] == rivals[k].hit;
      if (!is_taken) return forks_.offer(fork, rivals[k - 1].chi2, cost_of(rivals[k].chi2) - kUsualCost);
    }
  }

  /// Layers whose depths overlap can come up again after a given hit.
  bool has_hit_on(Index layer) const {
    for (Index i = 0; i < tally_.size; ++i) {
      if (hit(trail_.hits[i]).layer == layer) return true;
    }
    return false;
  }

  /// Two hits of one sensor are those of two particles.
  bool is_on_new_sensor(Index other, Index first) const {
    for (Index i = first; i < tally_.size; ++i) {
      const SensorPlane& taken = hit(trail_.hits[i]).plane;
      if (math::abs(taken.normal().dot(hit(other).plane.centre - taken.centre)) < OverlapSearch::kMinGap) return false;
    }
    return true;
  }

  /// An outlier at this distance tells of a kink at the last hit, where an electron may have radiated too [mm].
  void allow_kink(TrackState& state, float miss) const {
    constexpr float kRadiated = 0.1F, kLeastLever = 1;  // of the momentum, [mm]
    const float lever = math::max(chord_between(last_.position(), state.position()).length(), kLeastLever);
    const float angle = miss / (is_inwards() ? -lever : lever);
    Covariance& c = state.covariance;
    for (const unsigned i : {kY, kZ}) {
      c(i, i) += miss * miss;
      c(i + kSinPhi, i) += miss * angle;
      c(i + kSinPhi, i + kSinPhi) += angle * angle;
    }
    c(kQOverPt, kQOverPt) += math::square(kRadiated * state.q_over_pt);
  }

  /// Filters the hit, crosses its sensor, and lists it among the layer's hits from `first`.
  bool take(const Match& match, float gain, Index first) {
    const SensorHit& taken = hit(match.hit);
    TrackState state = filter_.state;
    if (match.chi2 > around_.settings.max_chi2 && tally_.layers > 0 && tally_.size == first) {
      allow_kink(state, (taken.plane.centre - state.position() - state.tangent() * match.path).length());
    }
    if (!propagate(state, math::fma(match.path, cos_from_sin(state.sin_phi), state.x), filter_.local_field()))
      return false;
    const SensorFrame frame(state, taken.plane);
    const Measurement measured{0, 0, taken.errors.u, taken.errors.v};
    if (!update(state, measured, Innovation(state, measured))) return false;
    frame.leave(state);
    filter_.state = state;
    filter_.cross(around_.model.layers[taken.layer].x_over_x0, taken.plane.normal());

    const Vector3f onwards = state.tangent() * (is_inwards() ? -1 : 1);
    Index place = tally_.size++;
    for (; place > first && onwards.dot(taken.plane.centre - hit(trail_.hits[place - 1]).plane.centre) < 0; --place) {
      trail_.hits[place] = trail_.hits[place - 1];
      trail_.gains[place] = trail_.gains[place - 1];
    }
    trail_.hits[place] = match.hit;
    trail_.gains[place] = gain;
    tally_.score += gain;
    return true;
  }

  /// Ends the branch, and keeps it if it is the best so far.
  void offer(Followed& best) {
    Tally ended = tally_;
    const float holes = around_.settings.hole_cost * static_cast<float>(ended.holes);
    if (is_inwards()) {
      const auto [gain, regret] = judge_origin(filter_, beam(), holes);
      ended.score += gain;
      ended.regret += regret;
    } else {
      ended.score -= math::min(holes, kStopCost);
    }
    const float least_regret = math::min(ended.regret, best.tally.regret);
    if (ended.score > best.tally.score) {
      for (Index i = 0; i < ended.size; ++i) best.trail.hits[i] = trail_.hits[i], best.trail.gains[i] = trail_.gains[i];
      best.trail.size = ended.size;
      best.tally = ended;
      best.last = last_;
    }
    best.tally.regret = least_regret;
  }

  Vector2 beam() const { return {conditions_.beam_x, conditions_.beam_y}; }

  const Surroundings& around_;
  Index event_;
  const seeding::EventModel& conditions_;
  Work& work_;
  Propagator filter_;
  const Scatterer* surface_ = nullptr;  ///< on which the filter stands
  TrackState last_{};
  Tally tally_;
  Trail trail_;
  Forks forks_;
};

}  // namespace twintrack::ckf
