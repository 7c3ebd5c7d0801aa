// Where staves overlap, a particle leaves two hits in a layer. These kernels give a track the second one, so that such
// hits cannot form a clone.
#pragma once

#include "shared/finding/its/fit/resolve_ambiguities.hpp"

namespace twintrack::its {

/// One item for each cluster. A track's cluster that has no partner bids for the best free hit along the track.
template <class Atomics>
struct ProposePartners {
  Clusters clusters;
  const Membership* members;
  FitModel model;
  const PassSettings* passes;
  float max_chi2;
  Index* proposals;
  Bid* bids;

  /// Hits closer in radius are on the same sensor, and so from another particle [mm].
  static constexpr float kMinGap = 0.3F;

  void operator()(Index i, const Ledger& ledger) const {
    proposals[i] = kNone;
    if (clusters.use[i] != Use::kUsed || members[i].neighbour == kNone || members[i].partner != kNone) return;
    const Membership member = members[i];
    const Layer& layer = clusters.layers[clusters.layer[i]];
    const Cluster hit = clusters.points[i], neighbour = clusters.points[member.neighbour];
    const float radius = math::hypot(hit.x, hit.y);
    const Vector2 radial{hit.x / radius, hit.y / radius};

    // The track's direction here, from the chord to its neighbour.
    const float end = clusters.layer[member.neighbour] < clusters.layer[i] ? 1 : -1;
    const Vector2 chord = chord_between(neighbour, hit) * end;
    const float length = chord.length();
    const Vector2 direction = (chord * (1 / length)).turned(end * sin_half_turn(length, member.curvature));
    const float tan_lambda = end * (hit.z - neighbour.z) / arc_length(length, member.curvature);
    const float secant2 = math::fma(tan_lambda, tan_lambda, 1);
    const float cos_phi = math::max(radial.dot(direction), 0.3F);
    const float angle2 = kink_variance(i, member, math::sqrt(secant2), cos_phi);

    const float outwards = (layer.max_radius - radius) / cos_phi, inwards = (layer.min_radius - radius) / cos_phi;
    const float reach = math::max(outwards, -inwards);
    const ReadoutFrame& frame = clusters.frames[clusters.frame[i]];
    const HitErrors own = clusters.errors(i, clusters.layer[i]),
                    largest = clusters.largest_errors(frame.event, clusters.layer[i]);
    const auto margin_for = [&](float error) {
      return math::sqrt(max_chi2 * (8 * error + angle2 * math::square(secant2 * reach)));
    };
    const float margin = margin_for(largest.v);
    const float drift = math::abs(radial.cross(direction)) + math::hypot(frame.beam_x, frame.beam_y) / radius;
    const Window window{hit.phi, (drift * reach + margin_for(largest.u)) / layer.min_radius,
                        hit.z + math::min(tan_lambda * inwards, tan_lambda * outwards) - margin,
                        hit.z + math::max(tan_lambda * inwards, tan_lambda * outwards) + margin};

    float best = max_chi2;
    auto work = clusters.meter(ledger, i);
    clusters.search(clusters.slice(clusters.frame[i], clusters.layer[i]), window, work,
                    [&](Index other, const Cluster& point) {
                      const Vector2 step = chord_between(hit, point);
                      if (!clusters.is_free(other) || math::abs(radial.dot(step)) < kMinGap) return;
                      const float path = direction.dot(step);
                      const float across = direction.cross(step) - 0.5F * member.curvature * path * path;
                      const float along = point.z - hit.z - tan_lambda * path;
                      // Both hits have an error, and so has the direction that the neighbour gives.
                      const float growth = 1 + math::abs(path) / length;
                      const HitErrors second = clusters.errors(other, clusters.layer[i]);
                      const float kink = angle2 * secant2 * path * path;
                      const float chi2 = across * across / (growth * (own.u + second.u) + kink) +
                                         along * along / (growth * (own.v + second.v) + kink * secant2);
                      if (!(chi2 < best)) return;
                      best = chi2;
                      proposals[i] = other;
                    });
    if (proposals[i] != kNone) Atomics::min(bids + proposals[i], bid_of(math::ordered_bits(best), i));
  }

  /// Of the scattering in the layer's two sensors.
  float kink_variance(Index i, const Membership& member, float secant, float cos_phi) const {
    const float field = clusters.frames[clusters.frame[i]].field;
    constexpr float kLeastField = 0.05F;  // in a weaker one, scattering bends a track as much as the field does [T]
    constexpr float kLeastPt = 0.02F;     // slower particles stop in the inner layers [GeV]
    const float pt = math::abs(field) < kLeastField
                         ? 2 * passes[member.pass].min_pt
                         : math::abs(curvature_of(1, field)) / math::max(math::abs(member.curvature), 1e-8F);
    const float rate = scattering_rate(math::max(pt, kLeastPt) * secant, model.mass);
    return scattering_variance(rate, 1.5F * clusters.layers[clusters.layer[i]].x_over_x0 * secant / cos_phi);
  }
};

/// One item for each cluster.
struct AcceptPartners {
  const Index* proposals;
  const Bid* bids;
  Use* use;
  Membership* members;

  void operator()(Index i) const {
    const Index partner = proposals[i];
    if (partner == kNone || static_cast<Index>(bids[partner]) != i) return;
    members[i].partner = partner;
    members[partner] = {kNone, kNone, kNone, kNone, 0, members[i].pass, 0};
    use[partner] = Use::kUsed;
  }
};

}  // namespace twintrack::its
