// The stages of the `its` method, in order. docs/its.md describes them.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "shared/core/basic_kernels.hpp"
#include "shared/finding/its/finder/find_tracklets.hpp"
#include "shared/finding/its/finder/find_triplets.hpp"
#include "shared/finding/its/finder/geometric_rules.hpp"
#include "shared/finding/its/finder/pass_tables.hpp"
#include "shared/finding/its/finder/raise_levels.hpp"
#include "shared/finding/its/finder/scattering_rules.hpp"
#include "shared/finding/its/fit/attach_overlaps.hpp"
#include "shared/finding/its/fit/flag_ambiguous.hpp"
#include "shared/finding/its/follower/follow_seeds.hpp"
#include "shared/finding/its/index/stage.hpp"
#include "shared/finding/its/output/stage_dumps.hpp"
#include "shared/finding/its/output/vertexing_input.hpp"
#include "shared/finding/its/vertexer/stage.hpp"
#include "shared/finding/job.hpp"

namespace twintrack::its {

/// The final tracks on the device, in the order of their events.
struct FoundTracks {
  IndexedBatch batch;  ///< the clusters, of which those on no track are still free
  Count count;
  const FittedRow* rows;  ///< each track's row, with the columns that the fit gives
  List<Index> hits;       ///< the clusters of each track from the inside out, each followed by its twins
};

template <class Executor>
class Pipeline {
 public:
  Pipeline(Executor& executor, const Job& job, const Settings& settings)
      : ex_(executor),
        job_(job),
        settings_(settings),
        model_(upload_fit_model(executor, job.detector, settings)),
        passes_(executor, job.detector, settings, model_.field_shape) {}

  /// Runs every stage up to the final fit, and publishes only stage dumps. `loaded` is the batch, if it is on the
  /// device already.
  FoundTracks find(const BatchView& events, const LoadedBatch* loaded = nullptr) {
    ex_.limit_work(settings_.work_in_mode(), events);
    vertexer_.emplace(ex_, job_.detector, settings_, events, job_.dump_stages);
    batch_ = build_index(ex_, job_.detector, events, loaded);
    dump(batch_.cluster_count, DescribeCluster{batch_});
    vertices_ = vertexer_->run(batch_, model_.field_shape);
    members_ = ex_.template allocate<Membership>(batch_.cluster_count);
    ends_crowded_road_ = ex_.filled(batch_.cluster_count, Index{0});

    for (Index pass = 0; pass < passes_.count(); ++pass) {
      passes_.cuts(pass).settings.follows() ? follow_pass(pass) : automaton_pass(pass);
      // Overlaps are attached as late as possible, when fewer free hits can be mistaken for a partner. But that must
      // come before any pass that allows missing layers, which could make short tracks out of the partners.
      if (pass + 1 == passes_.count() || passes_.cuts(pass + 1).settings.max_missing > 0) attach_overlaps(pass);
    }
    return fit_tracks();
  }

  void run(const BatchView& events) {
    publish_tracks(find(events));
    publish_masks();
  }

  /// Publishes the tables that tell the user which frames and hits were left out.
  void publish_masks() {
    vertexer_->publish_masks();
    publish(ex_, "omissions", batch_.events.count, batch_.events.count, DescribeOmissions{batch_.omissions});
  }

  /// Prepares the vertexing's input for these tracks.
  vertexing::Request vertex_request(const FoundTracks& tracks, const vertexing::Settings& settings) {
    vertexing::Request request{settings, batch_.events.count, job_.dump_stages};
    if (!settings.enabled) return request;
    auto* const frames = ex_.template allocate<Index>(firsts_.count.bound);
    auto* const is_spare = ex_.template allocate<bool>(firsts_.count.bound);
    ex_.for_each(firsts_.count,
                 PrepareVertexing{batch_, firsts_, tracks.hits, members_, tracks.rows, vertices_, frames, is_spare});
    request.frames = {batch_.frame_count, frames, batch_.first_frame};
    request.is_repeat = is_spare;
    if (vertexer_->has_given()) {
      const auto given = ex_.expand(vertices_.count, ListGivenVertices{vertices_.items, batch_.clusters.frames});
      request.given = {given.items, given.count};
    }
    return request;
  }

  DescribeFittedVertex describe_vertices(const vertexing::DescribeVertex& found) const {
    return {batch_, vertexer_->masks(), found};
  }

 private:
  using Atomics = typename Executor::Atomics;

  bool is_upc(Index pass) const { return pass == settings_.passes.size(); }

  /// Finds the tracklets, with offsets by inner cluster. After the first pass few clusters are free, so the search runs
  /// over a list of those, which keeps a GPU's threads busy.
  template <class Search>
  List<Tracklet> find_tracklets(Index pass, Search search) {
    const Index clusters = batch_.cluster_count;
    if (pass == 0) return ex_.expand(clusters, search);
    const List<Index> free = ex_.compact(clusters, IsFree{batch_.clusters.use});
    search.free = free.items;
    const List<Tracklet> found = ex_.expand(free.count, search);
    auto* const offsets = ex_.template allocate<Index>(clusters + 1);
    ex_.for_each(clusters + 1, SpreadOffsets{free.offsets, found.offsets, offsets});
    return {found.items, offsets, found.count};
  }

