// The combinatorial Kalman filter. It follows one track from layer to layer, and backtracks to try other hits where the
// track fits badly. It works in steps that are alike for every track, so that neighbouring GPU threads can take them
// together.
#pragma once

#include "shared/finding/ckf/forks.hpp"
#include "shared/finding/ckf/settings.hpp"
#include "shared/finding/overlaps.hpp"

namespace twintrack::ckf {

/// Hits in the order in which a filter meets them.
struct alignas(16) Trail {
  std::array<Index, kMostHits> hits;
  std::array<float, kMostHits> gains;  ///< what each hit adds to the score
  Index size;
};

struct Followed {
  Trail trail;
  Tally tally;      ///< the counts and the score, which includes the term for the track's end
  TrackState last;  ///< the state at the last hit
  bool is_capped;   ///< branches or hits were left out for lack of room
};

/// What a follower reads: the free hits, the detector model and the settings of its pass.
struct Surroundings {
  FreeHits free;
  FitModel model;
  FollowSettings settings;
  float usual_pt;  ///< sets the scattering until the hits tell the momentum [GeV]
};

/// A follower's arrays. They are indexed at run time, so they are kept outside the follower, which can then stay in a
/// GPU's registers.
struct FollowerTables {
  Trail trail;
  Forks forks;
  Followed best;
  Matches rivals;  ///< the best hits on the current layer
};

/// What a follower holds between two steps, besides its tables and its filter.
class FollowerState {
 protected:
  enum class Task {
    kNothing,
    kArrive,   ///< move to the next layer, or restart on the layer of a fork
    kChoose,   ///< choose that layer's hit
    kOverlap,  ///< add a hit from an overlapping sensor
    kLeave,    ///< leave the layer, on which a hit has been taken
    kOffer,    ///< end the branch, and keep it if it is the best
    kGoBack    ///< backtrack to a fork, if a promising one is left
  };

  Task task_ = Task::kNothing;
  Index event_ = 0, branches_ = 0;
  std::array<Index, 3> given_{};
  TrackState last_{};
  Tally tally_;

  // These members describe the current layer.
  const Scatterer* surface_ = nullptr;
  Index first_ = 0;              ///< the position in the trail of the layer's first hit
  float above_ = 0, below_ = 0;  ///< bounds on the next hit's chi2; `above_` is negative unless a fork is resumed
  float density_ = 0;            ///< the density of free hits [1/mm^2]
  Index fork_ = kNone;
};

struct alignas(16) PausedFollower {
  FollowerState state;
  Progress progress;
};

class Follower : FollowerState {
 public:
  Follower(const Surroundings& around, FollowerTables& tables)
      : around_(around),
        filter_(around.model.field_shape, 0, around.model.scatterers),
        trail_(tables.trail),
        forks_(tables.forks),
        best_(tables.best),
        rivals_(tables.rivals) {}

  /// Starts from a state near the first hit of `given`. The follower takes those three hits without a search, and
  /// searches from there on.
  void start(Index event, const TrackState& state, Direction direction, const std::array<Index, 3>& given) {
    event_ = event;
    given_ = given;
    filter_.set_field(conditions().field);
    filter_.state = state;
    filter_.layer = hit(given[0]).layer;
    filter_.head(direction);
    assume_momentum();
    tally_ = {};
    forks_.clear();
    best_.tally = {.score = -kAnyChi2, .regret = kAnyChi2};
    best_.is_capped = false;
    branches_ = 1;
    go_on();
  }

  PausedFollower pause() const { return {*this, filter_}; }
  /// Continues a paused search. The tables must be those of the follower that paused.
  void resume(const PausedFollower& paused) {
    static_cast<FollowerState&>(*this) = paused.state;
    filter_.resume(paused.progress);
    filter_.set_field(conditions().field);
  }

  /// Returns whether the search has ended, in which case the tables hold the best branch.
  bool is_done() const { return task_ == Task::kNothing; }
  bool is_inwards() const { return filter_.direction == Direction::kInwards; }

