// The stage that any method can end with: primary vertices from its fitted tracks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "shared/vertexing/beam_check.hpp"
#include "shared/vertexing/vertex_finder.hpp"

namespace twintrack::vertexing {

/// What the stage needs besides the tracks.
struct Request {
  const Settings& settings;
  Index events;
  bool dump_stages;
  Frames frames{events};  ///< tracks of different frames never share a vertex
  /// A flag on the device for each track that adds no information: a particle that has been found twice, or most tracks
  /// of a large collision. Such a repeat may join a vertex, but does not move it.
  const bool* is_repeat = nullptr;
  FittedVertices given{};  ///< the user's vertices, which replace all others in their frames
};

/// Whether anything reads the tracks' perigees, which the lean output leaves out.
template <class Executor>
bool needs_perigees(const Executor& ex, const Request& request) {
  return request.settings.enabled || !ex.is_lean();
}

template <class Row>
consteval Index perigee_word() {
  Index word = 0;
  for (const ColumnSpec& column : Row::columns()) {
    if (std::string_view(column.name) == kPerigeeColumns[0].name) break;
    word += column.width;
  }
  return word;
}

/// Publishes the table "tracks" as `publish` would. With the vertexing enabled, it also publishes "vertices", sets each
/// track's `vertex`, and adds the column `vertex_weight`.
///
/// The rows of `describe` start with a TrackHead and have a StoredPerigee, as a TrackRow does. A method whose vertices
/// have further columns gives `extend`, which turns a DescribeVertex into a description of its own.
template <class Executor, class Describe, class Extend>
void publish_tracks(Executor& ex, const Request& request, Count count, const Describe& describe, Extend extend) {
  using Row = typename Describe::Row;
  constexpr Index kRowWords = WriteColumns<Describe>::kRowWords, kPerigeeWord = perigee_word<Row>();
  static_assert(kPerigeeWord < kRowWords, "the rows have no perigee");
  const Index events = request.events;
  if (!request.settings.enabled) return publish(ex, "tracks", events, count, describe);

  // The rows come from the kernel that `publish` uses, so a method's fit is compiled only once.
  const Index rows = ex.read(count);
  auto* const words = ex.template allocate<std::uint32_t>(events + 1 + std::size_t{rows} * kRowWords);
  write_columns(ex, WriteColumns<Describe>{describe, rows, events, words, true});
  FittedTracks tracks{words, events, rows, kPerigeeWord, request.frames, request.is_repeat};
  if (request.settings.locate_beam) {
    auto* const shifts = ex.template allocate<Vector2>(events);
    ex.for_each(events, CheckBeam{tracks, request.settings.beam_spread, shifts});
    tracks.beam_shifts = shifts;
  }
  const DescribeVertex found =
      VertexFinder<Executor>(ex, request.settings, tracks, request.dump_stages).run(rows, request.given);

  ex.stage("output");
  publish(ex, "vertices", events, found.vertices.count, extend(found));
  publish(ex, "tracks", events, rows, DescribeTrackWithVertex<Row>{found});
  if (request.settings.locate_beam) publish(ex, "beam", events, events, DescribeBeam{tracks.beam_shifts});
}

template <class Executor, class Describe>
void publish_tracks(Executor& ex, const Request& request, Count count, const Describe& describe) {
  vertexing::publish_tracks(ex, request, count, describe, [](const DescribeVertex& found) { return found; });
}

}  // namespace twintrack::vertexing
