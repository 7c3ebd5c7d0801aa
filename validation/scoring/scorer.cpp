#include "validation/scoring/scorer.hpp"

#include <algorithm>
#include <cmath>

#include "shared/geometry/scatterers.hpp"
#include "validation/scoring/coordinates.hpp"
#include "validation/scoring/matching.hpp"
#include "validation/scoring/perigee.hpp"
#include "validation/scoring/residuals.hpp"
#include "validation/scoring/trackml_score.hpp"
#include "validation/scoring/vertices.hpp"

namespace twintrack::scoring {
namespace {

constexpr double kHighPt = 1;             // [GeV]
constexpr double kLeastResidualPt = 0.5;  // [GeV]

SpeciesScore& species_of(const Fate& fate, Score& score) {
  return score.species[std::abs(std::int64_t{fate.particle->pdg})];
}

void score_finding(const Matching& matching, Score& score) {
  for (const TrackMatch& track : matching.tracks) {
    score.hits_per_track.add(track.length);
    if (track.fate == kNone) score.fake.add(true);
  }
  for (const Fate& fate : matching.fates) {
    const bool found = fate.matches > 0;
    if (found) score.fake.add(false);
    if (fate.hits >= score.profile.min_hits) score.efficiency_of_all.add(found);
    if (fate.findable_secondary) score.secondary_efficiency.add(found);
    if (!fate.findable) continue;
    score.efficiency.add(found);
    species_of(fate, score).efficiency.add(found);
    if (transverse_momentum(*fate.particle) >= kHighPt) score.efficiency_above_1gev.add(found);
    if (!found) continue;
    score.clone.add(fate.matches - 1);
    score.completeness.add(static_cast<double>(fate.best_shared) / fate.hits);
  }
}

/// Fills the bins. Tracks enter at their fitted coordinates, and particles at their true ones.
void score_bins(const Matching& matching, const EventCoordinates& coordinates, Score& score) {
  std::vector<bool> counted(matching.fates.size());
  for (const TrackMatch& track : matching.tracks) {
    const bool is_fake = track.fate == kNone, is_clone = !is_fake && counted[track.fate];
    if (!is_fake) counted[track.fate] = true;
    const Coordinates place = coordinates.of(track);
    for (Axis& axis : score.axes) {
      Bin& bin = axis.bin_of(place);
      ++bin.tracks;
      if (!is_clone) bin.fake.add(is_fake);
    }
  }
  for (const Fate& fate : matching.fates) {
    if (fate.findable_secondary) score.secondaries.bin_of(coordinates.of(fate)).efficiency.add(fate.matches > 0);
    if (!fate.findable_at_any_pt) continue;
    const Coordinates place = coordinates.of(fate);
    score.axes.front().bin_of(place).turn_on.add(fate.matches > 0);
    if (!fate.findable) continue;
    for (Axis& axis : score.axes) {
      Bin& bin = axis.bin_of(place);
      bin.efficiency.add(fate.matches > 0);
      if (fate.matches > 0) bin.cloned.add(fate.matches > 1);
    }
  }
}

void score_momenta(const Matching& matching, const io::StoredValues& stored, const EventCoordinates& coordinates,
                   Score& score) {
  for (const TrackMatch& track : matching.tracks) {
    if (track.fate == kNone || !matching.fates[track.fate].findable) continue;
    const io::TrackValues fitted = stored(track.row);
    if (std::isnan(fitted[io::value::kPt])) continue;  // not measured
    const Fate& fate = matching.fates[track.fate];
    if (const double sign = fitted[io::value::kCharge] * fate.particle->charge; std::abs(sign) > 0)
      score.right_charge.add(sign > 0);
    const double pt = transverse_momentum(*fate.particle);
    // pT has no upper bound, so a few nearly straight fits would swamp all the others.
    const double residual = std::min(fitted[io::value::kPt] / pt - 1, 1.0);
    if (!std::isfinite(residual)) continue;
    if (pt > kLeastResidualPt) score.pt_residual.add(residual);
    species_of(fate, score).pt_residual.add(residual);
    const Coordinates place = coordinates.of(fate);
    for (Axis& axis : score.axes) axis.bin_of(place).pt_residual.add(residual);
  }
}

void fill_spectra(const MatchedEvent& event, const EventCoordinates& coordinates, Spectra& spectra) {
  const io::StoredValues stored(event.results, true);
  for (const std::vector<TrackMatch>* const tracks : {&event.matching.tracks, &event.matching.unjudged_tracks}) {
    for (const TrackMatch& track : *tracks) {
      io::TrackValues values = stored(track.row);
      if (std::isnan(values[io::value::kEta])) {
        const Coordinates place = coordinates.of(track);
        values[io::value::kPt] = place.pt, values[io::value::kEta] = place.eta, values[io::value::kPhi] = place.phi;
      }
      spectra.add_track(values, track.length);
    }
  }
  spectra.add_vertices_and_decays(event.results, event.event - event.batch.first);
}

void count_for_pairing(const MatchedEvent& event, std::array<PairedCounts, paired::kCount>& counts) {
  for (const Fate& fate : event.matching.fates) {
    if (fate.matches == 0) continue;
    counts[fate.findable ? paired::kFound : paired::kOthersFound].add(event.id(), fate.id, 1);
    counts[paired::kHitsFound].add(event.id(), fate.id, fate.best_shared);
    counts[paired::kClones].add(event.id(), fate.id, fate.matches - 1);
  }
  for (const TrackMatch& track : event.matching.tracks) {
    const std::uint64_t first_hit = track.length == 0 ? 0 : track.first_hit - event.batch.events.offsets[event.event];
    counts[paired::kFakes].add(event.id(), first_hit, track.fate == kNone ? 1 : 0);
    counts[paired::kTracks].add(event.id(), first_hit, 1);
    counts[paired::kTrackHits].add(event.id(), first_hit, track.length);
  }
}

/// The material before a track's first hit. For a chamber's tracks, the silicon is a part of it.
simulation::Surfaces passive_for(const Profile& profile, Detector detector) {
  if (profile.judged_layers(detector).first > 0) {
    for (const Scatterer& item : list_scatterers(detector)) {
      if (item.layer != kNone) detector.passive.push_back(item.surface);
    }
  }
  return simulation::Surfaces::passive_of(detector);
}

}  // namespace

Scorer::Scorer(const Profile& profile, const Detector& detector)
    : passive_(passive_for(profile, detector)),
      field_map_(detector.field_map),
      layers_(profile.judged_layers(detector)) {
  score_.profile = profile;
}

void Scorer::leave_out(std::span<const std::int64_t> events) {
  std::vector<std::int64_t>& all = score_.missing_events;
  all.insert(all.end(), events.begin(), events.end());
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
}

void Scorer::add(const Batch& batch, const Truth& truth, const Results& results) {
  const bool has_vertices = std::any_of(results.tables.begin(), results.tables.end(),
                                        [](const Table& table) { return table.name == "vertices"; });
  score_.has_vertices = score_.has_vertices || has_vertices;
  const io::StoredValues inner(results, false);
  for (std::size_t event = batch.first; event < batch.last; ++event) {
    if (std::ranges::binary_search(score_.missing_events, batch.events.info[event].id)) continue;
    const Matching matching = match_event(batch, event, truth, results, score_.profile, layers_);
    const MatchedEvent matched{batch, event, matching, results};
    const EventCoordinates coordinates(batch.events, event, inner);
    score_finding(matching, score_);
    score_bins(matching, coordinates, score_);
    score_momenta(matching, inner, coordinates, score_);
    if (find_named(results["tracks"].columns, "inner_state") != nullptr) {
      const simulation::MagneticField field(batch.events.info[event].field, field_map_.on_host());
      score_residuals(matching, results["tracks"], field, passive_, score_);
    }
    score_perigees(matched, coordinates, field_map_.on_host(), score_);
    fill_spectra(matched, coordinates, score_.spectra);
    count_for_pairing(matched, score_.paired);
    if (score_.profile.rule == Rule::kTrackml) {
      if (const auto value = trackml_score(batch, event, truth, results)) score_.trackml_score.add(*value);
    }
    if (has_vertices) score_vertices(matching, results, matched.rows(results["vertices"]), score_);
    if (listener_) listener_(matched);
    ++score_.events;
  }
}

}  // namespace twintrack::scoring
