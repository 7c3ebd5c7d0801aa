#include "validation/calibration/true_tracks.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "validation/simulation/species.hpp"

namespace twintrack::calibration {
namespace {

/// Returns a track without hits for the particle, or nothing if a calibration cannot use it.
std::optional<TrueTrack> track_of(Particle particle, float field, double min_pt) {
  namespace pdg = simulation::pdg;
  const std::int32_t code = particle.pdg == 0 ? pdg::kPion : particle.pdg;
  const auto is = [code](std::int32_t kind) { return code == kind || code == -kind; };
  if (!particle.primary || !(is(pdg::kMuon) || is(pdg::kPion) || is(pdg::kKaon) || is(pdg::kProton))) return {};
  const simulation::Species species = simulation::find_species(code);
  if (particle.charge == 0 && particle.pdg != 0) particle.charge = species.charge;
  if (particle.charge != 1 && particle.charge != -1) return {};
  // A slower particle loses so much energy that its momentum soon depends on the material that is to be measured.
  const double pt = std::hypot(particle.px, particle.py);
  if (pt <= min_pt || std::hypot(pt, particle.pz) < species.mass) return {};
  return TrueTrack{particle, species.mass, field, {}};
}

SensorPlane plane_of(const Detector& detector, const Events& events, std::uint64_t hit) {
  const Layer& layer = detector.layers[events.layer[hit]];
  const Vector3f position{events.x[hit], events.y[hit], events.z[hit]};
  const Vector2 radial = position.transverse() * (1 / position.transverse().length());
  Vector3f u{-radial.y, radial.x, 0}, v = layer.is_disc() ? Vector3f{radial.x, radial.y, 0} : Vector3f{0, 0, 1};
  if (!events.alpha.empty() && !layer.is_disc() && detector.modules_of(events.layer[hit]).empty()) {
    const Vector3f along{-std::sin(events.alpha[hit]), std::cos(events.alpha[hit]), 0};
    u = along * std::copysign(1.0F, along.dot(u));
  } else if (const SensorPlane* sensor = detector.sensors.on_host().under(position, events.layer[hit])) {
    u = sensor->u, v = sensor->v;
  }
  const float sin = std::sin(layer.stereo), cos = std::cos(layer.stereo);
  return {position, u * cos + v * sin, v * cos - u * sin};
}

}  // namespace

void collect_tracks(const Detector& detector, const Events& events, const Truth& truth, const Selection& selection,
                    std::vector<TrueTrack>& tracks) {
  // Only a looper has more hits than this, and it is not followed that far.
  const std::size_t most_hits = 4 * detector.layers.size();
  for (std::size_t event = 0; event < events.size(); ++event) {
    std::unordered_map<std::uint64_t, std::vector<std::uint64_t>> hits_of;
    for (std::uint64_t hit = events.offsets[event]; hit < events.offsets[event + 1]; ++hit) {
      if (events.layer[hit] < detector.layers.size()) hits_of[truth.hit_particle[hit]].push_back(hit);
    }
    for (std::uint64_t i = truth.particle_offsets[event]; i < truth.particle_offsets[event + 1]; ++i) {
      if (tracks.size() >= selection.max_tracks) return;
      const Particle& particle = truth.particles[i];
      std::optional<TrueTrack> track = track_of(particle, events.info[event].field, selection.min_pt);
      if (!track || hits_of[particle.id].size() < 2) continue;
      for (const std::uint64_t hit : hits_of[particle.id]) {
        const auto own = [hit](const std::vector<float>& errors) { return errors.empty() ? 0 : errors[hit]; };
        track->hits.push_back(
            {plane_of(detector, events, hit), events.layer[hit], own(events.sigma_u), own(events.sigma_v)});
      }
      const Vector3f vertex{particle.vx, particle.vy, particle.vz};
      std::ranges::sort(track->hits, {}, [vertex](const TrueHit& hit) { return (hit.plane.centre - vertex).length(); });
      track->hits.resize(std::min(track->hits.size(), most_hits));
      tracks.push_back(std::move(*track));
    }
  }
}

}  // namespace twintrack::calibration
