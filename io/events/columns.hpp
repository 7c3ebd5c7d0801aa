// The columns of an events file. Reading, writing, sorting and checksums all follow these lists.
#pragma once

#include <cstdint>
#include <type_traits>

#include "io/truth.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {

enum class IfAbsent {
  kRefuse,
  kDefault,     ///< a hit's value is 0; an event or a particle keeps its default
  kLeaveEmpty,  ///< the column is an empty vector in memory, and is then not written
};

/// Calls `visit(name, pointer to the member, IfAbsent)` for each dataset of /hits.
template <class Visit>
void for_each_hit_column(const Visit& visit) {
  visit("hit_id", &Events::hit_id, IfAbsent::kRefuse);
  visit("x", &Events::x, IfAbsent::kRefuse);
  visit("y", &Events::y, IfAbsent::kRefuse);
  visit("z", &Events::z, IfAbsent::kLeaveEmpty);
  visit("layer", &Events::layer, IfAbsent::kRefuse);
  visit("frame", &Events::frame, IfAbsent::kDefault);
  visit("width", &Events::width, IfAbsent::kLeaveEmpty);
  visit("sector", &Events::sector, IfAbsent::kLeaveEmpty);
  visit("time", &Events::time, IfAbsent::kLeaveEmpty);
  visit("alpha", &Events::alpha, IfAbsent::kLeaveEmpty);
  visit("sigma_u", &Events::sigma_u, IfAbsent::kLeaveEmpty);
  visit("sigma_v", &Events::sigma_v, IfAbsent::kLeaveEmpty);
  visit("deposit", &Events::deposit, IfAbsent::kLeaveEmpty);
}

/// Visits the datasets of /events in the same way.
template <class Visit>
void for_each_event_column(const Visit& visit) {
  visit("id", &EventInfo::id, IfAbsent::kDefault);
  visit("field", &EventInfo::field, IfAbsent::kDefault);
  visit("beam_x", &EventInfo::beam_x, IfAbsent::kDefault);
  visit("beam_y", &EventInfo::beam_y, IfAbsent::kDefault);
  visit("frame_count", &EventInfo::frame_count, IfAbsent::kDefault);
}

/// These two visit the datasets of /vertices: the first without the frame, and the second with it.
template <class Visit>
void for_each_vertex_length(const Visit& visit) {
  visit("x", &GivenVertex::x, IfAbsent::kRefuse);
  visit("y", &GivenVertex::y, IfAbsent::kRefuse);
  visit("z", &GivenVertex::z, IfAbsent::kRefuse);
  visit("sigma_x", &GivenVertex::sigma_x, IfAbsent::kDefault);
  visit("sigma_y", &GivenVertex::sigma_y, IfAbsent::kDefault);
  visit("sigma_z", &GivenVertex::sigma_z, IfAbsent::kDefault);
}
template <class Visit>
void for_each_vertex_column(const Visit& visit) {
  for_each_vertex_length(visit);
  visit("frame", &GivenVertex::frame, IfAbsent::kDefault);
}

/// Visits the datasets of /particles.
template <class Visit>
void for_each_particle_column(const Visit& visit) {
  visit("particle_id", &Particle::id, IfAbsent::kRefuse);
  visit("vx", &Particle::vx, IfAbsent::kDefault);
  visit("vy", &Particle::vy, IfAbsent::kDefault);
  visit("vz", &Particle::vz, IfAbsent::kDefault);
  visit("px", &Particle::px, IfAbsent::kRefuse);
  visit("py", &Particle::py, IfAbsent::kRefuse);
  visit("pz", &Particle::pz, IfAbsent::kRefuse);
  visit("time", &Particle::time, IfAbsent::kDefault);
  visit("charge", &Particle::charge, IfAbsent::kDefault);
  visit("pdg", &Particle::pdg, IfAbsent::kDefault);
  visit("primary", &Particle::primary, IfAbsent::kRefuse);
}

/// Visits the datasets of /left_out_hits.
template <class Visit>
void for_each_left_out_column(const Visit& visit) {
  visit("hit_id", &LeftOutHit::id, IfAbsent::kRefuse);
  visit("x", &LeftOutHit::x, IfAbsent::kDefault);
  visit("y", &LeftOutHit::y, IfAbsent::kDefault);
  visit("z", &LeftOutHit::z, IfAbsent::kDefault);
  visit("particle_id", &LeftOutHit::particle, IfAbsent::kDefault);
  visit("weight", &LeftOutHit::weight, IfAbsent::kDefault);
}

/// The type in which a member is stored.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

/// Which truth an events file holds.
struct TruthContents {
  bool hit_particles = false;
  bool particles = false;
};

}  // namespace twintrack::io