  template <class Rules>
  List<Road> find_roads(Index pass, const PassCuts& cuts) {
    const Clusters& clusters = batch_.clusters;
    const Index layers = clusters.layer_count;

    stage(pass, "tracklets");
    const List<Tracklet> tracklets =
        find_tracklets(pass, FindTracklets<Rules>{clusters, vertices_, cuts, passes_.topology(pass), is_upc(pass)});
    dump(tracklets.count, DescribeTracklet{batch_, tracklets.items, vertices_.first_of_frame});

    stage(pass, "cells");
    const List<Triplet> triplets =
        ex_.expand(tracklets.count, FindTriplets<Rules>{clusters, vertices_.items, tracklets, cuts});
    dump(triplets.count, DescribeTriplet{batch_, tracklets.items, triplets.items});

    stage(pass, "neighbours");
    const TripletContext context{clusters.points, tracklets.items, vertices_.items, clusters.frames, cuts};
    for (Index layer = layers - 3; layer-- > 0;)
      ex_.for_each(triplets.count, RaiseLevels<typename Rules::NeighbourTest>{triplets, context, layer});
    dump(triplets.count, DescribeTriplet{batch_, tracklets.items, triplets.items});

    stage(pass, "roads");
    const Index min_layers = layers - math::min(cuts.settings.max_missing, layers - kMinHits);
    const List<Road> roads = ex_.expand(
        triplets.count, FindRoads<typename Rules::NeighbourTest>{triplets, context, clusters.layer, min_layers});
    dump(roads.count, DescribeRoad{batch_, roads.items});
    return roads;
  }

  void automaton_pass(Index pass) {
    const auto scratch = ex_.scratch();
    const Clusters& clusters = batch_.clusters;
    const PassCuts cuts = passes_.cuts(pass);
    // The geometric cuts are too tight for the soft tracks of the ultra-peripheral pass.
    const bool geometric = settings_.mode == Mode::kSingleVertex && !is_upc(pass);
    const List<Road> roads = geometric                         ? find_roads<GeometricRules>(pass, cuts)
                             : model_.field_shape.is_uniform() ? find_roads<ScatteringRules<false>>(pass, cuts)
                                                               : find_roads<ScatteringRules<true>>(pass, cuts);

    stage(pass, "fit");
    auto* const ranks = ex_.template allocate<Rank>(roads.count.bound);
    const Auction auction{ex_.filled(batch_.cluster_count, kNoBid)};
    ex_.for_each(roads.count, FitRoads<Atomics>{clusters, vertices_.items, roads, cuts.max_branches, model_,
                                                cuts.settings, ranks, auction, ends_crowded_road_});
    dump(roads.count, DescribeRank{{batch_, roads.items}, ranks});

    stage(pass, "sharing");
    share(pass, roads.count, roads.items, ranks, auction, nullptr);
    dump(batch_.cluster_count, DescribeCluster{batch_});
  }

  void follow_pass(Index pass) {
    // Each round settles about half of the seeds that still compete, so this many suffice for the densest jet.
    constexpr Index kMostRounds = 12;
    const auto scratch = ex_.scratch();
    const Clusters& clusters = batch_.clusters;
    stage(pass, "seeds");
    const List<Index> free = ex_.compact(batch_.cluster_count, IsFree{clusters.use});
    const bool has_vertices = settings_.mode != Mode::kNoVertex;
    const VertexerSettings& vertexer = settings_.vertexer;
    const BeamLine beam_line =
        has_vertices ? BeamLine{-vertexer.max_z, vertexer.max_z, vertexer.beam_spread} : settings_.beam_line;
    const Surroundings around{
        clusters,           free.offsets,          vertices_,          {vertexer_->masks(), Mask::kOff},
        beam_line,          has_vertices,          settings_.min_odds, model_,
        passes_.cuts(pass), passes_.topology(pass)};
    const List<TripletSeed> seeds = find_seeds(ex_, around, free, ends_crowded_road_, batch_.omissions);
    dump(seeds.count, DescribeSeed{batch_, seeds.items});

    auto* const roads = ex_.filled(seeds.count.bound, Road{});
    auto* const notes = ex_.template allocate<FollowNotes>(seeds.count.bound);
    auto* const ranks = ex_.filled(seeds.count.bound, kRejected);
    Index* const last_round = ex_.counter();
    stage(pass, "follow");
    for (Index round = 1; round <= kMostRounds && seeds.count.bound > 0; ++round) {
      const auto of_round = ex_.scratch();
      const Auction auction{ex_.filled(batch_.cluster_count, kNoBid)};
      const List<Index> due = ex_.compact(seeds.count, IsDue{clusters.use, seeds.items, roads, round});
      ex_.for_each(due.count, FollowSeeds<Atomics, typename Executor::Lockstep>{
                                  around, seeds.items, due.items, round, roads, notes, ranks, auction, last_round});
      if (round > 1 && ex_.read({round, last_round}) < round) break;
      share(pass, seeds.count, roads, ranks, auction, notes);
    }
    dump(batch_.cluster_count, DescribeCluster{batch_});
  }

