#include "io/config/field_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/base/messages.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {
namespace {

/// Coordinates this close are one line of the grid, as programs round them [mm].
constexpr double kSameLine = 0.02;
/// How far a grid line may lie from its evenly spaced position, in units of the spacing.
constexpr double kMostUneven = 0.02;

struct FieldPoint {
  std::array<float, 3> position;  ///< x, y and z, or r, 0 and z [mm]
  Vector3f field;                 ///< [T]
  std::uint32_t row;
};

/// The lines of the grid along one coordinate.
struct GridLines {
  std::uint32_t count = 1;
  double first = 0, last = 0;  ///< [mm]

  double spacing() const { return count > 1 ? (last - first) / (count - 1) : 1; }
  double at(std::size_t line) const { return first + static_cast<double>(line) * spacing(); }
  std::size_t nearest(double coordinate) const {
    return static_cast<std::size_t>(std::clamp((coordinate - first) / spacing() + 0.5, 0.0, count - 1.0));
  }
  FieldAxis axis() const { return {count, static_cast<float>(first), static_cast<float>(1 / spacing())}; }
};

/// The cylinder that holds a detector's layers and its chamber [mm].
struct TrackingVolume {
  double radius = 0, min_z = 0, max_z = 0;

  explicit TrackingVolume(const Detector& detector) {
    if (detector.chamber.exists()) {
      radius = detector.chamber.rows.back().x;
      max_z = detector.chamber.drift_length;
      min_z = -max_z;
    }
    for (const Layer& layer : detector.layers) {
      radius = std::max<double>(radius, layer.max_radius);
      min_z = std::min<double>(min_z, layer.z - layer.half_length);
      max_z = std::max<double>(max_z, layer.z + layer.half_length);
    }
  }
};

class FieldGridBuilder {
 public:
  FieldGridBuilder(const NumberTable& table, bool mirror)
      : table_(table),
        is_axial_(!table.has("bx") && !table.has("by") && (table.has("r") || !table.has("x"))),
        names_{is_axial_ ? "r" : "x", "y", "z"} {
    read_points();
    if (mirror) add_mirror_images();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (axis != 1 || !is_axial_) lines_[axis] = find_lines(axis);
    }
  }

  /// Checks that the map covers the detector. Beyond its edges the field is taken as constant, which must not hide a
  /// missing side or a wrong unit.
  void check_reach(const TrackingVolume& volume, std::vector<std::string>& notes) const {
    const auto& [x, y, z] = lines_;
    if ((z.first > -kSameLine && volume.min_z < 0) || (z.last < kSameLine && volume.max_z > 0)) {
      refuse(
          "{}: covers only z = {:g} to {:g} mm, but the detector lies on both sides of z = 0 or on the other; for a "
          "symmetric magnet, set 'mirror = true' in [field_map]",
          table_.origin, z.first, z.last);
    }
    const double radius = is_axial_ ? x.last : std::min({-x.first, x.last, -y.first, y.last});
    if (radius < kSameLine) {
      refuse("{}: covers only x = {:g} to {:g} mm and y = {:g} to {:g} mm, but must surround the z axis", table_.origin,
             x.first, x.last, y.first, y.last);
    }
    const double inner = is_axial_ ? x.first : 0;
    if (inner < x.spacing() && radius >= volume.radius && z.first <= volume.min_z && z.last >= volume.max_z) return;
    const std::string reach = fmt::format(
        "{}: covers r = {:g} to {:g} mm and z = {:g} to {:g} mm, but the detector reaches r = {:g} mm and z = {:g} to "
        "{:g} mm",
        table_.origin, inner, radius, z.first, z.last, volume.radius, volume.min_z, volume.max_z);
    if (2 * radius < volume.radius && 2 * (z.last - z.first) < volume.max_z - volume.min_z) {
      refuse("{}; if its lengths are not in mm, give their unit in the header, as in 'z [cm]'", reach);
    }
    notes.push_back(reach + "; beyond the map, the field is that at its edge");
  }

