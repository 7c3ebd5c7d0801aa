#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/import/layer_finder.hpp"
#include "io/import/module_finder.hpp"
#include "io/import/pad_row_finder.hpp"
#include "io/import/tables.hpp"
#include "io/import/time_frames.hpp"

namespace twintrack::io {
namespace {

/// A stored hit. It is followed by a float for each of the optional columns that its file has.
struct HitRow {
  std::uint64_t line;
  std::uint64_t id;
  float x, y, z_or_time;
  std::uint32_t frame;
  std::uint16_t layer, sector;
  bool has_id;
};

class HitParser {
 public:
  HitParser(CsvRow& csv, const Detector& detector, double mm_per_unit, RowTally& tally)
      : csv_(csv),
        detector_(detector),
        tally_(tally),
        columns_(csv, detector),
        id_(csv.find("hit_id")),
        layers_(csv, detector),
        modules_(csv, detector, mm_per_unit) {
    const Measure unit(Quantity::kLength, mm_per_unit);
    if (detector.chamber.exists()) pads_.emplace(csv, detector);
    if (csv.has("x") || !modules_.has_table()) {
      x_ = csv.require("x", unit, "; local coordinates need a table of 'modules' in the description");
      y_ = csv.require("y", unit);
      if (!pads_ || csv.has("z")) z_ = csv.require("z", unit);
      tally.evidence.is_of_header = has_unit(x_) && has_unit(y_) && (!z_ || has_unit(z_));
    }
    width_ = csv.find("width", unit);
    if (pads_) deposit_ = csv.find("deposit", Quantity::kDeposit);
    hit_.x = hit_.y = hit_.width = hit_.sigma_u = hit_.sigma_v = hit_.deposit = {0};
    if (detector.layers.empty()) return;
    alpha_ = csv.find("alpha", Quantity::kAngle);
    sigma_u_ = csv.find("sigma_u", unit), sigma_v_ = csv.find("sigma_v", unit);
    if (alpha_) hit_.alpha = {0};
    frames_.emplace(csv, detector);
  }

  /// Adds the current row.
  void parse(std::int64_t event, ParsedRows& rows) {
    const std::uint64_t id = id_ ? csv_.integer<std::uint64_t>(*id_) : 0;
    const Place place = modules_.is_local() ? place_local() : place_global();
    const auto [x, y, z] = place.position;
    const float z_or_time = place.is_cluster && is_continuous() ? pads_->time() : z;
    if (place.is_cluster) {
      ++(is_continuous() ? tally_.clusters_with_time : tally_.clusters_with_z);
      tally_.clusters_with_z_and_time += pads_->has_z_and_time();
    }
    hit_.x[0] = x, hit_.y[0] = y;
    read_optional_columns(place);
    const std::uint32_t frame = place.is_cluster ? 0 : frames_->find(place.layer);
    rows.add(event, HitRow{csv_.line_number(), id, x, y, z_or_time, frame, place.layer, place.sector, id_.has_value()});
    for (const auto column : columns_.optional) rows.extend(bytes_of_value((hit_.*column)[0]));
    if (place.layer == kOutside) {
      tally_outside(place.position);
      return;
    }
    if (!place.is_cluster) check_sensor(place);
    ++tally_.evidence.inside;
  }

 private:
  struct Place {
    Vector3f position;  ///< NaN for local coordinates in a layer that the description lacks [mm]
    std::uint16_t layer, sector = 0;
    bool is_cluster = false;
  };

  bool is_continuous() const { return pads_ && pads_->is_continuous(); }
  float length(std::size_t column) { return static_cast<float>(csv_.number(column, 1e30)); }
  bool has_unit(std::optional<std::size_t> column) const { return column && !csv_.unit(*column).empty(); }

  Place locate(Vector3f position) const {
    const auto [x, y, z] = position;
    if (!is_cluster_at(detector_, x, y)) return {position, layers_.find(x, y, z)};
    const std::uint16_t sector = pads_->sector(x, y, z);
    return {position, pads_->layer(sector, x, y, z), sector, true};
  }

