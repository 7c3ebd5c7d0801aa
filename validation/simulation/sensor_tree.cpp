#include "validation/simulation/sensor_tree.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace twintrack::simulation {

void SensorTree::Box::add(const Vector3& point) {
  low = {std::min(low.x, point.x), std::min(low.y, point.y), std::min(low.z, point.z)};
  high = {std::max(high.x, point.x), std::max(high.y, point.y), std::max(high.z, point.z)};
}

bool SensorTree::Box::touches(const Box& other) const {
  return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
         low.z <= other.high.z && other.low.z <= high.z;
}

SensorTree::SensorTree(std::vector<FlatSensor> sensors) : sensors_(std::move(sensors)) {
  if (sensors_.empty()) return;
  boxes_.resize(2 * sensors_.size() - 1);
  build(0, 0, sensors_.size());
}

void SensorTree::build(std::size_t node, std::size_t first, std::size_t last) {
  const std::span<FlatSensor> own = std::span(sensors_).subspan(first, last - first);
  Box centres;
  for (const FlatSensor& sensor : own) {
    centres.add(sensor.centre);
    for (const Vector3& corner : sensor.corners()) boxes_[node].add(corner);
  }
  if (own.size() == 1) return;
  const Vector3 size = centres.high - centres.low;
  double Vector3::* longest = size.x >= size.y ? &Vector3::x : &Vector3::y;
  if (size.z > size.*longest) longest = &Vector3::z;
  // The key leaves no ties, as the sensors' order decides which random numbers each one gets for its noise.
  std::ranges::sort(own, {}, [longest](const FlatSensor& sensor) {
    const Vector3 &centre = sensor.centre, &u = sensor.u;
    return std::tuple(centre.*longest, centre.x, centre.y, centre.z, u.x, u.y, u.z);
  });
  const std::size_t half = own.size() / 2;
  build(node + 1, first, first + half);
  build(node + 2 * half, first + half, last);
}

Meeting SensorTree::meet(const FlatSensor& sensor, const Helix& helix, const Piece& piece) {
  constexpr double kOnPlane = 1e-10;  // far below kLeastReach, so that the next step starts clear of the plane [mm]
  constexpr int kMostSteps = 60;
  const double before = dot(piece.from - sensor.centre, sensor.normal);
  const double after = dot(piece.to - sensor.centre, sensor.normal);
  if ((before < 0) == (after < 0)) return {};
  // Newton's method, with bisection where a step would leave the bracket.
  auto [low, high] = piece.reaches;
  double reach = low + (high - low) * before / (before - after);
  for (int step = 1;; ++step) {
    const Vector3 position = helix.position(reach);
    const double height = dot(position - sensor.centre, sensor.normal);
    if (std::abs(height) < kOnPlane || step == kMostSteps)
      return sensor.outline.holds(sensor.local(position)) ? Meeting{reach, &sensor} : Meeting{};
    ((height < 0) == (before < 0) ? low : high) = reach;
    reach -= height / dot(helix.tangent(reach), sensor.normal);
    if (!(reach > low && reach < high)) reach = (low + high) / 2;
  }
}

void SensorTree::search(std::size_t node, std::size_t first, std::size_t last, const Helix& helix, const Piece& piece,
                        Meeting& nearest) const {
  if (!boxes_[node].touches(piece.box)) return;
  const std::size_t half = (last - first) / 2;
  if (half > 0) {
    search(node + 1, first, first + half, helix, piece, nearest);
    search(node + 2 * half, first + half, last, helix, piece, nearest);
  } else if (const Meeting meeting = meet(sensors_[first], helix, piece); meeting.reach < nearest.reach) {
    nearest = meeting;
  }
}

Meeting SensorTree::first_meeting(const Helix& helix, Span reaches) const {
  constexpr double kLargestTurn = 0.05;
  const double bend = std::abs(helix.curvature());
  Piece piece{{0, reaches.low}, {}, helix.position(reaches.low), {}};
  Meeting nearest;
  while (nearest.sensor == nullptr && piece.reaches.high < reaches.high) {
    const double start = piece.reaches.high;
    const double end = bend * (reaches.high - start) > kLargestTurn ? start + kLargestTurn / bend : reaches.high;
    piece = {{start, end}, piece.to, helix.position(end), {}};
    const double sagitta = bend * (end - start) * (end - start) / 8;
    for (const Vector3& point : {piece.from, piece.to}) {
      piece.box.add(point - Vector3{sagitta, sagitta, 0});
      piece.box.add(point + Vector3{sagitta, sagitta, 0});
    }
    search(0, 0, sensors_.size(), helix, piece, nearest);
  }
  return nearest;
}

}  // namespace twintrack::simulation
