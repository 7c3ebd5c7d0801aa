// Settings of the `its` method. docs/its.md explains each.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "shared/core/settings_visitor.hpp"
#include "shared/core/work_limit.hpp"
#include "shared/fitting/fit_settings.hpp"
#include "shared/geometry/detector.hpp"
#include "shared/vertexing/settings.hpp"

namespace twintrack::its {

/// The most layers that a detector may have, which sizes the hit list of a road.
inline constexpr std::uint32_t kMaxLayers = 12;
/// The fewest hits on a track, however many layers a pass may miss. Three hits fit any circle, and so check nothing.
inline constexpr std::uint32_t kMinHits = 4;

enum class Mode : std::uint32_t {
  kTimeFrame,     ///< vertices first, and windows that follow from scattering
  kSingleVertex,  ///< vertices first, and fixed geometric cuts
  kNoVertex       ///< tracks come from anywhere on a stretch of the beam line
};

struct VertexerSettings {
  float max_z = 250;               ///< the largest |z| of a vertex [mm]
  float min_pt = 0.12F;            ///< sets the azimuthal windows, and the scattering of a typical line [GeV]
  float slope_tolerance = 0.001F;  ///< the kink in lambda allowed beyond scattering and hit errors [rad]
  float max_impact = 1.5F;         ///< a line's largest distance from the given beam position [mm]
  float peak_half_width = 0.3F;    ///< lines this close in z count towards a peak [mm]
  float min_separation = 1;        ///< the least distance between two vertices of a frame [mm]
  std::uint32_t min_contributors = 1;
  float min_share = 0.003F;    ///< the least share of its frame's lines that a peak must have
  float min_significance = 2;  ///< a peak's least excess over the lines around it, in standard deviations
  float beam_spread = 0.05F;   ///< transverse size of the luminous region [mm]

  void visit(SettingsVisitor& v);
};

inline constexpr std::uint32_t kNoLimit = 1'000'000'000;
/// A frame is dense if its largest vertex has at least this many lines, which corresponds to a dN/deta of about 700.
inline constexpr std::uint32_t kDenseFrame = 2000;

enum class Search : std::uint32_t {
  kAutomaton,  ///< joins tracklets that point to a vertex
  kFollow      ///< follows triplets of hits inwards with a Kalman filter, and needs no vertex
};

struct PassSettings {
  Search search = Search::kAutomaton;
  float min_pt = 0.3F;  ///< sets the curvature and scattering that the searches allow [GeV]
  float window = 4;     ///< half width of every search window, in standard deviations
  /// The automaton adds this tolerance to the vertex's error. A followed track may miss the beam by this much [mm].
  float vertex_tolerance = 0.05F;
  std::uint32_t max_missing = 0;  ///< the most layers without a hit, at the ends and inside; dead areas do not count
  std::uint32_t max_holes = 0;    ///< the most of those that may lie between two hits
  std::uint32_t hole_layers = (1U << kMaxLayers) - 1;  ///< one bit for each layer that may be skipped
  float max_hit_chi2 = 30;
  float max_chi2_per_ndf = 5;
  /// The most branches tried for a followed seed. If any pass has Search::kFollow, the automaton leaves to it each hit
  /// that has more branches than this.
  std::uint32_t max_branches = 32;
  /// The pass works on the frames whose vertices together have a number of lines in this range; see EstimateDensity.
  /// In other frames, a pass with Search::kFollow still looks for jets.
  std::uint32_t min_contributors = 0, max_contributors = kNoLimit;

  bool suits(std::uint32_t contributors) const {
    return contributors >= min_contributors && contributors <= max_contributors;
  }
  bool follows() const { return search == Search::kFollow; }
  /// Returns the pT that sets the scattering where the curvature cannot measure the momentum [GeV].
  float usual_pt() const { return follows() && min_pt < 0.2F ? 0.4F : 2 * min_pt; }
  void visit(SettingsVisitor& v);
};

/// Which frames the regular passes work on.
struct FrameCuts {
  std::uint32_t min_multiplicity = 0;  ///< the range of the mean number of hits per layer, from layer 3 outwards
  std::uint32_t max_multiplicity = kNoLimit;
  std::uint32_t min_contributors = 0;  ///< the range of the number of lines in the frame's largest vertex
  std::uint32_t max_contributors = kNoLimit;

