// Settings of the `triplets` method. docs/triplets.md explains each.
#pragma once

#include "shared/finding/seeding/settings.hpp"
#include "shared/fitting/fit_settings.hpp"
#include "shared/vertexing/settings.hpp"

namespace twintrack::triplets {

/// Which triplets with strip hits are made, besides those of three pixel hits.
struct StripSettings {
  bool one = true;
  bool two = false;
  bool three = false;

  void visit(SettingsVisitor& v) {
    v.flag("one", one);
    v.flag("two", two);
    v.flag("three", three);
  }
  bool allow(std::uint32_t strips) const {
    // A conditional choice among the members would be compiled as an indexed load, which would move the whole kernel's
    // struct out of a GPU's registers. A bit mask avoids that.
    const std::uint32_t allowed = 1U + (one ? 2U : 0U) + (two ? 4U : 0U) + (three ? 8U : 0U);
    return (allowed >> strips & 1U) != 0;
  }
};

struct ConfirmSettings {
  bool before_selection = false;
  /// The least distance between the outer hits of two triplets that confirm each other before selection [mm].
  float min_distance = 20;
  std::uint32_t barrel_support = 1;  ///< how many selected triplets must agree with one wholly in the barrel
  std::uint32_t disc_support = 1;    ///< how many must agree with any other triplet
  float trusted_score = 9;           ///< a triplet with a lower score needs no support
  float window = 3;                  ///< the cut on the difference of two curvatures, in standard deviations

  void visit(SettingsVisitor& v) {
    v.flag("before_selection", before_selection);
    v.number("min_distance", min_distance, 0, 1e5F);
    v.integer("barrel_support", barrel_support, 0, 100);
    v.integer("disc_support", disc_support, 0, 100);
    v.number("trusted_score", trusted_score, 0, 1e6F);
    v.number("window", window, 0.1F, 1000);
  }
};

struct Settings : FitSettings {
  static constexpr std::string_view kMethod = "triplets";

  /// Duplicate edges are kept, as this method has no later stage that could bring back their hits.
  Settings() { search.duplicate_window = 0; }

  seeding::SearchSettings search;
  std::uint32_t per_middle_hit = 1;
  StripSettings strips;
  ConfirmSettings confirm;
  bool covariance = false;  ///< adds the inner covariance and the outer state, which doubles the output
  vertexing::Settings vertexing{.stray_density = 2};  ///< in pile-up, a third of the seeds are fakes

  void visit(SettingsVisitor& v) {
    visit_particle(v);
    search.visit(v);
    v.integer("per_middle_hit", per_middle_hit, 1, 1'000'000);
    v.nested("strips", strips);
    v.nested("confirm", confirm);
    v.flag("covariance", covariance);
    v.nested("vertexing", vertexing);
  }

  /// Throws InputError if the settings contradict each other or the detector.
  void check(const Detector& detector) const;
};

/// The connections that can be part of an allowed triplet.
std::vector<seeding::LayerPair> usable_links(const Detector& detector, const Settings& settings);

}  // namespace twintrack::triplets
