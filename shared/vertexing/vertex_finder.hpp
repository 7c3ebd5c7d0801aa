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
    auto* const trials = ex_.template allocate<Changes>(seeds.count.bound);
    // Each round adds at most one candidate for each seed.
    shares_ = ex_.filled(std::size_t{kRounds} * seeds.count.bound, Shares{});
    for (Index round = 0; round < kRounds; ++round) {
      ex_.for_each(seeds.count, StartChanges<Seed>{mixture_, seeds.items, trials});
      ex_.for_each(mixture_.crossings.count, TrySeeds<Atomics>{mixture_, seeds, trials});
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
    // The tracks of the dropped vertices choose again. No kept vertex can lose a track by this.
    const DescribeVertex found = assign(track_count, {kept.items, kept.count}, assignments);
    dump(kept.count, found);
    return found;
  }

 private:
  using Atomics = typename Executor::Atomics;

  Seeds index_crossings(Index track_count) {
    const Index frames = tracks_.frames.count;
    const List<Crossing> listed = ex_.expand(track_count, ListCrossings{tracks_, settings_});
    const Count count = listed.count;
    auto* const keys = ex_.template allocate<std::uint64_t>(count.bound);
    ex_.for_each(count, KeyCrossings{listed.items, keys});
    const Index* const by_place = ex_.sort(keys, count, 32 + std::bit_width(frames)).order;
    auto* const arranged = ex_.template allocate<Crossing>(count.bound);
    ex_.for_each(count, ArrangeCrossings{listed.items, by_place, arranged});
    mixture_ = {{arranged, count}, {}, settings_.stray_density};
    const List<Seed> seeds = ex_.expand(count, ListSeeds{mixture_.crossings});
    return {seeds.items, seeds.count};
  }

  /// Replaces the candidates by those that a kernel lists, and takes steps of expectation-maximisation.
  template <class Kernel>
  void relist(Count count, const Kernel& kernel, Index steps) {
    const List<Candidate> listed = ex_.expand(count, kernel);
    Candidate *current = listed.items, *spare = ex_.template allocate<Candidate>(listed.count.bound);
    for (Index step = 0;; ++step, std::swap(current, spare)) {
      mixture_.candidates = {current, listed.count};
      if (step == steps) return;
      ex_.for_each(mixture_.crossings.count, ShareCrossings<Atomics>{mixture_, shares_});
      ex_.for_each(listed.count, MoveCandidates{mixture_.candidates, shares_, spare});
    }
  }

  void prune() {
    const Candidates candidates = mixture_.candidates;
    auto* const tests = ex_.template allocate<Changes>(candidates.count.bound);
    ex_.for_each(candidates.count, StartChanges<Candidate>{mixture_, candidates.items, tests});
    ex_.for_each(mixture_.crossings.count, TestCandidates<Atomics>{mixture_, settings_.max_sigma_z, tests});
    relist(candidates.count, PruneCandidates{candidates, tests, settings_.max_sigma_z, settings_.min_gain},
           kStepsAfterPruning);
  }

  FittedVertices fit() {
    const Crossings& crossings = mixture_.crossings;
    const Count count = mixture_.candidates.count;
    auto* const lines = ex_.template allocate<Line>(crossings.count.bound);
    auto* const sums = ex_.template allocate<TrackSums>(count.bound);
    auto* current = ex_.template allocate<FittedVertex>(count.bound);
    auto* spare = ex_.template allocate<FittedVertex>(count.bound);
    ex_.for_each(math::max(crossings.count.bound, count.bound),
                 StartFit{tracks_, crossings, mixture_.candidates, lines, current, sums});
    // This is the annealing. Vertices start on the beam line, so the tracks' errors start widened by the beam's spread,
    // and then shrink.
    float slack = settings_.beam_spread;
    for (Index step = 0; step < kFitSteps; ++step, std::swap(current, spare)) {
      ex_.for_each(crossings.count,
                   WeighTracks<Atomics>{crossings, lines, {current, count}, slack, settings_.max_chi2, sums});
      ex_.for_each(count, FitVertices{{current, count}, sums, settings_, spare});
      slack = step + 3 < kFitSteps ? slack / 4 : 0;
    }
    return {current, count};
  }

  DescribeVertex assign(Index track_count, const FittedVertices& vertices, Assignment* assignments) {
    Tally* const tallies = ex_.filled(vertices.count.bound, Tally{});
    ex_.for_each(track_count, AssignTracks<Atomics>{tracks_, vertices, has_given_, settings_, assignments, tallies});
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
  Shares* shares_ = nullptr;
};

}  // namespace twintrack::vertexing
