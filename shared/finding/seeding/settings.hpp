// The settings that `gbts` and `triplets` share: which pairs and triplets of hits may belong to a track.
// docs/gbts.md explains each.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "shared/core/math.hpp"
#include "shared/core/settings_visitor.hpp"
#include "shared/core/work_limit.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::seeding {

inline constexpr std::uint32_t kLayerBits = 10;
inline constexpr std::uint32_t kMaxLayers = 1U << kLayerBits;

/// The region of interest: where tracks start, and in which direction.
struct Region {
  float min_eta = -4.5F;
  float max_eta = 4.5F;
  float min_phi = -math::kPi;  ///< the region runs anticlockwise from here to max_phi, across pi if need be
  float max_phi = math::kPi;
  float min_z = -230;  ///< the range of the tracks' origins on the beam line [mm]
  float max_z = 230;

  void visit(SettingsVisitor& v) {
    v.number("min_eta", min_eta, -8, 8);
    v.number("max_eta", max_eta, -8, 8);
    v.number("min_phi", min_phi, -3.1416F, 3.1416F);
    v.number("max_phi", max_phi, -3.1416F, 3.1416F);
    v.number("min_z", min_z, -1e4F, 1e4F);
    v.number("max_z", max_z, -1e4F, 1e4F);
  }
};

/// Two layers that tracks cross one after the other.
struct LayerPair {
  std::uint32_t inner = 0;
  std::uint32_t outer = 0;

  auto operator<=>(const LayerPair&) const = default;
  void visit(SettingsVisitor& v) {
    v.integer("inner", inner, 0, kMaxLayers - 1);
    v.integer("outer", outer, 0, kMaxLayers - 1);
  }
};

struct WidthSettings {
  bool use = true;
  float tolerance = 0.25F;      ///< widens the limits on |tau| by this share of 1 + |tau|
  float max_disc_width = 0.2F;  ///< a wider cluster on a disc does not come from the beam line [mm]

  void visit(SettingsVisitor& v) {
    v.flag("use", use);
    v.number("tolerance", tolerance, 0, 100);
    v.number("max_disc_width", max_disc_width, 0, 1e5F);
  }
};

struct SearchSettings {
  float min_pt = 0.9F;      ///< [GeV]
  float max_impact = 0.4F;  ///< the largest transverse impact parameter, beyond what scattering explains [mm]
  float window = 5;         ///< half width of the cuts on kinks, in standard deviations
  float min_step = 0.1F;    ///< the least radial distance between two linked hits [mm]
  float max_step = 1e5F;
  std::uint32_t max_barrel_holes = 0;  ///< the most barrels that a link may skip
  std::uint32_t max_disc_holes = 1;    ///< the most discs that a link may skip
  /// An edge to a disc is left out if it lies this close to the one before it, in standard deviations; 0 keeps all.
  float duplicate_window = 3;
  WorkLimit work;
  Region region;
  WidthSettings widths;
  std::vector<LayerPair> links;  ///< empty to derive them from the geometry

  void visit(SettingsVisitor& v) {
    v.number("min_pt", min_pt, 0.05F, 1000);
    v.number("max_impact", max_impact, 0, 20);
    v.number("window", window, 0.5F, 50);
    v.number("min_step", min_step, 0.1F, 1e4F);
    v.number("max_step", max_step, 0.1F, 1e5F);
    v.integer("max_barrel_holes", max_barrel_holes, 0, 8);
    v.integer("max_disc_holes", max_disc_holes, 0, 8);
    v.number("duplicate_window", duplicate_window, 0, 20);
    work.visit(v);
    v.nested("region", region);
    v.nested("widths", widths);
    v.nested("links", links);
  }

  /// Throws InputError if the settings contradict each other or the detector.
  void check(const Detector& detector, std::string_view method) const;
};

}  // namespace twintrack::seeding
