#include "validation/training/link_training.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "shared/finding/seeding/connections.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::training {
namespace {

/// Returns the layer that is this one's mirror image in z, or kNone. A barrel is its own.
Index mirror_layer(const Detector& detector, Index layer) {
  const Layer& own = detector.layers[layer];
  if (!own.is_disc()) return layer;
  for (Index i = 0; i < detector.layers.size(); ++i) {
    const Layer& other = detector.layers[i];
    const bool shares_radii = other.min_radius < own.max_radius && own.min_radius < other.max_radius;
    if (other.is_disc() && shares_radii && std::abs(other.z + own.z) <= own.half_length) return i;
  }
  return kNone;
}

}  // namespace

LinkTrainer::LinkTrainer(Detector detector, const Settings& settings)
    : detector_(std::move(detector)), settings_(settings) {}

void LinkTrainer::add(const Events& events, const Truth& truth) {
  for (std::size_t event = 0; event < events.size(); ++event) add_event(events, truth, event);
}

void LinkTrainer::add_event(const Events& events, const Truth& truth, std::size_t event) {
  std::unordered_set<std::uint64_t> wanted;
  for (std::size_t i = truth.particle_offsets[event]; i < truth.particle_offsets[event + 1]; ++i) {
    const Particle& particle = truth.particles[i];
    if (particle.primary && scoring::transverse_momentum(particle) >= settings_.min_pt) wanted.insert(particle.id);
  }

  const EventInfo& info = events.info[event];
  std::vector<std::tuple<std::uint64_t, float, Index>> path;  // particle, radius, layer
  for (std::size_t hit = events.offsets[event]; hit < events.offsets[event + 1]; ++hit) {
    if (!wanted.contains(truth.hit_particle[hit])) continue;
    const float radius = math::hypot(events.x[hit] - info.beam_x, events.y[hit] - info.beam_y);
    path.emplace_back(truth.hit_particle[hit], radius, events.layer[hit]);
  }
  std::sort(path.begin(), path.end());

  std::uint64_t counted = 0;
  for (std::size_t i = 1; i < path.size(); ++i) {
    const std::uint64_t particle = std::get<0>(path[i]);
    const seeding::LayerPair step{std::get<2>(path[i - 1]), std::get<2>(path[i])};
    if (particle != std::get<0>(path[i - 1]) || step.inner == step.outer) continue;
    particles_ += std::exchange(counted, particle) != particle ? 1 : 0;
    count(step);
  }
}

void LinkTrainer::count(seeding::LayerPair step) {
  ++steps_[step];
  if (!settings_.mirror) return;
  const seeding::LayerPair image{mirror_layer(detector_, step.inner), mirror_layer(detector_, step.outer)};
  if (image.inner != kNone && image.outer != kNone) ++steps_[image];
}

LinkTable LinkTrainer::table() const {
  std::vector<std::uint64_t> leaving(detector_.layers.size(), 0);
  for (const auto& [layers, steps] : steps_) leaving[layers.inner] += steps;
  std::vector<LearntLink> seen;
  seen.reserve(steps_.size());
  for (const auto& [layers, steps] : steps_) {
    seen.push_back({layers, steps, static_cast<double>(steps) / static_cast<double>(leaving[layers.inner])});
  }
  std::sort(seen.begin(), seen.end(),
            [](const auto& a, const auto& b) { return std::tie(b.steps, a.layers) < std::tie(a.steps, b.layers); });

  LinkTable table;
  table.particles = particles_;
  std::vector<seeding::LayerPair> kept;
  for (const LearntLink& link : seen) {
    if (link.share < settings_.min_share) {
      ++table.rare;
      continue;
    }
    kept.push_back(link.layers);
    if (seeding::longest_chain(kept, detector_) == kNone) {
      kept.pop_back();
      ++table.looping;
    } else {
      table.links.push_back(link);
    }
  }
  std::sort(table.links.begin(), table.links.end(), [](const auto& a, const auto& b) { return a.layers < b.layers; });
  return table;
}

std::string to_toml(const LinkTable& table) {
  std::string text = fmt::format(
      "# Layer links for gbts and triplets, learnt from {} particles. Use them with --config.\n"
      "# Beside each link: its steps, and their share of all that leave its inner layer.\n"
      "links = [\n",
      table.particles);
  for (const LearntLink& link : table.links) {
    text += fmt::format("  {{ inner = {}, outer = {} }},  # {}, {:.4f}\n", link.layers.inner, link.layers.outer,
                        link.steps, link.share);
  }
  return text + "]\n";
}

}  // namespace twintrack::training
