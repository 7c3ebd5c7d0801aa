// Follows the chamber's tracks that have no partner into the silicon, where they pick up free hits. Most are daughters
// of decays, which have too few hits there for a track of their own.
#pragma once

#include <array>

#include "shared/matching/ends.hpp"
#include "shared/matching/settings.hpp"

namespace twintrack::matching {

/// The silicon hits that one track has picked up.
struct Pickup {
  std::array<Index, its::kMaxLayers> clusters;  ///< the last `size` entries are the hits, from the inside out
  Index size;
  float score;  ///< see FollowSettings::min_score
  float shift;  ///< the shift along z that the outermost hit gives the chamber's track [mm]
  bool is_capped, is_undecided, is_accepted;

  IndexSpan hits() const { return {clusters.data() + (its::kMaxLayers - size), size}; }
};

/// Follows each unmatched chamber track inwards. It tries each likely hit as the outermost one, continues from there
/// with the best hit of each layer, and bids for the hits of its best branch.
template <class Atomics>
struct FollowInwards {
  static constexpr Effort kEffort = Effort::kLong;

  its::IndexedBatch batch;
  const ChamberEnd* ends;
  const Index* accepted_match;
  FitModel model;
  const DeadArea* dead_areas;
  Index dead_count;
  FollowSettings settings;
  Pickup* pickups;
  Auction auction;

  Origin origin(Index i) const { return ends[i].origin(); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    Pickup best{};
    if (ends[i].is_there && accepted_match[i] == kNone) search(ends[i], best, work);
    best.is_undecided = best.size > 0;
    pickups[i] = best;
    auction.place<Atomics>(bid_of(greatest_first(best.score), i), best.hits());
  }

 private:
  /// A track on its way inwards.
  struct Branch {
    Progress progress;
    TrackTime time;
    Index holes;
    Pickup taken;
  };

  template <class Work>
  void search(const ChamberEnd& end, Pickup& best, Work& work) const {
    Propagator filter(model.field_shape, batch.events.info[end.event].field, model.scatterers);
    filter.state = end.state;
    filter.rates = end.rates;
    filter.head(Direction::kInwards);
    Branch trunk{filter, end.time, 0, {}};
    best.score = settings.min_score;
    bool is_capped = false;
    for (Index layer = batch.clusters.layer_count; layer-- > 0 && trunk.holes <= settings.max_holes;) {
      // The search stops once the best branch has a second hit, as that branch has already tried the next layers.
      if (best.size > 1 || !arrive(trunk, filter, layer)) break;
      std::array<Bid, kMaxBranches> starts;
      Index count = 0;
      for_each_hit(trunk, filter, end.event, layer, work, [&](Index cluster, float chi2) {
        const Bid bid = bid_of(least_first(chi2), cluster);
        is_capped = is_capped || count == settings.max_branches;
        if (count == settings.max_branches && bid > starts[count - 1]) return;
        Index place = count < settings.max_branches ? count++ : count - 1;
        for (; place > 0 && starts[place - 1] > bid; --place) starts[place] = starts[place - 1];
        starts[place] = bid;
      });
      for (Index k = 0; k < count; ++k) follow(trunk, static_cast<Index>(starts[k]), filter, end.event, best, work);
      pass_by(trunk, filter, layer);
    }
    best.is_capped = is_capped;
  }

  /// Follows a branch inwards from `cluster`. The particle may have been produced at any radius, so the branch is
  /// compared with the best one after each of its hits.
  template <class Work>
  void follow(Branch branch, Index cluster, Propagator& filter, Index event, Pickup& best, Work& work) const {
    for (Index layer = batch.clusters.layer[cluster];;) {
      if (cluster == kNone) {
        if (branch.taken.score < 0) return;
        pass_by(branch, filter, layer);
      } else {
        if (!take(branch, filter, cluster)) return;
        if (branch.taken.score > best.score) best = branch.taken;
      }
      if (layer == 0 || branch.holes > settings.max_holes) return;
      --layer;
      if (!arrive(branch, filter, layer)) return;
      Bid nearest = kNoBid;
      for_each_hit(branch, filter, event, layer, work,
                   [&](Index other, float chi2) { nearest = math::min(nearest, bid_of(least_first(chi2), other)); });
      cluster = static_cast<Index>(nearest);
    }
  }

  float hits_in(Index frame, Index layer) const {
    return static_cast<float>(batch.clusters.of_slice(batch.clusters.slice(frame, layer)).size());
  }

  bool arrive(Branch& branch, Propagator& filter, Index layer) const {
    filter.resume(branch.progress);
    if (!reach_cylinder(filter, model.layers[layer].radius, layer)) return false;
    branch.progress = filter;
    return true;
  }

  /// Propagates a state to a hit, and shifts it towards the hit along z as far as its allowed time permits.
  bool measure(const Branch& branch, float field, Index cluster, TrackState& state, Measurement& hit,
               float& shift) const {
    const its::Cluster point = batch.clusters.points[cluster];
    const Vector2 axis = state.axis(), place{point.x, point.y};
    if (!propagate(state, axis.dot(place), field)) return false;
    shift = branch.time.nearest_shift(point.z - state.z, branch.time.allowed.common(batch.clusters.interval(cluster)));
    state.z += shift;
    // The hit's errors are used as they are, since its sensor faces the beam and the state's plane nearly does.
    const HitErrors errors = batch.clusters.errors(cluster, batch.clusters.layer[cluster]);
    hit = {axis.cross(place), point.z, errors.u, errors.v};
    return true;
  }