  /// Puts the points on the grid. `field` is the description's nominal field [T].
  FieldMap fill(float field) const {
    const auto& [x, y, z] = lines_;
    const double size = 1.0 * x.count * y.count * z.count;
    if (size > 2.0 * static_cast<double>(table_.kind.most_rows)) {
      refuse("{}: its {} rows are no full grid: their coordinates span {:.0f} points", table_.origin, table_.rows(),
             size);
    }
    std::vector<std::uint32_t> rows(static_cast<std::size_t>(size), kNone);
    FieldMap map{{x.axis(), is_axial_ ? FieldAxis{} : y.axis(), z.axis()}, std::vector<Vector3f>(rows.size())};
    for (const auto& [at, value, row] : points_) {
      const std::size_t index = (x.nearest(at[0]) * y.count + y.nearest(at[1])) * z.count + z.nearest(at[2]);
      if (rows[index] != kNone) {
        refuse("{}: the point {} is repeated; it first comes at {}", table_.place(row), name_of(index),
               table_.place(rows[index]));
      }
      rows[index] = row;
      map.shares[index] = {value.x / field, value.y / field, value.z / field};
    }
    if (const auto gap = std::ranges::find(rows, kNone); gap != rows.end()) {
      refuse("{}: the point {} is missing; the grid lacks {} of its {}", table_.origin, name_of(gap - rows.begin()),
             std::ranges::count(rows, kNone), counted(rows.size(), "point"));
    }
    return map;
  }

  /// Checks the map's unit and sign on the z axis. Far from the axis, a real field may vanish or reverse.
  void check_strength(const FieldMap& map, float field, const TrackingVolume& volume) const {
    constexpr float kMostOnAxis = 3, kMostAnywhere = 100;  // times the description's field
    float peak = 0;
    for (std::size_t line = 0; line < lines_[2].count; ++line) {
      const auto z = static_cast<float>(std::clamp(lines_[2].at(line), volume.min_z, volume.max_z));
      const float share = map.on_host().at({0, 0, z}).z;
      if (!(std::abs(share) <= std::abs(peak))) peak = share;
    }
    if (!(peak >= 1 / kMostOnAxis && peak <= kMostOnAxis)) {
      refuse("{}: Bz on the z axis peaks at {:g} T, but the description's field is {} T; {}", table_.origin,
             peak * field, field,
             peak < 0 ? "their signs must agree"
                      : "if the map is not in tesla, give its unit in the header, as in 'bz [kG]'");
    }
    for (const FieldPoint& point : points_) {
      if (point.field.length() <= kMostAnywhere * std::abs(field)) continue;
      refuse("{}: the field is {:g} T, over {} times the description's", table_.place(point.row), point.field.length(),
             kMostAnywhere);
    }
  }

