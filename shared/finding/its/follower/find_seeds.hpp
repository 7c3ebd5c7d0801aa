// Seeds: for each free cluster, the likeliest triplets that have it as a track's outermost hit. They need no vertex.
#pragma once

#include <array>
#include <utility>

#include "shared/finding/its/finder/scattering_rules.hpp"
#include "shared/finding/its/follower/origin.hpp"

namespace twintrack::its {

struct TripletSeed {
  std::array<Index, 3> clusters;  ///< from the inside out
  /// The logarithm of the odds that the three are a track, but for its origin and its kink in dip [mm^3].
  float evidence;
  float relatives;               ///< see relatives_at
  std::uint16_t missed_outside;  ///< layers that it would cross beyond its outermost hit
  bool is_capped;
  bool can_wait;  ///< it is probably a part of another seed's track, or a worse version of that seed
};

/// Those of one outermost cluster, the best first.
struct BestSeeds {
  static constexpr Index kMost = 3;

  std::array<TripletSeed, kMost> seeds;
  Index count;
};

/// The search from one outermost cluster c, for clusters b and a further in.
template <class Work>
class SeedSearch {
 public:
  SeedSearch(const Surroundings& around, Index outermost, Work& work)
      : around_(around),
        clusters_(around.clusters),
        work_(work),
        index_c_(outermost),
        layer_c_(clusters_.layer[outermost]),
        c_(clusters_.points[outermost]),
        frame_(clusters_.frames[clusters_.frame[outermost]]),
        beam_{frame_.beam_x, frame_.beam_y},
        radius_c_(chord_between(beam_, c_).length()),
        vertices_(around.vertices_during(outermost)),
        per_q_(math::abs(curvature_of(1, frame_.field * around.cuts.field_shape.at(c_.position()).z))) {
    min_z_ = vertices_.empty() ? around.beam_line.min_z : around.vertices[vertices_.first].z;
    max_z_ = vertices_.empty() ? around.beam_line.max_z : min_z_;
    for (const Index i : metered(vertices_, work)) {
      min_z_ = math::min(min_z_, around.vertices[i].z);
      max_z_ = math::max(max_z_, around.vertices[i].z);
    }
  }

  /// `found` is empty on entry.
  void run(BestSeeds& found) {
    // A seed so far above the least odds of a track spares the search for those with a hole.
    constexpr float kConvincing = 2;
    // A seed so far below them is dropped, and one so far below the best can wait.
    constexpr float kFarBehind = 4;
    const Index missed = count_missed_outside();
    if (missed > around_.cuts.settings.max_holes) return;
    density_c_ = around_.density(index_c_);
    for (Ranked& place : best_) place.odds = around_.min_odds - kFarBehind;
    const Index most_holes = missed < around_.cuts.settings.max_holes ? 1 : 0;
    for (Index holes = 0; holes <= most_holes && best_[0].odds < around_.min_odds + kConvincing; ++holes) {
      for_layers_inside(layer_c_, 2, holes,
                        [&](Index layer_b, Index holes_left) { search_pairs(layer_b, holes_left); });
    }
    for (const Ranked& seed : best_) {
      if (seed.a == kNone || (is_capped_ && missed > 0 && found.count > 0)) return;
      const bool can_wait = missed > 0 || seed.odds < best_[0].odds - kFarBehind;
      found.seeds[found.count++] = {{seed.a, seed.b, index_c_},         seed.evidence, seed.relatives,
                                    static_cast<std::uint16_t>(missed), is_capped_,    can_wait};
    }
  }

 private:
  /// The window for b narrows towards the vertices until it holds no more free hits than this.
  static constexpr Index kAffordablePairs = 12;

  static constexpr float kLeastReach = 1;  ///< of the narrowest windows [mm]
  /// With more free hits than this in its window, a chance hit would be as good as the track's own.
  static constexpr float kAffordableTriplets = 8;

