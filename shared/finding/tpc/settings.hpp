// Settings of the `tpc` method. docs/tpc.md explains each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "shared/core/settings_visitor.hpp"
#include "shared/core/work_limit.hpp"
#include "shared/fitting/fit_settings.hpp"
#include "shared/geometry/detector.hpp"
#include "shared/vertexing/settings.hpp"

namespace twintrack::tpc {

/// The fewest hits on a track. Three hits fit any circle, and so check nothing.
inline constexpr std::uint32_t kFewestHits = 4;

/// One search for start hits, among the hits that no tracklet has claimed yet.
struct PassSettings {
  float rows_from = 0;  ///< the band of rows that is searched, as shares of all rows
  float rows_to = 1;
  std::uint32_t row_step = 2;   ///< the distance between linked rows, in rows
  float max_tan_phi = 1;        ///< a link's largest dy/dx relative to the direction from the beam
  float max_tan_lambda = 2.5F;  ///< largest dz/dx of a link
  float max_kink_chi2 = 12;     ///< the largest chi2 of the kink between a hit's two links
  std::uint32_t min_chain = 3;  ///< the fewest linked hits that start a tracklet
  float min_pt = 0.15F;         ///< sets the curvature that a new tracklet expects, at 0.5 T [GeV]

  void visit(SettingsVisitor& v) {
    v.number("rows_from", rows_from, 0, 1);
    v.number("rows_to", rows_to, 0, 1);
    v.integer("row_step", row_step, 1, 16);
    v.number("max_tan_phi", max_tan_phi, 0.01F, 10);
    v.number("max_tan_lambda", max_tan_lambda, 0.01F, 20);
    v.number("max_kink_chi2", max_kink_chi2, 0.1F, 1000);
    v.integer("min_chain", min_chain, 2, 100);
    v.number("min_pt", min_pt, 0.005F, 100);
  }
};

/// How a track picks up hits, row by row.
struct FollowSettings {
  float max_chi2 = 16;         ///< the largest chi2 of a hit against the prediction
  float max_window = 60;       ///< a prediction whose half window in y is wider than this takes no hit [mm]
  std::uint32_t max_gap = 4;   ///< the most consecutive rows without a hit, not counting dead pads
  float scattering_scale = 3;  ///< multiplies the scattering angle, to keep particles heavier than assumed

  void visit(SettingsVisitor& v) {
    v.number("max_chi2", max_chi2, 1, 1000);
    v.number("max_window", max_window, 1, 1000);
    v.integer("max_gap", max_gap, 0, 100);
    v.number("scattering_scale", scattering_scale, 0, 100);
  }
};

struct SelectorSettings {
  std::uint32_t min_hits = 10;  ///< the fewest hits of a tracklet, and of a sector track
  float max_shared = 0.1F;      ///< the most hits that a long track may share with others, per hit of its own

  void visit(SettingsVisitor& v) {
    v.integer("min_hits", min_hits, kFewestHits, kMaxPadRows);
    v.number("max_shared", max_shared, 0, 1);
  }
};

struct MergerSettings {
  std::uint32_t min_hits = 2;  ///< the fewest hits that an extrapolation must find on the track that continues it
  /// In continuous readout, an extrapolation beyond the electrode may instead find this many free hits.
  std::uint32_t min_hits_beyond_electrode = 5;
  float max_chi2 = 100;        ///< the largest chi2 between the ends of two sector tracks
  bool loopers = true;         ///< joins the legs of particles that curl up
  float leg_tolerance = 0.2F;  ///< the largest difference between two legs' circles, as a share of the radius
  float leg_margin = 30;       ///< a margin that is added to that tolerance [mm]
  float max_leg_chi2 = 20;     ///< the largest chi2 between two legs at their apex
  /// Nearer to the z axis than this [mm], two legs are joined only if one is returning to the beam (see
  /// ReachApexes::is_returning).
  float min_apex_radius = 200;

