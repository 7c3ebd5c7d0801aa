// Decides which passes work on each frame of kVertexLayer. A frame that is off gets no vertices, and so no tracklets,
// as each of those starts from a vertex. It gets no followed tracks either.
#pragma once

#include "shared/finding/its/index/clusters.hpp"
#include "shared/finding/its/settings.hpp"
#include "shared/finding/its/vertex.hpp"

namespace twintrack::its {

enum class Mask : Index {
  kOff,
  kRegular,
  kUpc,   ///< left to the second vertexer round and the ultra-peripheral pass
  kGiven  ///< the regular passes start from the vertices that came with the event
};

struct FrameMask {
  float multiplicity;
  Mask mask;
};

/// Sets each frame's mask from its multiplicity, and from whether it has given vertices.
struct CutByMultiplicity {
  Clusters clusters;
  FrameCuts cuts;
  Mask when_quiet;
  const Vertex* given;
  const Index* first_given;  ///< where each event's given vertices start, followed by the total
  FrameMask* masks;

  /// The multiplicity counts hits from this layer outwards, as many particles cross only the layers further in.
  static constexpr Index kFirstLayer = 3;

  Origin origin(Index frame) const { return {clusters.frames[frame].event, clusters.frames[frame].number}; }

  template <class Work>
  void operator()(Index frame, Work& work) const {
    const Index event = clusters.frames[frame].event;
    Index hits = 0;
    for (Index layer = kFirstLayer; layer < clusters.layer_count; ++layer) {
      for (const Index other : metered(clusters.overlapping(frame, kVertexLayer, layer), work)) {
        hits += clusters.of_slice(clusters.slice(other, layer)).size();
      }
    }
    const float multiplicity = static_cast<float>(hits) / static_cast<float>(clusters.layer_count - kFirstLayer);
    Mask mask = Mask::kRegular;
    if (const Range own{first_given[event], first_given[event + 1]}; !own.empty()) {
      const Index next = partition_point(own, [&](Index i) { return given[i].frame < frame; });
      mask = next < own.last && given[next].frame == frame ? Mask::kGiven : when_quiet;
    }
    if (multiplicity < static_cast<float>(cuts.min_multiplicity)) mask = when_quiet;
    if (multiplicity > static_cast<float>(cuts.max_multiplicity)) mask = Mask::kOff;
    masks[frame] = {multiplicity, mask};
  }
};

/// Masks each regular frame whose largest vertex has too few or too many lines.
struct CutByContributors {
  Vertices vertices;
  Index least, most_allowed;  ///< the allowed range of contributors in a regular frame's largest vertex
  Mask when_quiet;
  FrameMask* masks;

  void operator()(Index frame) const {
    if (masks[frame].mask != Mask::kRegular) return;
    const Index most = vertices.largest(vertices.of(frame));
    if (most < least) masks[frame].mask = when_quiet;
    if (most > most_allowed) masks[frame].mask = Mask::kOff;
  }
};

/// The frames that one vertexer round looks at.
struct FrameChoice {
  const FrameMask* masks;  ///< null to include all frames
  Mask wanted;

  bool includes(Index frame) const { return masks == nullptr || masks[frame].mask == wanted; }
};

}  // namespace twintrack::its