  static constexpr float kAnyMiss = 1e6F;  ///< [mm]

  struct Ranked {
    float odds = 0, evidence = 0, relatives = 0;
    Index a = kNone, b = kNone;
  };

  Index count_missed_outside() const {
    constexpr float kEdge = 0.95F;  // a straight line from the collisions gives only a rough z
    const float nearest = c_.z > 0 ? min_z_ : max_z_, slope = (c_.z - nearest) / radius_c_;
    Index missed = 0;
    for (Index layer = layer_c_ + 1; layer < clusters_.layer_count; ++layer) {
      const Layer& outer = clusters_.layers[layer];
      if (!frame_.excuses(layer) && math::abs(math::fma(slope, outer.radius, nearest)) < kEdge * outer.half_length)
        ++missed;
    }
    return missed;
  }

  /// Calls `visit(layer, holes left)` for each layer, down to `lowest`, that may hold the next hit inside `from`.
  template <class Visit>
  void for_layers_inside(Index from, Index lowest, Index holes, Visit visit) const {
    for (Index layer = from; layer-- > lowest;) {
      if ((frame_.off_layers >> layer & 1U) == 0) visit(layer, holes);
      if (frame_.excuses(layer)) continue;
      if (holes == 0 || !around_.topology.allows_hole(layer, 0)) return;
      --holes;
    }
  }

  /// Takes a visitor, or a quick test and a visitor.
  template <class... Calls>
  void search_free(Index layer, const GridWindow& window, Calls... calls) {
    const Range frames = clusters_.overlapping(clusters_.frame[index_c_], layer_c_, layer);
    for (Index frame = frames.first; frame < frames.last; ++frame)
      clusters_.search(Use::kFree, clusters_.slice(frame, layer), window, work_, calls...);
  }

  float max_curvature() const { return math::min(per_q_ / around_.cuts.settings.min_pt, 1.8F / radius_c_); }
  float max_impact(float reach, float radius) const { return math::min(reach, 0.6F * radius); }

  /// For tracks that miss the collisions by up to `reach` [mm].
  GridWindow pair_window(Index layer_b, float reach) const {
    constexpr float kSlant = 1.3F;      // 1 / cos of the steepest track's angle to the radius
    constexpr float kLeastArc = 0.95F;  // the inner part of a helix is shorter than its radii suggest
    const Layer& layer = clusters_.layers[layer_b];
    const HitErrors own = clusters_.errors(index_c_, layer_c_), other = clusters_.largest_errors(frame_.event, layer_b);
    const float sigmas = around_.cuts.settings.window;
    const float inner = math::max(layer.min_radius - beam_.length(), 0.5F * layer.min_radius);
    const float turn =
        math::abs(radius_c_ - inner) * (0.5F * max_curvature() + max_impact(reach, inner) / (inner * radius_c_));
    const float low = kLeastArc * inner / radius_c_, high = (layer.max_radius + beam_.length()) / radius_c_;
    const auto z_from = [&](float z0, float share) { return math::fma(c_.z - z0, share, z0); };
    const float z_reach = around_.has_vertices ? kLongerReach * reach : 0;
    const float blur = sigmas * math::sqrt(own.v + other.v), first = min_z_ - z_reach, last = max_z_ + z_reach;
    return {c_.phi, math::fma(kSlant, turn, sigmas * math::sqrt(own.u + other.u) / inner),
            math::min(z_from(first, low), z_from(first, high)) - blur,
            math::max(z_from(last, low), z_from(last, high)) + blur};
  }
  /// Along the beam, a track may also come from a collision that has no seed vertex.
  static constexpr float kLongerReach = 3;

