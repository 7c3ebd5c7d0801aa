#include "shared/finding/seeding/model.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <tuple>

#include "shared/core/errors.hpp"
#include "shared/fitting/helix.hpp"
#include "shared/fitting/material.hpp"

namespace twintrack::seeding {
namespace {

float tau_at(float eta) { return (math::exp(eta) - math::exp(-eta)) / 2; }

bool comes_before(const Layer& first, const Layer& second) {
  if (first.shape != second.shape) return false;
  if (!first.is_disc()) return first.radius < second.radius;
  const bool shares_radii = first.min_radius < second.max_radius && second.min_radius < first.max_radius;
  return shares_radii && (first.z < 0) == (second.z < 0) && math::abs(first.z) < math::abs(second.z);
}

LayerModel model_of_layer(const Detector& detector, const Layer& layer) {
  constexpr float kRounding = 2e-3F;  // twice what the readers allow a hit [mm]
  constexpr float kTilt = 0.25F;      // of a flat barrel sensor, which turns some of its error in u into one in r
  const auto reach = static_cast<float>(layer.z_reach()) + kRounding;
  LayerModel model{};
  model.radius = {layer.min_radius - kRounding, layer.max_radius + kRounding};
  model.z = {layer.z - reach, layer.z + reach};
  model.variance_u = math::square(layer.sigma_u);
  // A disc's hits have an exact z. A trace of variance keeps the filter's divisions finite at tau = 0.
  model.variance_z = math::square(layer.is_disc() ? 0.01F * layer.sigma_v : layer.sigma_v);
  model.variance_r = math::square(layer.is_disc() ? layer.sigma_v : kTilt * layer.sigma_u);
  model.scattering = scattering_variance(scattering_rate(1, 0), layer.x_over_x0);
  for (const Layer& other : detector.layers) model.rank += comes_before(other, layer) ? 1 : 0;
  model.pixels = layer.pixels;
  model.is_disc = layer.is_disc();
  model.is_strip = layer.sensor == Sensor::kStrip;

  const Interval v = layer.is_disc() ? model.radius : model.z;
  model.v_scale = 1 / layer.min_radius;
  const float low = rough_asinh(v.low * model.v_scale), high = rough_asinh(v.high * model.v_scale);
  model.bin_scale = kEtaBins / math::max(high - low, 1.0F);
  model.first_bin = low * model.bin_scale;
  return model;
}

/// The first barrel between a barrel and a disc that their link may not skip, or null.
const Layer* guard_of(const Detector& detector, LayerPair pair, Index max_barrel_holes) {
  const Layer& outer = detector.layers[pair.outer];
  if (detector.layers[pair.inner].is_disc() || !outer.is_disc()) return nullptr;
  Index holes = 0;
  for (std::size_t i = pair.inner + 1; i < detector.layers.size(); ++i) {
    const Layer& barrel = detector.layers[i];
    if (barrel.is_disc() || holes++ < max_barrel_holes) continue;
    return barrel.half_length < math::abs(outer.z) ? &barrel : nullptr;
  }
  return nullptr;
}

Link link_between(const std::vector<LayerModel>& layers, LayerPair pair, const Layer* guard) {
  constexpr float kSureLength = 0.98F;  // a line may slip through this close to a barrel's end
  const LayerModel &inner = layers[pair.inner], &outer = layers[pair.outer];
  const float variance_u = inner.variance_u + outer.variance_u;
  return {pair.inner,
          variance_u,
          inner.variance_z + outer.variance_z,
          inner.variance_r + outer.variance_r,
          math::sqrt(variance_u),
          guard != nullptr ? guard->max_radius : 0,
          guard != nullptr ? kSureLength * guard->half_length : 0};
}

EventModel model_of_event(const EventInfo& info, std::size_t first_hit, std::size_t first_bin, std::size_t phi_bins,
                          float min_pt) {
  constexpr float kStraight = 1e-30F;  // [1/mm]
  const float max_curvature = math::abs(curvature_of(1 / min_pt, info.field));
  return {static_cast<Index>(first_hit),
          static_cast<Index>(first_bin),
          static_cast<Index>(phi_bins),
          info.field,
          info.beam_x,
          info.beam_y,
          math::hypot(info.beam_x, info.beam_y),
          max_curvature,
          max_curvature > kStraight ? 1 / max_curvature : 0};
}

}  // namespace

Cuts::Cuts(const SearchSettings& settings)
    : tau{tau_at(settings.region.min_eta), tau_at(settings.region.max_eta)},
      z0{settings.region.min_z, settings.region.max_z},
      step{settings.min_step, settings.max_step},
      max_impact(settings.max_impact),
      window(settings.window),
      duplicate_window(settings.duplicate_window),
      max_inverse_pt(1 / settings.min_pt) {
  const float width = settings.region.max_phi - settings.region.min_phi;
  phi_half_width = (width > 0 ? width : width + math::kTwoPi) / 2;
  phi_centre = math::wrap_angle(settings.region.min_phi + phi_half_width);
}

Model::Model(const Detector& detector, const SearchSettings& settings, const std::vector<LayerPair>& pairs,
             Closing closing, const BatchView& batch) {
  add_layers(detector, settings, pairs, closing);
  add_events(settings, batch);
}

std::vector<std::byte> Model::packed() const {
  static_assert(alignof(LayerModel) == alignof(Link) && alignof(Link) == alignof(EventModel));
  std::vector<std::byte> bytes;
  for (const auto part : {as_bytes(std::span(layers)), as_bytes(std::span(links)), as_bytes(std::span(events))}) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  return bytes;
}

void Model::add_layers(const Detector& detector, const SearchSettings& settings, std::vector<LayerPair> pairs,
                       Closing closing) {
  std::vector<bool> is_open;
  for (const Layer& layer : detector.layers) {
    layers.push_back(model_of_layer(detector, layer));
    is_open.push_back(!(layer.is_disc() ? closing.discs : closing.barrels));
  }
  for (const LayerPair& pair : pairs) is_open[pair.outer] = true;
  const auto reach = [&](const LayerPair& pair) {
    const Layer& layer = detector.layers[pair.inner];
    return std::tuple(math::abs(layer.z), layer.radius, pair);
  };
  std::sort(pairs.begin(), pairs.end(), [&](const LayerPair& a, const LayerPair& b) { return reach(a) > reach(b); });

  const auto add_links = [&](Index outer, bool open) {
    const auto first = static_cast<Index>(links.size());
    for (const LayerPair& pair : pairs) {
      if (pair.outer != outer || is_open[pair.inner] != open) continue;
      links.push_back(link_between(layers, pair, guard_of(detector, pair, settings.max_barrel_holes)));
    }
    return Range{first, static_cast<Index>(links.size())};
  };
  for (Index outer = 0; outer < layers.size(); ++outer) {
    layers[outer].open_links = add_links(outer, true);
    layers[outer].closing_links = add_links(outer, false);
  }
}

void Model::add_events(const SearchSettings& settings, const BatchView& batch) {
  constexpr std::size_t kHitsPerPhiBin = 32, kMaxPhiBins = 1024;
  constexpr std::size_t kMaxEvents = std::size_t{1} << (32 - kLayerBits);
  std::size_t bins = 0, hits = 0;
  for (std::size_t e = 0; e < batch.size(); ++e) {
    const std::size_t size = batch.hits_of(e);
    const std::size_t phi_bins = std::bit_ceil(std::min(size / (layers.size() * kHitsPerPhiBin), kMaxPhiBins));
    events.push_back(model_of_event(batch.info[e], hits, bins, phi_bins, settings.min_pt));
    hits += size;
    bins += layers.size() * phi_bins * kEtaBins;
  }
  if (std::max(bins, hits) > kMaxListSize / 2 || batch.size() >= kMaxEvents)
    throw OutOfMemory((bins + hits) * sizeof(Index));
  bin_count = static_cast<Index>(bins);
}

}  // namespace twintrack::seeding
