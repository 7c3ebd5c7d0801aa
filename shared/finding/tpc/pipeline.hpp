// The stages of the `tpc` method, in order. docs/tpc.md describes them.
#pragma once

#include <bit>
#include <cstddef>

#include "shared/finding/job.hpp"
#include "shared/finding/tpc/merger/isolate_hits.hpp"
#include "shared/finding/tpc/sector/stage.hpp"
#include "shared/vertexing/stage.hpp"

namespace twintrack::tpc {

/// Links the sector tracks. Returns the hits of each merged track, and sets `merged_count` to the number of those
/// tracks.
template <class Executor>
List<Index> merge_tracks(Executor& ex, const PackedRows& rows, const SectorOutput& found, Count& merged_count) {
  ex.stage("merged_hits");
  const Auction offers{ex.filled(std::size_t{2} * found.track_count, kNoBid)};
  ex.for_each(found.open_ends.count, OfferLinks<typename Executor::Atomics>{
                                         found.sector.tracks.items, found.open_ends.items, found.ends.of_end, offers});
  const List<Index> heads = ex.compact(found.track_count, StartsMergedTrack{{offers}});
  merged_count = heads.count;
  return ex.expand(heads.count, ListMergedHits{rows.row_of, found.sector, found.ends, {offers}, heads.items});
}

/// Returns each merged track's hits without those that overlap others. `overlaps` must have room for a value per hit.
template <class Executor>
List<Index> isolate_hits(Executor& ex, const PackedRows& rows, const List<Index>& hits, Count count,
                         const GasModel& gas, const Settings& settings, Index* overlaps) {
  ex.stage("isolated_hits");
  const IsolationSettings& reach = settings.isolation;
  ex.for_each(rows.hit_count, FlagCrowdedHits{rows, reach, overlaps});
  ex.for_each(count, FlagHitsAtGaps<typename Executor::Atomics>{rows, hits, gas, reach, overlaps});
  return ex.expand(count, ListIsolatedHits{hits, rows.row_of, overlaps, settings.min_hits});
}

/// Fits the merged tracks, and returns two FittedTracks for each (see parts_of).
template <class Executor>
const FittedTrack* fit_tracks(Executor& ex, const PackedRows& rows, const List<Index>& hits, Count count,
                              const GasModel& gas, const GasModel& finding_gas, const IonisationModel& ionisation,
                              const Settings& settings) {
  ex.stage("final_fit");
  auto* const fitted = ex.template allocate<FittedTrack>(std::size_t{2} * count.bound);
  const auto scratch = ex.scratch();
  auto* const predictions = ex.template allocate<Prediction>(hits.count.bound);
  float* const samples = rows.deposits == nullptr ? nullptr : ex.template allocate<float>(hits.count.bound);
  const KinkSettings& kinks = settings.kinks;
  FitMergedTracks fit{rows,          hits,        gas,     ionisation, settings.max_hit_chi2, settings.min_hits,
                      kinks.enabled, predictions, samples, fitted};
  ex.for_each(count, fit);
  if (!kinks.enabled) return fitted;

  const List<Index> suspects = ex.expand(count, ListSuspects{fitted});
  static_assert(sizeof(Approach) == sizeof(Prediction));
  ex.for_each(suspects.count, SplitAtKinks{rows, hits.items, suspects.items, gas, finding_gas, kinks, settings.min_hits,
                                           reinterpret_cast<Approach*>(predictions), fitted});
  fit.seeks_kinks = false;
  fit.suspects = suspects.items;
  ex.for_each(suspects.count, fit);
  return fitted;
}

template <class Executor>
LegLinks link_legs(Executor& ex, const FittedTracks& tracks, Count count, const GasModel& gas, const FitModel& model,
                   const IonisationModel& ionisation, const MergerSettings& settings) {
  ex.stage("loopers");
  const Auction offers{ex.filled(std::size_t{4} * count.bound, kNoBid)};
  if (!settings.loopers) return {offers};
  const auto scratch = ex.scratch();
  const List<Index> ends = ex.expand(count, FindLegEnds{tracks, model.field_shape});
  auto* const apexes = ex.template allocate<Apex>(ends.count.bound);
  auto* const keys = ex.template allocate<ApexKey>(ends.count.bound);
  ex.for_each(ends.count, ReachApexes{tracks, ends.items, gas, model, settings.min_apex_radius, apexes, keys});
  const Sorted<ApexKey> sorted = ex.sort(keys, ends.count, 32 + std::bit_width(4 * tracks.rows.events.count));
  for (const bool takes_outer : {true, false}) {
    ex.for_each(ends.count, MatchApexes<typename Executor::Atomics>{
                                tracks, apexes, ends, sorted, ionisation, settings, {offers}, takes_outer});
  }
  return {offers};
}

/// The final tracks on the device, in the order of their events.
struct FoundTracks {
  FinalTracks tracks;
  List<FinalTrack> finals;
  List<Index> hits;  ///< each final track's hits; the fitted ones come first, from the inside out
  SectorOutput sector_output;
  FitModel model;
};

template <class Executor>
void publish_sectors(Executor& ex, const FoundTracks& all) {
  const PackedRows& rows = all.tracks.rows;
  const SectorOutput& found = all.sector_output;
  const Index events = rows.events.count, sectors = 2 * rows.geometry.sectors;
  SectorCounts* const counts = ex.filled(events * sectors, SectorCounts{});
  ex.for_each(found.track_count,
              CountSectorTracks<typename Executor::Atomics>{rows, found.sector, found.ends.of_end, counts});
  publish(ex, "sectors", events, events * sectors, DescribeSector{counts, rows.dropped, sectors});
}

template <class Executor>
void publish_tracks(Executor& ex, const FoundTracks& all, const vertexing::Request& request) {
  ex.stage("output");
  const auto& [tracks, finals, hits, found, model] = all;
  const PackedRows& rows = tracks.rows;
  const Index events = rows.events.count;
  publish_sectors(ex, all);
  vertexing::publish_tracks(ex, request, finals.count,
                            DescribeFinalTrack{rows.events.info, tracks.fitted, finals.items, hits.offsets, model});
  publish(ex, "tpc_tracks", events, finals.count, DescribeTpcTrack{tracks, finals.items});
  publish(ex, "track_hits", events, hits.count, DescribeTrackHit<PackedRows>{rows, hits.items});
}

/// Runs every stage but the output, and publishes only stage dumps. `loaded` is the batch, if it is on the device
/// already.
template <class Executor>
FoundTracks find_tracks(Executor& ex, const Job& job, const Settings& settings, const BatchView& batch,
                        const LoadedBatch* loaded = nullptr) {
  const Chamber& chamber = job.detector.chamber;
  SpareBuffers spare{};
  ex.limit_work(settings.work, batch);
  const FitModel model = upload_fit_model(ex, job.detector, settings);
  const PackedRows rows = pack_rows(ex, job.detector, model.field_shape, batch, loaded, settings.max_neighbours, spare);
  if (job.dump_stages) dump_stage(ex, rows.events.count, rows.hit_count, DescribePackedHit{rows});

  const GasModel finding_gas = make_gas_model(chamber, settings.mass, false, settings.follow.scattering_scale);
  const SectorOutput found = SectorTracker(ex, settings, finding_gas, rows, spare, job.dump_stages).run();

  Count merged;
  List<Index> hits = merge_tracks(ex, rows, found, merged);
  const MergedEvents events{rows, hits};
  if (job.dump_stages) dump_stage(ex, rows.events.count, hits.count, DescribeHitOfTrack{rows, hits, merged});
  if (settings.isolation.is_on()) {
    hits = isolate_hits(ex, rows, hits, merged, finding_gas, settings, spare.narrow);
    if (job.dump_stages) dump_stage(ex, rows.events.count, hits.count, DescribeHitOfTrack{rows, hits, merged});
  }

  const GasModel gas = make_gas_model(chamber, settings.mass, settings.energy_loss, 1);
  const IonisationModel ionisation(chamber, settings);
  const FittedTracks fitted{rows, hits.items,
                            fit_tracks(ex, rows, hits, merged, gas, finding_gas, ionisation, settings)};
  if (job.dump_stages) dump_stage(ex, rows.events.count, merged, DescribeFit{events, fitted.fitted});
  const LegLinks legs = link_legs(ex, fitted, merged, gas, model, ionisation, settings.merger);
  if (job.dump_stages) dump_stage(ex, rows.events.count, merged, DescribeLegLink{events, legs});
  const FinalTracks tracks{fitted, legs};
  const List<FinalTrack> finals = ex.expand(merged, ListFinalTracks{tracks});
  return {tracks, finals, ex.expand(finals.count, ListFinalHits{tracks, finals.items}), found, model};
}

template <KernelExecutor Executor>
void run_pipeline(Executor& ex, const Job& job, const Settings& settings, const BatchView& batch) {
  if (settings.vertexing.enabled && batch.hits.time != nullptr) {
    throw InputError("tpc.vertexing needs the z of tracks, which continuous readout does not measure");
  }
  const FoundTracks found = find_tracks(ex, job, settings, batch);
  publish_tracks(ex, found, {settings.vertexing, found.tracks.rows.events.count, job.dump_stages});
}

}  // namespace twintrack::tpc
