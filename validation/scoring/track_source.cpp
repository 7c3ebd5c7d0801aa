#include "validation/scoring/track_source.hpp"

#include <sys/stat.h>

#include <cstdio>

#include "io/base/messages.hpp"

namespace twintrack::scoring {
namespace {

class StoredTracks final : public TrackSource {
 public:
  StoredTracks(const std::string& path, const io::EventsReader& events, io::StageTables stages)
      : reader_(path, stages), mismatch_(fmt::format("{} was not made from the events in {}", path, events.path())) {
    // An incomplete file that does not list its missing events cannot be trusted for any event.
    if (const std::string gap = reader_.incompleteness(); !gap.empty() && reader_.missing_events().empty())
      io::refuse("{}", gap);
    if (events.event_count() != reader_.event_ids().size()) io::refuse("{}", mismatch_);
  }

  const io::TracksReader* file() const override { return &reader_; }

  io::TracksPart read(const Events& events, std::size_t first) override {
    io::TracksPart part = reader_.read(first, first + events.size());
    const Table& hits = part.results["track_hits"];
    const std::vector<std::uint32_t>& indices = hits["hit_index"].words;
    for (std::size_t e = 0; e < events.size(); ++e) {
      for (std::size_t row = hits.offsets[e]; row < hits.offsets[e + 1]; ++row) {
        if (events.offsets[e] + indices[row] >= events.offsets[e + 1]) io::refuse("{}", mismatch_);
      }
    }
    return part;
  }

  void check_origin(const io::EventsReader& events) const override {
    const std::string checksum = reader_.provenance("input_checksum");
    if (!checksum.empty() && !events.checksum().matches(checksum)) io::refuse("{}", mismatch_);
  }

 private:
  io::TracksReader reader_;
  std::string mismatch_;
};

/// Whether a file starts with HDF5's signature. A pipe is not read, as that would consume it and it cannot be HDF5.
bool starts_as_hdf5(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return false;
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  char start[4] = {};
  return file && std::fread(start, 1, sizeof start, file.get()) == sizeof start &&
         std::string_view(start, 4) == "\x89HDF";
}

}  // namespace

bool is_tracks_file(const io::TrackFiles& files) {
  if (!files.path.ends_with(".h5") && !starts_as_hdf5(files.path)) return false;
  if (!files.values.empty())
    io::refuse("{} is a tracks file and has its own fitted values, so {} cannot be used", files.path, files.values);
  return true;
}

std::unique_ptr<TrackSource> open_tracks(const io::TrackFiles& files, const io::EventsReader& events,
                                         io::StageTables stages) {
  if (is_tracks_file(files)) return std::make_unique<StoredTracks>(files.path, events, stages);
  return open_track_list(files, events);
}

Score score_file(io::EventsReader& events, TrackSource& tracks, const Profile& profile, const FileScoring& options) {
  constexpr std::uint64_t kHitsAtOnce = 1U << 20U;
  Scorer scorer(profile, events.description().detector);
  scorer.leave_out(options.left_out);
  if (tracks.file() != nullptr) scorer.leave_out(tracks.file()->missing_events());
  scorer.listen(options.listener);
  Events part;
  Truth truth;
  while (!events.at_end()) {
    const std::size_t first = events.position();
    events.read(part, &truth, kHitsAtOnce);
    scorer.add(part, truth, tracks.read(part, first).results);
    if (options.progress) options.progress(part.hit_count());
  }
  tracks.check_origin(events);
  Score score = scorer.score();
  score.has_truth = has_truth(events);
  return score;
}

}  // namespace twintrack::scoring
