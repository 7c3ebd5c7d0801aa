#include "validation/scoring/losses.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <unordered_map>

#include "io/base/messages.hpp"
#include "shared/finding/gbts/proposal.hpp"
#include "validation/diff/diff.hpp"

namespace twintrack::scoring {
namespace {

/// "pass0" for "pass0_cells"; empty for a stage that belongs to no pass.
std::string_view pass_of(std::string_view stage) {
  return stage.starts_with("pass") || stage.starts_with("upc_") ? stage.substr(0, stage.find('_')) : "";
}

/// Whether a path of gbts survives the bidding for edges.
bool is_live_path(Index state) {
  const auto ambiguity = static_cast<gbts::Ambiguity>(state);
  return ambiguity == gbts::Ambiguity::kBidding || ambiguity == gbts::Ambiguity::kAccepted;
}

class LossFinder {
 public:
  LossFinder(const MatchedEvent& event, std::vector<Loss>& losses) : event_(event), losses_(losses) {
    for (std::size_t i = 0; i < losses.size(); ++i) loss_of_fate_[losses[i].fate] = i;
    const Table* earlier = nullptr;
    for (const Table& table : event.results.tables) {
      if (!table.name.starts_with("stages/") || find_named(table.columns, "checksum") != nullptr) continue;
      stages_.push_back({diff::stage_name(table.name), &table});
      read_candidates(table, earlier);
      earlier = &table;
    }
  }

  void explain(std::size_t loss) const {
    std::vector<std::string> trail;
    std::size_t furthest = stages_.size(), least_left = SIZE_MAX;
    for (std::size_t s = 0; s < stages_.size(); ++s) {
      if (stages_[s].held.empty() || stages_[s].held[loss].empty()) continue;
      trail.push_back(fmt::format("{}:{}", stages_[s].name, stages_[s].held[loss].size()));
      // Of passes that take a particle equally far, the first is the one that ought to have found it.
      const std::size_t left = later_in_pass(s).size();
      if (left < least_left || pass_of(stages_[s].name).empty()) furthest = s, least_left = left;
    }
    losses_[loss].trail = io::join(trail, " ");
    if (losses_[loss].stage.empty()) losses_[loss].stage = trail.empty() ? first_loser(loss) : loser_after(furthest);
  }

 private:
  struct Stage {
    std::string name;
    const Table* table;
    std::vector<std::set<Index>> held{};  ///< hits held, by missed particle; empty if the rows are not candidates
  };

  /// A candidate holds a particle if three quarters of its hits, and at least two, are that particle's.
  void add_candidate(std::span<const Index> hits) {
    const std::vector<Index>& fate_of_hit = event_.matching.fate_of_hit;
    const auto fate_of = [&](Index hit) { return hit < fate_of_hit.size() ? fate_of_hit[hit] : kNone; };
    const auto size = static_cast<std::ptrdiff_t>(hits.size()) - std::ranges::count(hits, kNone);
    Index tried = kNone;
    for (const Index hit : hits) {
      const Index fate = fate_of(hit);
      if (fate == tried || !loss_of_fate_.contains(fate)) continue;
      const auto own = std::ranges::count(hits, tried = fate, fate_of);
      if (own < 2 || 4 * own < 3 * size) continue;
      std::set<Index>& held = stages_.back().held[loss_of_fate_.at(fate)];
      std::ranges::copy_if(hits, std::inserter(held, held.end()), [&](Index other) { return fate_of(other) == fate; });
      return;
    }
  }

