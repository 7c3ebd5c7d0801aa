// The stages of the `triplets` method, in order. docs/triplets.md describes them.
#pragma once

#include "shared/finding/seeding/stages.hpp"
#include "shared/finding/triplets/confirm.hpp"
#include "shared/finding/triplets/output.hpp"
#include "shared/finding/triplets/select.hpp"

namespace twintrack::triplets {

template <KernelExecutor Executor>
void run_pipeline(Executor& ex, const Job& job, const Settings& settings, const BatchView& events) {
  const auto plan = [&] {
    return seeding::Model(job.detector, settings.search, settings.mass, usable_links(job.detector, settings), {});
  };
  const seeding::Model model = ex.planned(job.plan, plan).for_batch(settings.search, events);
  const seeding::LinkedBatch batch = seeding::link_batch(ex, job, settings.search, settings, model, events, "doublets");
  const Nodes& nodes = batch.search.nodes;
  const auto dump = [&](Count count, const Triplet* items, const Index* chosen = nullptr) {
    if (job.dump_stages) dump_stage(ex, batch.event_count, count, DescribeTriplet{nodes, items, chosen});
  };

  ex.stage("matching");
  const List<Triplet> matched =
      batch.is_plain
          ? ex.expand(batch.edges.count, MatchDoublets<Form::kPlain>{batch.search, settings.strips, batch.edges})
          : ex.expand(batch.edges.count, MatchDoublets<Form::kGeneral>{batch.search, settings.strips, batch.edges});
  dump(matched.count, matched.items);

  ex.stage("selection");
  auto* const middles = ex.template allocate<Index>(matched.count.bound);
  ex.for_each(matched.count, ListMiddleNodes{matched.items, middles});
  const Groups by_middle = ex.group(middles, matched.count, batch.node_count);
  bool* confirmed = nullptr;
  if (settings.confirm.before_selection) {
    confirmed = ex.template allocate<bool>(matched.count.bound);
    ex.for_each(matched.count,
                FlagConfirmed{nodes, batch.search.cuts, settings.confirm, matched.items, by_middle, confirmed});
  }
  const List<Triplet> selected =
      ex.expand(batch.node_count, SelectBest{nodes, matched.items, by_middle, confirmed, settings.per_middle_hit});
  dump(selected.count, selected.items);

  ex.stage("confirmation");
  const List<Index> kept =
      ex.compact(selected.count, IsSupported{nodes, batch.search.cuts, settings.confirm, selected});
  dump(kept.count, selected.items, kept.items);

  ex.stage("output");
  publish_seeds(ex, {nodes, selected, kept}, batch.fit, {settings.vertexing, batch.event_count, job.dump_stages},
                settings.covariance);
  publish(ex, "counts", batch.event_count, batch.event_count,
          DescribeCounts{nodes.events, batch.event_count, batch.node_count, batch.edges.offsets, by_middle.offsets,
                         selected.offsets});
}

}  // namespace twintrack::triplets
