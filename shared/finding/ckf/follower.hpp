// The combinatorial Kalman filter: follows one track from layer to layer, and tries other hits where it goes badly.
#pragma once

#include "shared/finding/ckf/hit_search.hpp"
#include "shared/finding/ckf/settings.hpp"
#include "shared/finding/overlaps.hpp"

namespace twintrack::ckf {

/// Hits in the order in which a filter meets them.
struct Trail {
  std::array<Index, kMostHits> hits;
  std::array<float, kMostHits> gains;  ///< what each adds to the score
  Index size;
};

/// The accounts of one way through the layers. A score is the logarithm of the likelihood of the hits as a track, over
/// that as chance hits.
struct Tally {
  Index size = 0, layers = 0;
  float score = 0;   ///< up to the last hit
  float regret = 0;  ///< how far the likelihood falls short of a usual track's
  Index holes = 0;   ///< since the last hit
  Index gaps = 0;    ///< a bit for each layer with a hit, the latest lowest: whether a hole lies before it
  float chi2 = 0;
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
    fork_regrets_.fill(kAnyChi2);
    least_dropped_ = kAnyChi2;
    best.tally = {.score = -kAnyChi2, .regret = kAnyChi2};
    best.is_capped = false;
    float above = -1;
    for (Index branches = 1;; ++branches) {
      const bool is_whole = walk(given, above, best.is_capped);
      if (is_whole) offer(best);
      const Index latest = latest_fork(best.tally.regret + kSlack);
      if (latest == kNone || branches == around_.settings.max_branches || !work_.check_in()) {
        best.is_capped = best.is_capped || latest != kNone || least_dropped_ < best.tally.regret + kSlack;
        return;
      }
      fork_regrets_[latest] = kAnyChi2;
      const Fork& fork = forks_[latest];
      static_cast<Progress&>(filter_) = fork.progress;
      tally_ = fork.tally;
      last_ = fork.last;
      surface_ = fork.surface;
      above = fork.above;
    }
  }

 private:
  /// A branch is tried if it has less regret at its start than the best one at its end, or so little more.
  static constexpr float kSlack = 1;
  /// The logarithm of the odds against a track that ends, or starts, inside the detector.
  static constexpr float kStopCost = 3;
  static constexpr Index kMostForks = 8;

  /// A layer to come back to, for its next best hit or for none.
  struct Fork {
    Progress progress;
    Tally tally;
    TrackState last;
    const Scatterer* surface;
    float above;  ///< the chi2 of the hit that has been tried
  };

  /// Later forks come first, as going back to an earlier one overwrites their hits. Those with `too_much` regret are
  /// given up. kNone if none is left.
  Index latest_fork(float too_much) {
    Index latest = kNone;
    for (Index i = 0; i < forks_.size(); ++i) {
      if (!(fork_regrets_[i] < math::min(too_much, kAnyChi2)))
        fork_regrets_[i] = kAnyChi2;
      else if (latest == kNone || forks_[i].tally.size > forks_[latest].tally.size)
        latest = i;
    }
    return latest;
  }

  /// A place for a new fork: a free one, or that of the least promising.
  Index vacate_fork() {
    Index worst = 0;
    for (Index i = 1; i < forks_.size(); ++i) worst = fork_regrets_[i] > fork_regrets_[worst] ? i : worst;
    least_dropped_ = math::min(least_dropped_, fork_regrets_[worst]);
    return worst;
  }

  const SensorHit& hit(Index number) const { return around_.free.hits[number]; }
  bool is_inwards() const { return filter_.direction == Direction::kInwards; }

  /// -ln of a likelihood with the tails of Student's t, as kaons, protons and electrons stray further than pions.
  static float cost_of(float chi2) {
    constexpr float kTails = 8;
    return (0.5F * kTails + 1) * math::log(math::fma(chi2, 1 / kTails, 1));
  }

  /// The logarithm of how much closer than chance the track foretells a hit.
  static float evidence_of(const Match& match, float density) {
    return -0.5F * math::log(math::square(math::kTwoPi * density) * match.determinant);
  }

