#include "io/import/import.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/base/messages.hpp"
#include "io/events/writer.hpp"
#include "io/import/acts/events.hpp"
#include "io/import/assembly.hpp"
#include "io/import/event_rows.hpp"

namespace twintrack::io {
namespace {

/// What the import leaves out or assumes.
struct ImportTally {
  std::uint64_t hits_outside = 0;
  std::string first_outside;  ///< the first such hit's file, line and position
  std::uint64_t hits_without_truth = 0;
  std::uint64_t hits_of_unlisted_particles = 0;
  std::uint64_t hits_of_particle_zero = 0;
  RowTally rows;
};

class Importer {
 public:
  Importer(const Description& description, const ImportOptions& options, const std::string& output, TruthContents truth)
      : detector_(description.detector),
        options_(options),
        writer_(output, description, truth),
        summary_{.notes = description.notes},
        event_rows_(detector_, options,
                    [this](const CsvReader& csv) { note_unused_columns(csv.path(), join(csv.unused_columns())); }) {}

  void read_tables(RowStore& store) {
    FirstFault faults(options_.hits.size() + options_.cells.size() + options_.truth.size() + options_.particles.size());
    const ParsedFiles parsed(detector_, options_, store, faults);
    assemble_events(parsed, store, detector_, options_, faults, [this](AssembledEvent& event) { write(event); });
    faults.rethrow();
    for (const ParsedFile& file : parsed.files()) tally(file);
    note_doubtful_events(parsed);
  }

  void read_acts(const acts::Folder& folder) {
    acts::Tally all;
    acts::read_events(folder, detector_, options_, [&](AssembledEvent& event, const acts::Tally& own) {
      for (const auto& [path, names] : own.unused_columns) note_unused_columns(path, names);
      all.add(own);
      write(event);
    });
    tally_.hits_outside = all.hits_outside;
    tally_.first_outside = all.first_outside;
    acts::add_notes(folder, all, summary_.notes);
  }

  ImportSummary finish() {
    if (summary_.hits == 0 && tally_.hits_outside > 0) {
      refuse("no hit lies in its layer of {}; check --detector{} and the layer numbers. The first is {}",
             detector_.name, options_.acts.empty() ? ", --unit" : "", tally_.first_outside);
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
    tally_.hits_of_particle_zero += event.hits_of_particle_zero;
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
    if (!file.tally.has_join) return;
    summary_.notes.push_back(
        fmt::format("{}: the header comes again, but without a column 'event' all its rows are one event", file.path));
  }

  /// Warns if an unused column may number the events, and refuses a column "entry" that numbers hits instead.
  void note_doubtful_events(const ParsedFiles& parsed) {
    const ParsedFile& file = parsed.files().front();
    const std::string unused = lower_case(file.unused_columns);
    if (parsed.event_column().empty() && (unused.find("event") != unused.npos || unused.find("evt") != unused.npos)) {
      summary_.notes.push_back(fmt::format(
          "{}: all its rows are one event; if a column that is not used numbers events, name it 'event'", file.path));
    }
    const bool has_single_hits = summary_.events > 1 && summary_.hits + tally_.hits_outside == summary_.events;
    if (has_single_hits && lower_case(parsed.event_column()).starts_with("entry")) {
      refuse("{}: the column {} is taken for the event, but differs in every row; rename it, or add a column 'event'",
             file.path, quote(parsed.event_column()));
    }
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
    note(tally_.hits_of_unlisted_particles, "hit",
         options_.acts.empty() ? "from particles that --particles does not list"
                               : "from particles that ACTS did not list");
    note(tally_.hits_of_particle_zero, "hit",
         fmt::format("of particle 0, whose ID becomes {}, as 0 is kept for noise", kParticleZero));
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
  ImportTally tally_;
  ImportSummary summary_;
  std::set<std::string> noted_columns_;
  EventRows event_rows_;  ///< last, as reading its files adds notes
};

}  // namespace

std::vector<std::string> inputs_of(const ImportOptions& options) {
  std::vector<std::string> inputs{options.conditions, options.vertices};
  const std::vector<std::string> of_acts =
      options.acts.empty() ? std::vector<std::string>() : acts::Folder(options.acts).paths();
  for (const auto* paths : {&options.hits, &options.truth, &options.particles, &options.cells, &of_acts}) {
    inputs.insert(inputs.end(), paths->begin(), paths->end());
  }
  std::erase(inputs, "");
  return inputs;
}

ImportSummary import_csv(const Description& description, const ImportOptions& options, const std::string& output) {
  if (!options.acts.empty()) {
    const acts::Folder folder(options.acts);
    Importer importer(description, options, output, {folder.has_truth(), folder.has_particles()});
    importer.read_acts(folder);
    return importer.finish();
  }
  if (options.hits.empty()) refuse("hits are required: name their CSV files, or a folder of ACTS's with --acts");
  if (!options.particles.empty() && options.truth.empty()) {
    refuse("--particles needs --truth, which says which particle made each hit");
  }
  const std::vector<Layer>& layers = description.detector.layers;
  if (!options.cells.empty() &&
      std::none_of(layers.begin(), layers.end(), [](const Layer& layer) { return layer.pixels.count > 0; })) {
    refuse("--cells needs the table 'cells' in a layer of {}, which gives their pitch", description.detector.name);
  }
  Importer importer(description, options, output, {!options.truth.empty(), !options.particles.empty()});
  RowStore store(output);
  importer.read_tables(store);
  return importer.finish();
}

}  // namespace twintrack::io
