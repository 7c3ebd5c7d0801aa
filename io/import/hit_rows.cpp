#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/events/check.hpp"
#include "io/import/draft.hpp"
#include "io/import/pad_row_finder.hpp"
#include "io/import/time_frames.hpp"
#include "io/import/units.hpp"

namespace twintrack::io {
namespace {

/// Finds a row's layer from `layer`, from `volume_id,layer_id`, or from its position.
class LayerFinder {
 public:
  LayerFinder(CsvReader& csv, const Detector& detector)
      : csv_(csv), layers_(detector.layers), index_(csv.find("layer")) {
    const bool named = std::any_of(layers_.begin(), layers_.end(),
                                   [](const Layer& layer) { return layer.volume_id != 0 || layer.layer_id != 0; });
    if (index_ || !named || !csv.has("volume_id") || !csv.has("layer_id")) return;
    volume_id_ = csv.find("volume_id");
    layer_id_ = csv.find("layer_id");
  }

  /// kOutside unless the position lies in the row's layer [mm].
  std::uint16_t find(float x, float y, float z) const {
    if (index_) {
      const auto index = csv_.integer<std::uint16_t>(*index_, 0, layers_.size() - 1);
      return lies_in(layers_[index], x, y, z) ? index : kOutside;
    }
    const std::uint32_t volume_id = volume_id_ ? csv_.integer<std::uint32_t>(*volume_id_) : 0;
    const std::uint32_t layer_id = layer_id_ ? csv_.integer<std::uint32_t>(*layer_id_) : 0;
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      if (volume_id_ && (layers_[i].volume_id != volume_id || layers_[i].layer_id != layer_id)) continue;
      if (lies_in(layers_[i], x, y, z)) return static_cast<std::uint16_t>(i);
    }
    return kOutside;
  }

 private:
  CsvReader& csv_;
  const std::vector<Layer>& layers_;
  std::optional<std::size_t> index_, volume_id_, layer_id_;
};

}  // namespace

void read_hits(CsvReader& csv, std::size_t file, const Detector& detector, double mm_per_unit, Draft& draft,
               ImportTally& tally) {
  const auto event_column = csv.find("event");
  const auto id_column = csv.find("hit_id");
  const std::size_t x_column = csv.require("x");
  const std::size_t y_column = csv.require("y");
  const auto pads = detector.chamber.exists() ? std::make_optional<PadRowFinder>(csv, detector.chamber) : std::nullopt;
  const bool continuous = pads && pads->is_continuous();
  const std::size_t z_column = continuous ? 0 : csv.require("z");
  const auto width_column = csv.find("width");
  const auto of_silicon = [&](std::string_view name) { return pads ? std::nullopt : csv.find(name); };
  const auto alpha = of_silicon("alpha"), sigma_u = of_silicon("sigma_u"), sigma_v = of_silicon("sigma_v");
  const LayerFinder layers(csv, detector);
  const auto frames = pads ? std::nullopt : std::make_optional<FrameFinder>(csv, detector);
  const auto length = [&](std::size_t column) { return static_cast<float>(csv.number(column, 1e30) * mm_per_unit); };
  const auto layer_at = [&](float x, float y, float z) {
    return pads ? pads->row(pads->sector(x, y, z), x, y, z) : layers.find(x, y, z);
  };
  draft.has_hit_ids = draft.has_hit_ids && id_column;

  UnitEvidence evidence;
  auto event = draft.events.end();
  while (csv.next_row()) {
    const std::int64_t event_id = event_column ? csv.integer<std::int64_t>(*event_column) : *draft.only_event;
    if (event == draft.events.end() || event->first != event_id) event = draft.events.try_emplace(event_id).first;
    Events& hits = event->second.hits;
    if (hits.x.size() == kMaxHitsPerEvent) csv.reject_row(fmt::format("an event has over {} hits", kMaxHitsPerEvent));
    event->second.places.push_back({file, csv.line_number()});
    hits.hit_id.push_back(id_column ? csv.integer<std::uint64_t>(*id_column) : hits.hit_id.size());
    const float x = hits.x.emplace_back(length(x_column));
    const float y = hits.y.emplace_back(length(y_column));
    const float z = continuous ? 0 : hits.z.emplace_back(length(z_column));
    if (continuous) hits.time.push_back(pads->time());
    if (pads) hits.sector.push_back(pads->sector(x, y, z));
    if (width_column && hits.width.emplace_back(length(*width_column)) < 0) {
      csv.reject_value(*width_column, "but must not be negative");
    }
    if (alpha) hits.alpha.push_back(static_cast<float>(csv.number(*alpha)));
    if (sigma_u) hits.sigma_u.push_back(csv.is_empty(*sigma_u) ? 0 : length(*sigma_u));
    if (sigma_v) hits.sigma_v.push_back(csv.is_empty(*sigma_v) ? 0 : length(*sigma_v));
    const std::uint16_t layer = hits.layer.emplace_back(layer_at(x, y, z));
    hits.frame.push_back(frames ? frames->find(layer) : 0);
    if (layer != kOutside) {
      if (alpha || sigma_u || sigma_v) {
        const std::string fault = fault_of_sensor(hits, hits.x.size() - 1, detector.layers[layer]);
        if (!fault.empty()) csv.reject_row(fault);
      }
      ++evidence.inside;
      continue;
    }
    ++evidence.outside;
    for (std::size_t unit = 0; unit < kLengthUnits.size(); ++unit) {
      const auto scale = static_cast<float>(kLengthUnits[unit].mm / mm_per_unit);
      if (scale != 1) evidence.inside_in[unit] += layer_at(x * scale, y * scale, z * scale) != kOutside;
    }
    if (tally.hits_outside++ == 0) {
      tally.first_outside =
          fmt::format("{}:{}, at r = {:g} mm, z = {:g} mm", csv.path(), csv.line_number(), std::hypot(x, y), z);
    }
  }
  if (evidence.favours_other_unit()) {
    refuse("{}: {} of {} hits lie outside the layers of {}, but fit in another unit; try --unit {}", csv.path(),
           evidence.inside_in[evidence.best_other_unit()], evidence.inside + evidence.outside, detector.name,
           kLengthUnits[evidence.best_other_unit()].name);
  }
}

}  // namespace twintrack::io
