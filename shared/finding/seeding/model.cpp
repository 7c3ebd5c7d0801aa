#include "shared/finding/seeding/model.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <tuple>

#include "shared/core/errors.hpp"
#include "shared/finding/seeding/connections.hpp"
#include "shared/fitting/circle.hpp"
#include "shared/fitting/helix.hpp"
#include "shared/fitting/material.hpp"

namespace twintrack::seeding {
namespace {

float tau_at(float eta) { return (math::exp(eta) - math::exp(-eta)) / 2; }

/// The distance between two intervals; 0 if they overlap.
float gap_between(Interval a, Interval b) { return math::max(math::max(a.low - b.high, b.low - a.high), 0.0F); }

/// Returns the smallest range of layer numbers that includes every layer which reaches into the r-z rectangle spanned
/// by a link's two layers.
Range layers_between(const std::vector<LayerModel>& layers, LayerPair pair) {
  const LayerModel &inner = layers[pair.inner], &outer = layers[pair.outer];
  const Interval radius{inner.is_disc ? inner.radius.low : inner.position,
                        outer.is_disc ? outer.radius.high : outer.position};
  const auto z_of = [](const LayerModel& layer) {
    return layer.is_disc ? Interval{layer.position, layer.position} : layer.v;
  };
  const Interval z{math::min(z_of(inner).low, z_of(outer).low), math::max(z_of(inner).high, z_of(outer).high)};
  Range between{0, 0};
  for (Index i = 0; i < layers.size(); ++i) {
    const LayerModel& layer = layers[i];
    if (i == pair.inner || i == pair.outer || !(layer.is_disc ? z : radius).holds(layer.position) ||
        layer.v.within(layer.is_disc ? radius : z).empty())
      continue;
    between = {between.empty() ? i : between.first, i + 1};
  }
  return between;
}

/// For a link from a barrel to a disc, finds the first barrel between them that it may not skip.
void place_guard(const std::vector<LayerModel>& layers, LayerPair pair, Index max_barrel_holes, Link& link) {
  constexpr float kSureLength = 0.98F;  // a line may slip through this close to a barrel's end
  if (layers[pair.inner].is_disc || !layers[pair.outer].is_disc) return;
  Index holes = 0;
  for (std::size_t i = pair.inner + 1; i < layers.size(); ++i) {
    const LayerModel& barrel = layers[i];
    if (barrel.is_disc) continue;
    link.counts_holes = link.counts_holes || !barrel.dead_areas.empty();
    if (!barrel.dead_areas.empty() || holes++ < max_barrel_holes) continue;
    if (barrel.v.high >= math::abs(layers[pair.outer].position)) return;
    link.guard_radius = barrel.radius.high;
    link.guard_z = kSureLength * barrel.v.high;
    return;
  }
}

/// Returns the largest angle to the radial direction that scattering can give a track as it leaves the layer. As in the
/// matching of edges, material further in at most doubles the variance.
float stray_from(const LayerModel& layer, const Cuts& cuts) {
  float variance = 0;
  for (Index bin = 0; bin < LayerModel::kMaterialBins; ++bin) {
    const float place = static_cast<float>(2 * bin + 1) / LayerModel::kMaterialBins - 1;
    const float v = math::fma(place, layer.v.half_width(), layer.v_middle);
    const float tau = layer.is_disc ? math::max(math::abs(layer.position) / v, 1.0F) : v / layer.position;
    variance = math::max(variance, layer.kink_variance(place, tau, cuts.max_inverse_pt));
  }
  return cuts.window * math::sqrt(2 * variance);
}

Link link_between(const std::vector<LayerModel>& layers, LayerPair pair, bool is_bridge, const Cuts& cuts) {
  constexpr float kRounding = 0.9F;  // a margin, as the radial step is measured with errors
  const LayerModel &inner = layers[pair.inner], &outer = layers[pair.outer];
  Link link{};
  link.inner_layer = pair.inner;
  link.step = {math::max(cuts.step.low, kRounding * gap_between(inner.z, outer.z) / cuts.tau.reach()), cuts.step.high};
  link.sigma_u = math::sqrt(inner.errors.u + outer.errors.u);
  link.between = layers_between(layers, pair);
  link.is_bridge = link.counts_holes = is_bridge;
  place_guard(layers, pair, cuts.max_barrel_holes, link);
  return link;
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
      max_inverse_pt(1 / settings.min_pt),
      coarse_variance(math::square(0.01F * z0.half_width() / window)),
      max_barrel_holes(settings.max_barrel_holes),
      max_disc_holes(settings.max_disc_holes) {
  const float width = settings.region.max_phi - settings.region.min_phi;
  phi_half_width = (width > 0 ? width : width + math::kTwoPi) / 2;
  phi_centre = math::wrap_angle(settings.region.min_phi + phi_half_width);
}

std::vector<std::byte> Model::packed() const {
  static_assert(alignof(LayerModel) == alignof(Link) && alignof(Link) == alignof(EventModel) &&
                alignof(Link) == alignof(DeadArea));
  std::vector<std::byte> bytes;
  for (const auto part : {as_bytes(std::span(layers)), as_bytes(std::span(links)), as_bytes(std::span(events)),
                          as_bytes(std::span(dead_areas))}) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  return bytes;
}

ModelView Model::view(const std::byte* copy) const {
  ModelView tables = on_host();
  tables.layers = reinterpret_cast<const LayerModel*>(copy);
  tables.links = reinterpret_cast<const Link*>(tables.layers + layers.size());
  tables.events = reinterpret_cast<const EventModel*>(tables.links + links.size());
  tables.dead_areas = reinterpret_cast<const DeadArea*>(tables.events + events.size());
  return tables;
}

ModelView Model::on_host() const {
  return {layers.data(),
          links.data(),
          events.data(),
          dead_areas.data(),
          static_cast<Index>(layers.size()),
          count_dead_layers(dead_areas)};
}

Model::Model(const Detector& detector, const SearchSettings& settings, float mass, const std::vector<LayerPair>& direct,
             Closing closing)
    : dead_areas(insensitive_areas(detector)), longest_chain(seeding::longest_chain(direct, detector)) {
  const Cuts cuts(settings);
  std::vector<bool> is_open;
  std::vector<float> strays;
  for (Index i = 0; i < detector.layers.size(); ++i) {
    layers.push_back(model_of_layer(detector, i, dead_areas, cuts.z0, mass));
    is_open.push_back(!(layers[i].is_disc ? closing.discs : closing.barrels));
    strays.push_back(stray_from(layers[i], cuts));
  }
  std::vector<LayerPair> pairs = bridges_over(dead_areas, direct, detector);
  pairs.insert(pairs.end(), direct.begin(), direct.end());
  for (const LayerPair& pair : pairs) is_open[pair.outer] = true;
  const auto order = [&](const LayerPair& pair) {
    const LayerModel &inner = layers[pair.inner], &outer = layers[pair.outer];
    return std::tuple(pair.outer, !is_open[pair.inner], gap_between(inner.z, outer.z), -inner.radius.high, pair.inner);
  };
  std::ranges::sort(pairs, {}, order);

  for (Index outer = 0; outer < layers.size(); ++outer) {
    const auto add_links = [&](bool open) {
      const auto first = static_cast<Index>(links.size());
      while (links.size() < pairs.size()) {
        const LayerPair pair = pairs[links.size()];
        if (pair.outer != outer || is_open[pair.inner] != open) break;
        links.push_back(link_between(layers, pair, !std::ranges::binary_search(direct, pair), cuts));
        links.back().stray = strays[pair.inner];
        layers[outer].most_turning = math::max(layers[outer].most_turning, layers[pair.inner].turning_range.high);
      }
      return Range{first, static_cast<Index>(links.size())};
    };
    layers[outer].open_links = add_links(true);
    layers[outer].closing_links = add_links(false);
  }
}

Model Model::for_batch(const SearchSettings& settings, const BatchView& batch) const {
  constexpr std::size_t kHitsPerPhiBin = 32, kMaxPhiBins = 1024;
  constexpr std::size_t kMaxEvents = std::size_t{1} << (32 - kLayerBits);
  Model model = *this;
  std::size_t bins = 0, hits = 0;
  for (std::size_t e = 0; e < batch.size(); ++e) {
    const std::size_t size = batch.hits_of(e);
    const std::size_t phi_bins = std::bit_ceil(std::min(size / (layers.size() * kHitsPerPhiBin), kMaxPhiBins));
    model.events.push_back(model_of_event(batch.info[e], hits, bins, phi_bins, settings.min_pt));
    hits += size;
    bins += layers.size() * phi_bins * kEtaBins;
  }
  if (std::max(bins, hits) > kMaxListSize / 2 || batch.size() >= kMaxEvents)
    throw OutOfMemory((bins + hits) * sizeof(Index));
  model.bin_count = static_cast<Index>(bins);
  return model;
}

}  // namespace twintrack::seeding
