// Where staves overlap, a particle leaves two hits in a layer. These kernels give a track the second one, so that such
// hits cannot form a clone.
#pragma once

#include "shared/finding/its/fit/resolve_ambiguities.hpp"
#include "shared/finding/overlaps.hpp"

namespace twintrack::its {

/// Lets each cluster of a track bid for the best free hit on an overlapping sensor, its partner. It runs once per
/// cluster.
template <class Atomics>
struct ProposePartners {
  Clusters clusters;
  const Membership* members;
  FieldShape field_shape;
  float mass;  ///< [GeV]
  const PassSettings* passes;
  Index first_pass;  ///< the tracks of earlier passes have already looked for partners
  float max_chi2;
  Index* proposals;
  Auction auction;

  Origin origin(Index i) const { return clusters.origin(i); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    proposals[i] = kNone;
    if (clusters.use[i] != Use::kUsed || members[i].pass < first_pass) return;
    const auto search = [&](const GridWindow& window, auto consider) {
      clusters.search(clusters.slice(clusters.frame[i], clusters.layer[i]), window, work,
                      [&](Index other, const Cluster& /*point*/) {
                        if (clusters.is_free(other)) consider(other, hit_at(other));
                      });
    };
    OverlapSearch(crossing_at(i), max_chi2).for_each_partner<1>(search, [&](Index partner, float chi2) {
      proposals[i] = partner;
      auction.place<Atomics>(bid_of(least_first(chi2), i), partner);
    });
  }

  LayerHit hit_at(Index i) const { return {clusters.points[i].position(), clusters.errors(i, clusters.layer[i])}; }

  LayerCrossing crossing_at(Index i) const {
    const Membership member = members[i];
    const Layer& layer = clusters.layers[clusters.layer[i]];
    const ReadoutFrame& frame = clusters.frames[clusters.frame[i]];
    const LayerHit hit = hit_at(i), neighbour = hit_at(member.neighbour);
    const bool neighbour_is_inner = clusters.layer[member.neighbour] < clusters.layer[i];
    const Vector3f from = (neighbour_is_inner ? neighbour : hit).position,
                   to = (neighbour_is_inner ? hit : neighbour).position;
    const float momentum = pt_of(member, frame.field, passes) * (to - from).length() / chord_between(from, to).length();
    return {.hit = hit,
            .point = {clusters.points[i].phi, hit.position.z},
            .beam = {frame.beam_x, frame.beam_y},
            .on_disc = false,
            .min_depth = layer.min_radius,
            .max_depth = layer.max_radius,
            .largest_errors = clusters.largest_errors(frame.event, clusters.layer[i]),
            .neighbour = neighbour,
            .neighbour_on_disc = false,
            .neighbour_is_inner = neighbour_is_inner,
            .curvature = member.curvature * bending_through(field_shape, from, hit.position, to),
            .kink_variance = scattering_variance(scattering_rate(momentum, mass), layer.x_over_x0)};
  }
};

/// Attaches each partner to the cluster that has won it. It runs once per cluster.
struct AcceptPartners {
  const Index* proposals;
  Auction auction;
  Use* use;
  Membership* members;

  void operator()(Index i) const {
    const Index partner = proposals[i];
    if (partner == kNone || auction.winner(partner) != i) return;
    members[i].partner = partner;
    members[partner] = {kNone, kNone, kNone, kNone, 0, 0, 0, members[i].pass, false, false};
    use[partner] = Use::kUsed;
  }
};

}  // namespace twintrack::its