  void share(Index pass, Count count, const Road* roads, Rank* ranks, Auction auction, const FollowNotes* notes) {
    const Clusters& clusters = batch_.clusters;
    const RoadCandidates candidates{
        roads, ranks, clusters.points, clusters.use, clusters.frame, clusters.frames, model_.field_shape, members_,
        pass,  notes};
    resolve(ex_, count, candidates, auction, ex_.template allocate<Bid>(batch_.cluster_count), kUntilSettled);
  }

  void attach_overlaps(Index pass) {
    stage(pass, "overlaps");
    const auto scratch = ex_.scratch();
    const Index count = batch_.cluster_count;
    auto* const proposals = ex_.template allocate<Index>(count);
    const Auction auction{ex_.filled(count, kNoBid)};
    ex_.for_each(
        count, ProposePartners<Atomics>{batch_.clusters, members_, model_.field_shape, model_.mass, passes_.on_device(),
                                        first_without_overlaps_, settings_.max_overlap_chi2, proposals, auction});
    ex_.for_each(count, AcceptPartners{proposals, auction, batch_.clusters.use, members_});
    first_without_overlaps_ = pass + 1;
    dump(count, DescribeCluster{batch_});
  }

  FoundTracks fit_tracks() {
    const Clusters& clusters = batch_.clusters;
    ex_.stage("final_fit");
    ex_.for_each(batch_.cluster_count,
                 FlagAmbiguous<Atomics>{clusters, settings_.ambiguity_distance, settings_.ambiguity_sigmas, model_.mass,
                                        passes_.on_device(), members_});
    const List<Index> firsts = firsts_ = ex_.compact(
        batch_.cluster_count, StartsTrack{clusters.use, members_, passes_.on_device(), clusters.layer_count});
    auto* const rows = ex_.template allocate<FittedRow>(firsts.count.bound);
    has_track_ = ex_.filled(vertices_.count.bound, Index{0});
    ex_.for_each(firsts.count,
                 FitTracks<Atomics>{clusters, firsts.items, members_, model_, passes_.on_device(), rows, has_track_});
    dump(firsts.count, DescribeFit{batch_, firsts.items, rows});
    const List<Index> hits =
        ex_.expand(firsts.count, ListTrackClusters{firsts.items, clusters.points, members_, batch_.next_twin});
    return {batch_, firsts.count, rows, hits};
  }

  void publish_tracks(const FoundTracks& tracks) {
    ex_.stage("output");
    const List<Index>&firsts = firsts_, &hits = tracks.hits;
    const Index events = batch_.events.count;
    List<Index> kept{};
    const vertexing::Request request = vertex_request(tracks, settings_.vertexing);
    if (!settings_.vertexing.enabled && settings_.mode != Mode::kNoVertex) {
      kept = ex_.compact(vertices_.count, IsFlagged{has_track_});
      publish(ex_, "vertices", events, kept.count, DescribeVertex{batch_, vertices_.items, kept.items});
    }
    vertexing::publish_tracks(
        ex_, request, firsts.count,
        DescribeTrack{batch_, members_, firsts, tracks.rows, hits, vertices_.first_of_frame, kept.offsets},
        [&](const vertexing::DescribeVertex& found) { return describe_vertices(found); });
    publish(ex_, "track_hits", events, hits.count, DescribeTrackHit<IndexedBatch>{batch_, hits.items});
  }

  void stage(Index pass, const char* name) {
    ex_.stage((is_upc(pass) ? "upc" : "pass" + std::to_string(pass)) + "_" + name);
  }

  template <class Describe>
  void dump(Count count, const Describe& describe) {
    if (job_.dump_stages) dump_stage(ex_, batch_.events.count, count, describe);
  }

  Executor& ex_;
  const Job& job_;
  const Settings& settings_;
  FitModel model_;
  PassTables passes_;
  std::optional<Vertexer<Executor>> vertexer_;
  IndexedBatch batch_{};
  Vertices vertices_{};
  Membership* members_ = nullptr;       ///< one per cluster; valid only for used ones
  Index* ends_crowded_road_ = nullptr;  ///< a flag for each cluster; see FitRoads
  Index first_without_overlaps_ = 0;    ///< the first pass whose tracks have not sought partners
  List<Index> firsts_{};                ///< the first cluster of each final track
  Index* has_track_ = nullptr;          ///< a flag for each seed vertex
};

template <KernelExecutor Executor>
void run_pipeline(Executor& executor, const Job& job, const Settings& settings, const BatchView& batch) {
  Pipeline<Executor>(executor, job, settings).run(batch);
}

}  // namespace twintrack::its
