#include "validation/calibration/summary.hpp"

#include <utility>

#include "io/base/messages.hpp"

namespace twintrack::calibration {
namespace {

std::string change_text(const Estimate& estimate) {
  if (estimate.outcome == Outcome::kKept) return fmt::format("{:<8.4g} kept", estimate.described);
  return fmt::format("{:<8.4g} -> {:.4g} +- {:.2g}", estimate.described, estimate.value, estimate.error);
}

std::string field_text(const Calibration& calibration) {
  const Estimate& field = calibration.field;
  const std::string strength =
      field.outcome == Outcome::kKept
          ? fmt::format("{:.5g} T kept, confirmed to +- {:.2g}", field.described, field.error)
          : fmt::format("{:.5g} -> {:.5g} +- {:.2g} T", field.described, field.value, field.error);
  if (calibration.field_form == FieldForm::kUniform) return strength + ", uniform";
  if (calibration.field_form == FieldForm::kDescribedMap) return strength + ", with the described map";
  const FittedMap& map = calibration.map;
  return fmt::format("{} at the origin, with a map of {} terms; on the axis {:.4g} T at z = {} and {:.4g} T at {} mm",
                     strength, calibration.field_terms, map.bz.front().front(), map.min_z, map.bz.front().back(),
                     map.max_z);
}

}  // namespace

std::string to_text(const Calibration& calibration, const Detector& detector) {
  const auto line = [](const auto& layer, const auto& hits, const auto& u, const auto& v, const auto& thickness) {
    return fmt::format("{:>5} {:>8}  {:<33}{:<33}{}\n", layer, hits, u, v, thickness);
  };
  std::string text = line("layer", "hits", "sigma_u [mm]", "sigma_v [mm]", "x_over_x0");
  for (std::size_t i = 0; i < calibration.layers.size(); ++i) {
    const LayerEstimates& layer = calibration.layers[i];
    text += line(i, layer.hits, change_text(layer.sigma_u), change_text(layer.sigma_v), change_text(layer.x_over_x0));
  }
  if (detector.beam_pipe.radius > 0) text += line("pipe", "", "", "", change_text(calibration.beam_pipe));
  return text + fmt::format("field: {}\ntracks: {}, of which {} ended before their last hit\n", field_text(calibration),
                            calibration.tracks, calibration.ended_early);
}

std::vector<std::string> notes_on(const Calibration& calibration, const Detector& detector) {
  std::vector<std::string> notes;
  for (const auto& [name, member] :
       {std::pair("sigma_u", &LayerEstimates::sigma_u), std::pair("sigma_v", &LayerEstimates::sigma_v),
        std::pair("x_over_x0", &LayerEstimates::x_over_x0)}) {
    for (const Outcome outcome : {Outcome::kKept, Outcome::kUpperLimit}) {
      std::vector<std::string> layers;
      for (std::size_t i = 0; i < calibration.layers.size(); ++i) {
        if ((calibration.layers[i].*member).outcome == outcome) layers.push_back(std::to_string(i));
      }
      if (layers.empty()) continue;
      notes.push_back(fmt::format(
          "the tracks do not determine {} of layer{} {}; {}", name, layers.size() > 1 ? "s" : "", io::join(layers),
          outcome == Outcome::kKept ? "the described value is kept"
                                    : "the described value is too large, and the new one is a rough upper limit"));
    }
  }
  if (!detector.field_map.shares.empty() && calibration.field_form != FieldForm::kDescribedMap) {
    notes.emplace_back("the described field map does not fit the tracks, and is replaced");
  }
  if (detector.chamber.exists()) {
    notes.emplace_back("the chamber is left as it is, and the field is fitted in the silicon alone");
  }
  if (!calibration.converged) notes.emplace_back("the fit has not settled, so its errors may be too small");
  return notes;
}

}  // namespace twintrack::calibration
