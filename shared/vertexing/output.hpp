// The rows of the tables "vertices" and "tracks", and of the stage dumps.
#pragma once

#include <array>
#include <cstdint>

#include "shared/event/vertex_row.hpp"
#include "shared/vertexing/assignment.hpp"

namespace twintrack::vertexing {

/// Describes the table "vertices", and also holds the stage's other results.
struct DescribeVertex {
  using Row = VertexRow;

  FittedTracks tracks;
  FittedVertices vertices;
  const Tally* tallies;
  const Assignment* assignments;

  Index event(Index k) const { return vertices[k].place.event; }
  Row operator()(Index k) const {
    const FittedVertex& vertex = vertices[k];
    // The vertex's offset is measured from the line to which the tracks' perigees refer.
    const auto beam = std::bit_cast<std::array<float, 2>>(tallies[k].beam);
    const Vector2 offset = vertex.offset + tracks.beam_shift(event(k));
    return {beam[0] + offset.x, beam[1] + offset.y, vertex.place.z,
            vertex.covariance,  tallies[k].tracks,  tracks.frames.within_event(vertex.place.frame, event(k))};
  }
};

/// Describes a method's row of "tracks", with its vertex and its weight there.
template <class MethodRow>
struct DescribeTrackWithVertex {
  struct Row {
    TrackHead head;
    std::array<std::uint32_t, (sizeof(MethodRow) - sizeof(TrackHead)) / sizeof(std::uint32_t)> rest;
    float vertex_weight;
    static constexpr auto columns() {
      return joined(MethodRow::columns(), std::array{ColumnSpec::real("vertex_weight")});
    }
  };
  DescribeVertex found;

  Index event(Index track) const { return found.tracks.event_of(track); }
  Row operator()(Index track) const {
    const Assignment own = found.assignments[track];
    Row row{found.tracks.read<TrackHead>(track),
            found.tracks.read<decltype(Row::rest)>(track, sizeof(TrackHead) / sizeof(std::uint32_t)), own.weight};
    row.head.vertex = kNone;
    if (own.vertex == kNone) return row;
    const Index own_event = found.event(own.vertex);
    row.head.vertex =
        own.vertex - partition_point({0, own.vertex}, [&](Index k) { return found.event(k) < own_event; });
    return row;
  }
};

/// Describes a candidate, for the dump of the stage `vertex_finding`.
struct DescribeCandidate {
  struct Row {
    Index frame;
    float z, size;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("frame"), ColumnSpec::real("z"), ColumnSpec::real("size")};
    }
  };
  const Candidate* candidates;
  Frames frames;

  Index event(Index k) const { return candidates[k].place.event; }
  Row operator()(Index k) const {
    return {frames.within_event(candidates[k].place.frame, event(k)), candidates[k].place.z, candidates[k].size};
  }
};

}  // namespace twintrack::vertexing
