// Makes a hit of each ACTS measurement. It takes the measurement's global position, or its local position on a known
// surface, or else the position of its space point.
#include <cmath>

#include "io/events/check.hpp"
#include "io/import/acts/event_source.hpp"
#include "io/import/layer_finder.hpp"
#include "io/import/module_finder.hpp"
#include "io/import/row_owners.hpp"

namespace twintrack::io::acts {
namespace {

/// A measurement or a space point. Lengths are in mm.
struct Point {
  std::uint64_t id, line;
  GeometryId surface;
  std::optional<Vector3f> position{};
  float sigma_u = 0, sigma_v = 0;  ///< 0 if not measured
  float sigma_r = 0, sigma_z = 0;  ///< given for a space point only
  bool is_space_point = false;
};

float length_in(CsvRow& csv, std::size_t column) { return static_cast<float>(csv.number(column, 1e30)); }

/// Returns the square root of the row's value in a column of variances, or 0 without the column.
float sigma_in(CsvRow& csv, std::optional<std::size_t> column) {
  const double variance = column ? csv.number(*column) : 0;
  if (variance < 0) csv.reject_value(*column, "but a variance must not be negative");
  return static_cast<float>(std::sqrt(variance));
}

void sort_by_id(std::vector<Point>& points, const std::string& path, std::string_view hint) {
  if (points.size() > kMaxHitsPerEvent) refuse("{}: an event has over {} hits", path, kMaxHitsPerEvent);
  std::ranges::sort(points, {}, [](const Point& point) { return std::pair(point.id, point.line); });
  const auto twin = std::ranges::adjacent_find(points, {}, &Point::id);
  if (twin == points.end()) return;
  refuse("{}:{}: measurement {} is repeated; it first comes in line {}{}", path, twin[1].line, twin->id, twin->line,
         hint);
}

class MeasurementReader {
 public:
  explicit MeasurementReader(EventSource& source)
      : source_(source),
        csv_(source.open(FileKind::kMeasurements, {{"measurement_id", "geometry_id"}})),
        id_(csv_.require("measurement_id")),
        surface_(csv_.require("geometry_id")),
        local_{csv_.find("local0", Quantity::kLength), csv_.find("local1", Quantity::kLength)},
        variance_{csv_.find("var_local0"), csv_.find("var_local1")} {
    for (const char* name : {"global_x", "global_y", "global_z"}) {
      if (csv_.has("global_x")) global_.push_back(csv_.require(name, Quantity::kLength));
    }
    source.note_unused(csv_);
  }

  std::vector<Point> read() {
    std::vector<Point> points;
    while (csv_.next_row()) {
      Point& point = points.emplace_back(
          Point{csv_.integer<std::uint64_t>(id_), csv_.line_number(), {csv_.integer<std::uint64_t>(surface_)}});
      point.sigma_u = sigma_in(csv_, variance_[0]);
      point.sigma_v = sigma_in(csv_, variance_[1]);
      point.position = global_position();
      if (local_[0] && local_[1]) use_local_position(point);
    }
    sort_by_id(points, csv_.path(), "");
    return points;
  }

 private:
  /// Returns the row's global position, or nothing: ACTS writes NaN or the origin where it knows none.
  std::optional<Vector3f> global_position() {
    if (global_.empty() || csv_.is_empty(global_[0]) || lower_case(csv_.text(global_[0])).ends_with("nan")) {
      return std::nullopt;
    }
    const Vector3f position{length_in(csv_, global_[0]), length_in(csv_, global_[1]), length_in(csv_, global_[2])};
    return position.length() > 0 ? std::optional(position) : std::nullopt;
  }

