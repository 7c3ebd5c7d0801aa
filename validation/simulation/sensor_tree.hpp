// Finds the flat sensor that a helix meets first, in a tree of bounding boxes.
#pragma once

#include <cstddef>
#include <vector>

#include "validation/simulation/helix.hpp"
#include "validation/simulation/sensor.hpp"

namespace twintrack::simulation {

/// Where a helix meets a surface.
struct Meeting {
  double reach = kNever;
  const FlatSensor* sensor = nullptr;  ///< null on an ideal cylinder or disc
};

class SensorTree {
 public:
  SensorTree() = default;
  explicit SensorTree(std::vector<FlatSensor> sensors);

  const std::vector<FlatSensor>& sensors() const { return sensors_; }
  /// Finds the first meeting between two finite reaches. A helix that crosses a sensor's plane and back within a turn
  /// of 0.05 rad may pass unseen.
  Meeting first_meeting(const Helix& helix, Span reaches) const;

 private:
  struct Box {
    Vector3 low{kNever, kNever, kNever}, high{-kNever, -kNever, -kNever};

    void add(const Vector3& point);
    bool touches(const Box& other) const;
  };
  /// A nearly straight part of a helix.
  struct Piece {
    Span reaches;
    Vector3 from, to;
    Box box;
  };

  /// Builds the subtree for the sensors first, ..., last - 1. Each node halves them, and its lower half is the next
  /// node.
  void build(std::size_t node, std::size_t first, std::size_t last);
  void search(std::size_t node, std::size_t first, std::size_t last, const Helix& helix, const Piece& piece,
              Meeting& nearest) const;
  static Meeting meet(const FlatSensor& sensor, const Helix& helix, const Piece& piece);

  std::vector<FlatSensor> sensors_;
  std::vector<Box> boxes_;  ///< by node
};

}  // namespace twintrack::simulation