  void search_pairs(Index layer_b, Index holes) {
    float reach = math::max(around_.cuts.settings.vertex_tolerance, kLeastReach);
    Index pairs = 0;
    GridWindow window{};
    for (;; reach /= 3) {
      window = pair_window(layer_b, reach);
      const float area = 2 * window.half_width * clusters_.layers[layer_b].radius *
                         math::min(window.max_v - window.min_v, 2 * clusters_.layers[layer_b].half_length);
      const Index frame = clusters_.nearest(clusters_.frame[index_c_], layer_c_, layer_b).first;
      const bool may_narrow = reach >= 3 * kLeastReach;
      const GridPoint middle{c_.phi, 0.5F * (window.min_v + window.max_v)};
      if (may_narrow && area * around_.density(frame, layer_b, middle) > kAffordablePairs) continue;
      pairs = 0;
      search_free(layer_b, window, [&](Index /*b*/) { ++pairs; });
      if (!may_narrow || pairs <= kAffordablePairs) break;
    }
    if (pairs == 0) return;
    // In a jet, the pairs that point best to a collision are kept.
    const Index branches = around_.cuts.settings.max_branches, most_pairs = 4 * branches;
    const bool is_crowded = pairs > most_pairs;
    const float most_miss = is_crowded ? miss_that_leaves(branches, layer_b, window) : 0;
    is_capped_ = is_capped_ || is_crowded;
    pairs = 0;
    search_free(layer_b, window, [&](Index b) {
      // Without a vertex, all of them point equally well.
      if ((is_crowded && miss_of_pair(b) > most_miss) || ++pairs > most_pairs) return;
      for_layers_inside(layer_b, 1, holes, [&](Index layer_a, Index holes_left) {
        if (holes_left == 0 && !search_triplets(b, layer_a, reach, false))
          search_triplets(b, layer_a, kLeastReach, true);
      });
    });
  }

  /// How far from the nearest collision a helix through the beam, b and c passes in z [mm].
  float miss_of_pair(Index index_b) {
    const Cluster b = clusters_.points[index_b];
    const Vector2 from_beam = chord_between(beam_, b), bc = chord_between(b, c_);
    if (!(from_beam.dot(bc) > 0)) return kAnyMiss;
    const float curvature = curvature_along(from_beam, bc);
    const float z0 =
        b.z - (c_.z - b.z) * arc_length(from_beam.length(), curvature) / arc_length(bc.length(), curvature);
    float miss = vertices_.empty() ? math::abs(z0 - math::clamp(z0, min_z_, max_z_)) : kAnyMiss;
    for (const Index i : metered(vertices_, work_)) miss = math::min(miss, math::abs(z0 - around_.vertices[i].z));
    return miss;
  }

  /// The cut on that miss which leaves no more than `wanted` pairs. The misses of chance pairs are spread evenly.
  float miss_that_leaves(Index wanted, Index layer_b, const GridWindow& window) {
    constexpr Index kMostSteps = 4;
    constexpr float kMargin = 0.8F;
    float cut = 0.5F * kAnyMiss;
    for (Index step = 0; step < kMostSteps; ++step) {
      float count = 0, sum = 0;
      search_free(layer_b, window, [&](Index b) {
        if (const float miss = miss_of_pair(b); miss <= cut) count += 1, sum += miss;
      });
      if (count <= static_cast<float>(wanted)) break;
      cut = 2 * sum / count * (kMargin * static_cast<float>(wanted) / count);
    }
    return cut;
  }