  /// Calls `visit(cluster, chi2)` for each free hit that suits a branch which has arrived on a layer.
  template <class Work, class Visit>
  void for_each_hit(const Branch& branch, Propagator& filter, Index event, Index number, Work& work,
                    Visit visit) const {
    filter.resume(branch.progress);
    const its::Clusters& clusters = batch.clusters;
    const TrackState& state = branch.progress.state;
    const Layer& layer = model.layers[number];
    const EventInfo& info = batch.events.info[event];
    const HitErrors largest = clusters.largest_errors(event, number);
    const Vector2 from_beam = chord_between(Vector2{info.beam_x, info.beam_y}, state.position());
    const float depth =
        math::max(layer.max_radius - layer.radius, layer.radius - layer.min_radius) / cos_from_sin(state.sin_phi);
    const float half_y = math::sqrt(settings.max_hit_chi2 * (state.covariance(kY, kY) + largest.u)) +
                         depth * math::abs(from_beam.cross(state.heading())) / from_beam.length();
    const float half_z = math::sqrt(settings.max_hit_chi2 * (state.covariance(kZ, kZ) + largest.v)) +
                         depth * math::abs(state.tan_lambda);
    const float field = filter.local_field();
    for (const Index frame : metered(frames_within(batch, event, number, branch.time.allowed), work)) {
      const Interval when = branch.time.allowed.common(clusters.interval(frame, number));
      const GridWindow window{math::atan2(from_beam.y, from_beam.x),
                              half_y / (from_beam.length() * (layer.min_radius / layer.radius)),
                              state.z + branch.time.nearest_shift(-kMaxLength, when) - half_z,
                              state.z + branch.time.nearest_shift(kMaxLength, when) + half_z};
      if (window.min_v > 2 * layer.half_length || window.max_v < -2 * layer.half_length) continue;
      // A track whose errors alone would cover more than max_branches hits is too poorly measured to be followed.
      const float share = half_y * half_z / (4 * layer.radius * layer.half_length);
      if (share * hits_in(frame, number) > static_cast<float>(settings.max_branches)) continue;
      clusters.search(clusters.slice(frame, number), window, work, [&](Index cluster, const its::Cluster& /*point*/) {
        TrackState moved = state;
        Measurement hit{};
        float shift = 0;
        if (!clusters.is_free(cluster) || !measure(branch, field, cluster, moved, hit, shift)) return;
        const Innovation innovation(moved, hit);
        if (innovation.valid() && innovation.chi2() <= settings.max_hit_chi2) visit(cluster, innovation.chi2());
      });
    }
  }

  bool take(Branch& branch, Propagator& filter, Index cluster) const {
    const its::Clusters& clusters = batch.clusters;
    const Index number = clusters.layer[cluster];
    const Layer& layer = model.layers[number];
    filter.resume(branch.progress);
    TrackState& state = filter.state;
    Measurement hit{};
    float shift = 0;
    if (!measure(branch, filter.local_field(), cluster, state, hit, shift)) return false;
    state.covariance(kZ, kZ) += branch.time.shift_variance();
    const Innovation innovation(state, hit);
    if (!update(state, hit, innovation)) return false;
    filter.cross(layer.x_over_x0, {state.axes.cos_alpha, state.axes.sin_alpha, 0});

    // The score gains the logarithm of the prediction's probability density at the hit, over the mean density of hits
    // in that layer and frame.
    Pickup& taken = branch.taken;
    taken.score += math::log(2 * layer.radius * layer.half_length / hits_in(clusters.frame[cluster], number)) -
                   0.5F * (innovation.chi2() + math::log(innovation.determinant));
    taken.shift += shift;
    taken.clusters[its::kMaxLayers - ++taken.size] = cluster;
    branch.progress = filter;
    branch.time = {0, 0, branch.time.allowed.common(clusters.interval(cluster))};
    return true;
  }

  /// Crosses a layer without a hit. That is a hole unless the layer has no live sensor there.
  void pass_by(Branch& branch, Propagator& filter, Index number) const {
    constexpr float kHoleScore = -3;  // a few tracks in a hundred miss a hit
    const Layer& layer = model.layers[number];
    filter.resume(branch.progress);
    const TrackState& state = filter.state;
    if (math::abs(state.z) > layer.half_length && !branch.time.drifts()) return;
    filter.cross(layer.x_over_x0, {state.axes.cos_alpha, state.axes.sin_alpha, 0});
    branch.progress = filter;
    const float phi = math::atan2(state.position().y, state.position().x);
    const float half_y = math::sqrt(state.covariance(kY, kY)), half_z = math::sqrt(state.covariance(kZ, kZ));
    for (Index k = 0; k < dead_count; ++k) {
      const DeadArea& area = dead_areas[k];
      if (area.layer == number && area.touches(phi, half_y / layer.radius, state.z - half_z, state.z + half_z)) return;
    }
    ++branch.holes;
    branch.taken.score += kHoleScore;
  }
};

/// Presents the pickups to `resolve` as its candidates.
struct PickupCandidates {
  Pickup* pickups;
  const ChamberEnd* ends;
  its::Use* use;

  Origin origin(Index i) const { return {ends[i].event, rank(i)}; }
  bool is_open(Index i) const { return pickups[i].is_undecided; }
  Rank rank(Index i) const { return greatest_first(pickups[i].score); }
  IndexSpan items(Index i) const { return pickups[i].hits(); }
  bool is_taken(Index cluster) const { return use[cluster] == its::Use::kUsed; }
  void settle(Index i, Outcome outcome) const {
    if (outcome == Outcome::kAccepted || outcome == Outcome::kRejected) pickups[i].is_undecided = false;
    if (outcome != Outcome::kAccepted) return;
    pickups[i].is_accepted = true;
    for (const Index cluster : items(i)) use[cluster] = its::Use::kUsed;
  }
};

}  // namespace twintrack::matching
