// The stage that finds two-track decays among a method's final tracks. docs/its-tpc.md describes it.
#pragma once

#include <array>

#include "shared/event/publish.hpp"
#include "shared/vertexing/decay_fit.hpp"

namespace twintrack::vertexing {

/// A track's row among those of its event.
inline Index track_in_event(const TrackFacts* facts, Index track) {
  return track - partition_point({0, track}, [&](Index other) { return facts[other].event < facts[track].event; });
}

struct DescribeDecaySeed {
  struct Row {
    DecaySeed seed;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("positive_track"), ColumnSpec::index("negative_track"),
                        ColumnSpec::real("place", 2), ColumnSpec::real("z_shifts", 2)};
    }
  };
  const TrackFacts* facts;
  const Daughter* daughters;
  const DecaySeed* seeds;

  Index event(Index i) const { return daughters[seeds[i].positive].event; }
  Row operator()(Index i) const {
    DecaySeed seed = seeds[i];
    seed.positive = track_in_event(facts, daughters[seed.positive].track);
    seed.negative = track_in_event(facts, daughters[seed.negative].track);
    return {seed};
  }
};

struct IsDecay {
  const DecayRow* rows;

  bool operator()(Index i) const { return rows[i].pdg != 0; }
};

struct DescribeDecay {
  using Row = DecayRow;

  const TrackFacts* facts;
  FittedVertices vertices;
  const DecayRow* rows;
  const Index* chosen;

  Index event(Index i) const { return facts[rows[chosen[i]].positive_track].event; }
  Row operator()(Index i) const {
    Row row = rows[chosen[i]];
    row.positive_track = track_in_event(facts, row.positive_track);
    row.negative_track = track_in_event(facts, row.negative_track);
    if (row.vertex == kNone) return row;
    row.vertex -= partition_point({0, row.vertex}, [&](Index k) { return vertices[k].place.event < event(i); });
    return row;
  }
};

/// Publishes the table "decays".
template <class Executor>
void publish_decays(Executor& ex, const DecaySettings& settings, const DecayInput& input, Index events, Count tracks,
                    const FitModel& model, bool dump_stages) {
  ex.stage("decay_seeds");
  const List<Daughter> daughters = ex.expand(tracks, ListDaughters{input, model.field_shape, settings});
  const List<DecaySeed> seeds = find_decay_seeds(ex, daughters, events, {settings, input.time_reach});
  if (dump_stages) dump_stage(ex, events, seeds.count, DescribeDecaySeed{input.facts, daughters.items, seeds.items});

  ex.stage("decay_fit");
  auto* const rows = ex.template allocate<DecayRow>(seeds.count.bound);
  ex.for_each(seeds.count, FitDecays{input, daughters.items, seeds.items, model, settings, rows});
  const List<Index> kept = ex.compact(seeds.count, IsDecay{rows});
  publish(ex, "decays", events, kept.count, DescribeDecay{input.facts, input.primary.vertices, rows, kept.items});
}

}  // namespace twintrack::vertexing
