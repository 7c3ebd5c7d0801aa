#include "io/import/assembly.hpp"

#include <algorithm>
#include <deque>
#include <future>

namespace twintrack::io {
namespace {

/// Events whose stored rows exceed this are assembled one at a time, however many threads there are.
constexpr std::uint64_t kMostBytesInAssembly = 1U << 28U;
/// A rough figure for the memory that an event takes besides its rows.
constexpr std::uint64_t kBytesOfEmptyEvent = 1U << 10U;

struct Assembler {
  const ParsedFiles& parsed;
  const RowStore& store;
  const Detector& detector;
  const ImportOptions& options;
  FirstFault& faults;

  /// Assembles these events. One that has a fault is reported and left out.
  std::vector<AssembledEvent> operator()(std::span<const std::int64_t> ids) const {
    std::vector<AssembledEvent> events;
    std::string buffer;
    for (const std::int64_t id : ids) {
      ImportStep step;
      try {
        events.push_back(finish_event(id, gather(id, buffer, step), detector, options, !options.particles.empty()));
      } catch (...) {
        faults.report(step, std::current_exception());
      }
    }
    return events;
  }

  /// Reads an event's stored rows. It keeps `step` up to date, so that the caller can place a fault.
  DraftEvent gather(std::int64_t id, std::string& buffer, ImportStep& step) const {
    const EventFiles files = parsed.files_of(id);
    DraftEvent event;
    event.has_hit_ids = files.has_hit_ids;
    const auto add = [&](const RowStore::Extent& extent) {
      const ParsedFile& file = parsed.files()[extent.file];
      step = {extent.file, 0, ImportStep::kMatching};
      store.read(extent, buffer);
      StoredRows rows(buffer, extent.file, file.path, step.line);
      if (file.table == CsvTable::kHits) insert_hits(rows, file.hit_columns, parsed.hit_columns(), detector, event);
      if (file.table == CsvTable::kCells) insert_cells(rows, detector, faults.mark_listener(extent.file), event);
      if (file.table == CsvTable::kTruth) insert_truth(rows, parsed.id_of_zero(), event);
      if (file.table == CsvTable::kParticles) insert_particles(rows, parsed.id_of_zero(), event);
    };
    const RowStore::Extents extents = store.extents_of(id);
    const auto after_hits = std::ranges::upper_bound(extents, files.last_of_hits, {}, &RowStore::Extent::file);
    std::for_each(extents.begin(), after_hits, add);
    step = {files.last_of_hits, ImportStep::kAfterFile, ImportStep::kHitIds, id};
    sort_hits(id, event);
    if (!options.truth.empty()) event.hit_particle.resize(event.hits.hit_id.size());
    if (parsed.has_weights()) event.hit_weight.resize(event.hits.hit_id.size());
    if (!options.cells.empty()) event.hits.width.resize(event.hits.hit_id.size());
    std::for_each(after_hits, extents.end(), add);
    return event;
  }

  void sort_hits(std::int64_t id, DraftEvent& event) const {
    const std::vector<std::uint64_t>& ids = event.hits.hit_id;
    if (!std::is_sorted(ids.begin(), ids.end())) {
      std::vector<std::uint32_t> rows = all_rows(event);
      std::sort(rows.begin(), rows.end(), [&](auto a, auto b) { return std::pair(ids[a], a) < std::pair(ids[b], b); });
      keep_hits(event, rows);
    }
    const auto repeated = std::adjacent_find(ids.begin(), ids.end());
    if (repeated == ids.end()) return;
    const auto place = [&](std::size_t row) {
      return fmt::format("{}:{}", parsed.files()[event.places[row].file].path, std::uint64_t{event.places[row].line});
    };
    const std::size_t row = repeated - ids.begin();
    refuse("{}: hit_id {} is repeated in event {}; it first comes at {}", place(row + 1), *repeated, id, place(row));
  }
};

}  // namespace

void assemble_events(const ParsedFiles& parsed, const RowStore& store, const Detector& detector,
                     const ImportOptions& options, FirstFault& faults,
                     const std::function<void(AssembledEvent&)>& write) {
  struct Task {
    std::future<std::vector<AssembledEvent>> events;
    std::uint64_t bytes;
  };
  std::deque<Task> tasks;
  std::uint64_t bytes_in_tasks = 0;
  const auto write_oldest = [&] {
    for (AssembledEvent& event : tasks.front().events.get()) {
      const std::int64_t id = event.hits.info[0].id;
      const ImportStep step{parsed.files_of(id).last, ImportStep::kAfterFile, ImportStep::kWriting, id};
      try {
        if (!faults.precedes(step)) write(event);
      } catch (...) {
        faults.report(step, std::current_exception());
      }
    }
    bytes_in_tasks -= tasks.front().bytes;
    tasks.pop_front();
  };

  const Assembler assembler{parsed, store, detector, options, faults};
  for (std::span<const std::int64_t> left = parsed.events(); !left.empty();) {
    std::size_t count = 0;
    std::uint64_t bytes = 0;
    for (; count < left.size() && bytes < 2 * options.block_bytes; ++count) {
      bytes += kBytesOfEmptyEvent;
      for (const RowStore::Extent& extent : store.extents_of(left[count])) bytes += extent.size;
    }
    while (!tasks.empty() && (tasks.size() > options.threads || bytes_in_tasks + bytes > kMostBytesInAssembly)) {
      write_oldest();
    }
    tasks.push_back({std::async(assembler, left.first(count)), bytes});
    bytes_in_tasks += bytes;
    left = left.subspan(count);
  }
  while (!tasks.empty()) write_oldest();
}

}  // namespace twintrack::io
