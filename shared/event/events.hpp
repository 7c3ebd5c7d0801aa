// Events in host memory: the input of every method. Truth is kept apart, in io/.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace twintrack {

/// The most readout frames in one event. A time frame of 128 orbits has 2,304 in pp.
inline constexpr std::uint32_t kMaxFrames = 1U << 20U;
/// The most hits in one event, so that 32-bit indices reach every list made from them.
inline constexpr std::uint64_t kMaxHitsPerEvent = 1U << 28U;

/// The largest magnitude of a coordinate or a width [mm].
inline constexpr float kMaxLength = 1e5F;
/// The largest magnitude of a cluster's time [ns]. Up to here a float resolves 8 ns, far less than a cluster's error.
inline constexpr float kMaxClusterTime = 1e8F;
/// The largest deposit of a cluster, in any unit. The limit keeps sums of deposits finite.
inline constexpr float kMaxDeposit = 1e12F;

/// What holds for a whole event: one triggered collision or one time frame.
struct EventInfo {
  std::int64_t id = 0;            ///< the user's event number
  float field = 0;                ///< Bz [T]
  float beam_x = 0;               ///< [mm]
  float beam_y = 0;               ///< [mm]
  std::uint32_t frame_count = 1;  ///< at least 1, and above every hit's frame
};

/// A primary vertex that the user knows already.
struct GivenVertex {
  float x = 0, y = 0, z = 0;                                ///< [mm]
  float sigma_x = 0.02F, sigma_y = 0.02F, sigma_z = 0.02F;  ///< [mm]
  std::uint32_t frame = 0;                                  ///< readout frame on layer 1
};

/// Consecutive events as flat columns. Every value is finite and in range, and within an event the hits are in
/// strictly increasing order of hit_id, which makes a hit's index the last tie-break of every choice.
struct Events {
  std::vector<EventInfo> info;
  std::vector<std::uint64_t> offsets{0};  ///< event e owns the hits offsets[e], ..., offsets[e + 1] - 1

  std::vector<std::uint64_t> hit_id;
  /// The global position [mm]. A cluster with a `time` has no z, or z = 0 if the detector has silicon too.
  std::vector<float> x, y, z;
  std::vector<std::uint16_t> layer;   ///< index into Detector::layers, or into Chamber::rows
  std::vector<std::uint32_t> frame;   ///< readout frame on the hit's layer
  std::vector<float> width;           ///< the cluster's length along v, 0 if unknown; may be empty [mm]
  std::vector<std::uint16_t> sector;  ///< the cluster's sector in a chamber; empty for other detectors
  /// The time of arrival at a chamber's pads in continuous readout, 0 for a silicon hit; may be empty [ns].
  std::vector<float> time;

  std::vector<float> alpha;             ///< azimuth of the normal of a barrel hit's sensor; the column may be empty
  std::vector<float> sigma_u, sigma_v;  ///< a hit's own errors, 0 for its layer's; each column may be empty [mm]
  std::vector<float> deposit;           ///< the ionisation of a chamber's cluster, 0 if unknown; may be empty [keV]

  std::vector<std::vector<GivenVertex>> vertices;  ///< each event's given vertices; the list may end early

  std::span<const GivenVertex> vertices_of(std::size_t event) const {
    return event < vertices.size() ? std::span(vertices[event]) : std::span<const GivenVertex>();
  }
  std::size_t size() const { return info.size(); }
  std::size_t hit_count() const { return offsets.back(); }
};

/// The events first, ..., last - 1 of a set.
struct Batch {
  const Events& events;
  std::size_t first;
  std::size_t last;

  std::size_t size() const { return last - first; }
  std::size_t hit_count() const { return events.offsets[last] - events.offsets[first]; }
  std::span<const EventInfo> info() const { return std::span(events.info).subspan(first, size()); }

  /// This batch's part of a hit column.
  template <class T>
  std::span<const T> slice(const std::vector<T>& column) const {
    return std::span(column).subspan(events.offsets[first], hit_count());
  }
};

}  // namespace twintrack