  /// False if the window is not affordable. With `must_point`, the pair itself must point to the collisions in z.
  bool search_triplets(Index index_b, Index layer_a, float reach, bool must_point) {
    constexpr float kMostSin = 0.9F, kHeavy = 2;  // a slow proton's kinks are so much wider than the softest pion's
    const Cluster b = clusters_.points[index_b];
    const Index layer_b = clusters_.layer[index_b];
    const Layer& layer = clusters_.layers[layer_a];
    const Vector2 from_beam = chord_between(beam_, b), bc = chord_between(b, c_);
    const float radius_b = from_beam.length(), length = bc.length(), sigmas = around_.cuts.settings.window;
    if (!(from_beam.dot(bc) > 0) || !work_.spend(2 * kStepsToVisit)) return true;

    // The curvatures for which the pair comes within reach of the beam.
    const HitErrors errors_b = clusters_.errors(index_b, layer_b), errors_c = clusters_.errors(index_c_, layer_c_);
    const float pointing = curvature_along(from_beam, bc);
    const float blur = 2 * sigmas * math::sqrt(errors_b.u + errors_c.u) / (length * radius_c_);
    const float spread = 2.6F * max_impact(reach, layer.radius) / (radius_b * radius_c_) + blur;
    const float low = math::max(pointing - spread, -max_curvature() - blur);
    const float high = math::min(pointing + spread, max_curvature() + blur);
    if (!(low < high)) return true;

    const float curvature = 0.5F * (low + high), softest = math::max(-low, high);
    const Vector2 heading = (bc * (1 / length)).turned(-sin_half_turn(length, curvature));
    const Vector2 place = b.position().transverse();
    const TrackState state{{heading.x, heading.y}, heading.dot(place), heading.cross(place), b.z, 0, 0, 0, {}};
    const float sin = math::min(math::abs(sin_on_cylinder(state, curvature, layer.radius)), kMostSin);
    const float path = path_to_cylinder(state, curvature, layer.radius), over_cos = 1 / cos_from_sin(sin);
    const Vector2 there = from_beam + heading.turned(sin_half_turn(path, curvature)) * path;

    const float slope = (c_.z - b.z) / arc_length(length, curvature), secant2 = math::fma(slope, slope, 1);
    const float pt =
        per_q_ > 0 ? math::max(per_q_ / softest, around_.cuts.settings.min_pt) : around_.cuts.settings.usual_pt();
    const float rate = scattering_rate(math::min(pt, 1e3F) * math::sqrt(secant2), kHeavy * around_.model.mass);
    const float kink = around_.cuts.between(layer_a, layer_c_) * around_.scattering_scale(rate, secant2) * secant2;
    const HitErrors errors_a = clusters_.largest_errors(frame_.event, layer_a);
    const float lever2 = math::square(1 + math::abs(path) / length);
    const float sigma_u = math::sqrt(kink * path * path + errors_a.u + (errors_b.u + errors_c.u) * lever2);
    const float sigma_v = math::sqrt(kink * secant2 * path * path + errors_a.v + (errors_b.v + errors_c.v) * lever2);
    const float depth = math::max(layer.max_radius - layer.radius, layer.radius - layer.min_radius) * over_cos;
    const float aside =
        (0.25F * (high - low) * math::abs(path) * (math::abs(path) + length) + sigmas * sigma_u) * over_cos;
    const float half_height = math::fma(math::abs(slope), math::fma(aside, sin, depth), sigmas * sigma_v);
    const float z = math::fma(path, slope, b.z);
    const GridWindow window{math::atan2(there.y, there.x), math::fma(depth, sin, aside) / layer.radius, z - half_height,
                            z + half_height};
    if (must_point) {
      const float arc = arc_length(radius_b, curvature), z0 = math::fma(-slope, arc, b.z);
      const float margin = math::fma(sigmas * sigma_v, arc / math::abs(path), kLongerReach * reach);
      if (z0 < min_z_ - margin || z0 > max_z_ + margin) return true;
    }
    const Index frame = clusters_.nearest(clusters_.frame[index_c_], layer_c_, layer_a).first;
    const float area = 4 * window.half_width * layer.radius * half_height;
    if (area * around_.density(frame, layer_a, {window.phi, z}) > kAffordableTriplets) return false;
    // The window allows for the layer's whole depth, but each hit's own distance from b foretells its z more closely.
    const float most_rise = sigmas * sigma_v + math::abs(slope * path) * math::square(0.25F * softest * path);
    const auto keeps_dip = [&](Index a) {
      const Cluster point = clusters_.points[a];
      return math::abs(math::fma(slope, chord_between(point, b).length(), point.z - b.z)) <= most_rise;
    };
    search_free(layer_a, window, keeps_dip, [&](Index a) { consider(a, index_b); });
    return true;
  }