  Place place_global() {
    const float x = length(*x_), y = length(*y_);
    if (is_continuous() && !is_cluster_at(detector_, x, y))
      csv_.reject_row("a silicon hit needs z; only a cluster's time can stand in for it");
    return locate({x, y, is_continuous() ? 0 : length(*z_)});
  }

  Place place_local() const {
    if (!layers_.is_given()) {
      csv_.reject_row("local coordinates need 'layer', or 'volume_id' and 'layer_id' as the description has them");
    }
    const std::uint16_t layer = layers_.given();
    if (layer == kOutside) return {{NAN, NAN, NAN}, kOutside};
    const Vector3f position = modules_.place(layer);
    if (lies_in(detector_.layers[layer], position.x, position.y, position.z)) return {position, layer};
    modules_.check(position, layer, {});
    return {position, kOutside};
  }

  void read_optional_columns(const Place& place) {
    const bool may_be_empty = pads_ && !detector_.layers.empty() && (place.is_cluster || place.layer == kOutside);
    const auto is_given = [&](std::optional<std::size_t> column) { return column && !csv_.is_empty(*column); };
    if (width_) {
      hit_.width[0] = may_be_empty && !is_given(width_) ? 0 : length(*width_);
      if (hit_.width[0] < 0) csv_.reject_value(*width_, "but must not be negative");
    }
    if (alpha_) hit_.alpha[0] = may_be_empty && !is_given(alpha_) ? 0 : static_cast<float>(csv_.number(*alpha_));
    hit_.sigma_u[0] = is_given(sigma_u_) ? length(*sigma_u_) : 0;
    hit_.sigma_v[0] = is_given(sigma_v_) ? length(*sigma_v_) : 0;
    hit_.deposit[0] = is_given(deposit_) ? static_cast<float>(csv_.number(*deposit_, kMaxDeposit)) : 0;
    if (hit_.deposit[0] < 0) csv_.reject_value(*deposit_, "but must not be negative");
    if (!place.is_cluster) {
      tally_.silicon_hits_with_deposits += hit_.deposit[0] != 0 && place.layer != kOutside;
      hit_.deposit[0] = 0;
      return;
    }
    tally_.clusters_with_sensor_values +=
        (alpha_ && hit_.alpha[0] != 0) || hit_.sigma_u[0] != 0 || hit_.sigma_v[0] != 0;
    hit_.sigma_u[0] = hit_.sigma_v[0] = 0;
    if (alpha_) hit_.alpha[0] = 0;
  }

  void check_sensor(const Place& place) {
    if (alpha_ || sigma_u_ || sigma_v_) {
      const std::string fault = fault_of_sensor(hit_, 0, detector_.layers[place.layer]);
      if (!fault.empty()) csv_.reject_row(fault);
    }
    if (modules_.names_modules(place.layer)) {
      modules_.check(place.position, place.layer, {math::square(hit_.sigma_u[0]), math::square(hit_.sigma_v[0])});
    }
    tally_.global_hits_on_modules += !modules_.is_local() && modules_.is_listed(place.layer);
  }

  /// Whether a rescaled position would lie in the detector. With both silicon and a chamber, it may fall in the other
  /// part, for which the row has no columns, so the position alone decides.
  bool would_fit(Vector3f position) const {
    if (!pads_ || detector_.layers.empty()) return locate(position).layer != kOutside;
    const auto [x, y, z] = position;
    const PadPlanes& planes = pads_->planes();
    if (!is_cluster_at(detector_, x, y)) return layer_around(detector_, x, y, z).has_value();
    const std::uint16_t sector = planes.sector_at(x, y, z);
    return planes.holds(sector, planes.nearest_row(sector, x, y), x, y, z);
  }

