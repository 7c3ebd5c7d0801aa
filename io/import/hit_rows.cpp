#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/events/check.hpp"
#include "io/import/pad_row_finder.hpp"
#include "io/import/tables.hpp"
#include "io/import/time_frames.hpp"

namespace twintrack::io {
namespace {

/// A float for each of the optional columns that the files have follows it.
struct HitRow {
  std::uint64_t line;
  std::uint64_t id;
  float x, y, z_or_time;
  std::uint32_t frame;
  std::uint16_t layer, sector;
  bool has_id;
};

/// Finds a row's layer from `layer`, from `volume_id,layer_id`, or from its position.
class LayerFinder {
 public:
  LayerFinder(CsvRow& csv, const Detector& detector) : csv_(csv), layers_(detector.layers), index_(csv.find("layer")) {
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
  CsvRow& csv_;
  const std::vector<Layer>& layers_;
  std::optional<std::size_t> index_, volume_id_, layer_id_;
};

}  // namespace

HitColumns::HitColumns(const CsvRow& csv, const Detector& detector)
    : has_sector(detector.chamber.exists()), z_or_time(csv.has("z") ? &Events::z : &Events::time) {
  if (csv.has("width")) optional.push_back(&Events::width);
  if (detector.chamber.exists()) return;
  if (csv.has("alpha")) optional.push_back(&Events::alpha);
  if (csv.has("sigma_u")) optional.push_back(&Events::sigma_u);
  if (csv.has("sigma_v")) optional.push_back(&Events::sigma_v);
}

void parse_hits(CsvBlock& csv, std::int64_t default_event, const Detector& detector, double mm_per_unit,
                ParsedRows& rows, RowTally& tally) {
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

  const HitColumns columns(csv, detector);
  Events hit;  // the current row alone, as fault_of_sensor takes it
  hit.x = hit.y = {0};
  for (const auto column : columns.optional) hit.*column = {0};
  UnitEvidence& evidence = tally.evidence;
  while (csv.next_row()) {
    const std::int64_t event = event_column ? csv.integer<std::int64_t>(*event_column) : default_event;
    const std::uint64_t id = id_column ? csv.integer<std::uint64_t>(*id_column) : 0;
    const float x = hit.x[0] = length(x_column);
    const float y = hit.y[0] = length(y_column);
    const float z = continuous ? 0 : length(z_column);
    const float z_or_time = continuous ? pads->time() : z;
    const std::uint16_t sector = pads ? pads->sector(x, y, z) : 0;
    if (width_column) {
      hit.width[0] = length(*width_column);
      if (hit.width[0] < 0) csv.reject_value(*width_column, "but must not be negative");
    }
    if (alpha) hit.alpha[0] = static_cast<float>(csv.number(*alpha));
    if (sigma_u) hit.sigma_u[0] = csv.is_empty(*sigma_u) ? 0 : length(*sigma_u);
    if (sigma_v) hit.sigma_v[0] = csv.is_empty(*sigma_v) ? 0 : length(*sigma_v);
    const std::uint16_t layer = layer_at(x, y, z);
    const std::uint32_t frame = frames ? frames->find(layer) : 0;
    rows.add(event, HitRow{csv.line_number(), id, x, y, z_or_time, frame, layer, sector, id_column.has_value()});
    for (const auto column : columns.optional) rows.extend(bytes_of_value((hit.*column)[0]));
    if (layer != kOutside) {
      if (alpha || sigma_u || sigma_v) {
        const std::string fault = fault_of_sensor(hit, 0, detector.layers[layer]);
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
    if (evidence.outside == 1) tally.first_outside = {csv.line_number(), std::hypot(x, y), z};
  }
}

void insert_hits(StoredRows& rows, const HitColumns& columns, DraftEvent& event) {
  Events& hits = event.hits;
  for (HitRow row{}; rows.next(row);) {
    if (hits.x.size() == kMaxHitsPerEvent) rows.reject_row(fmt::format("an event has over {} hits", kMaxHitsPerEvent));
    event.places.push_back({rows.file(), row.line});
    hits.hit_id.push_back(row.has_id ? row.id : hits.hit_id.size());
    hits.x.push_back(row.x);
    hits.y.push_back(row.y);
    (hits.*columns.z_or_time).push_back(row.z_or_time);
    hits.frame.push_back(row.frame);
    hits.layer.push_back(row.layer);
    if (columns.has_sector) hits.sector.push_back(row.sector);
    for (const auto column : columns.optional) rows.take_value((hits.*column).emplace_back());
  }
}

}  // namespace twintrack::io