  void use_local_position(Point& point) {
    using enum SensitiveSurface::Coordinates;
    const SensitiveSurface* const listed = source_.surfaces.find(point.surface);
    if (listed != nullptr && listed->coordinates == kPolar) {
      const float radius = length_in(csv_, *local_[0]);
      const math::SinCos azimuth = math::sincos(static_cast<float>(csv_.number(*local_[1], math::kTwoPi)));
      point.sigma_v = std::exchange(point.sigma_u, radius * point.sigma_v);
      if (!point.position) point.position = place_on(listed->plane, 0, radius * azimuth.cos, radius * azimuth.sin);
    }
    if (point.position || (listed != nullptr && listed->coordinates == kCurved)) return;
    const Detector& detector = source_.detector;
    const auto layer = layer_named(detector, point.surface.volume(), point.surface.layer());
    const Module* const described = layer ? find_module(detector, *layer, point.surface.module()) : nullptr;
    if (listed == nullptr && described == nullptr) return;
    const float u = length_in(csv_, *local_[0]), v = length_in(csv_, *local_[1]);
    point.position = listed != nullptr ? place_on(listed->plane, 0, u, v)
                                       : place_on(described->plane, detector.layers[*layer].stereo, u, v);
  }

  const EventSource& source_;
  CsvReader csv_;
  std::size_t id_, surface_;
  std::array<std::optional<std::size_t>, 2> local_, variance_;
  std::vector<std::size_t> global_;  ///< the columns of the global position; empty in older files
};

/// Reads the space points. One that is made of two strips takes the measurement ID of the first.
std::vector<Point> read_space_points(EventSource& source) {
  CsvReader csv = source.open(FileKind::kSpacePoints, {{"x", "y", "z"}});
  const bool has_pairs = csv.has("measurement_id_1");
  const std::size_t id = csv.require(has_pairs ? "measurement_id_1" : "measurement_id");
  const auto surface = csv.find(has_pairs ? "geometry_id_1" : "geometry_id");
  const auto require_length = [&](const char* name) { return csv.require(name, Quantity::kLength); };
  const std::size_t x = require_length("x"), y = require_length("y"), z = require_length("z");
  const auto var_r = csv.find("var_r"), var_z = csv.find("var_z");
  source.note_unused(csv);
  std::vector<Point> points;
  while (csv.next_row()) {
    points.push_back({.id = csv.integer<std::uint64_t>(id),
                      .line = csv.line_number(),
                      .surface = {surface ? csv.integer<std::uint64_t>(*surface) : 0},
                      .position = Vector3f{length_in(csv, x), length_in(csv, y), length_in(csv, z)},
                      .sigma_r = sigma_in(csv, var_r),
                      .sigma_z = sigma_in(csv, var_z),
                      .is_space_point = true});
  }
  sort_by_id(points, csv.path(),
             ". A hit needs an ID of its own, so import such strips as measurements, with global_x or a detectors.csv");
  return points;
}

/// Gives the measurements that have no position yet that of their space point. They keep their own errors.
void use_space_points(EventSource& source, std::vector<Point>& measurements) {
  for (const Point& point : read_space_points(source)) {
    const auto own = std::ranges::lower_bound(measurements, point.id, {}, &Point::id);
    if (own == measurements.end() || own->id != point.id) {
      refuse("{}:{}: measurement {} is not in {}", source.path(FileKind::kSpacePoints), point.line, point.id,
             source.path(FileKind::kMeasurements));
    }
    if (own->position) continue;
    *own = {point.id,      point.line,    own->surface, point.position, own->sigma_u, own->sigma_v,
            point.sigma_r, point.sigma_z, true};
  }
}

class HitAdder {
 public:
  HitAdder(EventSource& source, Events& hits)
      : source_(source), detector_(source.detector), has_names_(has_layer_names(detector_)), hits_(hits) {}

  void add(const Point& point) {
    const Vector3f at = point.position.value_or(Vector3f{});
    const std::uint16_t layer = layer_of(point);
    const bool is_disc = layer != kOutside && detector_.layers[layer].is_disc();
    hits_.hit_id.push_back(point.id);
    hits_.x.push_back(at.x);
    hits_.y.push_back(at.y);
    hits_.z.push_back(at.z);
    hits_.layer.push_back(layer);
    hits_.frame.push_back(0);
    if (detector_.chamber.exists()) hits_.sector.push_back(0);
    hits_.sigma_u.push_back(point.sigma_u);
    hits_.sigma_v.push_back(point.sigma_v > 0 ? point.sigma_v : is_disc ? point.sigma_r : point.sigma_z);
    source_.tally.hits_from_space_points += point.is_space_point;
    if (layer == kOutside) return;
    const std::string fault = fault_of_sensor(hits_, hits_.x.size() - 1, detector_.layers[layer]);
    if (!fault.empty()) refuse("{}: by its variances, {}", place_of(point), fault);
  }