  /// The scattering follows the momentum as far as the hits so far tell it.
  void assume_momentum() {
    const TrackState& state = filter_.state;
    const float usual2 = 1 / math::square(around_.usual_pt), variance = state.covariance(kQOverPt, kQOverPt);
    const float trust = conditions_.field == 0 ? 0 : usual2 / (usual2 + variance);
    const float inverse_pt2 = math::fma(trust, math::square(state.q_over_pt) - usual2, usual2);
    filter_.rates = {around_.model.medium, math::sqrt(state.secant2() / math::max(inverse_pt2, 1e-6F)),
                     around_.model.mass};
  }

  /// Goes on to the end of one branch. It resumes on the present layer if `above` is not negative.
  [[gnu::always_inline]] bool walk(const std::array<Index, 3>& given, float above, bool& is_capped) {
    const FollowSettings& settings = around_.settings;
    const Nodes& nodes = around_.free.nodes;
    for (;; above = -1) {
      const bool is_given = tally_.layers < given.size();
      if (is_given) {
        const SensorHit& next = hit(given[tally_.layers]);
        const Vector2 place = next.plane.centre.transverse();
        const Plane radial{next.plane.centre, place * (1 / place.length())};
        if (tally_.layers > 0 && !filter_.reach(filter_.facing_track(radial), next.layer)) return false;
      } else if (above < 0) {
        surface_ = reach_next_layer(filter_, around_.model);
        if (surface_ == nullptr) return true;
        if (has_hit_on(filter_.layer)) continue;
      }
      if (!work_.spend(kStepsToVisit)) return false;
      const seeding::LayerModel& layer = nodes.layers[filter_.layer];
      const Index first = tally_.size;
      float density = 0;
      Matches rivals;
      Index fork = kNone;
      // The first round takes the layer's best hit, and later ones the hits of overlapping sensors.
      for (bool wants_kink = false;;) {
        const bool is_first = tally_.size == first;
        if (tally_.size == kMostHits) return is_capped = true;
        const float curvature = filter_.curvature();
        const LocalTrack track(filter_.state, curvature);
        const Crossing crossing(filter_.state, curvature, layer, nodes.largest_errors(event_, filter_.layer), beam());
        if (is_first) density = around_.free.density(event_, filter_.layer, crossing.point.v, crossing.radius);
        Matches found;
        if (is_given && is_first) {
          found[0] = track.match(given[tally_.layers], hit(given[tally_.layers]));
        } else {
          found = search_layer(around_.free, event_, filter_.layer, track, crossing, is_first ? above : -1,
                               wants_kink && is_first ? settings.max_kink_chi2 : settings.max_chi2, work_,
                               [&](Index other) { return is_on_new_sensor(other, first); });
        }
        const Match& match = found[0];
        const bool has_hit = match.hit != kNone;
        const float evidence = has_hit ? evidence_of(match, density) : 0, cost = has_hit ? cost_of(match.chi2) : 0;

        if (!is_first) {
          constexpr float kOverlapCost = 1;  // about a third of the crossings meet a further sensor
          if (!has_hit || evidence - cost < kOverlapCost || !take(match, evidence - cost - kOverlapCost, first)) break;
          if (found[1].hit == kNone) break;
          continue;
        }
        if (is_given) {
          if (!take(match, evidence - cost, first)) return false;
          tally_.regret += cost - 1;
          // The way back finds the overlaps of the seed's layers.
          if (!is_inwards()) break;
          continue;
        }
        const bool needs_hit = crossing.needs_hit(nodes, layer);
        const float hole_cost = needs_hit ? settings.hole_cost : 0;
        // A kink is looked for only where a hit so far out could still be likelier than a hole.
        const float room = math::kTwoPi * density * crossing.sigma_u * crossing.sigma_v;
        if (!has_hit && !wants_kink && needs_hit && settings.max_kink_chi2 > settings.max_chi2 &&
            -math::log(room) - cost_of(settings.max_chi2) > -hole_cost) {
          wants_kink = true;
          continue;
        }
        if (!has_hit || evidence - cost < -hole_cost) {
          if (layer.v.holds(crossing.point.v)) filter_.cross(surface_->surface);
          tally_.holes += needs_hit ? 1 : 0;
          tally_.regret += needs_hit ? hole_cost + math::max(-math::log(room), 0.0F) : 0;
          break;
        }
        rivals = found;
        fork = vacate_fork();
        forks_[fork] = {filter_, tally_, last_, surface_, kAnyChi2};
        fork_regrets_[fork] = tally_.regret + hole_cost + math::max(evidence, 0.0F);
        if (!take(match, evidence - cost, first)) return true;
        tally_.regret += cost - 1;
        if (found[1].hit == kNone && above < 0 && !wants_kink) break;
      }
      if (tally_.holes > settings.max_holes) return true;
      if (tally_.size == first) continue;
      if (fork != kNone) aim_fork(fork, rivals, first);
      tally_.score -= settings.hole_cost * static_cast<float>(tally_.holes);
      tally_.gaps = tally_.gaps << 1U | (tally_.holes > 0 ? 1U : 0U);
      tally_.holes = 0;
      ++tally_.layers;
      last_ = filter_.state;
      if (!is_inwards() && tally_.layers >= given.size() && tally_.layers % 2 == 1) assume_momentum();
    }
  }

