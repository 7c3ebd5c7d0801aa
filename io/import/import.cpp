#include "io/import/import.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/base/messages.hpp"
#include "io/events/writer.hpp"
#include "io/import/assembly.hpp"
#include "io/import/event_rows.hpp"

namespace twintrack::io {
namespace {

/// What the import leaves out or assumes.
struct ImportTally {
  std::uint64_t hits_outside = 0;
  std::string first_outside;  ///< its place and position
  std::uint64_t hits_without_truth = 0;
  std::uint64_t hits_of_unlisted_particles = 0;
  RowTally rows;
};

class Importer {
 public:
  Importer(const Description& description, const ImportOptions& options, const std::string& output)
      : detector_(description.detector),
        options_(options),
        writer_(output, description, {!options.truth.empty(), !options.particles.empty()}),
        store_(output),
        summary_{.notes = description.notes},
        event_rows_(detector_, options,
                    [this](const CsvReader& csv) { note_unused_columns(csv.path(), join(csv.unused_columns())); }) {}

  ImportSummary run() {
    FirstFault faults(options_.hits.size() + options_.cells.size() + options_.truth.size() + options_.particles.size());
    const ParsedFiles parsed(detector_, options_, store_, faults);
    assemble_events(parsed, store_, detector_, options_, faults, [this](AssembledEvent& event) { write(event); });
    faults.rethrow();
    for (const ParsedFile& file : parsed.files()) tally(file);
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
  void write(AssembledEvent& event) {
    event_rows_.complete(event.hits);
    writer_.append(event.hits, event.truth);
    ++summary_.events;
    summary_.hits += event.hits.hit_count();
    tally_.hits_without_truth += event.hits_without_truth;
    tally_.hits_of_unlisted_particles += event.hits_of_unlisted_particles;
  }

  void tally(const ParsedFile& file) {
    note_unused_columns(file.path, file.unused_columns);
    if (tally_.hits_outside == 0 && file.tally.evidence.outside > 0) {
      const auto& [line, radius, z] = file.tally.first_outside;
      tally_.first_outside = fmt::format("{}:{}", file.path, line);
      if (!std::isnan(radius)) tally_.first_outside += fmt::format(", at r = {:g} mm, z = {:g} mm", radius, z);
    }
    tally_.hits_outside += file.tally.evidence.outside;
    tally_.rows.add(file.tally);
  }

  void note_unused_columns(const std::string& path, const std::string& names) {
    if (names.empty() || !noted_columns_.insert(names).second) return;
    summary_.notes.push_back(fmt::format("{}: columns not used: {}", path, names));
  }

  void note_tally() {
    const auto note = [&](std::uint64_t count, std::string_view noun, std::string_view text) {
      if (count > 0) summary_.notes.push_back(fmt::format("{} {}", counted(count, noun), text));
    };
    note(tally_.hits_outside, "hit",
         fmt::format("left out, outside the layers of {}; the first is {}", detector_.name, tally_.first_outside));
    note(tally_.hits_without_truth, "hit", "without a row of truth, taken as noise");
    note(tally_.hits_of_unlisted_particles, "hit", "from particles that --particles does not list");
    note(tally_.rows.particles_without_event, "particle", "left out, in events that have no hits");
    note(tally_.rows.global_hits_on_modules, "hit",
         "given by x, y and z, which the table of modules does not move; an alignment needs the local coordinates u "
         "and v");
    note(tally_.rows.clusters_with_z_and_time, "cluster",
         "with z and a time, of which only z is used; leave z empty for continuous readout");
    note(tally_.rows.clusters_with_sensor_values, "cluster",
         "with alpha, sigma_u or sigma_v, which are not used: they are for silicon");
    note(tally_.rows.silicon_hits_with_deposits, "silicon hit",
         "with a deposit, which is not used: it is for clusters");
  }

  const Detector& detector_;
  const ImportOptions& options_;
  EventsWriter writer_;
  RowStore store_;
  ImportTally tally_;
  ImportSummary summary_;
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
