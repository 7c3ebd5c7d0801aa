#include "io/import/acts/events.hpp"

#include <deque>
#include <future>

namespace twintrack::io::acts {
namespace {

/// Whether the folder's cells give cluster widths. If ACTS smears hits instead of clustering, their files have no rows.
bool gives_widths(const Folder& folder, const Detector& detector) {
  const auto has_cells = [&](std::int64_t event) {
    return CsvReader(folder.file(FileKind::kCells, event), {"channel1"}).next_row();
  };
  return folder.has(FileKind::kCells) &&
         std::ranges::any_of(detector.layers, [](const Layer& layer) { return layer.pixels.count > 0; }) &&
         std::ranges::any_of(folder.events(), has_cells);
}

}  // namespace

void read_events(const Folder& folder, const Detector& detector, const ImportOptions& options,
                 const std::function<void(AssembledEvent&, const Tally&)>& write) {
  if (detector.layers.empty()) refuse("--acts reads hits in silicon, and {} has only a chamber", detector.name);
  std::mutex mutex;
  const ByteCounter count_bytes = [&](std::uint64_t bytes) {
    const std::scoped_lock lock(mutex);
    if (options.count_bytes) options.count_bytes(bytes);
  };
  const SurfaceTable surfaces(folder.surfaces(), count_bytes);
  const bool has_widths = gives_widths(folder, detector);
  const auto read = [&](std::int64_t id) {
    EventSource source{folder, detector, surfaces, count_bytes, id};
    DraftEvent event;
    const std::vector<GeometryId> surfaces_of_hits = read_hits(source, event);
    if (has_widths) event.hits.width.resize(surfaces_of_hits.size());
    if (folder.has(FileKind::kCells)) read_cells(source, event);
    if (folder.has_truth()) read_truth(source, surfaces_of_hits, event);
    return std::pair(finish_event(id, std::move(event), detector, options, folder.has_particles()),
                     std::move(source.tally));
  };

  std::deque<std::future<std::pair<AssembledEvent, Tally>>> tasks;
  for (auto next = folder.events().begin(); next != folder.events().end() || !tasks.empty(); tasks.pop_front()) {
    while (next != folder.events().end() && tasks.size() <= options.threads) tasks.push_back(std::async(read, *next++));
    auto [event, tally] = tasks.front().get();
    write(event, tally);
  }
}

void add_notes(const Folder& folder, const Tally& tally, std::vector<std::string>& notes) {
  std::vector<std::string> unused = folder.unused_stems();
  if (folder.has(FileKind::kMeasurements) && folder.has(FileKind::kSpacePoints) && tally.hits_from_space_points == 0) {
    unused.push_back(folder.stem(FileKind::kSpacePoints));
  }
  for (std::string& stem : unused) stem = pattern_of_stem(stem);
  if (!unused.empty()) notes.push_back(fmt::format("{}: files not used: {}", folder.path(), join(unused)));
  if (!folder.lack_of_truth().empty()) notes.push_back(folder.lack_of_truth());
  const auto note = [&](std::uint64_t count, std::string_view noun, std::string_view text) {
    if (count > 0) notes.push_back(fmt::format("{} {}", counted(count, noun), text));
  };
  note(tally.measurements_without_position, "measurement",
       "left out, with no global_x and no space point; the detectors.csv of ACTS's CsvTrackingGeometryWriter in the "
       "folder would place them");
  note(tally.cells_without_use, "cell", "not used, as no layer of the description has the table 'cells'");
  note(tally.hits_of_several_particles, "measurement", "made by several particles, and given to the most energetic");
  note(tally.renumbered_particles, "particle", "numbered anew, for a barcode that does not fit in 64 bits");
}

}  // namespace twintrack::io::acts
