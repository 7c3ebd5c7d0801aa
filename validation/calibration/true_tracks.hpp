// The particles of events with truth that a calibration follows, each with its silicon hits.
#pragma once

#include <cstdint>
#include <vector>

#include "io/truth.hpp"
#include "shared/event/events.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::calibration {

struct Selection {
  double min_pt = 0.2;  ///< [GeV]
  std::uint32_t max_tracks = 50'000;
};

struct TrueHit {
  SensorPlane plane;  ///< the sensor's axes, centred on the hit
  std::uint32_t layer;
  float sigma_u, sigma_v;  ///< the hit's own errors, or 0 for its layer's [mm]
};

struct TrueTrack {
  Particle particle;          ///< its charge is 1 or -1
  double mass;                ///< [GeV]
  float field;                ///< the nominal Bz of its event [T]
  std::vector<TrueHit> hits;  ///< at least two, in order of distance from the vertex
};

/// Appends the primary muons, pions, kaons and protons, until there are `max_tracks`. A charged particle of unknown
/// type counts as a pion. Electrons radiate, and so their momentum along the track is not known.
void collect_tracks(const Detector& detector, const Events& events, const Truth& truth, const Selection& selection,
                    std::vector<TrueTrack>& tracks);

}  // namespace twintrack::calibration