  /// Takes one step, which at most moves to one layer, searches it once, takes one hit and ends one branch.
  template <class Work, class Lockstep>
  [[gnu::always_inline]] void step(Work& work, const Lockstep& neighbours) {
    if (task_ == Task::kArrive) arrive(work);
    neighbours.wait();
    Choice choice;
    if (task_ == Task::kChoose || task_ == Task::kOverlap) choice = search(work);
    neighbours.wait();
    if (task_ == Task::kChoose) {
      judge_choice(choice);
    } else if (task_ == Task::kOverlap) {
      judge_overlap(choice);
    }
    neighbours.wait();
    if (choice.is_wanted) follow_up(choice, take(choice.matches[0], choice.gain));
    neighbours.wait();
    if (task_ == Task::kLeave) leave_layer();
    if (task_ == Task::kOffer) offer();
    neighbours.wait();
    if (task_ == Task::kGoBack) go_back(work);
  }

 private:
  struct Choice {
    Matches matches{};
    bool needs_hit = false;  ///< whether the lack of a hit here would be a hole
    float chance = 0;        ///< the number of unrelated free hits expected within the track's errors
    float v = 0;             ///< where the track crosses the layer [mm]
    bool is_wanted = false;
    float gain = 0, cost = 0;  ///< what the best match adds to the score, and the penalty for its chi2 in that
  };

  /// A branch is tried only if its regret at the start is below the least final regret so far plus this margin.
  static constexpr float kSlack = 1;

  const seeding::EventModel& conditions() const { return around_.free.nodes.events[event_]; }
  const SensorHit& hit(Index number) const { return around_.free.hits[number]; }

  Index given_hit() const {
    return tally_.layers == 0 ? given_[0] : tally_.layers == 1 ? given_[1] : tally_.layers == 2 ? given_[2] : kNone;
  }

  void go_on() { task_ = Task::kArrive, above_ = -1; }

  /// Sets the momentum for multiple scattering: a mean of the measured and the usual 1/pT^2, weighted by how well the
  /// hits so far measure it.
  void assume_momentum() {
    const TrackState& state = filter_.state;
    const float usual2 = 1 / math::square(around_.usual_pt), variance = state.covariance(kQOverPt, kQOverPt);
    const float trust = conditions().field == 0 ? 0 : usual2 / (usual2 + variance);
    const float inverse_pt2 = math::fma(trust, math::square(state.q_over_pt) - usual2, usual2);
    filter_.rates = {around_.model.medium, math::sqrt(state.secant2() / math::max(inverse_pt2, 1e-6F)),
                     around_.model.mass};
  }

  template <class Work>
  [[gnu::always_inline]] void arrive(Work& work) {
    task_ = Task::kGoBack;
    if (given_hit() != kNone) {
      const SensorHit& next = hit(given_hit());
      const Vector2 place = next.plane.centre.transverse();
      const Plane radial{next.plane.centre, place * (1 / place.length())};
      if (tally_.layers > 0 && !filter_.reach(filter_.facing_track(radial), next.layer)) return;
    } else if (above_ < 0) {
      surface_ = reach_next_layer(filter_, around_.model);
      task_ = surface_ == nullptr ? Task::kOffer : has_hit_on(filter_.layer) ? Task::kArrive : Task::kGoBack;
      if (task_ != Task::kGoBack) return;
    }
    if (!work.spend(kStepsToVisit)) return;
    if (tally_.size == kMostHits) best_.is_capped = true;
    task_ = tally_.size == kMostHits ? Task::kOffer : Task::kChoose;
    first_ = tally_.size;
    below_ = around_.settings.max_chi2;
  }

  /// Finds the best hits on the current layer, among the sensors that have not yet given the track a hit.
  template <class Work>
  [[gnu::always_inline]] Choice search(Work& work) {
    const Nodes& nodes = around_.free.nodes;
    const seeding::LayerModel& layer = nodes.layers[filter_.layer];
    const float curvature = filter_.curvature();
    const LocalTrack track(filter_.state, curvature);
    const Crossing crossing(filter_.state, curvature, layer, nodes.largest_errors(event_, filter_.layer), beam());
    const bool chooses = task_ == Task::kChoose;
    if (chooses) density_ = around_.free.density(event_, filter_.layer, crossing.point.v, crossing.radius);
    if (chooses && given_hit() != kNone) return {{track.match(given_hit(), hit(given_hit()))}};
    Choice choice{search_layer(around_.free, event_, filter_.layer, track, crossing, above_, below_, work,
                               [&](Index other) { return is_on_new_sensor(other); })};
    choice.needs_hit = chooses && crossing.needs_hit(nodes, layer);
    choice.chance = math::kTwoPi * density_ * crossing.sigma_u * crossing.sigma_v;
    choice.v = crossing.point.v;
    return choice;
  }

