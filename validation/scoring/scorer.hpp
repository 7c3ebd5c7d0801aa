// Scores found tracks and vertices against truth. docs/scoring.md defines every figure.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/truth.hpp"
#include "shared/event/events.hpp"
#include "shared/event/results.hpp"
#include "shared/fitting/state.hpp"
#include "shared/geometry/detector.hpp"
#include "validation/scoring/binned.hpp"
#include "validation/scoring/paired_counts.hpp"
#include "validation/scoring/parameter_errors.hpp"
#include "validation/scoring/spectra.hpp"
#include "validation/simulation/surfaces.hpp"

namespace twintrack::scoring {

enum class Rule {
  kAlice,   ///< the particle gave at least Profile::purity of the track's hits
  kActs,    ///< they share at least half of the hits of each
  kTrackml  ///< they share more than half of the hits of each
};

/// Which part a profile judges in a detector with both silicon and a chamber. With kBoth, the profile's own rules hold
/// for the chamber's part of a track, and those of JudgedLayers for its silicon part.
enum class Part { kSilicon, kChamber, kBoth };

/// The values of a hit's `layer` that count.
struct JudgedLayers : Range {
  static constexpr double kSiliconPurity = 0.75;
  static constexpr std::uint32_t kSiliconHits = 4;

  /// The layers below this index are the silicon part, which is judged separately. A findable particle hits all of
  /// them.
  Index end_of_silicon = 0;
};

/// Which tracks match a particle, and which particles ought to be found.
struct Profile {
  std::string_view name;
  double purity;             ///< least share of a track's hits that come from its particle, for Rule::kAlice
  std::uint32_t min_hits;    ///< a shorter track matches nothing
  std::uint32_t min_layers;  ///< distinct layers or pad rows of a findable particle
  double min_pt;             ///< [GeV]
  double max_eta;
  Rule rule = Rule::kAlice;
  Part part = Part::kSilicon;

  JudgedLayers judged_layers(const Detector& detector) const;
  /// The fewest layers of a findable secondary, which may be produced beyond the first layers.
  std::uint32_t min_secondary_layers() const { return std::max(min_hits, (min_layers + 1) / 2); }
};

std::vector<std::string> profile_names();
std::vector<std::string> rule_names();
std::string rule_name(Rule rule);
/// These throw InputError for an unknown name.
Rule find_rule(std::string_view name);
const Profile& find_profile(std::string_view name);
/// Returns a method's default profile, with its cuts on layers and hits lowered to what the detector has. Without a
/// method, the kind of detector decides.
Profile default_profile(std::string_view method, const Detector& detector = {});

/// The score for the findable particles of one species, including their antiparticles.
struct SpeciesScore {
  Share efficiency;
  Distribution pt_residual;
};

/// Running totals. A figure without entries has no value.
struct Score {
  Profile profile{};
  bool has_truth = true;
  std::uint64_t events = 0;
  std::vector<std::int64_t> missing_events;  ///< IDs of events that the tracks lack; they count in no figure
  Moments hits_per_track;                    ///< counts all tracks
  Share efficiency;                          ///< its total is the number of findable particles
  Share efficiency_above_1gev;
  Share secondary_efficiency;
  Share efficiency_of_all;  ///< counts every particle with as many hits as a track needs
  Share fake;
  Moments clone;
  Moments completeness;
  Moments trackml_score;  ///< an entry for each event
  Share right_charge;
  Distribution pt_residual;   ///< pT(fit) / pT(true) - 1, up to 1
  bool has_vertices = false;  ///< whether the results have a table "vertices"
  std::uint64_t vertices = 0;
  Share vertex_efficiency;
  Distribution vertex_z_residual;  ///< [mm]
  Share false_vertices, split_vertices, merged_vertices;
  std::array<Axis, 4> axes = make_axes();
  Axis secondaries = make_radius_axis();
  std::map<std::int64_t, SpeciesScore> species;          ///< by the absolute PDG code
  std::map<std::string, std::uint64_t> missed_by_stage;  ///< filled only if it was asked for
  Spectra spectra;
  std::array<PairedCounts, paired::kCount> paired;
  std::array<ParameterErrors, kParameterCount> parameters;  ///< errors of the innermost state
  std::array<ParameterErrors, kParameterCount> perigee;     ///< d0, z0, phi, theta and q/p
};

struct MatchedEvent;
using MatchListener = std::function<void(const MatchedEvent&)>;

class Scorer {
 public:
  /// The detector gives the field map, and the material before the first hit, for pulls.
  explicit Scorer(const Profile& profile, const Detector& detector = {});

  /// Scores a batch. `truth` covers all of `batch.events`, and `results` the batch alone. Throws InputError if they do
  /// not belong together.
  void add(const Batch& batch, const Truth& truth, const Results& results);
  void add(const Events& events, const Truth& truth, const Results& results) {
    add(Batch{events, 0, events.size()}, truth, results);
  }

  /// Excludes the events with these IDs from every figure, in later calls of `add`.
  void leave_out(std::span<const std::int64_t> events);
  void listen(MatchListener listener) { listener_ = std::move(listener); }

  const Score& score() const { return score_; }

 private:
  simulation::Surfaces passive_;
  FieldMap field_map_;
  JudgedLayers layers_;
  MatchListener listener_;
  Score score_;
};

/// Returns the rules, and a line for each figure.
std::string to_text(const Score& score);
/// Returns a table for each axis, and for the secondaries and the species.
std::string bins_to_text(const Score& score);
/// Returns one JSON object, with null for a figure that has no value.
std::string to_json(const Score& score);

}  // namespace twintrack::scoring
