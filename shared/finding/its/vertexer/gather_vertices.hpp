// Lists the vertices from which tracks may start, frame by frame, so that the list's offsets give each frame's
// vertices.
#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "shared/finding/its/vertexer/frame_masks.hpp"

namespace twintrack::its {

/// The vertices that the user has given with a batch, sorted by frame and then by z.
struct GivenVertices {
  GivenVertices(const BatchView& batch, bool wanted) {
    Index first_frame = 0;
    for (std::size_t event = 0; event < batch.size(); ++event) {
      if (wanted) {
        for (const GivenVertex& given : batch.vertices_of(event)) add(given, first_frame);
      }
      first_of_event.push_back(static_cast<Index>(items.size()));
      first_frame += batch.info[event].frame_count;
    }
    const auto key = [](const Vertex& v) {
      return std::tuple(v.frame, math::ordered_bits(v.z), math::ordered_bits(v.x), math::ordered_bits(v.y),
                        v.covariance);
    };
    std::sort(items.begin(), items.end(), [&](const Vertex& a, const Vertex& b) { return key(a) < key(b); });
  }

  void add(const GivenVertex& v, Index first_frame) {
    using math::square;
    items.push_back({v.x,
                     v.y,
                     v.z,
                     {square(v.sigma_x), 0, square(v.sigma_y), 0, 0, square(v.sigma_z)},
                     0,
                     first_frame + v.frame,
                     VertexSource::kGiven});
  }

  std::vector<Vertex> items;
  std::vector<Index> first_of_event{0};
};

/// Lists each frame's vertices. Its mask says whether they are the regular, the ultra-peripheral or the given ones.
struct GatherVertices {
  using Item = Vertex;

  const FrameMask* masks;
  Vertices regular, upc;
  const Vertex* given;
  Index given_count;

  template <class Emit>
  void operator()(Index frame, Emit& emit) const {
    const Mask mask = masks[frame].mask;
    if (mask == Mask::kOff) return;
    if (mask == Mask::kGiven) {
      Index i = partition_point({0, given_count}, [&](Index k) { return given[k].frame < frame; });
      for (; i < given_count && given[i].frame == frame; ++i) emit(given[i]);
      return;
    }
    const Vertices found = mask == Mask::kUpc ? upc : regular;
    for (Index i = found.of(frame).first; i < found.of(frame).last; ++i) emit(found[i]);
  }
};

/// Gives each frame one vertex that represents the beam line. It replaces the vertexer in Mode::kNoVertex.
struct MarkBeamLine {
  using Item = Vertex;

  const ReadoutFrame* frames;
  FrameChoice choice;
  BeamLine line;

  template <class Emit>
  void operator()(Index frame, Emit& emit) const {
    if (!choice.includes(frame)) return;
    const float across = math::square(line.spread), along = math::square(0.5F * (line.max_z - line.min_z));
    emit(Vertex{frames[frame].beam_x,
                frames[frame].beam_y,
                0.5F * (line.min_z + line.max_z),
                {across, 0, across, 0, 0, along},
                0,
                frame,
                VertexSource::kBeamLine});
  }
};

}  // namespace twintrack::its
