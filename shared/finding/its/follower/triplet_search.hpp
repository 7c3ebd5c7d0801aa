// Seeds, step 2: finds the clusters a that complete a pair, and the odds that the three are a track.
#pragma once

#include <array>
#include <utility>

#include "shared/finding/its/finder/scattering_rules.hpp"
#include "shared/finding/its/follower/origin.hpp"
#include "shared/finding/its/follower/outermost_hit.hpp"

namespace twintrack::its {

struct RankedSeed {
  float odds = 0;
  float evidence = 0, relatives = 0;  ///< see TripletSeed
  Index a = kNone, b = kNone;
};

/// The best seeds of one search, the best first. In an unused entry, the clusters are kNone.
struct BestSeeds {
  /// A seed whose log odds are this far below min_odds is dropped. One this far below the best seed can wait for a
  /// later round.
  static float far_behind() { return 4; }

  explicit BestSeeds(float min_odds) {
    for (RankedSeed& place : seeds) place.odds = min_odds - far_behind();
  }

  void offer(RankedSeed seed) {
    for (RankedSeed& place : seeds) {
      if (seed.odds > place.odds) std::swap(seed, place);
    }
  }

  std::array<RankedSeed, 3> seeds;
};

class TripletSearch : OutermostHit {
 public:
  using OutermostHit::OutermostHit;

  template <class Work>
  BestSeeds run(const SeedPair& pair, Work& work) const {
    BestSeeds best(around_.min_odds);
    for (bool must_point = false;; must_point = true) {
      if (search_triplets(pair.b, pair.layer_a, must_point ? kLeastReach : pair.reach, must_point, best, work) ||
          must_point)
        return best;
    }
  }

 private:
  /// With more free hits than this in the window, an unrelated hit would be as good as the track's own.
  static constexpr float kAffordableTriplets = 8;

  /// Offers the pair's triplets to `best`. Returns false if the window holds too many hits to search. With
  /// `must_point`, the pair itself must point to the collisions in z.
  template <class Work>
  [[gnu::always_inline]] bool search_triplets(Index index_b, Index layer_a, float reach, bool must_point,
                                              BestSeeds& best, Work& work) const {
    // kHeavy scales the mass, as a slow proton scatters more than the softest pion.
    constexpr float kMostSin = 0.9F, kHeavy = 2;
    const Cluster b = clusters_.points[index_b];
    const Index layer_b = clusters_.layer[index_b];
    const Layer& layer = clusters_.layers[layer_a];
    const Vector2 from_beam = chord_between(beam_, b), bc = chord_between(b, c_);
    const float radius_b = from_beam.length(), length = bc.length(), sigmas = around_.cuts.settings.window;
    if (!(from_beam.dot(bc) > 0) || !work.spend(2 * kStepsToVisit)) return true;

    // These lines find the range of curvatures for which the pair's circle passes within `reach` of the beam.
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
    // The window allows for the layer's whole depth, but each hit's own distance from b predicts its z more precisely.
    const float most_rise = sigmas * sigma_v + math::abs(slope * path) * math::square(0.25F * softest * path);
    const auto keeps_dip = [&](Index a) {
      const Cluster point = clusters_.points[a];
      return math::abs(math::fma(slope, chord_between(point, b).length(), point.z - b.z)) <= most_rise;
    };
    search_free(layer_a, window, work, keeps_dip,
                [&](Index a) __attribute__((always_inline)) { consider(a, index_b, best, work); });
    return true;
  }

  template <class Work>
  [[gnu::always_inline]] void consider(Index index_a, Index index_b, BestSeeds& best, Work& work) const {
    // About this share of the free hits are a track's outermost, and kUsualQOverPt is those tracks' median |q/pT|
    // [1/GeV].
    constexpr float kTracksPerHit = 0.3F, kUsualQOverPt = 5;
    constexpr float kTails = 4;  // widens the cut on the kink's chi2, to allow for protons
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
    if (!work.spend(kStepsToVisit + kStepsToTest * vertices_.size())) return;
    const float origin = TrackOrigin(around_, vertices_, beam_, approach, -path).log_density(0);

    // The prior of tracks is a density in curvature, d0 and z0. The Jacobian turns it into a density in the positions
    // of b and a.
    const float width = math::sqrt(square(per_q_ * kUsualQOverPt) + usual_variance);
    const float of_curvature = 0.5F * width / square(width + math::abs(curvature));
    const float jacobian = 2 * square(first + second - path) / (square(second) * first * (first + second));
    // A track that misses the outer layers may be a mix of a soft particle's hits and noise, so it is judged against
    // the highest density of relatives.
    const float relatives = relatives_at(layer_c_ + 1 == clusters_.layer_count ? pt : 1);
    const float density_a = around_.with_relatives(around_.density(index_a), layer_a, relatives);
    const float density_b = around_.with_relatives(around_.density(index_b), clusters_.layer[index_b], relatives);
    const float density_c = around_.with_relatives(around_.density(index_c_), layer_c_, relatives);
    const float tracks = kTracksPerHit * math::min(math::min(density_a, density_b), density_c);
    const float evidence = math::log(tracks / density_c * (of_curvature / density_a) * (jacobian / density_b));
    // The kink has Student's t distribution with two degrees of freedom.
    const float damping = 1 / (1 + 0.5F * square(dip_kink) / dip_variance);
    const float of_kink = 0.5F * math::log(0.125F * damping * damping * damping / (dip_variance * square(first)));

    best.offer({evidence + of_kink + origin, evidence, relatives, index_a, index_b});
  }
};

}  // namespace twintrack::its