  void tally_outside(Vector3f position) {
    UnitEvidence& evidence = tally_.evidence;
    if (++evidence.outside == 1) {
      tally_.first_outside = {csv_.line_number(), std::hypot(position.x, position.y), position.z};
    }
    for (std::size_t unit = 0; unit < kLengthUnits.size() && !modules_.is_local(); ++unit) {
      // A unit in the header is doubted only if no coordinate is left to --unit.
      const auto scale = [&](std::optional<std::size_t> column) {
        const bool is_doubted = column && (evidence.is_of_header || !has_unit(column));
        return is_doubted ? static_cast<float>(kLengthUnits[unit].mm / csv_.factor(*column)) : 1;
      };
      const Vector3f by{scale(x_), scale(y_), scale(z_)};
      if (by.x == 1 && by.y == 1 && by.z == 1) continue;
      evidence.inside_in[unit] += would_fit({position.x * by.x, position.y * by.y, position.z * by.z});
    }
  }

  CsvRow& csv_;
  const Detector& detector_;
  RowTally& tally_;
  HitColumns columns_;
  std::optional<std::size_t> id_, x_, y_, z_, width_, alpha_, sigma_u_, sigma_v_, deposit_;
  LayerFinder layers_;
  ModuleFinder modules_;
  std::optional<PadRowFinder> pads_;
  std::optional<FrameFinder> frames_;
  Events hit_;  ///< the current row alone, as fault_of_sensor takes it
};

}  // namespace

HitColumns::HitColumns(const CsvRow& csv, const Detector& detector)
    : has_sector(detector.chamber.exists()), has_z(csv.has("z") || !detector.layers.empty()), has_time(!has_z) {
  if (csv.has("width")) optional.push_back(&Events::width);
  if (has_sector && csv.has("deposit")) optional.push_back(&Events::deposit);
  if (detector.layers.empty()) return;
  if (csv.has("alpha")) optional.push_back(&Events::alpha);
  if (csv.has("sigma_u")) optional.push_back(&Events::sigma_u);
  if (csv.has("sigma_v")) optional.push_back(&Events::sigma_v);
}

void HitColumns::add(const HitColumns& other) {
  for (const auto column : other.optional) {
    if (std::ranges::count(optional, column) == 0) optional.push_back(column);
  }
}

void parse_hits(CsvBlock& csv, std::int64_t default_event, const Detector& detector, double mm_per_unit,
                ParsedRows& rows, RowTally& tally) {
  const auto event_column = csv.find("event");
  HitParser parser(csv, detector, mm_per_unit, tally);
  while (csv.next_row()) parser.parse(event_column ? csv.integer<std::int64_t>(*event_column) : default_event, rows);
  tally.has_join = csv.has_join() && !event_column;
}

void insert_hits(StoredRows& rows, const HitColumns& own, const HitColumns& all, const Detector& detector,
                 DraftEvent& event) {
  Events& hits = event.hits;
  for (HitRow row{}; rows.next(row);) {
    if (hits.x.size() == kMaxHitsPerEvent) rows.reject_row(fmt::format("an event has over {} hits", kMaxHitsPerEvent));
    event.places.push_back({rows.file(), row.line});
    hits.hit_id.push_back(row.has_id ? row.id : hits.hit_id.size());
    hits.x.push_back(row.x);
    hits.y.push_back(row.y);
    const bool drifts = all.has_time && row.layer >= detector.layers.size();
    if (all.has_z) hits.z.push_back(drifts ? 0 : row.z_or_time);
    if (all.has_time) hits.time.push_back(drifts ? row.z_or_time : 0);
    hits.frame.push_back(row.frame);
    hits.layer.push_back(row.layer);
    if (all.has_sector) hits.sector.push_back(row.sector);
    for (const auto column : own.optional) rows.take_value((hits.*column).emplace_back());
    // A column that only other files have gets its default.
    for (const auto column : all.optional) {
      if ((hits.*column).size() == hits.x.size()) continue;
      const bool is_radial = column == &Events::alpha && row.layer < detector.layers.size();
      (hits.*column).push_back(is_radial ? math::atan2(row.y, row.x) : 0);
    }
  }
}

}  // namespace twintrack::io
