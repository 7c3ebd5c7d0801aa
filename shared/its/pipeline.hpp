// The stages of the `its` method, in order. docs/its.md describes them.
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "shared/exec/arena.hpp"
#include "shared/its/fit/attach_overlaps.hpp"
#include "shared/its/fit/flag_ambiguous.hpp"
#include "shared/its/index/stage.hpp"
#include "shared/its/output/stage_dumps.hpp"
#include "shared/its/vertexer/stage.hpp"
#include "shared/run/job.hpp"

namespace twintrack::its {

template <class Executor>
class Pipeline {
 public:
  Pipeline(Executor& executor, const Job& job, const Settings& settings)
      : ex_(executor),
        job_(job),
        settings_(settings),
        model_{kSilicon, settings.mass, {settings.kaon_share, settings.proton_share}, job.detector.beam_pipe} {
    if (!settings.energy_loss) model_.medium.stopping_scale = 0;
  }

  void run(const Batch& events) {
    upload_passes();
    batch_ = build_index(ex_, job_.detector, events);
    dump(batch_.cluster_count, DescribeCluster{batch_});
    vertices_ = find_vertices(ex_, batch_, settings_.vertexer, job_.dump_stages);
    members_ = ex_.template allocate<Membership>(batch_.cluster_count);

    const std::vector<PassSettings>& passes = settings_.passes;
    for (Index pass = 0; pass < passes.size(); ++pass) {
      run_pass(pass);
      // The later, the fewer free hits there are to mistake for a partner. But short tracks could be made of partners.
      if (pass + 1 == passes.size() || passes[pass + 1].max_missing > 0) attach_overlaps(pass);
    }
    fit_and_publish();
  }

 private:
  using Atomics = typename Executor::Atomics;

  void upload_passes() {
    std::vector<LayerScattering> tables;
    for (const PassSettings& pass : settings_.passes) {
      const std::vector<LayerScattering> table = layer_scattering(job_.detector, pass, settings_.mass);
      tables.insert(tables.end(), table.begin(), table.end());
    }
    scattering_ = ex_.upload(std::span<const LayerScattering>(tables));
    passes_ = ex_.upload(std::span(settings_.passes));
  }

  void run_pass(Index pass) {
    const Scratch scratch = ex_.scratch();
    const Clusters& clusters = batch_.clusters;
    const Index layers = clusters.layer_count;
    const PassCuts cuts{settings_.passes[pass], scattering_ + pass * layers};

    stage(pass, "tracklets");
    const List<Tracklet> tracklets = ex_.expand(batch_.cluster_count, FindTracklets{clusters, vertices_, cuts});
    dump(tracklets.count, DescribeTracklet{batch_, tracklets.items, vertices_.first_of_frame});

    stage(pass, "cells");
    const List<Cell> cells = ex_.expand(tracklets.count, FindCells{clusters.points, clusters.layer, tracklets, cuts});
    dump(cells.count, DescribeCell{batch_, tracklets.items, cells.items});

    stage(pass, "neighbours");
    for (Index layer = layers - 3; layer-- > 0;) ex_.for_each(cells.count, RaiseLevels{cells, cuts, layer});
    dump(cells.count, DescribeCell{batch_, tracklets.items, cells.items});

    stage(pass, "roads");
    const Index min_hits = layers - math::min(cuts.settings.max_missing, layers - kMinHits);
    const List<Road> roads = ex_.expand(cells.count, FindRoads{tracklets.items, cells, cuts, min_hits});
    dump(roads.count, DescribeRoad{batch_, roads.items});

    stage(pass, "fit");
    auto* const ranks = ex_.template allocate<Rank>(roads.count.bound);
    ex_.for_each(roads.count, FitRoads{clusters, vertices_.items, roads.items, model_, cuts.settings, ranks});
    dump(roads.count, DescribeRank{{batch_, roads.items}, ranks});

    stage(pass, "sharing");
    share_clusters(pass, roads, ranks);
    dump(batch_.cluster_count, DescribeCluster{batch_});
  }

