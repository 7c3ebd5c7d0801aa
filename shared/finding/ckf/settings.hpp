// Settings of the `ckf` method. docs/ckf.md explains each.
#pragma once

#include <vector>

#include "shared/finding/gbts/settings.hpp"

namespace twintrack::ckf {

/// The most hits on a track. A track that reaches this number ends there, and is flagged with kSearchCapped.
inline constexpr std::uint32_t kMostHits = 32;

/// One round of seeding, following and resolving, on the hits that are left.
struct PassSettings {
  float min_pt = 0.9F;      ///< the seeds' least pT [GeV]
  float max_impact = 0.4F;  ///< the seeds' largest transverse impact parameter [mm]
  float window = 4;         ///< half width of the seeds' cuts on kinks, in standard deviations
  bool strips = false;      ///< whether seeds may start on strips, and not only end there
  std::uint32_t max_barrel_holes = 0, max_disc_holes = 1;  ///< the most holes in a seed
  float min_quality = 28;                                  ///< a seed's least path quality, as gbts defines it
  float min_score = 15;  ///< a track's least score, the log odds against a chance alignment of hits

  void visit(SettingsVisitor& v) {
    v.number("min_pt", min_pt, 0.05F, 1000);
    v.number("max_impact", max_impact, 0, 200);
    v.number("window", window, 0.5F, 50);
    v.flag("strips", strips);
    v.integer("max_barrel_holes", max_barrel_holes, 0, 8);
    v.integer("max_disc_holes", max_disc_holes, 0, 8);
    v.number("min_quality", min_quality, -1e6F, 1e6F);
    v.number("min_score", min_score, -1e6F, 1e6F);
  }
};

struct FollowSettings {
  float max_chi2 = 30;             ///< the largest chi2 of a hit that continues a track
  float max_kink_chi2 = 120;       ///< the wider cut for a hit after a kink, used if no hit passes max_chi2
  float hole_cost = 5;             ///< what a crossed sensor without a hit takes from the score
  std::uint32_t max_holes = 2;     ///< the most consecutive holes
  std::uint32_t max_branches = 8;  ///< the most branches tried for each seed and direction

  void visit(SettingsVisitor& v) {
    v.number("max_chi2", max_chi2, 1, 1e4F);
    v.number("max_kink_chi2", max_kink_chi2, 0, 1e4F);
    v.number("hole_cost", hole_cost, 0, 1e4F);
    v.integer("max_holes", max_holes, 0, 20);
    v.integer("max_branches", max_branches, 1, 1000);
  }
};

std::vector<PassSettings> default_passes();

struct Settings : FitSettings {
  static constexpr std::string_view kMethod = "ckf";

  float min_pt = 0;  ///< if it is not 0, it replaces the lowest threshold of the passes [GeV]
  WorkLimit work;
  seeding::Region region;
  seeding::WidthSettings widths;
  std::vector<PassSettings> passes = default_passes();
  FollowSettings follow;
  std::uint32_t min_layers = 4;
  float max_shared = 0.3F;  ///< a track that loses a larger share of its hits to better ones is their duplicate
  vertexing::Settings vertexing{.enabled = true};

  void visit(SettingsVisitor& v) {
    visit_particle(v);
    visit_outliers(v);
    v.number("min_pt", min_pt, 0, 1000);
    work.visit(v);
    v.integer("min_layers", min_layers, 3, kMostHits);
    v.number("max_shared", max_shared, 0, 1);
    v.nested("region", region);
    v.nested("widths", widths);
    v.nested("follow", follow);
    v.nested("vertexing", vertexing);
    v.nested("passes", passes);
  }

  /// Returns the passes that remain with the setting `min_pt`, with their thresholds adjusted to it.
  std::vector<PassSettings> active_passes() const;
  /// Returns the settings with which gbts finds the seeds of a pass.
  gbts::Settings seeding_of(const PassSettings& pass, const Detector& detector) const;

  /// Throws InputError if the settings contradict each other or the detector.
  void check(const Detector& detector) const;
};

}  // namespace twintrack::ckf
