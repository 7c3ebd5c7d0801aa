// Turns an event whose rows have all been added into one that can be written.
#pragma once

#include "io/import/tables.hpp"

namespace twintrack::io {

struct AssembledEvent {
  Events hits;  ///< one event, with the default field and beam
  Truth truth;
  std::uint64_t hits_without_truth = 0;
  std::uint64_t hits_of_unlisted_particles = 0;
  std::uint64_t hits_of_particle_zero = 0;
};

/// Returns the indices 0, 1, 2, ... of all the event's hits.
std::vector<std::uint32_t> all_rows(const DraftEvent& event);
/// Leaves only the given hits, in the given order.
void keep_hits(DraftEvent& event, const std::vector<std::uint32_t>& rows);

/// Finishes an event, and sets aside the hits outside the layers. The hits must be sorted by ID. With `has_particles`,
/// kParticleZero is noise unless the particles list it.
AssembledEvent finish_event(std::int64_t id, DraftEvent event, const Detector& detector, const ImportOptions& options,
                            bool has_particles);

}  // namespace twintrack::io
