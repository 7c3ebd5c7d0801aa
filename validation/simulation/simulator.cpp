#include "validation/simulation/simulator.hpp"

#include <algorithm>
#include <utility>

#include "shared/core/errors.hpp"
#include "validation/simulation/event_builder.hpp"

namespace twintrack::simulation {
namespace {

constexpr double kMaxDndeta = 1e5;
constexpr double kMaxShotMomentum = 1e6;  // [GeV]

/// A frame's random streams. They are apart so that switching an effect leaves the primaries as they are.
enum RandomStream : std::uint64_t { kCollisionStream, kTransportStream, kReadoutStream };

const Preset& chosen_preset(const Settings& settings, const Detector& detector) {
  if (!settings.preset.empty()) return find_preset(settings.preset);
  return find_preset(detector.preset.empty() ? "pbpb" : detector.preset);
}

std::uint32_t chosen_frames(const Settings& settings, const Detector& detector, const Preset& preset) {
  constexpr double kChamberSpan = 2.4e5;  // a few drift times, and a few million clusters [ns]
  if (!detector.chamber.exists()) {
    if (settings.continuous) throw InputError("--continuous is for a chamber; silicon is always read out in frames");
    return settings.frames.value_or(preset.frames);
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

Flight flight_of_shot(const Shot& shot, std::size_t index, std::uint32_t frames, double envelope) {
  const auto refuse = [&](const std::string& cause) {
    throw InputError("shot " + std::to_string(index) + " " + cause);
  };
  if (shot.frame >= frames) refuse("is in frame " + std::to_string(shot.frame) + " of " + std::to_string(frames));
  if (!(transverse(shot.vertex) < envelope && std::abs(shot.vertex.z) < 1e6)) {
    refuse("must start inside the detector");
  }
  if (!(norm(shot.momentum) > 0 && norm(shot.momentum) <= kMaxShotMomentum)) {
    refuse("needs a momentum above 0 and up to 1e6 GeV");
  }
  return {find_species(shot.pdg), shot.vertex, shot.momentum};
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
  const double primaries = collisions * settings_.dndeta.value_or(preset_.mean_dndeta) * 2 * preset_.max_eta;
  if (primaries * static_cast<double>(detector_.layers.size() + detector_.chamber.rows.size()) >
      static_cast<double>(kMaxHitsPerEvent)) {
    throw InputError(std::to_string(frames_) + " frames could exceed the " + std::to_string(kMaxHitsPerEvent) +
                     " hits that an event holds; simulate more events of fewer frames");
  }

  EventBuilder event(detector_, surfaces_, settings_, preset_, info_of(number), sample);
  const Vector3 beam{settings_.beam_x, settings_.beam_y, 0};
  for (std::uint32_t frame = 0; frame < frames_; ++frame) {
    const Random streams = event_random(number).fork(frame);
    Random collision = streams.fork(kCollisionStream);
    Random transport = streams.fork(kTransportStream);
    Random readout = streams.fork(kReadoutStream);
    for (const double time : collision_times(preset_, frame, settings_.one_collision_per_frame, collision)) {
      for (const Flight& primary : generate_collision(preset_, settings_.dndeta, beam, collision)) {
        const std::uint64_t id = primary.species.charge == 0 ? 0 : event.declare(primary, time, true);
        event.follow(primary, id, time, transport);
      }
    }
    event.close_frame(frame, readout);
  }
  event.finish();
}

void Simulator::append_gun_event(std::int64_t number, std::span<const Shot> shots, Sample& sample) const {
  std::vector<Flight> flights;
  std::vector<std::vector<std::size_t>> shots_of_frame(frames_);
  for (std::size_t i = 0; i < shots.size(); ++i) {
    flights.push_back(flight_of_shot(shots[i], i, frames_, envelope_radius(detector_, surfaces_)));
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