  void consider(Index index_a, Index index_b) {
    // About so many of the free hits are a track's outermost, and half of those tracks have less q/pT [1/GeV].
    constexpr float kTracksPerHit = 0.3F, kUsualQOverPt = 5;
    constexpr float kTails = 4;  // of the cut on the kink's chi2, for protons
    using math::square;
    const Cluster a = clusters_.points[index_a], b = clusters_.points[index_b];
    const Index layer_a = clusters_.layer[index_a];
    const Vector2 ab = chord_between(a, b), bc = chord_between(b, c_);
    if (!(ab.dot(bc) > 0)) return;
    const float curvature = curvature_along(ab, bc);
    const float first = arc_length(ab.length(), curvature), second = arc_length(bc.length(), curvature);
    const float slope = (c_.z - a.z) / (first + second), secant2 = math::fma(slope, slope, 1);

    const HitErrors errors_a = clusters_.errors(index_a, layer_a), errors_c = clusters_.errors(index_c_, layer_c_);
    const HitErrors errors_b = clusters_.errors(index_b, clusters_.layer[index_b]);
    const auto of_hits = [&](float at_a, float at_b, float at_c) {
      return at_a / square(first) + at_b * square(1 / first + 1 / second) + at_c / square(second);
    };
    const auto scale_at = [&](float pt) {
      return around_.scattering_scale(scattering_rate(pt * math::sqrt(secant2), around_.model.mass), secant2);
    };
    const float between = around_.cuts.between(layer_a, layer_c_) * secant2;
    const auto curvature_variance = [&](float scale) {
      return 4 * math::fma(between, scale, of_hits(errors_a.u, errors_b.u, errors_c.u)) / square(first + second);
    };
    const PassSettings& settings = around_.cuts.settings;
    const float usual_variance = curvature_variance(scale_at(settings.usual_pt()));
    if (!(math::abs(curvature) <= math::fma(settings.window, math::sqrt(usual_variance), max_curvature()))) return;
    const float pt =
        per_q_ > 0 ? around_.likely_pt(curvature / per_q_, usual_variance / square(per_q_)) : settings.usual_pt();
    const float scale = scale_at(pt);

    float dip_kink = (c_.z - b.z) / second - (b.z - a.z) / first;
    if (const FieldShape& shape = around_.cuts.field_shape; !shape.is_uniform()) {
      dip_kink -= (ab + bc).cross(dip_turn(shape, b.position(), slope)) * curvature /
                  bending_through(shape, a.position(), b.position(), c_.position());
    }
    const float dip_variance = math::fma(between * secant2, scale, of_hits(errors_a.v, errors_b.v, errors_c.v));
    if (!around_.cuts.within_window(dip_kink, kTails * dip_variance) || !clusters_.share_time(index_a, index_b)) return;

    float path = 0;
    const Vector2 heading = (ab * (1 / ab.length())).turned(-sin_half_turn(ab.length(), curvature));
    Approach approach = Approach::from(a.position(), heading, curvature, slope, beam_, path);
    if (!(math::abs(approach.d0) <= settings.vertex_tolerance + 1 && path < 0)) return;
    const float inside = around_.cuts.layers[layer_a].pointing * square(path) * scale * secant2;
    approach.d0_variance = inside + curvature_variance(scale) * square(0.5F * path * (first - path));
    approach.z0_variance = inside * secant2 + dip_variance * square(path * second / (first + second));
    if (!work_.spend(kStepsToVisit + kStepsToTest * vertices_.size())) return;
    const float origin = TrackOrigin(around_, vertices_, beam_, approach, -path).log_density(0);

    // Tracks spread over the curvature, d0 and z0. The Jacobian turns that into a density of the positions of b and a.
    const float width = math::sqrt(square(per_q_ * kUsualQOverPt) + usual_variance);
    const float of_curvature = 0.5F * width / square(width + math::abs(curvature));
    const float jacobian = 2 * square(first + second - path) / (square(second) * first * (first + second));
    // A track that misses layers outside may be a soft particle's hits and noise, and is given no benefit of the doubt.
    const float relatives = relatives_at(layer_c_ + 1 == clusters_.layer_count ? pt : 1);
    const float density_a = around_.with_relatives(around_.density(index_a), layer_a, relatives);
    const float density_b = around_.with_relatives(around_.density(index_b), clusters_.layer[index_b], relatives);
    const float density_c = around_.with_relatives(density_c_, layer_c_, relatives);
    const float tracks = kTracksPerHit * math::min(math::min(density_a, density_b), density_c);
    const float evidence = math::log(tracks / density_c * (of_curvature / density_a) * (jacobian / density_b));
    // The kink has Student's t distribution with two degrees of freedom.
    const float damping = 1 / (1 + 0.5F * square(dip_kink) / dip_variance);
    const float of_kink = 0.5F * math::log(0.125F * damping * damping * damping / (dip_variance * square(first)));

    Ranked seed{evidence + of_kink + origin, evidence, relatives, index_a, index_b};
    for (Ranked& place : best_) {
      if (seed.odds > place.odds) std::swap(seed, place);
    }
  }

