#include <algorithm>
#include <fstream>

#include "io/tracks/export.hpp"
#include "tests/fuzz/target.hpp"
#include "validation/compare/compare.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::fuzz {

std::string write_file(const std::string& path, std::string_view content) {
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::string stored_file(std::string_view kind) {
  return TWINTRACK_SOURCE_DIR "/tests/cli/stored/" + std::string(kind) + "-v1.h5";
}

std::vector<std::string_view> split_files(std::string_view input, std::size_t count) {
  std::vector<std::string_view> files(count);
  for (std::string_view& file : files) {
    file = input.substr(0, input.find('\f'));
    input.remove_prefix(std::min(file.size() + 1, input.size()));
  }
  return files;
}

void read_events(const std::string& path) {
  io::EventsReader reader(path);
  Events events;
  Truth truth;
  while (!reader.at_end()) reader.read(events, &truth, 100);
}

void score(const std::string& events, const std::string& tracks, const std::string& values) {
  io::EventsReader reader(events);
  scoring::Profile profile = scoring::find_profile("its");
  profile.min_hits = profile.min_layers = 1;
  profile.rule = scoring::Rule::kTrackml;
  scoring::to_json(scoring::score_file(reader, *scoring::open_tracks({tracks, values}, reader), profile));
  compare::to_json(compare::compare_tracks({tracks, values}, {tracks, values}, events));
}

void export_tracks(const std::string& path) {
  const io::TracksReader reader(path, io::StageTables::kRead);
  io::export_csv(reader, {"/dev/null", "/dev/null", reader.has_table("vertices") ? "/dev/null" : ""});
}

}  // namespace twintrack::fuzz
