#include <iomanip>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>

#include "validation/scoring/scorer.hpp"

namespace twintrack::scoring {
namespace {

nlohmann::ordered_json named_figures(const Score& score) {
  nlohmann::ordered_json figures;
  const auto put = [&](const char* name, std::optional<double> value) {
    figures[name] = value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
  };
  figures["profile"] = score.profile;
  figures["events"] = score.events;
  figures["findable"] = score.efficiency.total;
  figures["tracks"] = score.hits_per_track.count();
  put("hits_per_track", score.hits_per_track.mean());
  put("efficiency", score.efficiency.value());
  put("efficiency_above_1gev", score.efficiency_above_1gev.value());
  put("fake", score.fake.value().value_or(0));  // without tracks, none is fake
  put("clone", score.clone.mean());
  put("completeness", score.completeness.mean());
  put("right_charge", score.right_charge.value());
  put("pt_bias", score.pt_residual.mean());
  put("pt_resolution", score.pt_residual.width());
  if (score.has_vertices) {
    figures["findable_vertices"] = score.vertex_efficiency.total;
    figures["vertices"] = score.vertices;
    put("vertex_efficiency", score.vertex_efficiency.value());
    put("vertex_z_bias_mm", score.vertex_z_residual.mean());
    put("vertex_z_resolution_mm", score.vertex_z_residual.width());
  }
  return figures;
}

}  // namespace

std::string to_text(const Score& score) {
  const nlohmann::ordered_json figures = named_figures(score);
  std::ostringstream text;
  text << std::left << std::fixed << std::setprecision(4);
  for (const auto& [name, value] : figures.items()) {
    text << std::setw(24) << name;
    if (value.is_null()) {
      text << "-";
    } else if (value.is_string()) {
      text << value.get<std::string>();
    } else if (value.is_number_float()) {
      text << value.get<double>();
    } else {
      text << value.get<std::uint64_t>();
    }
    text << '\n';
  }
  return text.str();
}

std::string to_json(const Score& score) { return named_figures(score).dump(2) + '\n'; }

}  // namespace twintrack::scoring
