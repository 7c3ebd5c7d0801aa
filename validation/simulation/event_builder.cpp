#include "validation/simulation/event_builder.hpp"

#include <algorithm>
#include <string>

#include "shared/core/errors.hpp"
#include "validation/simulation/material.hpp"
#include "validation/simulation/secondaries.hpp"

namespace twintrack::simulation {

EventBuilder::EventBuilder(double envelope_radius, const Effects& effects, bool record_crossings, const EventInfo& info,
                           FieldShape field_shape, Sample& sample)
    : effects_(effects),
      info_(info),
      field_(info.field, field_shape),
      envelope_radius_(envelope_radius),
      record_crossings_(record_crossings),
      sample_(sample) {}

void EventBuilder::slow_down(Flight& flight, double thickness, Random& random) const {
  if (effects_.straggling) {
    lose_energy(flight, thickness, random);
  } else {
    lose_energy(flight, thickness);
  }
}

std::uint64_t EventBuilder::declare(const Flight& flight, double time, bool primary) {
  Truth& truth = sample_.truth;
  const std::uint64_t id = truth.particles.size() - truth.particle_offsets.back() + 1;
  truth.particles.push_back({id, static_cast<float>(flight.position.x), static_cast<float>(flight.position.y),
                             static_cast<float>(flight.position.z), flight.momentum.x, flight.momentum.y,
                             flight.momentum.z, static_cast<float>(time), flight.species.charge, flight.species.pdg,
                             primary});
  return id;
}

void EventBuilder::follow(const Flight& flight, std::uint64_t id, double time, Random& random) {
  if (flight.species.charge == 0 && !effects_.secondaries) return;
  for (const Flight& product : decays(flight.species) ? decay(flight, random) : transport(flight, id, time, random)) {
    if (transverse(product.position) >= envelope_radius_) continue;
    follow(product, declare(product, time, false), time, random);
  }
}

void EventBuilder::close_frame(std::uint32_t frame, Random& random) {
  if (effects_.noise) add_noise(frame, random);
  Events& events = sample_.events;
  if (events.hit_id.size() - events.offsets.back() + open_frame_.size() > kMaxHitsPerEvent) {
    throw InputError("event " + std::to_string(info_.id) + " has over " + std::to_string(kMaxHitsPerEvent) +
                     " hits; simulate more events of fewer frames");
  }
  while (!open_frame_.empty()) {
    Hit& hit = open_frame_[random.below(open_frame_.size())];
    events.hit_id.push_back(events.hit_id.size() - events.offsets.back() + 1);
    events.x.push_back(static_cast<float>(hit.position.x));
    events.y.push_back(static_cast<float>(hit.position.y));
    events.layer.push_back(hit.layer);
    write_readout(hit, events);
    sample_.truth.hit_particle.push_back(hit.particle);
    if (record_crossings_) sample_.crossings.push_back(hit.crossing);
    hit = open_frame_.back();
    open_frame_.pop_back();
  }
}

void EventBuilder::finish() {
  sample_.events.info.push_back(info_);
  sample_.events.offsets.push_back(sample_.events.hit_id.size());
  sample_.truth.particle_offsets.push_back(sample_.truth.particles.size());
}

}  // namespace twintrack::simulation
