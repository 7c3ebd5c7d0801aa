#include "validation/scoring/truth_tables.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "validation/scoring/losses.hpp"

namespace twintrack::scoring {
namespace {

constexpr const char* kParticleColumns = "pdg,q,primary,pt,eta,phi,vx,vy,vz";

std::string particle_cells(const Particle* particle) {
  if (particle == nullptr) return ",,,,,,,,";
  const double pt = transverse_momentum(*particle);
  return fmt::format("{},{},{:d},{:.7g},{:.7g},{:.7g},{},{},{}", particle->pdg, particle->charge, particle->primary, pt,
                     std::asinh(particle->pz / pt), std::atan2(particle->py, particle->px), particle->vx, particle->vy,
                     particle->vz);
}

}  // namespace

MatchTable::MatchTable(const std::string& path) : file_(path) {
  file_.write(
      fmt::format("event,track_id,hits,status,particle_id,shared_hits,particle_hits,findable,{}\n", kParticleColumns));
}

void MatchTable::add(const MatchedEvent& event) {
  const Matching& matching = event.matching;
  const Table& tracks = event.results["tracks"];
  const Range rows = event.rows(tracks);
  const Column* const own_ids = find_named(tracks.columns, kListedIdColumn);
  std::vector<std::string> lines(rows.size());
  const auto add_line = [&](const TrackMatch& track, const char* status) {
    const std::int64_t id =
        own_ids == nullptr
            ? static_cast<std::int64_t>(track.row - rows.first)
            : std::bit_cast<std::int64_t>(std::array{own_ids->words[2 * track.row], own_ids->words[2 * track.row + 1]});
    const Fate fate = track.majority == kNone ? Fate{} : matching.fates[track.majority];
    lines[track.row - rows.first] =
        fmt::format("{},{},{},{},{},{},{},{:d},{}\n", event.id(), id, track.length, status, fate.id, track.shared,
                    fate.hits, fate.findable, particle_cells(fate.particle));
  };
  std::vector<bool> has_best(matching.fates.size());
  for (const TrackMatch& track : matching.tracks) {
    const bool is_best =
        track.fate != kNone && !has_best[track.fate] && track.shared == matching.fates[track.fate].best_shared;
    if (is_best) has_best[track.fate] = true;
    add_line(track, track.fate == kNone ? "fake" : is_best ? "matched" : "clone");
  }
  for (const TrackMatch& track : matching.unjudged_tracks) add_line(track, "unjudged");
  for (const std::string& line : lines) file_.write(line);
}

MissedTable::MissedTable(const std::string& path, const Profile& profile) : file_(path), profile_(profile) {
  file_.write(fmt::format("event,particle_id,lost_in,hits,{},trail\n", kParticleColumns));
}

void MissedTable::add(const MatchedEvent& event) {
  for (const Loss& loss : find_losses(event, profile_)) {
    const Fate& fate = event.matching.fates[loss.fate];
    const std::string stage = loss.stage.empty() ? kUnknownStage : loss.stage;
    ++counts_[stage];
    file_.write(fmt::format("{},{},{},{},{},{}\n", event.id(), fate.id, stage, fate.hits, particle_cells(fate.particle),
                            loss.trail));
  }
}

}  // namespace twintrack::scoring
