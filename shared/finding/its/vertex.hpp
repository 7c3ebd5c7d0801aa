// A primary vertex.
#pragma once

#include <array>

#include "shared/core/math.hpp"
#include "shared/core/types.hpp"
#include "shared/core/vector.hpp"
#include "shared/core/views.hpp"
#include "shared/event/vertex_row.hpp"

namespace twintrack::its {

/// A vertex belongs to a readout frame of this layer, where each of its lines has its middle hit.
inline constexpr Index kVertexLayer = 1;

enum class VertexSource : Index {
  kVertexer,
  kUpcRound,
  kGiven,
  kFittedTracks,
  kBeamLine  ///< stands for a range of the beam line, whose half length is stored as the error in z
};

struct Vertex {
  float x, y, z;                    ///< [mm]
  std::array<float, 6> covariance;  ///< xx, xy, yy, xz, yz, zz [mm^2]
  Index contributors;               ///< the number of lines that point to the vertex, or of its fitted tracks
  Index frame;                      ///< the readout frame on kVertexLayer
  VertexSource source;

  Vector3f position() const { return {x, y, z}; }
  static constexpr auto columns() { return joined(VertexRow::columns(), std::array{ColumnSpec::index("source")}); }
};

/// The vertices of a batch, by frame and then by z.
struct Vertices {
  const Vertex* items;
  Count count;
  const Index* first_of_frame;           ///< where each frame's vertices start, followed by the total
  const Index* central_lines = nullptr;  ///< by frame; see EstimateDensity

  const Vertex& operator[](Index i) const { return items[i]; }
  Range of(Index frame) const { return during({frame, frame + 1}); }
  /// Returns the vertices of a range of frames on kVertexLayer.
  Range during(Range frames) const { return {first_of_frame[frames.first], first_of_frame[frames.last]}; }

  /// Returns the largest number of contributors among these vertices.
  Index largest(Range some) const {
    Index most = 0;
    for (Index i = some.first; i < some.last; ++i) most = math::max(most, items[i].contributors);
    return most;
  }

  /// Returns the most `central_lines` in a range of frames on kVertexLayer.
  Index density(Range frames) const {
    Index most = 0;
    for (Index frame = frames.first; frame < frames.last; ++frame) most = math::max(most, central_lines[frame]);
    return most;
  }
};

}  // namespace twintrack::its
