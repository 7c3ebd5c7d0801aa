// Scores found tracks and vertices against truth. docs/scoring.md defines every figure.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/truth.hpp"
#include "shared/data/events.hpp"
#include "shared/data/results.hpp"
#include "validation/scoring/statistics.hpp"

namespace twintrack::scoring {

/// Which tracks match a particle, and which particles ought to be found.
struct Profile {
  std::string_view name;
  double purity;             ///< least share of a track's hits that come from its particle
  std::uint32_t min_hits;    ///< a shorter track matches nothing
  std::uint32_t min_layers;  ///< distinct layers or pad rows of a findable particle
  double min_pt;             ///< [GeV]
  double max_eta;
};

std::vector<std::string> profile_names();
/// Both throw InputError for an unknown name.
const Profile& find_profile(std::string_view name);
const Profile& default_profile(std::string_view method);

/// Running totals. A figure without entries has no value.
struct Score {
  std::string profile;
  std::uint64_t events = 0;
  Moments hits_per_track;  ///< counts all tracks
  Share efficiency;        ///< its total is the number of findable particles
  Share efficiency_above_1gev;
  Share fake;
  Moments clone;
  Moments completeness;
  Share right_charge;
  Moments pt_residual;        ///< pT(fit) / pT(true) - 1
  bool has_vertices = false;  ///< whether the results have a table "vertices"
  std::uint64_t vertices = 0;
  Share vertex_efficiency;
  Moments vertex_z_residual;  ///< [mm]
};

class Scorer {
 public:
  explicit Scorer(const Profile& profile);

  /// `truth` covers all of `batch.events`, and `results` the batch alone. Throws InputError if they do not fit.
  void add(const Batch& batch, const Truth& truth, const Results& results);
  void add(const Events& events, const Truth& truth, const Results& results) {
    add(Batch{events, 0, events.size()}, truth, results);
  }

  const Score& score() const { return score_; }

 private:
  Profile profile_;
  Score score_;
};

/// A line for each figure.
std::string to_text(const Score& score);
/// One object, with null for a figure that has no value.
std::string to_json(const Score& score);

}  // namespace twintrack::scoring
