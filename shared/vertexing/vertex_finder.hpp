// The steps of the vertexing, in order. docs/vertices.md describes them.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "shared/event/publish.hpp"
#include "shared/vertexing/output.hpp"
#include "shared/vertexing/pruning.hpp"
#include "shared/vertexing/seeds.hpp"

namespace twintrack::vertexing {

/// The numbers of iterations are fixed, so the host never waits to learn whether they have converged.
inline constexpr Index kRounds = 2;
inline constexpr Index kStepsAfterSeeding = 4;
inline constexpr Index kStepsAfterPruning = 1;
inline constexpr Index kLastPrunings = 2;
inline constexpr Index kFitSteps = 5;

template <class Executor>
class VertexFinder {
 public:
  VertexFinder(Executor& executor, const Settings& settings, const FittedTracks& tracks, bool dump_stages)
      : ex_(executor), settings_(settings), tracks_(tracks), dump_stages_(dump_stages) {}

  DescribeVertex run(Index track_count, const FittedVertices& given = {}) {
    has_given_ = given.count.bound > 0;
    ex_.stage("vertex_finding");
    const Seeds seeds = index_crossings(track_count);
    auto* const trials = ex_.template allocate<Trial>(seeds.count.bound);
    for (Index round = 0; round < kRounds; ++round) {
      ex_.for_each(seeds.count, TrySeeds{mixture_, seeds, trials});
      relist(seeds.count, AddCandidates{mixture_.candidates, seeds, trials, settings_.min_gain}, kStepsAfterSeeding);
      prune();
    }
    for (Index round = 0; round < kLastPrunings; ++round) prune();
    const Candidates& candidates = mixture_.candidates;
    dump(candidates.count, DescribeCandidate{candidates.items, tracks_.frames});

    ex_.stage("vertex_fit");
    auto* const assignments = ex_.template allocate<Assignment>(track_count);
    FittedVertices vertices = fit();
    if (has_given_) {
      const List<FittedVertex> merged =
          ex_.expand(tracks_.frames.count, MergeGivenVertices{vertices, given, tracks_.beam_shifts});
      vertices = {merged.items, merged.count};
    }
    const DescribeVertex all = assign(track_count, vertices, assignments);
    const List<FittedVertex> kept =
        ex_.expand(all.vertices.count, KeepVerticesWithTracks{all.vertices, all.tallies, settings_.min_tracks});
    // The tracks of the others choose again, and no kept vertex loses one.
    const DescribeVertex found = assign(track_count, {kept.items, kept.count}, assignments);
    dump(kept.count, found);
    return found;
  }

 private:
  Seeds index_crossings(Index track_count) {
    const Index frames = tracks_.frames.count;
    const List<Crossing> listed = ex_.expand(track_count, ListCrossings{tracks_, settings_});
    const Count count = listed.count;
    auto* const keys = ex_.template allocate<std::uint64_t>(count.bound);
    ex_.for_each(count, KeyCrossings{listed.items, keys});
    const Index* const by_place = ex_.sort(keys, count, 32 + std::bit_width(frames)).order;
    auto* const bands = ex_.template allocate<Index>(count.bound);
    ex_.for_each(count, KeyBands{listed.items, by_place, settings_.max_sigma_z, bands});
    const Groups by_band = ex_.group(bands, count, frames * kBands);
    auto* const arranged = ex_.template allocate<Crossing>(count.bound);
    ex_.for_each(count, ArrangeCrossings{listed.items, by_place, by_band.order, arranged});
    mixture_ = {{arranged, count, by_band.offsets, settings_.max_sigma_z},
                {},
                settings_.stray_density,
                ex_.filled(count.bound, settings_.stray_density)};
    const List<Seed> seeds = ex_.expand(count, ListSeeds{listed.items, by_place, count});
    return {seeds.items, seeds.count};
  }

  /// Replaces the candidates by those that a kernel lists, and takes steps of expectation-maximisation.
  template <class Kernel>
  void relist(Count count, const Kernel& kernel, Index steps) {
    const List<Candidate> listed = ex_.expand(count, kernel);
    Candidate *current = listed.items, *spare = ex_.template allocate<Candidate>(listed.count.bound);
    for (Index step = 0;; ++step, std::swap(current, spare)) {
      mixture_.candidates = {current, listed.count};
      ex_.for_each(mixture_.crossings.count, SumDensities{mixture_});
      if (step == steps) return;
      ex_.for_each(listed.count, MoveCandidates{mixture_, spare});
    }
  }

  void prune() {
    const Candidates candidates = mixture_.candidates;
    auto* const removals = ex_.template allocate<Removal>(candidates.count.bound);
    ex_.for_each(candidates.count, TestCandidates{mixture_, removals});
    relist(candidates.count, PruneCandidates{candidates, removals, settings_.min_gain}, kStepsAfterPruning);
  }

  FittedVertices fit() {
    const Crossings& crossings = mixture_.crossings;
    const Count count = mixture_.candidates.count;
    auto* const lines = ex_.template allocate<WeighedLine>(crossings.count.bound);
    auto* current = ex_.template allocate<FittedVertex>(count.bound);
    auto* spare = ex_.template allocate<FittedVertex>(count.bound);
    ex_.for_each(math::max(crossings.count.bound, count.bound),
                 StartFit{tracks_, crossings, mixture_.candidates, lines, current});
    // The annealing: vertices start on the beam line, so the tracks' errors start wider by the beam's spread.
    float slack = settings_.beam_spread;
    for (Index step = 0; step < kFitSteps; ++step, std::swap(current, spare)) {
      ex_.for_each(crossings.count, SumClaims{crossings, {current, count}, slack, lines});
      ex_.for_each(count, FitVertices{crossings, lines, {current, count}, settings_, spare});
      slack = step + 3 < kFitSteps ? slack / 4 : 0;
    }
    return {current, count};
  }

  DescribeVertex assign(Index track_count, const FittedVertices& vertices, Assignment* assignments) {
    Tally* const tallies = ex_.filled(vertices.count.bound, Tally{0, 0});
    ex_.for_each(track_count, AssignTracks<typename Executor::Atomics>{tracks_, vertices, has_given_, settings_,
                                                                       assignments, tallies});
    return {tracks_, vertices, tallies, assignments};
  }

  template <class Describe>
  void dump(Count count, const Describe& describe) {
    if (dump_stages_) dump_stage(ex_, tracks_.events, count, describe);
  }

  Executor& ex_;
  const Settings& settings_;
  FittedTracks tracks_;
  bool dump_stages_;
  bool has_given_ = false;
  Mixture mixture_{};
};

}  // namespace twintrack::vertexing
