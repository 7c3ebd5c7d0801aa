// The stages of the `its-tpc` method, in order. docs/its-tpc.md describes them.
#pragma once

#include <span>

#include "shared/matching/output.hpp"

namespace twintrack::matching {

template <class Executor>
class Pipeline {
 public:
  Pipeline(Executor& executor, const Job& job, const Settings& settings)
      : ex_(executor), job_(job), detector_(job.detector), settings_(settings) {}

  void run(const BatchView& batch) {
    if (batch.hits.time != nullptr && detector_.readout(0).frame_length == 0) {
      throw InputError("its-tpc needs the description's frame_length in continuous readout, as it matches by time");
    }
    its::Settings its_settings = settings_.its;
    tpc::Settings tpc_settings = settings_.tpc;
    its_settings.work = settings_.scaled(its_settings.work);
    tpc_settings.work = settings_.scaled(tpc_settings.work);
    events_ = static_cast<Index>(batch.size());

    ex_.limit_work(settings_.work, batch);
    if (!detector_.dead_areas.empty()) dead_areas_ = ex_.upload(std::span(detector_.dead_areas));
    const LoadedBatch loaded = load_batch(ex_, detector_, batch);
    its::Pipeline<Executor> silicon(ex_, job_, its_settings);
    silicon_ = silicon.find(batch, &loaded);
    const tpc::FoundTracks found = tpc::find_tracks(ex_, job_, tpc_settings, batch, &loaded);
    chamber_ = {found.tracks, found.finals.items, found.hits};
    model_ = found.model;
    model_.max_outlier_chi2 = its_settings.max_outlier_chi2;

    ex_.limit_work(settings_.work, batch);
    match(ex_.read(found.finals.count), ex_.read(silicon_.count));
    if (settings_.follow.enabled) follow_inwards();
    const Refit* const refits = refit();

    ex_.stage("output");
    silicon.publish_masks();
    tpc::publish_sectors(ex_, found);
    publish_tracks(silicon, refits);
  }

 private:
  using Atomics = typename Executor::Atomics;

  /// A pair that is still outbid after this many rounds has lost to several better ones, and is hardly ever right.
  static constexpr Index kMatchRounds = 3;

  void match(Index outer_count, Index inner_count) {
    ex_.stage("matches");
    auto* const outer = ex_.template allocate<ChamberEnd>(outer_count);
    auto* const inner = ex_.template allocate<SiliconEnd>(inner_count);
    ends_ = {outer, inner, outer_count, inner_count};
    constexpr float kClearance = 1;  // [mm]
    const float radius = detector_.layers.back().max_radius + kClearance;
    ex_.for_each(outer_count, ExtendChamberTracks{chamber_, model_, radius, outer});
    ex_.for_each(inner_count, ExtendSiliconTracks{silicon_, model_, radius, inner});

    const its::IndexedBatch& batch = silicon_.batch;
    const MatchTest test{batch.events.info, model_.field_shape, settings_.match,
                         2 * math::kTwoPi * radius * detector_.layers.back().half_length};
    const float stagger = batch.clusters.overlaps == nullptr ? 0 : longest_frame();
    const List<Match> matches = find_matches(ex_, batch, ends_, test, stagger);

    const Index tracks = outer_count + inner_count;
    const MatchCandidates candidates{matches.items, outer, ex_.template allocate<bool>(matches.count.bound),
                                     ex_.filled(tracks, kNone)};
    const Auction auction{ex_.filled(tracks, kNoBid)};
    ex_.for_each(matches.count, BidForTracks<Atomics>{candidates, auction});
    resolve(ex_, matches.count, candidates, auction, ex_.template allocate<Bid>(tracks), kMatchRounds);
    joins_ = {silicon_.hits, outer_count, matches.items, candidates.accepted, nullptr};
    dump(matches.count, DescribeMatch{ends_, joins_});
  }

  void follow_inwards() {
    ex_.stage("follow_inwards");
    const its::IndexedBatch& batch = silicon_.batch;
    auto* const pickups = ex_.template allocate<Pickup>(ends_.outer_count);
    const Auction auction{ex_.filled(batch.cluster_count, kNoBid)};
    ex_.for_each(ends_.outer_count, FollowInwards<Atomics>{batch, ends_.outer, joins_.accepted_match, model_,
                                                           dead_areas_, static_cast<Index>(detector_.dead_areas.size()),
                                                           settings_.follow, pickups, auction});
    resolve(ex_, ends_.outer_count, PickupCandidates{pickups, ends_.outer, batch.clusters.use}, auction, nullptr, 1);
    joins_.pickups = pickups;
    dump(ends_.outer_count, DescribePickup{batch, ends_.outer, pickups});
  }