 private:
  void read_points() {
    const auto column = [&](const char* name) {
      return table_.column(name, "; a field map has r,z,br,bz or x,y,z,bx,by,bz").data();
    };
    const std::array position{column(names_[0]), is_axial_ ? nullptr : column("y"), column("z")};
    const std::array field{column(is_axial_ ? "br" : "bx"), is_axial_ ? nullptr : column("by"), column("bz")};
    points_.reserve(table_.rows());
    for (std::uint32_t row = 0, rows = table_.rows(); row < rows; ++row) {
      const auto of = [row](const double* values) { return values != nullptr ? static_cast<float>(values[row]) : 0; };
      points_.push_back(
          {{of(position[0]), of(position[1]), of(position[2])}, {of(field[0]), of(field[1]), of(field[2])}, row});
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const float value = points_.back().position[axis], least = is_axial_ && axis == 0 ? 0 : -kMaxLength;
        if (value > least - kSameLine && value <= kMaxLength) continue;
        refuse("{}: {} is {:g} mm, outside its range of {} to {}", table_.place(row), names_[axis], value, least,
               kMaxLength);
      }
    }
  }

  /// In a magnet that is symmetric about z = 0, Bz is even in z, and the transverse field is odd.
  void add_mirror_images() {
    const std::size_t given = points_.size();
    float side = 0;
    for (std::size_t i = 0; i < given; ++i) {
      const auto [at, field, row] = points_[i];
      if (std::abs(at[2]) < kSameLine) continue;
      if (side * at[2] < 0) {
        refuse("{}: the map has points on both sides of z = 0, so leave out 'mirror'", table_.place(row));
      }
      side = at[2];
      points_.push_back({{at[0], at[1], -at[2]}, {-field.x, -field.y, field.z}, row});
    }
  }

  GridLines find_lines(std::size_t axis) const {
    constexpr std::size_t kMostLines = 1U << 14U;
    struct Line {
      double at;
      std::uint32_t first_row, points;
    };
    std::vector<Line> lines;
    for (const FieldPoint& point : points_) {
      const double at = point.position[axis];
      auto line = std::ranges::lower_bound(lines, at - kSameLine, {}, &Line::at);
      if (line == lines.end() || line->at > at + kSameLine) line = lines.insert(line, {at, point.row, 0});
      line->at = std::min(line->at, at);  // the minimum does not depend on the order of the rows
      ++line->points;
      if (lines.size() > kMostLines) {
        refuse("{}: {} has over the limit of {} different values", table_.origin, names_[axis], kMostLines);
      }
    }
    if (lines.size() < 2) refuse("{}: a grid needs at least two different values of {}", table_.origin, names_[axis]);

    const GridLines even{static_cast<std::uint32_t>(lines.size()), lines.front().at, lines.back().at};
    std::vector<double> gaps;
    bool is_even = true;
    for (std::size_t i = 1; i < lines.size(); ++i) {
      gaps.push_back(lines[i].at - lines[i - 1].at);
      is_even = is_even && std::abs(lines[i].at - even.at(i)) <= kMostUneven * even.spacing();
    }
    if (is_even) return even;

    // The message names the gap that differs most from the usual one, and the row of its end with fewer points.
    std::vector<double> sorted = gaps;
    std::ranges::sort(sorted);
    const double usual = sorted[(sorted.size() - 1) / 2];
    const auto worst = std::ranges::max_element(gaps, {}, [&](double gap) { return std::abs(gap - usual); });
    const Line below = lines[worst - gaps.begin()], above = lines[worst - gaps.begin() + 1];
    refuse("{}: the grid is uneven, or lacks points: {} goes from {:g} to {:g} mm, but elsewhere in steps of {:g} mm",
           table_.place((below.points < above.points ? below : above).first_row), names_[axis], below.at, above.at,
           usual);
  }

  std::string name_of(std::size_t index) const {
    const auto& [x, y, z] = lines_;
    return fmt::format("{} = {:g}, {}z = {:g} mm", names_[0], x.at(index / z.count / y.count),
                       is_axial_ ? "" : fmt::format("y = {:g}, ", y.at(index / z.count % y.count)),
                       z.at(index % z.count));
  }

  const NumberTable& table_;
  bool is_axial_;
  std::array<const char*, 3> names_;
  std::vector<FieldPoint> points_;
  std::array<GridLines, 3> lines_{};
};

}  // namespace

const TableKind& field_table_kind() {
  using enum Quantity;
  static const TableKind kKind{"field_map",
                               {{"r", kLength},
                                {"x", kLength},
                                {"y", kLength},
                                {"z", kLength},
                                {"br", kField},
                                {"bx", kField},
                                {"by", kField},
                                {"bz", kField}},
                               {"z", "bz"},
                               1U << 23U};
  return kKind;
}

FieldMap field_map_from(const NumberTable& table, bool mirror, const Detector& detector,
                        std::vector<std::string>& notes) {
  const TrackingVolume volume(detector);
  const FieldGridBuilder builder(table, mirror);
  FieldMap map = builder.fill(detector.field);
  builder.check_reach(volume, notes);
  builder.check_strength(map, detector.field, volume);
  return map;
}

}  // namespace twintrack::io
