// Sector tracking, for all slices of a batch in each launch.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "shared/core/basic_kernels.hpp"
#include "shared/event/publish.hpp"
#include "shared/finding/tpc/output/stage_dumps.hpp"
#include "shared/finding/tpc/rows/stage.hpp"

namespace twintrack::tpc {

struct SectorOutput {
  SectorTracks sector;
  Index track_count;
  List<Index> open_ends;
  Extrapolations ends;
};

template <class Executor>
class SectorTracker {
 public:
  SectorTracker(Executor& executor, const Settings& settings, const GasModel& gas, const PackedRows& rows,
                const SpareBuffers& spare, bool dump_stages)
      : ex_(executor),
        settings_(settings),
        gas_(gas),
        rows_(rows),
        hit_count_(rows.hit_count),
        per_hit_(spare.narrow),
        claims_{spare.wide},
        dump_stages_(dump_stages) {}

  SectorOutput run() {
    ex_.for_each(hit_count_, Fill<Bid>{claims_.best, kNoBid});
    // A chain has at least two hits.
    start_hits_ = ex_.template allocate<Index>(hit_count_ / 2);
    for (pass_ = 0; pass_ < settings_.passes.size(); ++pass_) construct_tracklets(find_start_hits());
    return extrapolate(select_tracks());
  }

 private:
  using Atomics = typename Executor::Atomics;

  struct PassTracklets {
    const Tracklet* items;
    Index count;
  };

  /// Finds the start hits of the current pass, and returns their number.
  Index find_start_hits() {
    const PassSettings& pass = settings_.passes[pass_];
    const auto scratch = ex_.scratch();
    stage("links");
    const List<Index> seeds =
        ex_.compact(hit_count_, MaySeed{rows_.row_of, claims_, SeedRows(pass, pass_, rows_.geometry.row_count)});
    auto* const links = ex_.template allocate<Links>(seeds.count.bound);
    ex_.for_each(seeds.count, FindNeighbours{rows_, seeds.items, claims_, pass, links});
    dump(seeds.count, DescribeLinks{rows_, seeds.items, links});

    stage("cleaned_links");
    auto* const cleaned = ex_.template allocate<Links>(seeds.count.bound);
    ex_.for_each(seeds.count, CleanLinks{{seeds, links}, cleaned, per_hit_});
    dump(seeds.count, DescribeLinks{rows_, seeds.items, cleaned});

    stage("start_hits");
    const List<Index> starts = ex_.expand(seeds.count, FindStartHits{seeds.items, cleaned, per_hit_, pass.min_chain});
    ex_.for_each(starts.count, OrderStartHits{rows_, seeds, starts, start_hits_});
    dump(starts.count, DescribeTrackHit<PackedRows>{rows_, start_hits_});
    return ex_.read(starts.count);
  }

  void construct_tracklets(Index count) {
    stage("tracklets");
    auto* const tracklets = ex_.template allocate<Tracklet>(count);
    auto* const hit_of_row = ex_.template allocate<Index>(std::size_t{count} * rows_.geometry.row_count);
    ex_.for_each(
        count, ConstructTracklets{rows_, start_hits_, per_hit_, gas_, settings_.follow, settings_.passes[pass_].min_pt,
                                  settings_.selector.min_hits, hit_of_row, tracklets});
    dump(count, DescribeTracklet{tracklets});
    if (dump_stages_) {
      stage("tracklet_hits");
      const auto scratch = ex_.scratch();
      const List<Index> hits = ex_.expand(count, ListTrackletHits{tracklets});
      dump(hits.count, DescribeHitOfTrack{rows_, hits, count});
    }

    stage("hit_weights");
    const RowStretches stretches(tracklets, rows_.geometry.row_count);
    ex_.for_each(count_of(stretches, count), ClaimHits<Atomics>{stretches, tracklet_count_, claims_});
    dump(hit_count_, DescribeHitWeight{rows_, claims_});
    passes_.push_back({tracklets, count});
    tracklet_count_ += count;
  }