  const Refit* refit() {
    ex_.stage("refit");
    auto* const refits = ex_.template allocate<Refit>(ends_.outer_count);
    const tpc::GasModel gas = tpc::make_gas_model(detector_.chamber, settings_.tpc.mass, settings_.tpc.energy_loss, 1);
    ex_.for_each(ends_.outer_count, FitSiliconParts{silicon_.batch, chamber_, ends_.outer, joins_, model_, refits});
    ex_.for_each(ends_.outer_count, FitChamberParts{chamber_, ends_.outer, model_, gas, refits});
    dump(ends_.outer_count, DescribeRefit{ends_.outer, refits});
    return refits;
  }

  void publish_tracks(its::Pipeline<Executor>& silicon, const Refit* refits) {
    const its::IndexedBatch& batch = silicon_.batch;
    const Index all = ends_.outer_count + ends_.inner_count;
    auto* const order = ex_.template allocate<Index>(all);
    ex_.for_each(all, InterleaveTracks{ends_, order});
    const List<Index> finals = ex_.expand(all, ListFinalTracks{order, joins_});
    const FinalHits hits{finals.items, joins_, chamber_.hits};
    const FinalColumns columns{ex_.template allocate<TrackRow>(all),
                               ex_.template allocate<JoinColumns>(all),
                               ex_.template allocate<tpc::DescribeTpcTrack::Row>(all),
                               ex_.template allocate<vertexing::TrackFacts>(all),
                               ex_.template allocate<Index>(all),
                               ex_.template allocate<bool>(all),
                               ex_.template allocate<Index>(all + 1)};
    vertexing::Request request = silicon.vertex_request(silicon_, settings_.vertexing);
    ex_.for_each(finals.count, FinishTracks{hits, silicon_, request.is_repeat, chamber_, refits, model_,
                                            settings_.its.mass, columns});
    const Count hit_count = ex_.scan(columns.hit_offsets, finals.count, kMaxListSize);

    vertexing::DecayInput input{batch.events.info, columns.rows, columns.facts, columns.frames, {}, time_reach()};
    request.frames.of_track = columns.frames, request.is_repeat = columns.is_spare;
    vertexing::publish_tracks(ex_, request, finals.count, DescribeTrack{columns},
                              [&](const vertexing::DescribeVertex& found) {
                                input.primary = found;
                                return silicon.describe_vertices(found);
                              });
    publish(ex_, "tpc_tracks", events_, finals.count, DescribeChamberPart{columns});
    publish(ex_, "track_hits", events_, hit_count,
            DescribeHit{hits, batch, chamber_.tracks.rows, columns.facts, columns.hit_offsets, finals.count});
    if (settings_.decays.enabled)
      vertexing::publish_decays(ex_, settings_.decays, input, events_, finals.count, model_, job_.dump_stages);
  }

  /// Returns the length of the longest readout frame, including its margins [ns].
  float longest_frame() const {
    float longest = 0;
    for (std::size_t layer = 0; layer < detector_.layers.size(); ++layer) {
      const Interval first = detector_.readout(layer).interval(0);
      longest = math::max(longest, first.end - first.start);
    }
    return longest;
  }

  /// Returns how far the assumed times of a decay's daughters can differ [ns]. A chamber track assumes the time that
  /// makes it point to z = 0, and a daughter may miss that point by about the parent's flight distance. A silicon
  /// track's time is known only to within a frame.
  float time_reach() const {
    if (!chamber_.tracks.rows.geometry.continuous) return 0;
    return detector_.chamber.rows.front().x / detector_.chamber.drift_velocity + longest_frame() / 2;
  }

  template <class Describe>
  void dump(Count count, const Describe& describe) {
    if (job_.dump_stages) dump_stage(ex_, events_, count, describe);
  }

  Executor& ex_;
  const Job& job_;
  const Detector& detector_;
  const Settings& settings_;
  Index events_ = 0;
  const DeadArea* dead_areas_ = nullptr;
  FitModel model_{};
  its::FoundTracks silicon_{};
  ChamberTracks chamber_{};
  BothEnds ends_{};
  Joins joins_{};
};

template <KernelExecutor Executor>
void run_pipeline(Executor& executor, const Job& job, const Settings& settings, const BatchView& batch) {
  Pipeline<Executor>(executor, job, settings).run(batch);
}

}  // namespace twintrack::matching
