#include "io/import/parsed_files.hpp"

#include <algorithm>
#include <filesystem>

#include "io/import/block_reading.hpp"

namespace twintrack::io {

ParsedFiles::ParsedFiles(const Detector& detector, const ImportOptions& options, RowStore& store, FirstFault& faults)
    : detector_(detector),
      options_(options),
      store_(store),
      faults_(faults),
      first_reader_(open(CsvTable::kHits, options.hits.at(0))),
      first_header_(static_cast<const CsvRow&>(*first_reader_)),
      hit_columns_(first_header_, detector),
      events_are_files_(!first_header_.has("event")) {
  if (const auto column = first_header_.find("event")) event_column_ = first_header_.spelling(*column);
  list_files();
  // Read the hits files first if they number the events, as the other tables need those numbers.
  const std::size_t first_part = events_are_files_ ? files_.size() : options.hits.size();
  read(0, first_part);
  read(first_part, files_.size());

  for (const ParsedFile& file : files_) {
    hit_columns_.add(file.hit_columns);
    if (file.tally.has_noise_of_minus_one) id_of_zero_ = kParticleZero;
  }
  all_have_hit_ids_ = std::ranges::all_of(
      files_, [](const ParsedFile& file) { return file.table != CsvTable::kHits || file.lack_of_hit_ids.empty(); });
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const ParsedFile& file = files_[i];
    if (file.table != CsvTable::kTruth || file.lack_of_hit_ids.empty()) continue;
    if (files_of(file.event).has_hit_ids) faults_.report({i}, file.lack_of_hit_ids);
  }
  check_weights();
  if (!detector.layers.empty()) choose_readout();
}

/// Decides whether the chamber is read out continuously. With silicon hits in the files, only the rows can tell.
void ParsedFiles::choose_readout() {
  const auto timed =
      std::ranges::find_if(files_, [](const ParsedFile& file) { return file.tally.clusters_with_time > 0; });
  const auto placed =
      std::ranges::find_if(files_, [](const ParsedFile& file) { return file.tally.clusters_with_z > 0; });
  hit_columns_.has_time = timed != files_.end();
  if (timed == files_.end() || placed == files_.end()) return;
  faults_.report(
      {static_cast<std::size_t>(std::max(timed, placed) - files_.begin()), ImportStep::kAfterFile},
      fmt::format("{} has {} with z, and {} has {} with a time instead; all must have the same", placed->path,
                  counted(placed->tally.clusters_with_z, "cluster"), timed->path, timed->tally.clusters_with_time));
}

void ParsedFiles::check_weights() {
  const auto weighted = std::ranges::find_if(files_, &ParsedFile::has_weights);
  has_weights_ = weighted != files_.end();
  for (std::size_t i = 0; has_weights_ && i < files_.size(); ++i) {
    if (files_[i].table != CsvTable::kTruth || files_[i].has_weights) continue;
    faults_.report({i, ImportStep::kAfterFile},
                   fmt::format("{} and {}: only one of them has a column 'weight'", weighted->path, files_[i].path));
  }
}

EventFiles ParsedFiles::files_of(std::int64_t event) const {
  if (!events_are_files_) return {options_.hits.size() - 1, files_.size() - 1, all_have_hit_ids_};
  const std::size_t count = files_.size() / events_.size(), first = event * count;
  return {first, first + count - 1, files_[first].lack_of_hit_ids.empty()};
}

void ParsedFiles::list_files() {
  const auto add = [&](CsvTable table, const std::string& path, std::int64_t event) {
    std::error_code unknown;
    files_.push_back({table, path, event, std::filesystem::is_other(path, unknown)});
  };
  const std::array tables{std::pair(CsvTable::kHits, &options_.hits), std::pair(CsvTable::kCells, &options_.cells),
                          std::pair(CsvTable::kTruth, &options_.truth),
                          std::pair(CsvTable::kParticles, &options_.particles)};
  if (!events_are_files_) {
    for (const auto& [table, paths] : tables) {
      for (const std::string& path : *paths) add(table, path, 0);
    }
    return;
  }
  for (const auto* paths : {&options_.truth, &options_.particles, &options_.cells}) {
    if (paths->empty() || paths->size() == options_.hits.size()) continue;
    faults_.report(
        {0, ImportStep::kAfterFile, ImportStep::kPairing},
        fmt::format(
            "hits without a column 'event' pair with truth, particles and cells file by file, but {} came with {}: {}",
            counted(options_.hits.size(), "hits file"), counted(paths->size(), "file"), join(*paths)));
    add(CsvTable::kHits, options_.hits[0], events_.emplace_back(0));
    return;
  }
  for (std::int64_t event = 0; event < std::ssize(options_.hits); ++event) {
    events_.push_back(event);
    for (const auto& [table, paths] : tables) {
      if (!paths->empty()) add(table, (*paths)[event], event);
    }
  }
}

