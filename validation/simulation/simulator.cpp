#include "validation/simulation/simulator.hpp"

#include <algorithm>
#include <utility>

#include "io/base/messages.hpp"
#include "validation/simulation/event_builder.hpp"

namespace twintrack::simulation {
namespace {

constexpr double kMaxDndeta = 1e5;
constexpr double kMaxShotMomentum = 1e6;  // [GeV]

/// A frame's random streams. They are separate so that switching an effect leaves the primaries as they are.
enum RandomStream : std::uint64_t { kCollisionStream, kTransportStream, kReadoutStream, kSourceStream };

const Preset& chosen_preset(const Settings& settings, const Detector& detector) {
  if (!settings.preset.empty()) return find_preset(settings.preset);
  return find_preset(detector.preset.empty() ? "pbpb" : detector.preset);
}

std::uint32_t chosen_frames(const Settings& settings, const Detector& detector, const Preset& preset) {
  constexpr double kChamberSpan = 2.4e5;  // a few drift times, which give a few million clusters [ns]
  if (!detector.chamber.exists()) {
    if (settings.continuous) throw InputError("--continuous is for a chamber; silicon is always read out in frames");
    return settings.frames.value_or(settings.source ? 1 : preset.frames);
  }
  if (settings.continuous) {
    return settings.frames.value_or(
        std::min(preset.frames, static_cast<std::uint32_t>(kChamberSpan / preset.frame_length())));
  }
  if (settings.frames.value_or(1) != 1)
    throw InputError("a triggered event of a chamber has one frame; add --continuous");
  if (std::ranges::any_of(detector.layers, [](const Layer& layer) { return layer.readout != Readout{}; }))
    throw InputError("in a triggered event, a layer can have no readout frames of its own; add --continuous");
  return 1;
}

}  // namespace

Simulator::Simulator(Detector detector, Settings settings)
    : settings_(std::move(settings)),
      preset_(chosen_preset(settings_, detector)),
      detector_(std::move(detector)),
      surfaces_(detector_),
      frames_(chosen_frames(settings_, detector_, preset_)) {
  if (detector_.chamber.exists()) {
    if (settings_.error_spread)
      throw InputError("--error-spread is for silicon alone; a chamber's errors follow from its model");
    settings_.one_collision_per_frame = settings_.one_collision_per_frame || !settings_.continuous;
  }
  if (!detector_.layers.empty() && (settings_.continuous || !detector_.chamber.exists()))
    detector_.frame_length = static_cast<float>(preset_.frame_length());
  detector_.field = settings_.field.value_or(detector_.field);
  if (!std::isfinite(detector_.field)) throw InputError("the field must be finite");
  if (frames_ == 0 || frames_ > kMaxFrames) {
    throw InputError("an event needs between 1 and " + std::to_string(kMaxFrames) + " frames, not " +
                     std::to_string(frames_));
  }
  if (settings_.dndeta && !(*settings_.dndeta >= 0 && *settings_.dndeta <= kMaxDndeta)) {
    throw InputError("dN/deta must be between 0 and 100000, not " + std::to_string(*settings_.dndeta));
  }
  const double first_row = detector_.chamber.exists() ? detector_.chamber.rows.front().x : kNever;
  const double clear = std::min(surfaces_.clear_radius(), first_row);
  if (!(transverse({settings_.beam_x, settings_.beam_y, 0}) < clear)) {
    throw InputError("the beam must lie inside the innermost material, at a radius below " + std::to_string(clear) +
                     " mm");
  }
  if (settings_.source) check_source();
}

void Simulator::check_source() const {
  if (settings_.dndeta && !settings_.embed)
    throw InputError("--dndeta is for the preset's collisions; add --embed to keep them");
  if (settings_.origin && !is_inside(*settings_.origin)) {
    io::refuse("--origin must lie inside the detector, at a radius below {:g} mm",
               envelope_radius(detector_, surfaces_));
  }
}

bool Simulator::is_inside(const Vector3& position) const {
  constexpr double kFarthest = 1e6;  // largest |z| [mm]
  return transverse(position) < envelope_radius(detector_, surfaces_) && std::abs(position.z) < kFarthest;
}

Flight Simulator::flight_of_shot(const Shot& shot, std::size_t index) const {
  if (shot.frame >= frames_) io::refuse("shot {} is in frame {} of {}", index, shot.frame, frames_);
  if (!is_inside(shot.vertex)) io::refuse("shot {} must start inside the detector", index);
  if (!(norm(shot.momentum) > 0 && norm(shot.momentum) <= kMaxShotMomentum))
    io::refuse("shot {} needs a momentum above 0 and up to 1e6 GeV", index);
  return {find_species(shot.pdg), shot.vertex, shot.momentum};
}

EventInfo Simulator::info_of(std::int64_t number) const {
  return {number, detector_.field, settings_.beam_x, settings_.beam_y, frames_};
}

Random Simulator::event_random(std::int64_t number) const {
  return Random(settings_.seed).fork(static_cast<std::uint64_t>(number));
}

void Simulator::append_event(std::int64_t number, Sample& sample) const {
  // Refuses at once what would otherwise fail only after filling the memory.
  const double collisions = frames_ * (settings_.one_collision_per_frame ? 1 : preset_.collisions_per_frame());
  double primaries =
      uses_preset() ? collisions * settings_.dndeta.value_or(preset_.mean_dndeta) * 2 * preset_.max_eta : 0;
  const std::uint32_t from_source = settings_.source ? settings_.source_collisions : 0;
  if (settings_.source) primaries += 1.0 * frames_ * from_source * static_cast<double>(settings_.source->usual_size());
  if (primaries * static_cast<double>(detector_.layers.size() + detector_.chamber.rows.size()) >
      static_cast<double>(kMaxHitsPerEvent)) {
    throw InputError(std::to_string(frames_) + " frames could exceed the " + std::to_string(kMaxHitsPerEvent) +
                     " hits that an event holds; simulate more events of fewer frames or particles");
  }

  EventBuilder event(detector_, surfaces_, settings_, preset_, info_of(number), sample);
  for (std::uint32_t frame = 0; frame < frames_; ++frame) {
    const Random streams = event_random(number).fork(frame);
    const std::vector<Site> hosts = uses_preset() ? add_preset_collisions(frame, streams, event) : std::vector<Site>();
    for (std::uint32_t i = 0; i < from_source && !settings_.source->at_end(); ++i)
      add_source_collision(frame, hosts, streams.fork(kSourceStream).fork(i), event);
    Random readout = streams.fork(kReadoutStream);
    event.close_frame(frame, readout);
  }
  event.finish();
}

std::vector<Simulator::Site> Simulator::add_preset_collisions(std::uint32_t frame, const Random& streams,
                                                              EventBuilder& event) const {
  Random collision = streams.fork(kCollisionStream);
  Random transport = streams.fork(kTransportStream);
  std::vector<Site> sites;
  for (const double time : collision_times(preset_, frame, settings_.one_collision_per_frame, collision)) {
    sites.push_back({draw_vertex(preset_, {settings_.beam_x, settings_.beam_y, 0}, collision), time});
    for (const Flight& primary : generate_collision(preset_, settings_.dndeta, sites.back().vertex, collision)) {
      const std::uint64_t id = primary.species.charge == 0 ? 0 : event.declare(primary, time, true);
      event.follow(primary, id, time, transport);
    }
  }
  return sites;
}

void Simulator::add_source_collision(std::uint32_t frame, std::span<const Site> hosts, Random random,
                                     EventBuilder& event) const {
  Random placing = random.fork(kCollisionStream), transport = random.fork(kTransportStream);
  Site site{draw_vertex(preset_, {settings_.beam_x, settings_.beam_y, 0}, placing),
            collision_times(preset_, frame, true, placing).front()};
  if (!hosts.empty()) site = hosts[placing.below(hosts.size())];
  const Collision collision = settings_.source->next(random);
  const Vector3 origin = settings_.origin.value_or(collision.is_placed ? Vector3{} : site.vertex);

  bool starts_inside = collision.particles.empty();
  for (SourceParticle particle : collision.particles) {
    Flight& flight = particle.flight;
    flight.position = origin + flight.position;
    if (!is_inside(flight.position)) continue;
    starts_inside = true;
    const std::uint64_t id = event.declare(flight, site.time, particle.is_primary);
    if (particle.decay_path) {
      event.follow_to_decay(flight, *particle.decay_path, id, site.time, transport);
    } else {
      event.follow(flight, id, site.time, transport);
    }
  }
  // Particles that are all secondaries may well come from a decay beyond the detector.
  if (!starts_inside && collision.particles.front().is_primary) {
    const Vector3 place = origin + collision.particles.front().flight.position;
    io::refuse(
        "a collision at ({:g}, {:g}, {:g}) mm lies outside the detector; check its unit of length, or move it with "
        "--origin",
        place.x, place.y, place.z);
  }
}

void Simulator::append_gun_event(std::int64_t number, std::span<const Shot> shots, Sample& sample) const {
  std::vector<Flight> flights;
  std::vector<std::vector<std::size_t>> shots_of_frame(frames_);
  for (std::size_t i = 0; i < shots.size(); ++i) {
    flights.push_back(flight_of_shot(shots[i], i));
    shots_of_frame[shots[i].frame].push_back(i);
  }
  const auto middle_of = [&](std::uint32_t frame) { return (frame + 0.5) * preset_.frame_length(); };

  EventBuilder event(detector_, surfaces_, settings_, preset_, info_of(number), sample);
  for (std::size_t i = 0; i < shots.size(); ++i) event.declare(flights[i], middle_of(shots[i].frame), true);
  for (std::uint32_t frame = 0; frame < frames_; ++frame) {
    Random random = event_random(number).fork(frame);
    for (const std::size_t i : shots_of_frame[frame]) event.follow(flights[i], i + 1, middle_of(frame), random);
    event.close_frame(frame, random);
  }
  event.finish();
}

}  // namespace twintrack::simulation
