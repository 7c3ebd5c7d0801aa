// Settings of the `its-tpc` method. docs/its-tpc.md explains each.
#pragma once

#include <cstdint>
#include <string_view>

#include "shared/finding/its/settings.hpp"
#include "shared/finding/tpc/settings.hpp"
#include "shared/vertexing/decay_settings.hpp"

namespace twintrack::matching {

/// The most hits that a chamber track may try as its outermost in the silicon, which sizes their list.
inline constexpr std::uint32_t kMaxBranches = 64;

/// The cuts on a pair of a chamber track and a silicon track.
struct MatchSettings {
  float max_chi2 = 200;  ///< the largest chi2 between the two, with five degrees of freedom
  float min_score = 0;   ///< the least log odds that the silicon's track is the partner, and not a random one

  void visit(SettingsVisitor& v) {
    v.number("max_chi2", max_chi2, 0, 1e4F);
    v.number("min_score", min_score, -100, 100);
  }
};

/// How a chamber's track without a partner picks up free silicon hits.
struct FollowSettings {
  bool enabled = true;
  float max_hit_chi2 = 16;
  std::uint32_t max_holes = 1;  ///< the most live layers without a hit, outside the innermost hit
  std::uint32_t max_branches = 32;
  float min_score = 2;  ///< the least log odds that the hits are the track's own, and not random ones

  void visit(SettingsVisitor& v) {
    v.flag("enabled", enabled);
    v.number("max_hit_chi2", max_hit_chi2, 1, 100);
    v.integer("max_holes", max_holes, 0, its::kMaxLayers);
    v.integer("max_branches", max_branches, 1, kMaxBranches);
    v.number("min_score", min_score, 0, 100);
  }
};

struct Settings {
  static constexpr std::string_view kMethod = "its-tpc";

  MatchSettings match;
  WorkLimit work;
  FollowSettings follow;
  vertexing::Settings vertexing = its::Settings().vertexing;
  vertexing::DecaySettings decays;
  its::Settings its;
  tpc::Settings tpc;

  void visit(SettingsVisitor& v);
  /// Visits the tables "its" and "tpc".
  void visit_parts(SettingsVisitor& v);

  /// Returns the work limit of `its` or `tpc`, scaled by the ratio of this method's limit to its default.
  WorkLimit scaled(WorkLimit of_part) const;

  /// Throws InputError if the settings contradict each other or the detector.
  void check(const Detector& detector) const;
};

}  // namespace twintrack::matching
