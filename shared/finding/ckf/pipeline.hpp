// The stages of the `ckf` method, in order. docs/ckf.md describes them.
#pragma once

#include <string>
#include <vector>

#include "shared/finding/ckf/output.hpp"
#include "shared/finding/gbts/pipeline.hpp"

namespace twintrack::ckf {

struct Pass {
  PassSettings settings;
  gbts::Settings seeds;
  seeding::Model model;
  seeding::ModelView tables;  ///< the model's copy on the device
};

inline std::vector<Pass> plan_passes(const Detector& detector, const Settings& settings) {
  std::vector<Pass> passes;
  for (const PassSettings& pass : settings.active_passes()) {
    const gbts::Settings seeds = settings.seeding_of(pass, detector);
    passes.push_back({pass, seeds, gbts::model_of(detector, seeds), {}});
  }
  return passes;
}

template <class Executor>
class Pipeline {
 public:
  Pipeline(Executor& ex, const Job& job, const Settings& settings, const BatchView& batch)
      : ex_(ex),
        job_(job),
        settings_(settings),
        batch_(batch),
        events_(static_cast<Index>(batch.size())),
        hit_count_(static_cast<Index>(batch.hit_count())) {}

  void run() {
    ex_.limit_work(settings_.work, batch_);
    std::vector<Pass> passes = ex_.planned(job_.plan, [&] { return plan_passes(job_.detector, settings_); });
    std::vector<float> usual_pts;
    for (Pass& pass : passes) {
      pass.model = pass.model.for_batch(pass.seeds.search, batch_);
      pass.tables = seeding::upload_model(ex_, pass.model);
      usual_pts.push_back(usual_pt_of(pass.settings));
    }
    const float* const usual_pts_there = ex_.upload(std::span<const float>(usual_pts));
    model_ = upload_fit_model(ex_, job_.detector, settings_);
    const HitColumns given = load_batch(ex_, job_.detector, batch_).hits;
    const Pass& first = passes.front();
    const seeding::Search all =
        seeding::make_nodes(ex_, job_, first.seeds.search, first.model, first.tables, model_.layers, given, batch_);
    hits_ = ex_.template allocate<SensorHit>(hit_count_);
    claims_ = ex_.template allocate<Claim>(hit_count_);
    ex_.for_each(hit_count_, PlaceOnSensors{all.nodes, model_, hits_, claims_});

    for (Index number = 0; number < passes.size(); ++number) run_pass(number, passes[number], all);
    fit_and_publish(all.nodes, usual_pts_there);
  }

 private:
  using Atomics = typename Executor::Atomics;

  static float usual_pt_of(const PassSettings& pass) { return math::max(pass.min_pt, 0.3F); }

  void run_pass(Index number, const Pass& pass, const seeding::Search& all) {
    const auto scope = ex_.scratch();
    const std::string prefix = "pass" + std::to_string(number) + "_";
    ex_.stage(prefix + "edges");
    const List<Index> left = ex_.compact(hit_count_, IsFree{claims_});
    auto* const counts = ex_.template allocate<Index>(std::size_t{events_} * pass.model.layers.size() * kEtaBins);
    const seeding::Search search = free_nodes(all, pass, left, counts);
    const seeding::LinkedBatch linked = seeding::link_nodes(ex_, job_, pass.model, search, left.count, batch_);

    const Index max_level = pass.model.longest_chain;
    const gbts::Graph graph = gbts::build_graph(ex_, linked, max_level, job_.dump_stages, prefix);
    const auto [proposals, bids] = gbts::propose_paths(
        ex_, pass.seeds, {search.nodes, graph, events_, hit_count_, max_level, {}}, job_.dump_stages, prefix);

    ex_.stage(prefix + "following");
    const List<Triplet> seeds = ex_.expand(graph.edge_count, ListSeeds{proposals});
    auto* const candidates = ex_.template allocate<Candidate>(seeds.count.bound);
    const Auction by_score{bids}, by_gain{bids + hit_count_};
    const Surroundings around{
        {search.nodes, left.items, hits_, counts}, model_, settings_.follow, usual_pt_of(pass.settings)};
    follow(seeds.count, {around, seeds.items, nullptr, pass.settings.min_score, settings_.min_layers,
                         settings_.region.max_z - settings_.region.min_z, candidates, by_score, nullptr});
    const DescribeCandidate describe{all.nodes, search.nodes, seeds.items, candidates};
    dump(seeds.count, describe);

    ex_.stage(prefix + "resolving");
    ex_.for_each(seeds.count, DropDuplicates<Atomics>{candidates, by_score, by_gain, settings_.max_shared});
    ex_.for_each(seeds.count, ClaimHits{candidates, hits_, by_gain, pass.settings.min_score, settings_.follow.hole_cost,
                                        settings_.min_layers, number, claims_});
    dump(seeds.count, describe);
  }

