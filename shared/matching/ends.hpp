// Extrapolates the silicon's and the chamber's tracks to one cylinder just outside the silicon, where they are
// compared.
#pragma once

#include "shared/finding/its/pipeline.hpp"
#include "shared/finding/tpc/pipeline.hpp"
#include "shared/vertexing/track_time.hpp"

namespace twintrack::matching {

using vertexing::TrackTime;

/// Moves to a cylinder around the z axis. `layer` is the layer there, or kNone. Returns false if the track does not
/// reach the cylinder, or only at a grazing angle.
[[nodiscard]] inline bool reach_cylinder(Propagator& propagator, float radius, Index layer) {
  constexpr float kSteepest = 0.95F;
  const float curvature = propagator.curvature();
  if (!(math::abs(sin_on_cylinder(propagator.state, curvature, radius)) < kSteepest)) return false;
  const Vector3f point = propagator.ahead(path_to_cylinder(propagator.state, curvature, radius)).point;
  return propagator.reach({point, point.transverse() * (1 / point.transverse().length())}, layer);
}

/// The frames of one event and layer that overlap an interval.
inline Range frames_within(const its::IndexedBatch& batch, Index event, Index layer, Interval time) {
  const Range all{batch.first_frame[event], batch.first_frame[event + 1]};
  const Index first =
      partition_point(all, [&](Index f) { return batch.clusters.interval(f, layer).end <= time.start; });
  return {first, partition_point({first, all.last},
                                 [&](Index f) { return batch.clusters.interval(f, layer).start < time.end; })};
}

/// The time interval that some silicon hits have in common.
struct SiliconTime {
  Interval interval;
  Index frame;  ///< their frame on its::kVertexLayer, indexed through the batch

  static SiliconTime of(const its::IndexedBatch& batch, IndexSpan hits) {
    const its::Clusters& clusters = batch.clusters;
    SiliconTime time{clusters.interval(hits[0]), clusters.frame[hits[0]]};
    if (clusters.overlaps == nullptr) return time;
    time.frame = kNone;
    for (const Index hit : hits) {
      time.interval = time.interval.common(clusters.interval(hit));
      if (clusters.layer[hit] == its::kVertexLayer) time.frame = clusters.frame[hit];
    }
    if (time.frame != kNone) return time;
    const Index event = batch.event_of(hits[0]);
    const float middle = (time.interval.start + time.interval.end) / 2;
    time.frame = math::min(frames_within(batch, event, its::kVertexLayer, {middle, middle}).first,
                           batch.first_frame[event + 1] - 1);
    return time;
  }
};

/// A silicon or chamber track's state on the cylinder.
struct End {
  TrackState state;
  bool is_there;
  Index event;

  Origin origin() const { return {event, is_there ? math::ordered_bits(state.z) : 0}; }
  float phi() const { return math::atan2(state.axes.sin_alpha, state.axes.cos_alpha) + state.y / state.x; }
};

struct SiliconEnd : End {
  SiliconTime time;
};

struct ChamberEnd : End {
  MaterialRates rates;
  TrackTime time;
};

/// The ends of the chamber's tracks (outer) and of the silicon's tracks (inner).
struct BothEnds {
  const ChamberEnd* outer;
  const SiliconEnd* inner;
  Index outer_count, inner_count;

  Index first_outer(Index event) const {
    return partition_point({0, outer_count}, [&](Index i) { return outer[i].event < event; });
  }
  Index first_inner(Index event) const {
    return partition_point({0, inner_count}, [&](Index i) { return inner[i].event < event; });
  }
};

inline IndexSpan span_of(const List<Index>& hits, Index track) {
  const Range range = hits.of(track);
  return {hits.items + range.first, range.size()};
}

/// Extrapolates each silicon track outwards to the cylinder.
struct ExtendSiliconTracks {
  its::FoundTracks silicon;
  FitModel model;
  float radius;  ///< [mm]
  SiliconEnd* ends;

  void operator()(Index i) const {
    const IndexSpan hits = span_of(silicon.hits, i);
    const Index event = silicon.batch.event_of(hits[0]);
    const float field = silicon.batch.events.info[event].field;
    Propagator propagator(model.field_shape, field, model.scatterers);
    propagator.state = restored(silicon.rows[i].outer);
    propagator.rates = {model.medium, tpc::assumed_momentum(propagator.state, field), model.mass};
    propagator.layer = silicon.batch.clusters.layer[hits[hits.size() - 1]];
    propagator.head(Direction::kOutwards);
    const bool is_there = (silicon.rows[i].head.flags & kFitFailed) == 0 && reach_cylinder(propagator, radius, kNone);
    ends[i] = {{propagator.state, is_there && is_sound(propagator.state), event}, SiliconTime::of(silicon.batch, hits)};
  }
};

/// The final tracks of the chamber, as the matching reads them.
struct ChamberTracks {
  tpc::FinalTracks tracks;
  const tpc::FinalTrack* finals;
  List<Index> hits;

  const tpc::FittedTrack& fit(Index i) const { return tracks.fitted[finals[i].fitted]; }
  float side(Index i) const { return tracks.rows.geometry.side_of(tracks.rows.hits[hits[hits.offsets[i]]].sector); }

  /// Returns a track's time. The allowed interval is wider than the chamber's own, by the errors of the clusters that
  /// limit it.
  TrackTime time(Index i) const {
    constexpr float kSigmas = 4, kUsualSlope2 = 0.25F;
    const tpc::Geometry& geometry = tracks.rows.geometry;
    if (!geometry.continuous) return TrackTime::any();
    const tpc::DescribeTpcTrack::Row row = tpc::DescribeTpcTrack{tracks, finals}(i);
    const float margin =
        kSigmas * math::sqrt(geometry.rows[0].z.at(kUsualSlope2, geometry.drift_length)) / geometry.drift_velocity;
    return {side(i) * geometry.drift_velocity, row.time, {row.earliest - margin, row.latest + margin}};
  }
};

/// Extrapolates each chamber track inwards to the cylinder.
struct ExtendChamberTracks {
  ChamberTracks chamber;
  FitModel model;
  float radius;  ///< [mm]
  ChamberEnd* ends;

  void operator()(Index i) const {
    const tpc::FittedTrack& fit = chamber.fit(i);
    const float field = chamber.tracks.rows.events.info[fit.event].field;
    const float momentum = tpc::assumed_momentum(fit.inner, field);
    const float ratio = fit.species.is_measured() ? fit.species.scattering_ratio
                                                  : model.species.scattering_ratio(momentum, model.mass, 0, 0);
    Propagator propagator(model.field_shape, field, model.scatterers);
    propagator.state = fit.inner;
    propagator.rates = {model.medium, momentum, fit.species.mass};
    propagator.rates.scattering *= ratio;
    propagator.rates.straggling =
        math::hypot(propagator.rates.straggling, propagator.rates.momentum_loss * math::sqrt(math::abs(ratio - 1)));
    propagator.head(Direction::kInwards);
    const bool is_there = (fit.flags & kFitFailed) == 0 && reach_cylinder(propagator, radius, kNone);
    ends[i] = {
        {propagator.state, is_there && is_sound(propagator.state), fit.event}, propagator.rates, chamber.time(i)};
  }
};

}  // namespace twintrack::matching
