// Finds the free hits of a layer that suit a track best.
#pragma once

#include <array>
#include <utility>

#include "shared/finding/ckf/free_hits.hpp"
#include "shared/finding/ckf/navigation.hpp"
#include "shared/fitting/track_fit.hpp"

namespace twintrack::ckf {

/// The comparison of a hit with a track that is extrapolated to the hit's sensor.
struct Match {
  Index hit = kNone;
  float chi2 = kAnyChi2;
  float determinant = 0;  ///< the determinant of the residual's covariance on the sensor [mm^4]
  float path = 0;         ///< the transverse path from the state to the sensor [mm]
};

/// A local approximation of a track, which tests many hits without propagating the whole covariance to each.
class LocalTrack {
 public:
  LocalTrack(const TrackState& state, float curvature)
      : c_(state.covariance),
        place_(state.position()),
        tangent_(state.tangent()),
        left_(state.axis().left()),
        half_curvature_(0.5F * curvature) {}

  Match match(Index number, const SensorHit& hit) const {
    using math::fma;
    const Vector3f normal = hit.plane.normal(), per_path = normal * (1 / normal.dot(tangent_));
    const Vector3f ahead = hit.plane.centre - place_;
    const float s = per_path.dot(ahead);
    const Vector2 aside = tangent_.transverse().left() * (half_curvature_ * s * s);
    const Vector3f miss = ahead - tangent_ * s - Vector3f{aside.x, aside.y, 0};
    // As in SensorFrame, these skewed axes project a point along the track on to the sensor.
    const Vector3f u = hit.plane.u - per_path * hit.plane.u.dot(tangent_);
    const Vector3f v = hit.plane.v - per_path * hit.plane.v.dot(tangent_);
    const Vector2 to_u{left_.dot(u.transverse()), u.z}, to_v{left_.dot(v.transverse()), v.z};
    const float yy = fma(s, fma(s, c_(kSinPhi, kSinPhi), 2 * c_(kSinPhi, kY)), c_(kY, kY));
    const float zz = fma(s, fma(s, c_(kTanLambda, kTanLambda), 2 * c_(kTanLambda, kZ)), c_(kZ, kZ));
    const float yz = fma(s, fma(s, c_(kTanLambda, kSinPhi), c_(kSinPhi, kZ) + c_(kTanLambda, kY)), c_(kZ, kY));
    const auto spread = [&](Vector2 a) { return Vector2{a.dot({yy, yz}), a.dot({yz, zz})}; };
    const float uu = to_u.dot(spread(to_u)) + hit.errors.u, vv = to_v.dot(spread(to_v)) + hit.errors.v;
    const float uv = to_u.dot(spread(to_v)), determinant = fma(uu, vv, -uv * uv);
    const float du = u.dot(miss), dv = v.dot(miss);
    const float chi2 = fma(du, fma(du, vv, -2 * dv * uv), dv * dv * uu) / determinant;
    return {number, determinant > 0 && chi2 >= 0 ? chi2 : kAnyChi2, determinant, s};
  }

 private:
  const Covariance& c_;
  Vector3f place_, tangent_;
  Vector2 left_;
  float half_curvature_;
};

/// The best matches on a layer, by rising chi2. In an unused entry, `hit` is kNone.
using Matches = std::array<Match, 3>;

/// Returns the best matches among the layer's free hits that pass `may_take(hit)` and have a chi2 between `above` and
/// `below`.
template <class Work, class MayTake>
[[gnu::always_inline]] inline Matches search_layer(const FreeHits& free, Index event, Index layer,
                                                   const LocalTrack& track, const Crossing& crossing, float above,
                                                   float below, Work& work, MayTake may_take) {
  const Nodes& nodes = free.nodes;
  const seeding::LayerModel& model = nodes.layers[layer];
  const auto point_of = [&](Index node) { return model.point_of(nodes[node]); };
  Matches best;
  nodes.binned(nodes.events[event], layer).search(crossing.window(math::sqrt(below)), work, point_of, [&](Index node) {
    const Index hit = free.hit_of_node[node];
    if (!may_take(hit)) return;
    Match match = track.match(hit, free.hits[hit]);
    if (!(match.chi2 > above && match.chi2 < below)) return;
    for (Match& place : best) {
      if (match.chi2 < place.chi2) std::swap(match, place);
    }
  });
  return best;
}

}  // namespace twintrack::ckf
