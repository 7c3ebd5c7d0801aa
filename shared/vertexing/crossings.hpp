// Where the tracks cross the beam line.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/finding/search.hpp"
#include "shared/vertexing/settings.hpp"
#include "shared/vertexing/tracks.hpp"

namespace twintrack::vertexing {

/// A place on the beam line in one readout frame.
struct Place {
  Index event;
  Index frame;  ///< among the frames of the batch
  float z;      ///< [mm]

  /// Sorts by frame, and then by z.
  std::uint64_t key() const { return std::uint64_t{frame} << 32U | math::ordered_bits(z); }
  Place moved(float step) const { return {event, frame, z + step}; }
  Origin origin() const { return {event, std::bit_cast<std::uint32_t>(z)}; }
};

/// A list of items that have a member `place`, sorted by its key.
template <class T>
struct ByPlace {
  const T* items;
  Count count;

  const T& operator[](Index i) const { return items[i]; }
  Index first_from(const Place& place) const {
    const std::uint64_t key = place.key();
    return partition_point({0, count.value()}, [&](Index i) { return items[i].place.key() < key; });
  }
  /// Returns the items within `reach` of a place [mm].
  Range around(const Place& place, float reach) const {
    const Index first = first_from(place.moved(-reach)), size = count.value();
    const std::uint64_t highest = place.moved(reach).key();
    Index last = first;
    while (last < size && items[last].place.key() <= highest) ++last;
    return {first, last};
  }
  /// Whether the items i and i + 1 exist, and are in one frame.
  bool has_next(Index i) const { return i + 1 < count.value() && items[i + 1].place.frame == items[i].place.frame; }
  bool has_previous(Index i) const { return i > 0 && has_next(i - 1); }
};

/// A track's errors follow Student's t distribution with this many degrees of freedom. Its tails stand for hard
/// scattering, wrong hits and decays near the vertex, which would otherwise look like further vertices.
inline constexpr float kStudentDegrees = 14;
/// A track and a vertex ignore each other beyond this many standard deviations in z.
inline constexpr float kReach = 4.5F;
/// A track that misses the beam by a larger chi2 does not move a vertex.
inline constexpr float kMaxBeamChi2 = 12;

/// A track as a measurement of its vertex's z, given that the vertex lies on the beam line.
struct Crossing {
  Place place;
  float sigma;          ///< [mm]
  float inverse_width;  ///< 1 / (sigma sqrt(degrees of freedom)) [1/mm]
  Index track;

  float reach() const { return kReach * sigma; }
  bool reaches(float z) const { return math::abs(z - place.z) < reach(); }
  /// 1 / (1 + chi2 / degrees of freedom), by which Student's t lowers the weight of a distant track.
  float damping(float z) const { return 1 / (1 + math::square((z - place.z) * inverse_width)); }
  /// Returns the probability density of the crossing for a vertex at which it has this damping [1/mm]. Knowing d0
  /// raises the degrees of freedom to 15, so the exponent is 8.
  float density(float damping) const {
    constexpr float kNormalisation = 1.5196F;  // Gamma(8) / (Gamma(7.5) sqrt(pi))
    return kNormalisation * inverse_width * math::square(math::square(math::square(damping)));
  }
  float density_from(float z) const { return reaches(z) ? density(damping(z)) : 0; }
};

using Crossings = ByPlace<Crossing>;

/// Turns a track into a crossing. Its d0 corrects its z through their covariance. A large d0 also shows that the track
/// is in the tails, and so widens the error.
inline Crossing crossing_of(const Line& line, float beam_spread, Index event, Index frame, Index track) {
  const ImpactMatrix c = line.widened(beam_spread);
  const float variance = c.determinant() / c.dd * (kStudentDegrees + line.d0 * line.d0 / c.dd);
  return {{event, frame, line.z0 - c.dz / c.dd * line.d0},
          math::sqrt(variance / (kStudentDegrees + 1)),
          1 / math::sqrt(variance),
          track};
}

/// Lists the crossings of the tracks that take part in the finding and the fit.
struct ListCrossings {
  using Item = Crossing;

  FittedTracks tracks;
  Settings settings;

  template <class Emit>
  void operator()(Index track, Emit& emit) const {
    Line line{};
    if ((tracks.is_repeat != nullptr && tracks.is_repeat[track]) || !tracks.find_line(track, line)) return;
    if (line.d0 * line.d0 > kMaxBeamChi2 * line.widened(settings.beam_spread).dd) return;
    const Index event = tracks.event_of(track);
    const Crossing crossing = crossing_of(line, settings.beam_spread, event, tracks.frames.of(track, event), track);
    if (crossing.sigma <= settings.max_sigma_z) emit(crossing);
  }
};

struct KeyCrossings {
  const Crossing* crossings;
  std::uint64_t* keys;

  void operator()(Index i) const { keys[i] = crossings[i].place.key(); }
};

struct ArrangeCrossings {
  const Crossing* crossings;
  const Index* by_place;
  Crossing* arranged;

  void operator()(Index i) const { arranged[i] = crossings[by_place[i]]; }
};

}  // namespace twintrack::vertexing
