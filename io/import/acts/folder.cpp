#include "io/import/acts/folder.hpp"

#include <algorithm>
#include <filesystem>

#include "io/base/messages.hpp"

namespace twintrack::io::acts {

Folder::Folder(std::string path) : path_(std::move(path)), files_(list_event_files(path_)) {
  using enum FileKind;
  choose(kMeasurements, {"measurements"});
  choose(kSpacePoints, {"spacepoint", "spacepoints"});
  if (!has(kMeasurements) && !has(kSpacePoints)) {
    refuse(
        "{}: has no {} and no {}, plain or gzipped; ACTS writes them with CsvMeasurementWriter and "
        "CsvSpacePointWriter. Files of hit_id,x,y,z are imported without --acts",
        path_, pattern_of_stem("measurements"), pattern_of_stem("spacepoint"));
  }
  choose(kCells, {"cells"});
  choose(kSimHitMap, {"measurement-simhit-map"});
  // Users choose these stems. The simulation's particles are preferred, as the generator's lack the secondaries.
  choose(kSimHits, {"hits", "simhits"}, "hits");
  choose(kParticles, {"particles_simulated", "particles_initial", "particles", "particles_generated"}, "particles");
  drop_partial_truth();
  for (const std::string& stem : stems_) {
    if (stem.empty()) continue;
    for (const auto& [event, file] : files_.at(stem)) events_.insert(event);
  }
  for (const char* name : {"detectors.csv.gz", "detectors.csv"}) {
    const std::filesystem::path file = std::filesystem::path(path_) / name;
    if (std::error_code unknown; std::filesystem::exists(file, unknown)) surfaces_ = file;
  }
}

/// Takes the first of the usual stems, or else the only one that has `word` in it.
void Folder::choose(FileKind kind, const std::vector<std::string>& usual, std::string_view word) {
  std::string& chosen = stems_[static_cast<std::size_t>(kind)];
  const auto found = std::ranges::find_if(usual, [this](const std::string& stem) { return files_.contains(stem); });
  if (found != usual.end()) chosen = *found;
  if (!chosen.empty() || word.empty()) return;
  for (const auto& [stem, paths] : files_) {
    // particles_final has each particle where it ended.
    if (stem.find(word) == std::string::npos || stem.find("final") != std::string::npos) continue;
    if (!chosen.empty()) {
      refuse("{}: both {} and {} may be the truth; rename the right ones to {}", path_, pattern_of_stem(chosen),
             pattern_of_stem(stem), pattern_of_stem(usual.front()));
    }
    chosen = stem;
  }
}

void Folder::drop_partial_truth() {
  using enum FileKind;
  if (has(kSimHitMap) && has(kSimHits)) {
    if (!has(kParticles)) {
      lack_of_truth_ = fmt::format("{}: has no {}, which score needs", path_, pattern_of_stem("particles_simulated"));
    }
    return;
  }
  if (has(kSimHitMap) || has(kSimHits) || has(kParticles)) {
    lack_of_truth_ = fmt::format("{}: no truth is imported, as there is no {}", path_,
                                 pattern_of_stem(has(kSimHitMap) ? "hits" : "measurement-simhit-map"));
  }
  for (const FileKind kind : {kSimHitMap, kSimHits, kParticles}) stems_[static_cast<std::size_t>(kind)].clear();
}

const std::string& Folder::file(FileKind kind, std::int64_t event) const {
  const PathsByEvent& paths = files_.at(stem(kind));
  const auto found = paths.find(event);
  if (found == paths.end()) {
    refuse("{} is missing, though the event has other files", EventFileName{event, stem(kind)}.path_in(path_));
  }
  return found->second;
}

std::vector<std::string> Folder::paths() const {
  std::vector<std::string> all(surfaces_.empty() ? 0 : 1, surfaces_);
  for (const std::string& stem : stems_) {
    if (stem.empty()) continue;
    for (const auto& [event, file] : files_.at(stem)) all.push_back(file);
  }
  return all;
}

std::vector<std::string> Folder::unused_stems() const {
  std::vector<std::string> unused;
  for (const auto& [stem, paths] : files_) {
    if (std::ranges::count(stems_, stem) == 0) unused.push_back(stem);
  }
  return unused;
}

}  // namespace twintrack::io::acts