 private:
  std::string place_of(const Point& point) const {
    const FileKind kind = point.is_space_point ? FileKind::kSpacePoints : FileKind::kMeasurements;
    return fmt::format("{}:{}", source_.path(kind), point.line);
  }

  /// Returns the point's layer, or else kOutside, in which case the point is counted in the tally.
  std::uint16_t layer_of(const Point& point) const {
    const bool is_by_name = has_names_ && point.surface.bits != 0;
    std::optional<std::uint32_t> layer;
    if (is_by_name) layer = layer_named(detector_, point.surface.volume(), point.surface.layer());
    if (point.position) {
      const auto [x, y, z] = *point.position;
      if (!is_by_name) layer = layer_around(detector_, x, y, z);
      if (layer && lies_in(detector_.layers[*layer], x, y, z)) return static_cast<std::uint16_t>(*layer);
    } else if (layer || !is_by_name) {
      count_without_position(point);
      return kOutside;
    }
    if (++source_.tally.hits_outside > 1) return kOutside;
    std::string& first = source_.tally.first_outside = place_of(point);
    if (is_by_name) first += fmt::format(", in volume {}, layer {}", point.surface.volume(), point.surface.layer());
    if (const auto& at = point.position) {
      first += fmt::format(", at r = {:g} mm, z = {:g} mm", at->transverse().length(), at->z);
    }
    return kOutside;
  }

  void count_without_position(const Point& point) const {
    ++source_.tally.measurements_without_position;
    if (source_.folder.has(FileKind::kSpacePoints)) return;
    refuse(
        "{}: the measurement has no global_x, and no flat surface is known as volume {}, layer {}, module {}. Put the "
        "detectors.csv of ACTS's CsvTrackingGeometryWriter or its space points into the folder, or give the "
        "description a table of modules",
        place_of(point), point.surface.volume(), point.surface.layer(), point.surface.module());
  }

  EventSource& source_;
  const Detector& detector_;
  bool has_names_;
  Events& hits_;
};

}  // namespace

std::vector<GeometryId> read_hits(EventSource& source, DraftEvent& event) {
  const bool has_measurements = source.folder.has(FileKind::kMeasurements);
  std::vector<Point> points = has_measurements ? MeasurementReader(source).read() : read_space_points(source);
  const bool are_placed = std::ranges::all_of(points, [](const Point& point) { return point.position.has_value(); });
  if (!are_placed && source.folder.has(FileKind::kSpacePoints)) use_space_points(source, points);
  HitAdder adder(source, event.hits);
  std::vector<GeometryId> surfaces;
  surfaces.reserve(points.size());
  for (const Point& point : points) {
    adder.add(point);
    surfaces.push_back(point.surface);
  }
  return surfaces;
}

void read_cells(EventSource& source, DraftEvent& event) {
  CsvReader csv = source.open(FileKind::kCells, {{"channel1"}});
  const std::size_t id_column = csv.require(csv.has("hit_id") ? "hit_id" : "measurement_id");  // older name first
  const std::size_t channel = csv.require("channel1");
  const std::vector<std::uint64_t>& ids = event.hits.hit_id;
  if (!event.hits.width.empty()) source.note_unused(csv);
  while (csv.next_row()) {
    const std::size_t hit = position_of(ids, csv.integer<std::uint64_t>(id_column));
    if (hit == ids.size() && source.folder.has(FileKind::kMeasurements)) {
      csv.reject_value(id_column, "but the event has no such measurement");
    }
    if (event.hits.width.empty()) {
      ++source.tally.cells_without_use;
    } else if (hit < ids.size()) {
      add_cell(csv, channel, hit, source.detector, event);
    }
  }
}

}  // namespace twintrack::io::acts