  const Surroundings& around_;
  const Clusters& clusters_;
  Work& work_;
  Index index_c_, layer_c_;
  Cluster c_;
  const ReadoutFrame& frame_;
  Vector2 beam_;
  float radius_c_;
  Range vertices_;
  float per_q_;          ///< the curvature at 1 GeV [1/mm]
  float min_z_, max_z_;  ///< of the collisions [mm]
  float density_c_ = 0;
  std::array<Ranked, BestSeeds::kMost> best_;
  bool is_capped_ = false;
};

struct IsFree {
  const Use* use;

  bool operator()(Index cluster) const { return use[cluster] == Use::kFree; }
};

/// One item for each free cluster. It is no kernel for `expand`, which would run the search twice.
template <class Atomics>
struct FindSeeds {
  static constexpr bool kNestsSearches = true;

  Surroundings around;
  const Index* free;
  const Index* ends_crowded_road;  ///< by cluster
  BestSeeds* found;
  Omissions* omissions;  ///< by event

  Origin origin(Index i) const { return around.clusters.origin(free[i]); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Clusters& clusters = around.clusters;
    const Index layer = clusters.layer[free[i]];
    found[i].count = 0;
    if (layer + 1 < kMinHits) return;
    const Range frames = clusters.nearest(clusters.frame[free[i]], layer, kVertexLayer);
    if (find_first(frames, work, [&](Index frame) { return !around.is_off(frame); }) == kNone) return;
    // In a dense frame the search is dear and seldom beats chance. It then takes only what the automaton found crowded.
    const PassSettings& settings = around.cuts.settings;
    const Index largest = around.vertices.largest(around.vertices_during(free[i]));
    if (!settings.suits(largest) && ends_crowded_road[free[i]] == 0 && !around.is_in_clump(free[i])) {
      if (largest > settings.max_contributors && layer + 1 == clusters.layer_count)
        Atomics::store(&omissions[origin(i).event].is_unfollowed, 1);
      return;
    }
    SeedSearch<Work>(around, free[i], work).run(found[i]);
  }
};

/// One item for each free cluster.
struct ListSeeds {
  using Item = TripletSeed;

  const BestSeeds* found;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    for (Index k = 0; k < found[i].count; ++k) emit(found[i].seeds[k]);
  }
};

}  // namespace twintrack::its