  SectorTracks select_tracks() {
    ex_.stage("track_hits");
    auto* const tracklets = ex_.template allocate<Tracklet>(tracklet_count_);
    auto* const slices = ex_.template allocate<Index>(tracklet_count_);
    Index first = 0;
    for (const PassTracklets& pass : passes_) {
      ex_.for_each(pass.count, CollectTracklets{pass.items, tracklets + first, slices + first});
      first += pass.count;
    }
    const RowStretches stretches(tracklets, rows_.geometry.row_count);
    ex_.for_each(count_of(stretches, tracklet_count_), MarkLostHits{stretches, claims_});
    const Groups by_slice = ex_.group(slices, tracklet_count_, rows_.events.count * rows_.geometry.slices_per_event());
    const List<SectorTrack> tracks =
        ex_.expand(tracklet_count_,
                   SelectTracks{tracklets, by_slice.order, settings_.selector.min_hits, settings_.follow.max_gap});
    const List<Index> hits =
        ex_.expand(tracks.count, ListSectorTrackHits{tracks.items, tracklets, settings_.selector.max_shared});
    dump(hits.count, DescribeHitOfTrack{rows_, hits, tracks.count});
    const auto scratch = ex_.scratch();
    auto* const of_tracklet = ex_.template allocate<Range>(tracklet_count_);
    ex_.for_each(tracklet_count_, FindTracksOfTracklets{by_slice.order, tracks, of_tracklet});
    ex_.for_each(hit_count_, FindOwners{rows_.row_of, claims_, of_tracklet, tracks.items, per_hit_});
    return {tracks, hits};
  }

  SectorOutput extrapolate(const SectorTracks& sector) {
    ex_.stage("sector_output");
    const Index tracks = ex_.read(sector.tracks.count), row_count = rows_.geometry.row_count;
    const Extrapolations ends{ex_.filled(std::size_t{2} * tracks, Extrapolation{}),
                              ex_.template allocate<Index>(std::size_t{tracks} * row_count), row_count};
    const List<Index> open_ends = ex_.compact(2 * tracks, IsOpenEnd{sector.tracks, row_count});
    const auto scratch = ex_.scratch();
    auto* const filters = ex_.template allocate<RowFilter>(std::size_t{2} * tracks);
    ex_.for_each(open_ends.count, RefitEnds{rows_, sector, open_ends.items, gas_, settings_.follow.max_chi2, filters});
    ex_.for_each(open_ends.count, ExtrapolateTracks{rows_, sector.tracks.items, open_ends.items, filters, per_hit_,
                                                    gas_, settings_.follow, settings_.merger, ends});
    dump(tracks, DescribeSectorTrack{rows_, sector, ends.of_end});
    return {sector, tracks, open_ends, ends};
  }

  static Index count_of(const RowStretches& stretches, Index tracklets) {
    const std::size_t count = std::size_t{tracklets} * stretches.per_tracklet;
    if (count > kMaxListSize) throw OutOfMemory(count * RowStretches::kRows * sizeof(Index));
    return static_cast<Index>(count);
  }

  void stage(const char* name) { ex_.stage("pass" + std::to_string(pass_) + "_" + name); }

  template <class Describe>
  void dump(Count count, const Describe& describe) {
    if (dump_stages_) dump_stage(ex_, rows_.events.count, count, describe);
  }

  Executor& ex_;
  const Settings& settings_;
  GasModel gas_;
  PackedRows rows_;
  Index hit_count_;
  Index* per_hit_;  ///< during the passes each seed's next hit, and afterwards each hit's owner
  Auction claims_;  ///< the tracklets' bids for hits
  bool dump_stages_;
  Index* start_hits_ = nullptr;
  std::size_t pass_ = 0;
  std::vector<PassTracklets> passes_;
  Index tracklet_count_ = 0;
};

}  // namespace twintrack::tpc