  /// Reads a stage's candidates, whose kind its columns tell. A column `rank` refers to the rows of the stage before.
  void read_candidates(const Table& table, const Table* earlier) {
    const auto column = [&](const char* name) { return find_named(table.columns, name); };
    const Column *hits = column("hits"), *const rank = column("rank"), *const state = column("state");
    const Column *const index = column("hit_index"), *const first = column("first_hit");
    const Column *const down = column("down"), *const up = column("up");
    if (rank != nullptr && earlier != nullptr && earlier->offsets == table.offsets)
      hits = find_named(earlier->columns, "hits");
    if (hits == nullptr && (index == nullptr || (first == nullptr && (down == nullptr || up == nullptr)))) return;
    stages_.back().held.resize(losses_.size());
    const Range rows = event_.rows(table);
    for (Index row = rows.first, start = row; row < rows.last; ++row) {
      if (hits != nullptr) {
        if ((rank == nullptr || rank->words[row] != kNone) && (state == nullptr || is_live_path(state->words[row])))
          add_candidate(std::span(hits->words).subspan(std::size_t{row} * hits->width, hits->width));
      } else if (first == nullptr) {
        add_candidate(std::array{index->words[row], down->words[row], up->words[row]});
      } else if (row + 1 == rows.last || first->words[row + 1] != first->words[row] ||
                 index->words[row + 1] == first->words[row]) {
        add_candidate(std::span(index->words).subspan(start, row + 1 - start));
        start = row + 1;
      }
    }
  }

  /// The stages with candidates that follow this one in its pass.
  std::vector<std::size_t> later_in_pass(std::size_t stage) const {
    std::vector<std::size_t> later;
    for (std::size_t s = stage + 1; s < stages_.size() && pass_of(stages_[s].name) == pass_of(stages_[stage].name);
         ++s) {
      if (!stages_[s].held.empty()) later.push_back(s);
    }
    return later;
  }

  std::string loser_after(std::size_t stage) const {
    if (const std::vector<std::size_t> later = later_in_pass(stage); !later.empty()) return stages_[later.front()].name;
    for (std::size_t s = stage + 1; s < stages_.size(); ++s) {
      const std::string& name = stages_[s].name;
      if (!pass_of(name).empty() && pass_of(name) != pass_of(stages_[stage].name)) continue;
      // These add hits or weigh them, and drop no candidate.
      if (!name.ends_with("overlaps") && !name.ends_with("hit_weights") && !name.starts_with("vert")) return name;
    }
    return stages_[stage].name;
  }

  /// Names the stage to blame for a particle that no stage holds: the first search, or the vertices that seed it.
  std::string first_loser(std::size_t loss) const {
    constexpr float kVertexWindow = 1;  // [mm]
    const float origin = event_.matching.fates[losses_[loss].fate].particle->vz;
    for (const Stage& stage : stages_) {
      if (!stage.held.empty()) return stage.name;
      const Column* const z = find_named(stage.table->columns, "z");
      if (z == nullptr || find_named(stage.table->columns, "contributors") == nullptr) continue;
      const Range rows = event_.rows(*stage.table);
      bool has_vertex = false;
      for (Index row = rows.first; row < rows.last; ++row)
        has_vertex = has_vertex || std::abs(z->at<float>(row) - origin) <= kVertexWindow;
      if (!has_vertex) return stage.name;
    }
    return {};
  }

  const MatchedEvent& event_;
  std::vector<Loss>& losses_;
  std::unordered_map<Index, std::size_t> loss_of_fate_;
  std::vector<Stage> stages_;  ///< in running order
};

}  // namespace

std::vector<Loss> find_losses(const MatchedEvent& event, const Profile& profile) {
  const Matching& matching = event.matching;
  std::vector<const char*> near_miss(matching.fates.size(), "");
  for (const TrackMatch& track : matching.unjudged_tracks) {
    if (track.majority != kNone) near_miss[track.majority] = "matches";
  }
  for (const TrackMatch& track : matching.tracks) {
    if (track.majority == kNone || 2 * track.shared <= track.length) continue;
    const bool is_short = track.shared == track.length || track.length < profile.min_hits;
    near_miss[track.majority] = is_short ? "short_track" : "wrong_hits";
  }
  std::vector<Loss> losses;
  for (Index fate = 0; fate < matching.fates.size(); ++fate) {
    if (matching.fates[fate].findable && matching.fates[fate].matches == 0) losses.push_back({fate, near_miss[fate]});
  }
  if (losses.empty()) return losses;
  const LossFinder finder(event, losses);
  for (std::size_t i = 0; i < losses.size(); ++i) finder.explain(i);
  return losses;
}

}  // namespace twintrack::scoring
