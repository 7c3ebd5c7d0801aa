#include "shared/finding/its/settings.hpp"

#include <algorithm>
#include <string>

#include "shared/core/errors.hpp"

namespace twintrack::its {
namespace {

void check_layers(const Detector& detector, Mode mode) {
  const std::vector<Layer>& layers = detector.layers;
  const std::string needs = "the its method needs " + std::to_string(kMinHits) + " to " + std::to_string(kMaxLayers) +
                            " barrel layers and no discs, and detector '" + detector.name + "' has ";
  if (const auto disc = std::ranges::find_if(layers, &Layer::is_disc); disc != layers.end()) {
    throw InputError(needs + "a disc as layer " + std::to_string(disc - layers.begin()) +
                     "; the gbts method takes discs");
  }
  if (layers.size() < kMinHits || layers.size() > kMaxLayers) {
    throw InputError(needs + std::to_string(layers.size()) + " layers");
  }
  constexpr std::size_t kVertexerLayers = 3;
  for (std::size_t i = 0; i < kVertexerLayers && mode != Mode::kNoVertex; ++i) {
    if (layers[i].coordinates == 2) continue;
    throw InputError("the vertexer of the its method needs both coordinates on layers 0 to 2, and layer " +
                     std::to_string(i) + " of detector '" + detector.name +
                     "' has strips that measure one; set its.mode = \"no_vertex\"");
  }
}

void check_pass(const PassSettings& pass, const std::string& name, std::size_t layers) {
  if (pass.hole_layers != PassSettings().hole_layers && pass.hole_layers >> layers != 0) {
    throw InputError(name + ".hole_layers names a layer beyond the detector's last, " + std::to_string(layers - 1));
  }
  if (pass.max_holes > pass.max_missing) {
    throw InputError(name + ".max_holes exceeds max_missing, which counts the holes too");
  }
  if (pass.min_contributors > pass.max_contributors)
    throw InputError(name + ".min_contributors exceeds max_contributors");
}

}  // namespace

void VertexerSettings::visit(SettingsVisitor& v) {
  v.number("max_z", max_z, 1, 2000);
  v.number("min_pt", min_pt, 0.01F, 100);
  v.number("slope_tolerance", slope_tolerance, 1e-5F, 0.1F);
  v.number("max_impact", max_impact, 0.01F, 10);
  v.number("peak_half_width", peak_half_width, 0.01F, 10);
  v.number("min_separation", min_separation, 0.01F, 100);
  v.integer("min_contributors", min_contributors, 1, 100000);
  v.number("min_share", min_share, 0, 1);
  v.number("min_significance", min_significance, 0, 100);
  v.number("beam_spread", beam_spread, 0.001F, 10);
}

void PassSettings::visit(SettingsVisitor& v) {
  v.enumeration("search", search, {"automaton", "follow"});
  v.number("min_pt", min_pt, 0.01F, 100);
  v.number("window", window, 0.5F, 20);
  v.number("vertex_tolerance", vertex_tolerance, 0, 100);
  const std::uint32_t missing_before = max_missing;
  v.integer("max_missing", max_missing, 0, kMaxLayers - kMinHits);
  v.integer("max_holes", max_holes, 0, 2);
  // If a pass already allows missing layers, raising max_holes raises max_missing with it, unless that is set too.
  if (max_missing == missing_before && max_missing > 0) max_missing = std::max(max_missing, max_holes);
  std::vector<std::uint32_t> listed;
  for (std::uint32_t layer = 0; layer < kMaxLayers; ++layer) {
    if ((hole_layers >> layer & 1U) != 0) listed.push_back(layer);
  }
  v.integers("hole_layers", listed, 0, kMaxLayers - 1);
  hole_layers = 0;
  for (const std::uint32_t layer : listed) hole_layers |= 1U << layer;
  v.number("max_hit_chi2", max_hit_chi2, 0.1F, 1e4F);
  v.number("max_chi2_per_ndf", max_chi2_per_ndf, 0.1F, 1e4F);
  v.integer("max_branches", max_branches, 4, 100'000);
  v.integer("min_contributors", min_contributors, 0, kNoLimit);
  v.integer("max_contributors", max_contributors, 0, kNoLimit);
}

void FrameCuts::visit(SettingsVisitor& v) {
  v.integer("min_multiplicity", min_multiplicity, 0, kNoLimit);
  v.integer("max_multiplicity", max_multiplicity, 0, kNoLimit);
  v.integer("min_contributors", min_contributors, 0, kNoLimit);
  v.integer("max_contributors", max_contributors, 0, kNoLimit);
}

void UpcSettings::visit(SettingsVisitor& v) {
  v.flag("enabled", enabled);
  v.integer("max_contributors", max_contributors, 0, 1000);
  v.nested("vertexer", vertexer);
  v.nested("pass", pass);
}

void GeometricCuts::visit(SettingsVisitor& v) {
  v.number("tracklet_phi", tracklet_phi, 0, 1.5F);
  v.numbers("tracklet_z", tracklet_z, 0, 1000);
  v.number("cell_tan_lambda", cell_tan_lambda, 0, 10);
  v.number("cell_phi", cell_phi, 0, 1.5F);
  v.numbers("cell_z_miss", cell_z_miss, 0, 1000);
  v.numbers("cell_transverse_miss", cell_transverse_miss, 0, 1000);
  v.numbers("neighbour_curvature", neighbour_curvature, 0, 1);
  v.numbers("neighbour_normal", neighbour_normal, 0, 4);
}

void BeamLine::visit(SettingsVisitor& v) {
  v.number("min_z", min_z, -2000, 2000);
  v.number("max_z", max_z, -2000, 2000);
  v.number("spread", spread, 0.001F, 10);
}

void Settings::visit(SettingsVisitor& v) {
  const Mode mode_before = mode;
  v.enumeration("mode", mode, {"time_frame", "single_vertex", "no_vertex"});
  // The fixed cuts often cost a soft track two of its hits, so this mode has a higher default for max_missing.
  if (mode == Mode::kSingleVertex && mode_before != mode && passes.size() > 2 && passes[2].max_missing == 1)
    passes[2].max_missing = 2;
  v.flag("given_vertices", given_vertices);
  visit_particle(v);
  visit_outliers(v);
  v.number("max_overlap_chi2", max_overlap_chi2, 0, 1000);
  v.number("ambiguity_distance", ambiguity_distance, 0, 10);
  v.number("ambiguity_sigmas", ambiguity_sigmas, 0, 20);
  v.number("min_odds", min_odds, -10, 1000);
  work.visit(v);
  v.nested("vertexer", vertexer);
  v.nested("frames", frames);
  v.nested("upc", upc);
  v.nested("single_vertex", single_vertex);
  v.nested("beam_line", beam_line);
  v.nested("passes", passes);
  v.nested("vertexing", vertexing);
}

void Settings::check(const Detector& detector) const {
  constexpr std::size_t kMaxPasses = 32;
  check_layers(detector, mode);
  if (passes.empty() || passes.size() > kMaxPasses) {
    throw InputError("its.passes must have 1 to " + std::to_string(kMaxPasses) + " entries");
  }
  for (std::size_t i = 0; i < passes.size(); ++i)
    check_pass(passes[i], "its.passes." + std::to_string(i), detector.layers.size());
  check_pass(upc.pass, "its.upc.pass", detector.layers.size());
  if (upc.pass.follows()) throw InputError("its.upc.pass starts from its own vertices, so its search cannot be follow");
  if (frames.min_multiplicity > frames.max_multiplicity) {
    throw InputError("its.frames.min_multiplicity exceeds max_multiplicity");
  }
  if (frames.min_contributors > frames.max_contributors) {
    throw InputError("its.frames.min_contributors exceeds max_contributors");
  }
  if (!(beam_line.min_z < beam_line.max_z)) throw InputError("its.beam_line.min_z must be below max_z");
  if (mode == Mode::kNoVertex && (upc.enabled || frames.cut_contributors())) {
    throw InputError(
        "its.upc and the cuts on contributors need vertices, which its.mode = \"no_vertex\" does not find");
  }
}

}  // namespace twintrack::its