  /// A fork's next choice is the best rival that has not been taken as an overlap, or else a hole.
  void aim_fork(Index fork, const Matches& rivals, Index first) {
    for (Index k = 1; k < rivals.size() && rivals[k].hit != kNone; ++k) {
      bool is_taken = false;
      for (Index i = first; i < tally_.size; ++i) is_taken = is_taken || trail_.hits[i] == rivals[k].hit;
      if (is_taken) continue;
      const float regret = forks_[fork].tally.regret + cost_of(rivals[k].chi2) - 1;
      if (regret < fork_regrets_[fork]) forks_[fork].above = rivals[k - 1].chi2, fork_regrets_[fork] = regret;
      break;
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
    tally_.chi2 += match.chi2;
    return true;
  }

  /// Ends the branch, and keeps it if it is the best so far.
  void offer(Followed& best) {
    Tally ended = tally_;
    const float holes = around_.settings.hole_cost * static_cast<float>(ended.holes);
    if (is_inwards()) {
      const auto [gain, regret] = judge_origin(holes);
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

  struct Verdict {
    float gain, regret;
  };

  /// The logarithm of the density of tracks at this one's distance from the beam [1/mm]. It comes from the beam, with
  /// holes that cost so much, or from a decay or conversion, whose distances are spread evenly in their logarithm.
  Verdict judge_origin(float holes) {
    constexpr float kBeamSize = 0.03F, kLeastDistance = 0.3F, kDistances = 10;  // [mm], [mm], 2 ln(largest / least)
    const Plane nearest = filter_.ahead(path_to_line(filter_.state, filter_.curvature(), beam()));
    const float distance = math::abs(nearest.normal.cross(chord_between(beam(), nearest.point)));
    const float displaced = -kStopCost - math::log(kDistances * (distance + kLeastDistance));
    if (holes > 2 * kStopCost || !filter_.advance(path_to_line(filter_.state, filter_.curvature(), beam()))) {
      return {displaced, kStopCost};
    }
    const float variance = filter_.state.covariance(kY, kY) + kBeamSize * kBeamSize;
    const float centre = -0.5F * math::log(math::kTwoPi * variance);
    const float gain = math::max(centre - cost_of(distance * distance / variance) - holes, displaced);
    return {gain, math::max(centre - gain - 0.5F, 0.0F)};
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
  std::array<Fork, kMostForks> forks_;
  std::array<float, kMostForks> fork_regrets_;  ///< with each one's next choice; kAnyChi2 for a free place
  float least_dropped_ = kAnyChi2;              ///< the regret of the best fork that has found no room
};

}  // namespace twintrack::ckf
