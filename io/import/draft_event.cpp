#include "io/import/draft_event.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/events/columns.hpp"

namespace twintrack::io {
namespace {

/// Leaves only the given rows of `values`, in the given order.
template <class T>
void keep_rows(std::vector<T>& values, const std::vector<std::uint32_t>& rows) {
  if (values.empty()) return;
  std::vector<T> kept(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) kept[i] = values[rows[i]];
  values = std::move(kept);
}

std::vector<LeftOutHit> hits_outside(const DraftEvent& event) {
  const Events& hits = event.hits;
  std::vector<LeftOutHit> outside;
  for (std::size_t row = 0; row < hits.hit_id.size(); ++row) {
    if (hits.layer[row] != kOutside) continue;
    const auto known = [row](const std::vector<float>& column) {
      return column.empty() || !std::isfinite(column[row]) ? 0 : column[row];
    };
    const std::uint64_t particle = event.hit_particle.empty() ? 0 : event.hit_particle[row].value_or(0);
    outside.push_back(
        {hits.hit_id[row], known(hits.x), known(hits.y), known(hits.z), particle, known(event.hit_weight)});
  }
  return outside;
}

}  // namespace

void keep_hits(DraftEvent& event, const std::vector<std::uint32_t>& rows) {
  for_each_hit_column([&](const char*, auto member, IfAbsent) { keep_rows(event.hits.*member, rows); });
  keep_rows(event.places, rows);
  keep_rows(event.hit_particle, rows);
  keep_rows(event.hit_weight, rows);
}

std::vector<std::uint32_t> all_rows(const DraftEvent& event) {
  std::vector<std::uint32_t> rows(event.hits.hit_id.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

AssembledEvent finish_event(std::int64_t id, DraftEvent event, const Detector& detector, const ImportOptions& options,
                            bool has_particles) {
  if (has_particles && !event.particles.contains(kParticleZero)) {
    for (auto& particle : event.hit_particle) {
      if (particle == kParticleZero) particle = 0;
    }
  }
  Events& hits = event.hits;
  std::vector<LeftOutHit> left_out = hits_outside(event);
  std::vector<std::uint32_t> inside = all_rows(event);
  if (std::erase_if(inside, [&](std::uint32_t row) { return hits.layer[row] == kOutside; }) > 0) {
    keep_hits(event, inside);
  }
  const std::uint32_t last_frame = inside.empty() ? 0 : *std::max_element(hits.frame.begin(), hits.frame.end());
  hits.info = {{id, options.field.value_or(detector.field), options.beam_x, options.beam_y, last_frame + 1}};
  hits.offsets = {0, inside.size()};

  AssembledEvent assembled{std::move(hits), {}};
  Truth& truth = assembled.truth;
  truth.hit_weight = std::move(event.hit_weight);
  truth.left_out.push_back(std::move(left_out));
  for (const auto& listed : event.particles) truth.particles.push_back(listed.second);
  truth.particle_offsets.push_back(truth.particles.size());
  for (const auto& given : event.hit_particle) {
    const std::uint64_t particle = truth.hit_particle.emplace_back(given.value_or(0));
    assembled.hits_without_truth += !given;
    assembled.hits_of_particle_zero += particle == kParticleZero;
    if (particle != 0 && has_particles) {
      assembled.hits_of_unlisted_particles += !event.particles.contains(particle);
    }
  }
  return assembled;
}

}  // namespace twintrack::io