void ParsedFiles::read(std::size_t first, std::size_t last) {
  if (first == last) return;
  const auto open_checked = [this](std::size_t file) {
    auto csv = file == 0 ? std::move(first_reader_) : open(files_[file].table, files_[file].path);
    if (files_[file].table == CsvTable::kHits) {
      check_columns(*csv);
      files_[file].hit_columns = HitColumns(*csv, detector_);
    }
    files_[file].has_weights = files_[file].table == CsvTable::kTruth && csv->has("weight");
    if (!csv->has("hit_id")) files_[file].lack_of_hit_ids = csv->fault_of_missing("hit_id");
    return csv;
  };
  read_blocks({.first = first,
               .last = last,
               .is_pipe = [this](std::size_t file) { return files_[file].is_pipe; },
               .open = open_checked,
               .parse = std::bind_front(&ParsedFiles::parse, this),
               .finish = [this](std::size_t file) { check_unit(files_[file]); }},
              options_, faults_);
  std::vector<std::int64_t> with_rows = store_.sort();
  if (events_.empty()) events_ = with_rows.empty() ? std::vector<std::int64_t>{0} : std::move(with_rows);
}

std::unique_ptr<CsvReader> ParsedFiles::open(CsvTable table, const std::string& path) {
  WantedHeader wanted{{"particle_id"}};
  if (table == CsvTable::kCells) wanted.required = {"hit_id", "ch1"};
  if (table == CsvTable::kHits) {
    wanted.required = {"x", "y", "z"};
    wanted.alternative = {"module_id", "u"};
    wanted.needed_to_join = {"event", "hit_id"};                 // the hits of different events would repeat their IDs
    if (detector_.chamber.exists()) wanted.required.pop_back();  // a time may stand in for z
  }
  const auto count_bytes = [this](std::uint64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (options_.count_bytes) options_.count_bytes(bytes);
  };
  return std::make_unique<CsvReader>(LineReader(path, count_bytes), wanted);
}

void ParsedFiles::check_columns(const CsvRow& csv) const {
  const bool has_silicon = !detector_.layers.empty();
  std::vector<const char*> names{"event"};
  if (!has_silicon) names.insert(names.end(), {"z", "deposit"});
  // A file of silicon hits and one of a chamber's clusters have different columns.
  if (!has_silicon || !detector_.chamber.exists()) names.insert(names.end(), {"width", "alpha", "sigma_u", "sigma_v"});
  for (const char* name : names) {
    if (first_header_.has(name) == csv.has(name)) continue;
    refuse("{} and {}: only one of them has a column '{}'", options_.hits[0], csv.path(), name);
  }
  if (csv.has("width") && !options_.cells.empty()) refuse("{} has a column 'width', so leave out --cells", csv.path());
}

void ParsedFiles::parse(std::size_t index, std::uint32_t block, CsvBlock& csv) {
  ParsedFile& file = files_[index];
  const KnownEvents known{events_are_files_ ? std::span(&file.event, 1) : std::span(events_), events_are_files_};
  ParsedRows rows;
  RowTally tally;
  try {
    if (file.table == CsvTable::kHits) parse_hits(csv, file.event, detector_, options_.mm_per_unit, rows, tally);
    if (file.table == CsvTable::kCells) parse_cells(csv, known, rows);
    if (file.table == CsvTable::kTruth) parse_truth(csv, known, rows, tally);
    if (file.table == CsvTable::kParticles) parse_particles(csv, known, options_.mm_per_unit, rows, tally);
  } catch (const InputError&) {
    // The rows before the fault are stored all the same, as matching them may reveal an earlier fault.
    faults_.report({index, csv.line_number()}, std::current_exception());
  }
  store_.write(index, block, std::move(rows));
  if (block == 0) file.unused_columns = join(csv.unused_columns());
  const std::scoped_lock lock(mutex_);
  file.tally.add(tally);
}

void ParsedFiles::check_unit(const ParsedFile& file) const {
  const UnitEvidence& evidence = file.tally.evidence;
  if (!evidence.favours_other_unit()) return;
  refuse("{}: {} of {} hits lie outside the layers of {}, but fit in another unit; {} {}", file.path,
         evidence.inside_in[evidence.best_other_unit()], evidence.inside + evidence.outside, detector_.name,
         evidence.is_of_header ? "the header should name" : "try --unit",
         kLengthUnits[evidence.best_other_unit()].name);
}

}  // namespace twintrack::io
