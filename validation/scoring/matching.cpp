#include "validation/scoring/matching.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <string>
#include <unordered_map>

#include "shared/core/errors.hpp"
#include "shared/finding/its/vertex.hpp"

namespace twintrack::scoring {
namespace {

[[noreturn]] void refuse_event(const Events& events, std::size_t event, const std::string& cause) {
  throw InputError("cannot score event " + std::to_string(events.info[event].id) + ": " + cause);
}

template <class T>
void sort_without_repeats(std::vector<T>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

bool is_judged(std::uint16_t layer, Range layers) { return layer >= layers.first && layer < layers.last; }

/// Starts a fate for each particle, and returns the fate of each hit: kNone for noise.
std::vector<Index> assign_hits(const Events& events, std::size_t event, const Truth& truth, JudgedLayers layers,
                               std::vector<Fate>& fates) {
  std::unordered_map<std::uint64_t, Index> fate_of_id;
  fate_of_id.reserve(truth.particle_offsets[event + 1] - truth.particle_offsets[event]);
  for (std::size_t i = truth.particle_offsets[event]; i < truth.particle_offsets[event + 1]; ++i) {
    const Particle& particle = truth.particles[i];
    if (!fate_of_id.try_emplace(particle.id, static_cast<Index>(fates.size())).second) {
      refuse_event(events, event, "the truth lists particle " + std::to_string(particle.id) + " twice");
    }
    fates.push_back({.particle = &particle, .id = particle.id});
  }

  const std::size_t first = events.offsets[event];
  std::vector<Index> fate_of_hit(events.offsets[event + 1] - first, kNone);
  std::vector<std::uint64_t> visited_layers;
  for (std::size_t hit = 0; hit < fate_of_hit.size(); ++hit) {
    const std::uint64_t id = truth.hit_particle[first + hit];
    if (id == 0 || !is_judged(events.layer[first + hit], layers)) continue;
    const auto [entry, unlisted] = fate_of_id.try_emplace(id, static_cast<Index>(fates.size()));
    if (unlisted) fates.push_back({.id = id});
    fate_of_hit[hit] = entry->second;
    Fate& fate = fates[entry->second];
    const auto radius2 = [&](std::size_t i) { return events.x[i] * events.x[i] + events.y[i] * events.y[i]; };
    if (fate.hits++ == 0 || radius2(first + hit) < radius2(fate.innermost_hit)) fate.innermost_hit = first + hit;
    if (events.layer[first + hit] == its::kVertexLayer)
      fate.vertex_frame = std::min(fate.vertex_frame, events.frame[first + hit]);
    visited_layers.push_back(std::uint64_t{entry->second} << 16U | events.layer[first + hit]);
  }
  sort_without_repeats(visited_layers);
  for (const std::uint64_t visit : visited_layers) {
    Fate& fate = fates[visit >> 16U];
    ++((visit & 0xFFFFU) < layers.end_of_silicon ? fate.silicon_layers : fate.layers);
  }
  return fate_of_hit;
}

void judge_findable(Fate& fate, const Profile& profile, JudgedLayers layers) {
  if (fate.particle == nullptr) return;
  const double pt = transverse_momentum(*fate.particle);
  if (!(std::abs(std::asinh(fate.particle->pz / pt)) < profile.max_eta)) return;
  if (fate.particle->primary) {
    fate.findable_at_any_pt = fate.layers >= profile.min_layers && fate.silicon_layers == layers.end_of_silicon;
    fate.findable = fate.findable_at_any_pt && pt >= profile.min_pt;
  } else {
    fate.findable_secondary = pt >= profile.min_pt && fate.layers >= profile.min_secondary_layers() &&
                              fate.silicon_layers >= std::min(layers.end_of_silicon, JudgedLayers::kSiliconHits);
  }
}

struct Majority {
  Index fate = kNone;
  std::uint32_t shared = 0;
};

/// The particle with the most of `hits`, where a repeated hit counts once. Sorts `hits`.
Majority find_majority(std::vector<Index>& hits, const std::vector<Index>& fate_of_hit) {
  sort_without_repeats(hits);
  std::vector<Index> fates(hits.size());
  std::transform(hits.begin(), hits.end(), fates.begin(), [&](Index hit) { return fate_of_hit[hit]; });
  std::vector<Index> sorted = fates;
  std::ranges::sort(sorted);
  Majority best;
  for (const Index fate : fates) {
    if (fate == kNone || fate == best.fate) continue;
    const auto shared = static_cast<std::uint32_t>(std::ranges::equal_range(sorted, fate).size());
    if (shared > best.shared) best = {fate, shared};
  }
  return best;
}

bool shares_enough(std::uint32_t shared, std::uint32_t length, const Fate& fate, const Profile& profile) {
  constexpr double kRoundingAllowance = 1e-9;  // so that 9 hits of 10 meet a purity of 0.9
  if (profile.rule == Rule::kAlice) return shared >= profile.purity * length - kRoundingAllowance;
  const std::uint32_t longer = std::max(length, fate.hits);
  return profile.rule == Rule::kActs ? 2 * shared >= longer : 2 * shared > longer;
}

bool are_of_one_particle(std::vector<Index>& in_silicon, std::vector<Index>& in_chamber, const Matching& matching,
                         const Profile& profile) {
  const double least_in_silicon = JudgedLayers::kSiliconPurity * static_cast<double>(in_silicon.size());
  const auto clusters = static_cast<std::uint32_t>(in_chamber.size());
  const Majority inner = find_majority(in_silicon, matching.fate_of_hit),
                 outer = find_majority(in_chamber, matching.fate_of_hit);
  return inner.fate != kNone && inner.fate == outer.fate && inner.shared >= least_in_silicon &&
         shares_enough(outer.shared, clusters, matching.fates[outer.fate], profile);
}

}  // namespace

double transverse_momentum(const Particle& particle) { return std::hypot(particle.px, particle.py); }

Range event_rows(const Table& table, const Batch& batch, std::size_t event) {
  if (table.offsets.size() != batch.size() + 1) {
    throw InputError("cannot score: the table '" + table.name + "' does not cover the same " +
                     std::to_string(batch.size()) + " events as the hits");
  }
  return {table.offsets[event - batch.first], table.offsets[event - batch.first + 1]};
}

Matching match_event(const Batch& batch, std::size_t event, const Truth& truth, const Results& results,
                     const Profile& profile, JudgedLayers layers) {
  const Events& events = batch.events;
  if (truth.hit_particle.size() != events.hit_count() || truth.particle_offsets.size() != events.offsets.size()) {
    refuse_event(events, event, "the truth is missing, or belongs to other events");
  }
  Matching matching;
  matching.fate_of_hit = assign_hits(events, event, truth, layers, matching.fates);
  const std::vector<Index>& fate_of_hit = matching.fate_of_hit;
  for (Fate& fate : matching.fates) judge_findable(fate, profile, layers);

  const Range tracks = event_rows(results["tracks"], batch, event);
  const Range track_hits = event_rows(results["track_hits"], batch, event);
  const Column& first_hit = results["tracks"]["first_hit"];
  const Column& hit_count = results["tracks"]["hit_count"];
  const Column& hit_index = results["track_hits"]["hit_index"];
  std::vector<Index> hits, in_silicon;
  for (std::size_t row = tracks.first; row < tracks.last; ++row) {
    const auto length = hit_count.at<Index>(row);
    const std::size_t start = std::size_t{track_hits.first} + first_hit.at<Index>(row);
    if (start + length > track_hits.last) refuse_event(events, event, "a track runs past the end of 'track_hits'");
    hits.resize(length);
    for (std::size_t i = 0; i < length; ++i) {
      hits[i] = hit_index.at<Index>(start + i);
      if (hits[i] >= fate_of_hit.size()) refuse_event(events, event, "a track has a hit that the event lacks");
    }
    TrackMatch& track = matching.tracks.emplace_back(TrackMatch{row, length, kNone, 0, 0, 0});
    if (length == 0) continue;
    track.first_hit = events.offsets[event] + hits.front();
    track.middle_hit = events.offsets[event] + hits[length / 2];
    track.last_hit = events.offsets[event] + hits.back();

    std::erase_if(hits, [&](Index hit) { return !is_judged(events.layer[events.offsets[event] + hit], layers); });
    const auto judged = static_cast<std::uint32_t>(hits.size());
    std::vector<Index> distinct = hits;
    const auto [fate, shared] = find_majority(distinct, fate_of_hit);
    track.majority = fate;
    track.shared = shared;
    if (layers.end_of_silicon > 0) {
      const auto is_in_silicon = [&](Index hit) {
        return events.layer[events.offsets[event] + hit] < layers.end_of_silicon;
      };
      in_silicon.clear();
      std::ranges::copy_if(hits, std::back_inserter(in_silicon), is_in_silicon);
      if (in_silicon.size() < JudgedLayers::kSiliconHits || judged - in_silicon.size() < profile.min_hits) {
        matching.unjudged_tracks.push_back(track);
        matching.tracks.pop_back();
        continue;
      }
      std::erase_if(hits, is_in_silicon);
      if (!are_of_one_particle(in_silicon, hits, matching, profile)) continue;
    }
    if (fate == kNone) continue;
    if (layers.end_of_silicon == 0 && !shares_enough(shared, judged, matching.fates[fate], profile)) continue;
    if (judged < profile.min_hits) continue;
    track.fate = fate;
    ++matching.fates[fate].matches;
    matching.fates[fate].best_shared = std::max(matching.fates[fate].best_shared, shared);
  }
  return matching;
}

}  // namespace twintrack::scoring