  /// Follows all seeds. Most take about 30 steps, but some take five times as many, and neighbouring GPU threads would
  /// wait for those. So if other batches share the device, the work is split into rounds, each with a new list of the
  /// unfinished seeds. That frees the device for the others, though this batch takes longer.
  void follow(Count count, FollowSeeds<Atomics, typename Executor::Lockstep> kernel) {
    constexpr Index kFirstSteps = 32, kLaterSteps = 20, kMostRounds = 5;
    const Index rounds = ex_.shares_device() ? kMostRounds : 1;
    const auto scope = ex_.scratch();
    auto* const bins = ex_.template allocate<Index>(count.bound);
    ex_.for_each(count, BinSeedsInEta{kernel.around.free.nodes, kernel.seeds, bins});
    kernel.order = ex_.sort(bins, count, BinSeedsInEta::kBits).order;
    kernel.searches = ex_.template allocate<SeedSearch>(count.bound);
    for (Index round = 1;; ++round) {
      kernel.is_first_round = round == 1;
      kernel.most_steps = round == rounds ? kNone : round == 1 ? kFirstSteps : kLaterSteps;
      ex_.for_each(count, kernel);
      if (round == rounds) return;
      const List<Index> left = ex_.expand(count, ListUnfinished{kernel.order, kernel.searches});
      kernel.order = left.items;
      count = left.count;
    }
  }

  /// Builds the seed search over the hits that are `left`, and fills `counts` (see CountFreeNodes).
  seeding::Search free_nodes(const seeding::Search& all, const Pass& pass, const List<Index>& left, Index* counts) {
    const Index most = left.count.bound;
    const CopyFreeNodes copy{all.nodes,
                             all.tau_limits,
                             left.items,
                             ex_.template allocate<seeding::Node>(most),
                             ex_.template allocate<Vector2>(most),
                             ex_.template allocate<Index>(most),
                             all.nodes.has_own_errors() ? ex_.template allocate<seeding::NodeErrors>(most) : nullptr,
                             all.tau_limits != nullptr ? ex_.template allocate<seeding::Interval>(most) : nullptr};
    ex_.for_each(left.count, copy);
    auto* const offsets = ex_.template allocate<Index>(std::size_t{pass.model.bin_count} + 1);
    ex_.for_each(pass.model.bin_count + 1, SpreadOffsets{all.nodes.bin_offsets, left.offsets, offsets});
    const Nodes free{pass.tables, copy.nodes, copy.positions, copy.hits,
                     offsets,     nullptr,    copy.errors,    all.nodes.error_bounds};
    ex_.for_each(events_ * free.layer_count * kEtaBins, CountFreeNodes{free, counts});
    return {free, copy.limits, seeding::Cuts(pass.seeds.search)};
  }

  void fit_and_publish(const Nodes& nodes, const float* usual_pts) {
    ex_.stage("fit");
    const List<Index> first_hits = ex_.compact(hit_count_, StartsTrack{claims_});
    const Tracks tracks{nodes, claims_, first_hits,
                        ex_.expand(first_hits.count, ListTrackHits{claims_, first_hits.items})};
    auto* const seen = ex_.template allocate<SiliconPrediction>(tracks.hits.count.bound);
    vertexing::publish_tracks(
        ex_, {settings_.vertexing, events_, job_.dump_stages}, first_hits.count,
        DescribeTrack{tracks, model_, usual_pts, seen, order_by_length(ex_, first_hits.count, tracks.hits)});
    publish(ex_, "track_hits", events_, tracks.hits.count, DescribeTrackHit<Nodes>{nodes, tracks.hits.items});
  }

  template <class Describe>
  void dump(Count count, const Describe& describe) {
    if (job_.dump_stages) dump_stage(ex_, events_, count, describe);
  }

  Executor& ex_;
  const Job& job_;
  const Settings& settings_;
  const BatchView& batch_;
  Index events_, hit_count_;
  FitModel model_{};
  SensorHit* hits_ = nullptr;
  Claim* claims_ = nullptr;
};

template <KernelExecutor Executor>
void run_pipeline(Executor& ex, const Job& job, const Settings& settings, const BatchView& batch) {
  Pipeline<Executor>(ex, job, settings, batch).run();
}

}  // namespace twintrack::ckf