  void visit(SettingsVisitor& v) {
    v.integer("min_hits", min_hits, 1, 100);
    v.integer("min_hits_beyond_electrode", min_hits_beyond_electrode, 1, 100);
    v.number("max_chi2", max_chi2, 0, 1e6F);
    v.flag("loopers", loopers);
    v.number("leg_tolerance", leg_tolerance, 0, 1);
    v.number("leg_margin", leg_margin, 0.1F, 1000);
    v.number("max_leg_chi2", max_leg_chi2, 0, 1e6F);
    v.number("min_apex_radius", min_apex_radius, 0, 1e5F);
  }
};

/// The half axes of an ellipse on a row's plane. A track loses the hits that have another cluster or track within it.
struct IsolationSettings {
  float y = 0, z = 0;  ///< 0 keeps every hit [mm]

  bool is_on() const { return y > 0 && z > 0; }
  void visit(SettingsVisitor& v) {
    v.number("y", y, 0, 200);
    v.number("z", z, 0, 200);
  }
};

/// The conditions for splitting a track in two at a kink.
struct KinkSettings {
  bool enabled = true;
  float min_chi2 = 30;      ///< the least reduction in chi2 that a split must give
  float min_kick = 0.007F;  ///< the least kink angle times p beta; single scatterings in the gas seldom reach it [GeV]

  void visit(SettingsVisitor& v) {
    v.flag("enabled", enabled);
    v.number("min_chi2", min_chi2, 10, 1e4F);
    v.number("min_kick", min_kick, 0, 1);
  }
};

/// How the clusters' deposits are used.
struct DedxSettings {
  bool chooses_mass = true;      ///< if false, every fit assumes the setting `mass`
  float electron_share = 0.03F;  ///< the prior share of electrons among all tracks

  void visit(SettingsVisitor& v) {
    v.flag("chooses_mass", chooses_mass);
    v.number("electron_share", electron_share, 0, 0.09F);
  }
};

struct Settings : FitSettings {
  static constexpr std::string_view kMethod = "tpc";

  float max_hit_chi2 = 16;      ///< the final fit's cut on a hit's chi2 against all other hits of its track
  std::uint32_t min_hits = 15;  ///< the fewest hits of a final track
  /// A cluster with more neighbours than this in its row is dropped as part of a discharge; 0 keeps all.
  std::uint32_t max_neighbours = 64;
  WorkLimit work{5'000};
  std::vector<PassSettings> passes{{.rows_from = 0.65F, .rows_to = 0.8F, .min_chain = 4},
                                   {.rows_from = 0.15F, .rows_to = 0.35F, .min_chain = 4},
                                   {.max_tan_phi = 2, .max_tan_lambda = 3, .min_pt = 0.05F}};
  FollowSettings follow;
  SelectorSettings selector;
  MergerSettings merger;
  IsolationSettings isolation;
  KinkSettings kinks;
  DedxSettings dedx;
  vertexing::Settings vertexing{.beam_spread = 0.05F, .max_sigma_z = 10};

  void visit(SettingsVisitor& v) {
    visit_particle(v);
    v.number("max_hit_chi2", max_hit_chi2, 1, 1e4F);
    v.integer("min_hits", min_hits, kFewestHits, kMaxPadRows);
    v.integer("max_neighbours", max_neighbours, 0, 1000);
    work.visit(v);
    v.nested("passes", passes);
    v.nested("follow", follow);
    v.nested("selector", selector);
    v.nested("merger", merger);
    v.nested("isolation", isolation);
    v.nested("kinks", kinks);
    v.nested("dedx", dedx);
    v.nested("vertexing", vertexing);
  }

  /// Throws InputError if the settings contradict each other or the detector.
  void check(const Detector& detector) const;
};

/// The rows first, first + step, ... below last, whose hits get links in a pass.
struct SeedRows {
  std::uint32_t first, last, step;

  /// `number` is the pass's index among all passes.
  SeedRows(const PassSettings& pass, std::size_t number, std::uint32_t row_count);
  bool contains(std::uint32_t row) const { return row >= first && row < last && (row - first) % step == 0; }
  std::uint32_t size() const { return first < last ? (last - first + step - 1) / step : 0; }
};

}  // namespace twintrack::tpc
