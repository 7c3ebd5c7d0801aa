#include "validation/scoring/scorer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "shared/geometry/scatterers.hpp"
#include "validation/scoring/coordinates.hpp"
#include "validation/scoring/matching.hpp"
#include "validation/scoring/perigee.hpp"
#include "validation/scoring/residuals.hpp"
#include "validation/scoring/trackml_score.hpp"

namespace twintrack::scoring {
namespace {

constexpr double kHighPt = 1;                       // [GeV]
constexpr double kLeastResidualPt = 0.5;            // [GeV]
constexpr std::uint32_t kLeastVertexParticles = 3;  // findable ones, in a collision that ought to be found
constexpr double kVertexWindow = 1;                 // largest distance in z of a matching vertex [mm]

void score_finding(const Matching& matching, Score& score) {
  for (const TrackMatch& track : matching.tracks) {
    score.hits_per_track.add(track.length);
    if (track.fate == kNone) score.fake.add(true);
  }
  for (const Fate& fate : matching.fates) {
    const bool found = fate.matches > 0;
    if (found) score.fake.add(false);
    if (!fate.findable) continue;
    score.efficiency.add(found);
    if (transverse_momentum(*fate.particle) >= kHighPt) score.efficiency_above_1gev.add(found);
    if (!found) continue;
    score.clone.add(fate.matches - 1);
    score.completeness.add(static_cast<double>(fate.best_shared) / fate.hits);
  }
}

/// Tracks enter at their own coordinates, and particles at their true ones.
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
    if (!fate.findable) continue;
    const Coordinates place = coordinates.of(fate);
    for (Axis& axis : score.axes) {
      Bin& bin = axis.bin_of(place);
      bin.efficiency.add(fate.matches > 0);
      if (fate.matches > 0) bin.cloned.add(fate.matches > 1);
    }
  }
}

void score_momenta(const Matching& matching, const Column& inner_state, const EventCoordinates& coordinates,
                   Score& score) {
  for (const TrackMatch& track : matching.tracks) {
    if (track.fate == kNone || !matching.fates[track.fate].findable) continue;
    const double q_over_pt = inner_state.at<float>(track.row, inner_state.width - 1);
    if (q_over_pt == 0) continue;  // not measured
    const Particle& particle = *matching.fates[track.fate].particle;
    if (particle.charge != 0) score.right_charge.add((q_over_pt > 0) == (particle.charge > 0));
    const double pt = transverse_momentum(particle);
    // pT has no upper bound, so a few nearly straight fits would swamp all the others.
    const double residual = std::min(1 / (std::abs(q_over_pt) * pt) - 1, 1.0);
    if (pt > kLeastResidualPt) score.pt_residual.add(residual);
    const Coordinates place = coordinates.of(matching.fates[track.fate]);
    for (Axis& axis : score.axes) axis.bin_of(place).pt_residual.add(residual);
  }
}

struct TrueCollision {
  float z = 0;
  std::uint32_t frame = kNone;
  std::uint32_t particles = 0;
};

/// Groups the findable particles by where and when they were made.
std::vector<TrueCollision> findable_collisions(const Matching& matching) {
  std::map<std::array<float, 4>, TrueCollision> by_origin;
  for (const Fate& fate : matching.fates) {
    if (!fate.findable) continue;
    const Particle& particle = *fate.particle;
    TrueCollision& collision = by_origin[{particle.time, particle.vz, particle.vx, particle.vy}];
    collision = {particle.vz, std::min(collision.frame, fate.vertex_frame), collision.particles + 1};
  }
  std::vector<TrueCollision> collisions;
  for (const auto& [origin, collision] : by_origin) {
    if (collision.particles >= kLeastVertexParticles) collisions.push_back(collision);
  }
  return collisions;
}

/// Pairs collisions with vertices of their frame, the closest first, using each once.
void score_vertices(const Matching& matching, const Table& vertices, Range rows, Score& score) {
  const Column& z = vertices["z"];
  const Column& frame = vertices["frame"];
  std::multimap<Index, Index> rows_by_frame;
  for (Index row = rows.first; row < rows.last; ++row) rows_by_frame.emplace(frame.at<Index>(row), row);

  const std::vector<TrueCollision> collisions = findable_collisions(matching);
  std::vector<std::tuple<double, std::size_t, Index>> pairs;
  for (std::size_t i = 0; i < collisions.size(); ++i) {
    for (auto [entry, end] = rows_by_frame.equal_range(collisions[i].frame); entry != end; ++entry) {
      const double distance = std::abs(double{z.at<float>(entry->second)} - collisions[i].z);
      if (distance <= kVertexWindow) pairs.emplace_back(distance, i, entry->second);
    }
  }
  std::sort(pairs.begin(), pairs.end());

  std::vector<bool> found(collisions.size());
  std::vector<bool> used(rows.size());
  for (const auto& [distance, collision, row] : pairs) {
    if (found[collision] || used[row - rows.first]) continue;
    found[collision] = used[row - rows.first] = true;
    score.vertex_z_residual.add(double{z.at<float>(row)} - collisions[collision].z);
  }
  for (const bool is_found : found) score.vertex_efficiency.add(is_found);
  score.vertices += rows.size();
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

void Scorer::add(const Batch& batch, const Truth& truth, const Results& results) {
  const bool has_vertices = std::any_of(results.tables.begin(), results.tables.end(),
                                        [](const Table& table) { return table.name == "vertices"; });
  score_.has_vertices = score_.has_vertices || has_vertices;
  for (std::size_t event = batch.first; event < batch.last; ++event) {
    const Matching matching = match_event(batch, event, truth, results, score_.profile, layers_);
    score_finding(matching, score_);
    const Column* const inner_state = find_named(results["tracks"].columns, "inner_state");
    const EventCoordinates coordinates(batch.events, event, inner_state);
    score_bins(matching, coordinates, score_);
    if (inner_state != nullptr) {
      score_momenta(matching, *inner_state, coordinates, score_);
      const simulation::MagneticField field(batch.events.info[event].field, field_map_.on_host());
      score_residuals(matching, results["tracks"], field, passive_, score_);
    }
    score_perigees(matching, results["tracks"], batch.events, event, field_map_.on_host(), score_);
    if (score_.profile.rule == Rule::kTrackml) {
      if (const auto value = trackml_score(batch, event, truth, results)) score_.trackml_score.add(*value);
    }
    if (has_vertices)
      score_vertices(matching, results["vertices"], event_rows(results["vertices"], batch, event), score_);
    ++score_.events;
  }
}

}  // namespace twintrack::scoring
