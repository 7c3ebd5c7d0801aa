// Matches the tracks of one event to its particles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "shared/core/types.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::scoring {

/// What became of a particle.
struct Fate {
  const Particle* particle = nullptr;  ///< null if hits name it but the truth does not list it
  std::uint64_t id = 0;
  std::uint32_t hits = 0;
  std::uint32_t layers = 0;
  std::uint32_t silicon_layers = 0;    ///< counted separately if a profile judges silicon and chamber
  std::uint32_t vertex_frame = kNone;  ///< its readout frame on the layer that gives vertices their frames
  std::size_t innermost_hit = 0;       ///< position in Events of its hit of least radius, if it has hits
  bool findable = false;
  bool findable_at_any_pt = false, findable_secondary = false;
  std::uint32_t matches = 0;      ///< tracks that match it
  std::uint32_t best_shared = 0;  ///< most of its hits that one matching track has
};

struct TrackMatch {
  std::size_t row;        ///< the track's row in the table "tracks"
  std::uint32_t length;   ///< number of hits
  Index fate;             ///< index in Matching::fates of the particle that it matches, or kNone
  std::size_t first_hit;  ///< this and the next two are positions in Events, if the track has hits
  std::size_t middle_hit;
  std::size_t last_hit;
  Index majority = kNone;    ///< the fate of the particle with the most of its hits, whether it matches or not
  std::uint32_t shared = 0;  ///< the number of hits from that particle
};

struct Matching {
  std::vector<Fate> fates;  ///< the listed particles first, in their order
  std::vector<TrackMatch> tracks;
  std::vector<TrackMatch> unjudged_tracks;  ///< tracks that lack silicon or chamber, if a profile judges both
  std::vector<Index> fate_of_hit;           ///< for each hit of the event; kNone for noise
};

double transverse_momentum(const Particle& particle);
/// Whether a particle's azimuth is known. One that was imported without it points exactly along +x.
inline bool has_azimuth(const Particle& particle) { return particle.py != 0 || particle.px < 0; }

/// Reads one parameter of a stored state, which has alpha and x before its parameters.
inline double stored_parameter(const Column& state, std::size_t row, Parameter which) {
  return state.at<float>(row, 2 + which);
}

/// The rows of one event of a batch. Throws InputError if the table covers other events.
Range event_rows(const Table& table, const Batch& batch, std::size_t event);

/// Another program's tracks keep their own IDs in this column of "tracks", as two words.
inline constexpr const char* kListedIdColumn = "track_id";

struct MatchedEvent {
  const Batch& batch;
  std::size_t event;  ///< counted from the start of `batch.events`
  const Matching& matching;
  const Results& results;

  std::int64_t id() const { return batch.events.info[event].id; }
  Range rows(const Table& table) const { return event_rows(table, batch, event); }
};

/// Matches one event, which `event` counts from the start of `batch.events`. Throws InputError if the truth or the
/// results do not fit the events. Hits outside `layers` count neither for their particles nor for their tracks.
Matching match_event(const Batch& batch, std::size_t event, const Truth& truth, const Results& results,
                     const Profile& profile, JudgedLayers layers = {{0, kNone}});

}  // namespace twintrack::scoring