  bool cut_contributors() const { return min_contributors > 0 || max_contributors < kNoLimit; }
  bool any() const { return min_multiplicity > 0 || max_multiplicity < kNoLimit || cut_contributors(); }
  void visit(SettingsVisitor& v);
};

/// Ultra-peripheral collisions: a second vertexer round and a last pass, on frames too quiet for the regular passes.
struct UpcSettings {
  bool enabled = false;
  /// A frame is quiet if none of its vertices has more lines than this, or if it falls below the frame cuts.
  std::uint32_t max_contributors = 2;
  VertexerSettings vertexer{
      .min_pt = 0.05F, .slope_tolerance = 0.03F, .max_impact = 3, .peak_half_width = 1.5F, .min_separation = 3};
  PassSettings pass{.min_pt = 0.06F,
                    .vertex_tolerance = 0.5F,
                    .max_missing = 3,
                    .max_holes = 1,
                    .max_hit_chi2 = 60,
                    .max_chi2_per_ndf = 10};

  void visit(SettingsVisitor& v);
};

/// The cuts of Mode::kSingleVertex. A list runs outwards, and its last entry also serves all further layers.
struct GeometricCuts {
  float tracklet_phi = 0.3F;
  std::vector<float> tracklet_z{1, 1, 3, 3, 3, 3};  ///< [mm]
  float cell_tan_lambda = 0.025F;
  float cell_phi = 0.14F;
  std::vector<float> cell_z_miss{2, 4, 5, 6, 30};                   ///< the largest distance in z from the vertex [mm]
  std::vector<float> cell_transverse_miss{0.5F, 0.4F, 0.5F, 2, 4};  ///< [mm]
  std::vector<float> neighbour_curvature{8e-4F, 2.5e-4F, 3e-4F, 3.5e-4F};  ///< [1/mm]
  std::vector<float> neighbour_normal{0.002F, 0.009F, 0.002F, 0.005F};     ///< squared difference of unit vectors

  void visit(SettingsVisitor& v);
};

/// Where the tracks of Mode::kNoVertex come from.
struct BeamLine {
  float min_z = -200, max_z = 200;  ///< [mm]
  float spread = 0.05F;             ///< transverse size of the luminous region [mm]

  void visit(SettingsVisitor& v);
};

struct Settings : FitSettings {
  static constexpr std::string_view kMethod = "its";

  Mode mode = Mode::kTimeFrame;
  bool given_vertices = true;       ///< an event that comes with vertices skips the vertexer
  float max_overlap_chi2 = 14;      ///< the chi2 cut for a second hit on a layer; 0 attaches none
  float ambiguity_distance = 0.1F;  ///< a hit this close to a free one is left off its track [mm]
  float ambiguity_sigmas = 5.5F;    ///< so is a hit with a free one within this many standard deviations of scattering
  float min_odds = 5;               ///< the least log odds of a followed track against a chance alignment of hits
  WorkLimit work;
  VertexerSettings vertexer;
  FrameCuts frames;
  UpcSettings upc;
  GeometricCuts single_vertex;
  BeamLine beam_line;
  vertexing::Settings vertexing{.enabled = true, .beam_spread = 0.05F, .min_gain = 4.5F, .locate_beam = true};
  std::vector<PassSettings> passes{
      {.min_pt = 0.22F, .vertex_tolerance = 0.02F},
      {.min_pt = 0.11F, .vertex_tolerance = 0.05F, .max_hit_chi2 = 35, .max_chi2_per_ndf = 4},
      {.min_pt = 0.2F,
       .vertex_tolerance = 0.25F,
       .max_missing = 1,
       .max_holes = 1,
       .max_hit_chi2 = 25,
       .max_chi2_per_ndf = 3.5F},
      {.search = Search::kFollow,
       .min_pt = 0.05F,
       .vertex_tolerance = 100,
       .max_missing = kMaxLayers - kMinHits,
       .max_holes = 2,
       .max_hit_chi2 = 18,
       .max_chi2_per_ndf = 2.5F,
       .max_contributors = kDenseFrame - 1},
      {.min_pt = 0.33F,
       .window = 3,
       .vertex_tolerance = 0.02F,
       .max_missing = 3,
       .max_hit_chi2 = 12,
       .max_chi2_per_ndf = 2,
       .min_contributors = kDenseFrame}};

  void visit(SettingsVisitor& v);

  /// Returns the work limit for the mode. Without a vertex every window spans the luminous region, so ordinary events
  /// take many more steps.
  WorkLimit work_in_mode() const {
    constexpr std::uint32_t kWithoutVertex = 5;
    return {work.steps_per_hit * (mode == Mode::kNoVertex ? kWithoutVertex : 1)};
  }

  /// Throws InputError if the settings contradict each other or the detector.
  void check(const Detector& detector) const;
};

}  // namespace twintrack::its
