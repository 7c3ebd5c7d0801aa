// Settings of the `gbts` method. docs/gbts.md explains each.
#pragma once

#include "shared/finding/seeding/settings.hpp"
#include "shared/fitting/fit_settings.hpp"
#include "shared/vertexing/settings.hpp"

namespace twintrack::gbts {

struct PathSettings {
  std::uint32_t min_hits = 4;       ///< the fewest hits in a path, all on different layers
  std::uint32_t min_disc_hits = 3;  ///< the same for a path wholly on discs, where chance matches are rare
  float max_hit_chi2 = 30;
  float hit_reward = 10;      ///< what a hit adds to the quality, before half its chi2 is subtracted
  float hole_penalty = 2;     ///< what each skipped layer takes from the quality
  float beam_spread = 0.03F;  ///< transverse size of the luminous region [mm]
  float max_beam_chi2 = 12;   ///< the cap on the impact parameter's chi2, which lets decay products pass
  float min_quality = 28;

  void visit(SettingsVisitor& v) {
    v.integer("min_hits", min_hits, 3, seeding::kMaxLayers);
    v.integer("min_disc_hits", min_disc_hits, 3, seeding::kMaxLayers);
    v.number("max_hit_chi2", max_hit_chi2, 0.1F, 1e4F);
    v.number("hit_reward", hit_reward, 0.1F, 1e4F);
    v.number("hole_penalty", hole_penalty, 0, 1e4F);
    v.number("beam_spread", beam_spread, 0.001F, 100);
    v.number("max_beam_chi2", max_beam_chi2, 0, 1e4F);
    v.number("min_quality", min_quality, -1e6F, 1e6F);
  }
};

struct Settings : FitSettings {
  static constexpr std::string_view kMethod = "gbts";

  seeding::SearchSettings search;
  PathSettings paths;
  std::uint32_t bidding_rounds = 1;  ///< proposals still undecided after these rounds are left to the merging
  float max_overlap_chi2 = 20;       ///< the chi2 cut for a hit in an overlapping module; 0 attaches none
  float max_shared = 0.3F;           ///< a chain that loses a larger share of its layers to better ones is a duplicate
  bool graph_only = false;
  bool extract_on_host = false;
  vertexing::Settings vertexing;

  void visit(SettingsVisitor& v) {
    visit_particle(v);
    visit_outliers(v);
    search.visit(v);
    v.nested("paths", paths);
    v.integer("bidding_rounds", bidding_rounds, 1, 100);
    v.number("max_overlap_chi2", max_overlap_chi2, 0, 1000);
    v.number("max_shared", max_shared, 0, 1);
    v.flag("graph_only", graph_only);
    v.flag("extract_on_host", extract_on_host);
    v.nested("vertexing", vertexing);
  }

  /// Throws InputError if the settings contradict each other or the detector.
  void check(const Detector& detector) const;
};

}  // namespace twintrack::gbts