  /// Decides whether to take the layer's best hit, to search again with a wider cut, or to cross the layer without a
  /// hit because that is likelier.
  [[gnu::always_inline]] void judge_choice(Choice& choice) {
    const FollowSettings& settings = around_.settings;
    const Match& best = choice.matches[0];
    const bool is_given = given_hit() != kNone;
    const float hole_cost = choice.needs_hit ? settings.hole_cost : 0;
    if (best.hit != kNone) {
      const float evidence = evidence_of(best, density_);
      choice.cost = cost_of(best.chi2);
      choice.gain = evidence - choice.cost;
      choice.is_wanted = is_given || !(choice.gain < -hole_cost);
      fork_ = kNone;
      if (choice.is_wanted && !is_given) {
        fork_ = forks_.add({filter_, tally_, last_, surface_, kAnyChi2},
                           tally_.regret + hole_cost + math::max(evidence, 0.0F));
      }
      if (choice.is_wanted) return;
    }
    const float lost_evidence = choice.needs_hit ? -math::log(choice.chance) : 0;
    // The search is widened for a kink only if a hit beyond the usual chi2 cut could still score better than a hole.
    if (best.hit == kNone && choice.needs_hit && below_ < settings.max_kink_chi2 &&
        !(lost_evidence - cost_of(below_) <= -hole_cost)) {
      below_ = settings.max_kink_chi2;
      return;
    }
    if (around_.free.nodes.layers[filter_.layer].v.holds(choice.v)) filter_.cross(surface_->surface);
    tally_.holes += choice.needs_hit ? 1 : 0;
    tally_.regret += hole_cost + math::max(lost_evidence, 0.0F);
    go_on();
    if (tally_.holes > settings.max_holes) task_ = Task::kOffer;
  }

  void judge_overlap(Choice& choice) {
    constexpr float kOverlapCost = 1;  // about a third of the crossings meet a further sensor
    const Match& best = choice.matches[0];
    if (best.hit != kNone) choice.gain = evidence_of(best, density_) - cost_of(best.chi2) - kOverlapCost;
    choice.is_wanted = best.hit != kNone && choice.gain >= 0;
    if (!choice.is_wanted) task_ = Task::kLeave;
  }

  /// Chooses the next task after an attempt to take a hit.
  void follow_up(const Choice& choice, bool is_taken) {
    bool may_overlap = choice.matches[1].hit != kNone;
    if (task_ == Task::kChoose) {
      if (!is_taken) {
        task_ = given_hit() == kNone ? Task::kOffer : Task::kGoBack;
        return;
      }
      tally_.regret += choice.cost - kUsualCost;
      rivals_ = choice.matches;
      // On the layers of the given hits, only the inward pass looks for overlaps.
      may_overlap =
          given_hit() != kNone ? is_inwards() : may_overlap || above_ >= 0 || below_ > around_.settings.max_chi2;
      above_ = -1;
      below_ = around_.settings.max_chi2;
    }
    task_ = is_taken && may_overlap && tally_.size < kMostHits ? Task::kOverlap : Task::kLeave;
  }

  void leave_layer() {
    if (fork_ != kNone) aim_fork();
    tally_.score -= around_.settings.hole_cost * static_cast<float>(tally_.holes);
    tally_.gaps = tally_.gaps << 1U | (tally_.holes > 0 ? 1U : 0U);
    tally_.holes = 0;
    ++tally_.layers;
    last_ = filter_.state;
    if (!is_inwards() && tally_.layers >= given_.size() && tally_.layers % 2 == 1) assume_momentum();
    go_on();
  }

