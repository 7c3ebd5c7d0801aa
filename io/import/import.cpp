#include "io/import/import.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "io/base/messages.hpp"
#include "io/events/writer.hpp"
#include "io/import/draft.hpp"
#include "io/import/event_rows.hpp"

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

void keep_hits(DraftEvent& event, const std::vector<std::uint32_t>& rows) {
  for_each_hit_column([&](const char*, auto member, IfAbsent) { keep_rows(event.hits.*member, rows); });
  keep_rows(event.places, rows);
  keep_rows(event.hit_particle, rows);
}

std::vector<std::uint32_t> all_rows(const DraftEvent& event) {
  std::vector<std::uint32_t> rows(event.hits.hit_id.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

class Importer {
 public:
  Importer(const Description& description, const ImportOptions& options, const std::string& output)
      : detector_(description.detector),
        options_(options),
        writer_(output, description, {!options.truth.empty(), !options.particles.empty()}),
        event_rows_(detector_, options, [this](const CsvReader& csv) { note_unused_columns(csv); }) {}

  ImportSummary run() {
    Draft numbered;  // the events of the files that have an `event` column
    bool has_event_column = false;
    for (std::size_t file = 0; file < options_.hits.size(); ++file) {
      CsvReader csv(options_.hits[file], required_columns(), options_.count_bytes);
      check_columns(csv);
      has_event_column = csv.has("event");
      Draft single;
      single.only_event = single.events.try_emplace(static_cast<std::int64_t>(file)).first->first;
      read_hits(csv, file, detector_, options_.mm_per_unit, has_event_column ? numbered : single, tally_);
      note_unused_columns(csv);
      if (!has_event_column) {
        finish(single, paired(options_.truth, file), paired(options_.particles, file), paired(options_.cells, file));
      }
    }
    if (has_event_column) {
      if (numbered.events.empty()) numbered.events.try_emplace(0);
      finish(numbered, options_.truth, options_.particles, options_.cells);
    }
    if (summary_.hits == 0 && tally_.hits_outside > 0) {
      refuse("no hit lies in its layer of {}; check --detector, --unit and the layer numbers. The first is {}",
             detector_.name, tally_.first_outside);
    }
    writer_.commit();
    note_tally();
    event_rows_.add_notes(summary_.notes);
    return std::move(summary_);
  }

 private:
  /// Hits files must agree on the columns that shape the output.
  void check_columns(const CsvReader& csv) {
    for (const char* name : {"event", "z", "width", "alpha", "sigma_u", "sigma_v"}) {
      if (first_file_has_.try_emplace(name, csv.has(name)).first->second == csv.has(name)) continue;
      refuse("{} and {}: only one of them has a column '{}'", options_.hits[0], csv.path(), name);
    }
    if (csv.has("width") && !options_.cells.empty())
      refuse("{} has a column 'width', so leave out --cells", csv.path());
  }

  /// A chamber's hits may have a time in place of z.
  std::vector<std::string> required_columns() const {
    if (detector_.chamber.exists()) return {"x", "y"};
    return {"x", "y", "z"};
  }

  std::span<const std::string> paired(const std::vector<std::string>& paths, std::size_t file) const {
    if (paths.empty()) return {};
    if (paths.size() != options_.hits.size()) {
      refuse("hits without a column 'event' pair with truth, particles and cells file by file, but {} came with {}: {}",
             counted(options_.hits.size(), "hits file"), counted(paths.size(), "file"), join(paths));
    }
    return std::span(paths).subspan(file, 1);
  }

  void finish(Draft& draft, std::span<const std::string> truth, std::span<const std::string> particles,
              std::span<const std::string> cells) {
    for (auto& [id, event] : draft.events) {
      sort_hits(id, event);
      if (!truth.empty()) event.hit_particle.resize(event.hits.hit_id.size());
      if (!cells.empty()) event.hits.width.resize(event.hits.hit_id.size());
    }
    for (const std::string& path : cells) {
      CsvReader csv(path, {"hit_id", "ch1"}, options_.count_bytes);
      read_cells(csv, detector_, draft);
      note_unused_columns(csv);
    }
    for (const std::string& path : truth) {
      CsvReader csv(path, {"particle_id"}, options_.count_bytes);
      read_truth(csv, draft);
      note_unused_columns(csv);
    }
    for (const std::string& path : particles) {
      CsvReader csv(path, {"particle_id"}, options_.count_bytes);
      read_particles(csv, options_.mm_per_unit, draft, tally_);
      note_unused_columns(csv);
    }
    for (auto& [id, event] : draft.events) write_event(id, std::move(event));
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
      return fmt::format("{}:{}", options_.hits[event.places[row].file], std::uint64_t{event.places[row].line});
    };
    const std::size_t row = repeated - ids.begin();
    refuse("{}: hit_id {} is repeated in event {}; it first comes at {}", place(row + 1), *repeated, id, place(row));
  }

  void write_event(std::int64_t id, DraftEvent event) {
    Events& hits = event.hits;
    std::vector<std::uint32_t> inside = all_rows(event);
    if (std::erase_if(inside, [&](std::uint32_t row) { return hits.layer[row] == kOutside; }) > 0) {
      keep_hits(event, inside);
    }
    const std::uint32_t last_frame = inside.empty() ? 0 : *std::max_element(hits.frame.begin(), hits.frame.end());
    hits.info = {{id, options_.field.value_or(detector_.field), options_.beam_x, options_.beam_y, last_frame + 1}};
    hits.offsets = {0, inside.size()};
    event_rows_.complete(hits);

    Truth truth;
    for (const auto& listed : event.particles) truth.particles.push_back(listed.second);
    truth.particle_offsets.push_back(truth.particles.size());
    for (const auto& given : event.hit_particle) {
      const std::uint64_t particle = truth.hit_particle.emplace_back(given.value_or(0));
      tally_.hits_without_truth += !given;
      if (particle != 0 && !options_.particles.empty()) {
        tally_.hits_of_unlisted_particles += !event.particles.contains(particle);
      }
    }
    writer_.append(hits, truth);
    ++summary_.events;
    summary_.hits += inside.size();
  }

  void note_unused_columns(const CsvReader& csv) {
    const std::string names = join(csv.unused_columns());
    if (names.empty() || !noted_columns_.insert(names).second) return;
    summary_.notes.push_back(fmt::format("{}: columns not used: {}", csv.path(), names));
  }

  void note_tally() {
    const auto note = [&](std::uint64_t count, std::string_view noun, std::string_view text) {
      if (count > 0) summary_.notes.push_back(fmt::format("{} {}", counted(count, noun), text));
    };
    note(tally_.hits_outside, "hit",
         fmt::format("left out, outside the layers of {}; the first is {}", detector_.name, tally_.first_outside));
    note(tally_.hits_without_truth, "hit", "without a row of truth, taken as noise");
    note(tally_.hits_of_unlisted_particles, "hit", "from particles that --particles does not list");
    note(tally_.particles_without_event, "particle", "left out, in events that have no hits");
  }

  const Detector& detector_;
  const ImportOptions& options_;
  EventsWriter writer_;
  ImportTally tally_;
  ImportSummary summary_;
  std::map<std::string, bool> first_file_has_;
  std::set<std::string> noted_columns_;
  EventRows event_rows_;  ///< last, as reading its files adds notes
};

}  // namespace

ImportSummary import_csv(const Description& description, const ImportOptions& options, const std::string& output) {
  if (!options.particles.empty() && options.truth.empty()) {
    refuse("--particles needs --truth, which says which particle made each hit");
  }
  const std::vector<Layer>& layers = description.detector.layers;
  if (!options.cells.empty() &&
      std::none_of(layers.begin(), layers.end(), [](const Layer& layer) { return layer.pixels.count > 0; })) {
    refuse("--cells needs the table 'cells' in a layer of {}, which gives their pitch", description.detector.name);
  }
  return Importer(description, options, output).run();
}

}  // namespace twintrack::io
