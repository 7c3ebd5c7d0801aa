#include "validation/scoring/figures.hpp"

#include <fmt/core.h>

namespace twintrack::scoring {

std::vector<Figure> figures_of(const Score& score) {
  std::vector<Figure> figures;
  const auto count = [&](const char* name, std::uint64_t value) {
    figures.push_back({name, static_cast<double>(value), {}, Better::kNeither, true});
  };
  const auto share = [&](const char* name, const Share& of, Better better) {
    figures.push_back({name, of.value(), of.interval(), better});
  };
  const auto mean = [&](const char* name, const Moments& of, Better better) {
    figures.push_back({name, of.mean(), of.mean_interval(), better});
  };
  const auto width = [&](const char* name, const Moments& of) {
    figures.push_back({name, of.width(), of.width_interval(), Better::kLower});
  };
  const auto core = [&](const char* name, const char* tails, const Distribution& of) {
    figures.push_back({name, of.core_width(), of.core_width_interval(), Better::kLower});
    // A narrower core leaves more in the tails, so neither more nor fewer tails count as better.
    share(tails, of.tails(), Better::kNeither);
  };

  count("events", score.events);
  if (score.has_truth) count("findable", score.efficiency.total);
  count("tracks", score.hits_per_track.count());
  mean("hits_per_track", score.hits_per_track, Better::kNeither);
  if (!score.has_truth) return figures;
  share("efficiency", score.efficiency, Better::kHigher);
  share("efficiency_above_1gev", score.efficiency_above_1gev, Better::kHigher);
  share("secondary_efficiency", score.secondary_efficiency, Better::kHigher);
  share("efficiency_of_all", score.efficiency_of_all, Better::kHigher);
  share("fake", score.fake, Better::kLower);
  figures.back().value = score.fake.value().value_or(0);  // without tracks, none is fake
  mean("clone", score.clone, Better::kLower);
  mean("completeness", score.completeness, Better::kHigher);
  if (score.profile.rule == Rule::kTrackml) mean("trackml_score", score.trackml_score, Better::kHigher);
  share("right_charge", score.right_charge, Better::kHigher);
  mean("pt_bias", score.pt_residual, Better::kNearerZero);
  width("pt_resolution", score.pt_residual);
  core("pt_core_width", "pt_tails", score.pt_residual);
  core("d0_core_width_mm", "d0_tails", score.perigee[io::value::kD0].residual());
  core("z0_core_width_mm", "z0_tails", score.perigee[io::value::kZ0].residual());
  if (!score.has_vertices) return figures;
  count("findable_vertices", score.vertex_efficiency.total);
  count("vertices", score.vertices);
  share("vertex_efficiency", score.vertex_efficiency, Better::kHigher);
  mean("vertex_z_bias_mm", score.vertex_z_residual, Better::kNearerZero);
  width("vertex_z_resolution_mm", score.vertex_z_residual);
  core("vertex_z_core_width_mm", "vertex_z_tails", score.vertex_z_residual);
  share("false_vertices", score.false_vertices, Better::kLower);
  share("split_vertices", score.split_vertices, Better::kLower);
  share("merged_vertices", score.merged_vertices, Better::kLower);
  return figures;
}

std::vector<Figure> pull_figures_of(const Score& score) {
  std::vector<Figure> figures;
  figures.reserve(3 * score.perigee.size());
  for (unsigned i = 0; i < score.perigee.size(); ++i) {
    const Distribution& pull = score.perigee[i].pull();
    const Share tails = score.perigee[i].pull_tails();
    const auto name = [&](const char* kind) { return fmt::format("{}_pull_{}", io::name_of_value(i), kind); };
    const std::optional<double> median = pull.median(), width = pull.core_width();
    // A Gaussian's median has 1.25 times the error of its mean.
    const double error = 1.25 * width.value_or(0) / std::sqrt(static_cast<double>(pull.count()));
    figures.push_back({name("median"), median,
                       width ? std::optional(Interval{*median - error, *median + error}) : std::nullopt,
                       Better::kNearerZero});
    figures.push_back({name("core"), width, pull.core_width_interval(), Better::kNearerOne});
    figures.push_back({name("tails"), tails.value(), tails.interval(), Better::kLower});
  }
  return figures;
}

std::string describe_matching(const Profile& profile) {
  const std::string share = profile.rule == Rule::kAlice
                                ? fmt::format("at least {:g}% of them from its particle", 100 * profile.purity)
                                : fmt::format("{} half of them from its particle, and {} half of that particle's",
                                              profile.rule == Rule::kActs ? "at least" : "more than",
                                              profile.rule == Rule::kActs ? "at least" : "more than");
  if (profile.part == Part::kBoth) {
    return fmt::format(
        "only tracks with {} or more clusters and {} or more silicon hits count; a matching one has at least {:g}% of "
        "the silicon hits and, of the clusters, {}",
        profile.min_hits, JudgedLayers::kSiliconHits, 100 * JudgedLayers::kSiliconPurity, share);
  }
  return fmt::format("a matching track has {} or more hits, {}", profile.min_hits, share);
}

std::string describe_findable(const Profile& profile) {
  return fmt::format("a findable particle is primary, with hits on {} or more {}, pT >= {:g} GeV and |eta| < {:g}",
                     profile.min_layers, profile.part == Part::kBoth ? "rows and on every silicon layer" : "layers",
                     profile.min_pt, profile.max_eta);
}

}  // namespace twintrack::scoring