  template <class Work>
  void go_back(Work& work) {
    const float too_much = best_.tally.regret + kSlack;
    const Fork* const fork = forks_.take_latest(too_much);
    if (fork == nullptr || branches_ == around_.settings.max_branches || !work.check_in()) {
      best_.is_capped = best_.is_capped || fork != nullptr || forks_.least_dropped() < too_much;
      task_ = Task::kNothing;
      return;
    }
    ++branches_;
    filter_.resume(fork->progress);
    tally_ = fork->tally;
    last_ = fork->last;
    surface_ = fork->surface;
    above_ = fork->above;
    task_ = Task::kArrive;
  }

  /// Sets the alternative that the layer's fork will try: the next best hit that has not been taken as an overlap, or
  /// else a hole.
  void aim_fork() {
    for (Index k = 1; k < rivals_.size() && rivals_[k].hit != kNone; ++k) {
      bool is_taken = false;
      for (Index i = first_; i < tally_.size; ++i) is_taken = is_taken || trail_.hits[i] == rivals_[k].hit;
      if (!is_taken) return forks_.offer(fork_, rivals_[k - 1].chi2, cost_of(rivals_[k].chi2) - kUsualCost);
    }
  }

  /// Returns whether the track already has a hit on this layer. Where the radial or z ranges of layers overlap, the
  /// navigation can meet a layer again after a given hit.
  bool has_hit_on(Index layer) const {
    if ((tally_.layer_bits & Tally::bit_of(layer)) == 0) return false;
    for (Index i = 0; i < tally_.size; ++i) {
      if (hit(trail_.hits[i]).layer == layer) return true;
    }
    return false;
  }

  /// Returns whether a hit lies on a sensor that has given the track no hit yet. A particle leaves only one on each.
  bool is_on_new_sensor(Index other) const {
    for (Index i = first_; i < tally_.size; ++i) {
      const SensorPlane& taken = hit(trail_.hits[i]).plane;
      if (math::abs(taken.normal().dot(hit(other).plane.centre - taken.centre)) < OverlapSearch::kMinGap) return false;
    }
    return true;
  }

  /// Widens the covariance so that the track can take an outlier at the distance `miss` [mm]. Such a hit suggests a
  /// kink at the previous hit, where an electron may also have radiated.
  void allow_kink(TrackState& state, float miss) const {
    // kRadiated is the share of the momentum that may be lost, and kLeastLever is the shortest lever arm [mm].
    constexpr float kRadiated = 0.1F, kLeastLever = 1;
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

  /// Updates the state with the hit, crosses its sensor's material, and inserts it among the layer's hits in the order
  /// of flight. Returns false if the propagation or the update fails.
  bool take(const Match& match, float gain) {
    const SensorHit& taken = hit(match.hit);
    TrackState state = filter_.state;
    if (match.chi2 > around_.settings.max_chi2 && tally_.layers > 0 && tally_.size == first_) {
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
    for (; place > first_ && onwards.dot(taken.plane.centre - hit(trail_.hits[place - 1]).plane.centre) < 0; --place) {
      trail_.hits[place] = trail_.hits[place - 1];
      trail_.gains[place] = trail_.gains[place - 1];
    }
    trail_.hits[place] = match.hit;
    trail_.gains[place] = gain;
    tally_.score += gain;
    tally_.layer_bits |= Tally::bit_of(taken.layer);
    return true;
  }

  /// Ends the branch, and keeps it if it is the best so far.
  void offer() {
    Tally ended = tally_;
    const float holes = around_.settings.hole_cost * static_cast<float>(ended.holes);
    if (is_inwards()) {
      const auto [gain, regret] = judge_origin(filter_, beam(), holes);
      ended.score += gain;
      ended.regret += regret;
    } else {
      ended.score -= math::min(holes, kStopCost);
    }
    const float least_regret = math::min(ended.regret, best_.tally.regret);
    if (ended.score > best_.tally.score) {
      for (Index i = 0; i < ended.size; ++i)
        best_.trail.hits[i] = trail_.hits[i], best_.trail.gains[i] = trail_.gains[i];
      best_.trail.size = ended.size;
      best_.tally = ended;
      best_.last = last_;
    }
    best_.tally.regret = least_regret;
    task_ = Task::kGoBack;
  }

  Vector2 beam() const { return {conditions().beam_x, conditions().beam_y}; }

  const Surroundings& around_;
  Propagator filter_;
  Trail& trail_;
  Forks& forks_;
  Followed& best_;
  Matches& rivals_;
};

}  // namespace twintrack::ckf