  void share_clusters(Index pass, const List<Road>& roads, Rank* ranks) {
    const Clusters& clusters = batch_.clusters;
    Bid* bids = ex_.filled(std::size_t{2} * batch_.cluster_count, kNoBid);
    Bid* next_bids = bids + batch_.cluster_count;
    Index* const last_open_round = ex_.counter();
    for (Index round = 1;; ++round, std::swap(bids, next_bids)) {
      ex_.for_each(roads.count,
                   BidForClusters<Atomics>{roads.items, clusters.use, ranks, bids, round, last_open_round});
      // Few batches finish in two rounds, so asking sooner would only cost a wait.
      if (round > 2 && ex_.read({round, last_open_round}) < round) return;
      ex_.for_each(roads.count, AcceptWinners<Atomics>{roads.items, clusters.points, bids, next_bids, ranks,
                                                       clusters.use, members_, pass});
    }
  }

  void attach_overlaps(Index pass) {
    stage(pass, "overlaps");
    const Scratch scratch = ex_.scratch();
    const Index count = batch_.cluster_count;
    auto* const proposals = ex_.template allocate<Index>(count);
    Bid* const bids = ex_.filled(count, kNoBid);
    ex_.for_each(count, ProposePartners<Atomics>{batch_.clusters, members_, model_, passes_, settings_.max_overlap_chi2,
                                                 proposals, bids});
    ex_.for_each(count, AcceptPartners{proposals, bids, batch_.clusters.use, members_});
    dump(count, DescribeCluster{batch_});
  }

  void fit_and_publish() {
    const Clusters& clusters = batch_.clusters;
    ex_.stage("final_fit");
    ex_.for_each(batch_.cluster_count, FlagAmbiguous<Atomics>{clusters, settings_.ambiguity_distance, members_});
    const List<Index> firsts = ex_.compact(batch_.cluster_count, StartsTrack{clusters.use, members_});
    auto* const rows = ex_.template allocate<TrackRow>(firsts.count.bound);
    Index* const has_track = ex_.filled(vertices_.count.bound, Index{0});
    ex_.for_each(firsts.count, FitTracks<Atomics>{clusters, firsts.items, members_, model_, passes_, rows, has_track});

    ex_.stage("output");
    const List<Index> fitted = ex_.compact(firsts.count, IsFitted{rows});
    const List<Index> hits = ex_.expand(
        fitted.count, ListTrackClusters{fitted.items, firsts.items, clusters.points, members_, batch_.next_twin});
    const List<Index> kept = ex_.compact(vertices_.count, IsFlagged{has_track});
    const Index events = batch_.events.count;
    publish(ex_, "vertices", events, kept.count, DescribeVertex{clusters.frames, vertices_.items, kept.items});
    publish(
        ex_, "tracks", events, fitted.count,
        DescribeTrack{batch_, members_, firsts, fitted, rows, hits.offsets, vertices_.first_of_frame, kept.offsets});
    publish(ex_, "track_hits", events, hits.count, DescribeTrackHit{batch_, hits.items});
  }

  void stage(Index pass, const char* name) { ex_.stage("pass" + std::to_string(pass) + "_" + name); }

  template <class Describe>
  void dump(Count count, const Describe& describe) {
    if (job_.dump_stages) dump_stage(ex_, batch_.events.count, count, describe);
  }

  Executor& ex_;
  const Job& job_;
  const Settings& settings_;
  FitModel model_;
  const PassSettings* passes_ = nullptr;
  const LayerScattering* scattering_ = nullptr;
  IndexedBatch batch_{};
  Vertices vertices_{};
  Membership* members_ = nullptr;  ///< valid for used clusters
};

template <class Executor>
void run_pipeline(Executor& executor, const Job& job, const Settings& settings, const Batch& batch) {
  Pipeline<Executor>(executor, job, settings).run(batch);
}

}  // namespace twintrack::its
