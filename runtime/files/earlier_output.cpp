#include "runtime/files/earlier_output.hpp"

#include <filesystem>

#include "io/base/messages.hpp"
#include "shared/core/work_limit.hpp"

namespace twintrack::files {
namespace {

bool can_complete(const FileRun& run, const io::RunIdentity& identity, Listener& listener) {
  std::optional<io::TracksReader> earlier;
  try {
    if (std::filesystem::is_regular_file(run.output)) earlier.emplace(run.output);
  } catch (const InputError&) {
    return false;  // a file that is no tracks file is replaced, as in any run
  }
  if (!earlier || earlier->missing_events().empty()) return false;
  if (earlier->provenance(kIdentityKey) != identity_text(identity)) {
    listener.note(
        fmt::format("starting anew: {} is from a run that differs in more than {}", run.output, WorkLimit::kName));
    return false;
  }
  if (!io::checksum_of_file(run.events).matches(earlier->provenance("input_checksum"))) {
    listener.note(fmt::format("starting anew: {} is from other events", run.output));
    return false;
  }
  listener.note(fmt::format("keeping the tracks in {}, and tracking only the {} that it lacks", run.output,
                            io::counted(earlier->missing_events().size(), "event")));
  return true;
}

}  // namespace

std::string identity_text(io::RunIdentity identity) {
  identity.settings = without_work_limit(identity.settings);
  const io::RunIdentity brief = identity.shortened();
  return fmt::format("{} {} {} {} {} {}", brief.algorithms, brief.detector, brief.method, brief.settings, brief.stages,
                     brief.lean ? "lean" : "full");
}

UntrackedEvents::UntrackedEvents(const FileRun& run, const io::RunIdentity& identity, const io::EventsReader& reader,
                                 const Ranks& ranks, Listener& listener)
    : reader_(reader), listed_(run.left_out.begin(), run.left_out.end()) {
  if (!ranks.broadcast(ranks.is_first() && run.resume && can_complete(run, identity, listener))) return;
  const std::vector<std::int64_t> missing = earlier_.emplace(run.output, io::StageTables::kRead).missing_events();
  listed_ = {missing.begin(), missing.end()};
}

bool UntrackedEvents::has(std::size_t event) const {
  return event < reader_.event_count() && listed_.contains(reader_.info()[event].id) != earlier_.has_value();
}

void UntrackedEvents::separate(std::vector<std::size_t>& cuts) const {
  if (listed_.empty()) return;
  for (std::size_t event = cuts.front() + 1, end = cuts.back(); event < end; ++event) {
    if (has(event) != has(event - 1)) cuts.push_back(event);
  }
  std::ranges::sort(cuts);
  cuts.erase(std::unique(cuts.begin(), cuts.end()), cuts.end());
}

TrackedPart UntrackedEvents::part_of(const BatchTask& task, const FileSource& source,
                                     v1::ColumnTracker& tracker) const {
  // A batch without events gives the tables and columns in the order of this run.
  BatchTask empty = task;
  empty.last = task.first;
  FinishedPart part;
  part.schema = track_batch(empty, reader_, source, tracker).part.schema;
  part.shape.events = task.last - task.first;
  part.shape.input_checksum = source.read(task.first, task.last).checksum;
  const auto rows = std::make_shared<io::TracksPart>();
  part.owners.emplace_back(rows);
  if (earlier_) {
    *rows = earlier_->read(task.first, task.last);
  } else {
    rows->results.tables = part.schema.tables;
    for (Table& table : rows->results.tables) table.offsets.assign(part.shape.events + 1, 0);
    for (std::size_t event = task.first; event < task.last; ++event) {
      rows->event_ids.push_back(reader_.info()[event].id);
      part.shape.missing.push_back({reader_.info()[event].id, ""});
    }
  }
  part.values.event_ids = rows->event_ids.data();
  part.values.hit_ids = rows->hit_ids.data();
  for (const Table& wanted : part.schema.tables) {
    const Table* const table = find_named(rows->results.tables, wanted.name);
    for (const Column& column : wanted.columns) {
      const Column* const own = table != nullptr ? find_named(table->columns, column.name) : nullptr;
      if (own == nullptr || own->width != column.width)
        io::refuse("the earlier output has lost /{}/{}; leave out --resume to start anew", wanted.name, column.name);
      if (column.words.empty()) part.values.columns.push_back(own->words.data());
    }
    part.shape.table_rows.push_back(rows->results[wanted.name].rows());
    part.values.offsets.push_back(rows->results[wanted.name].offsets.data());
  }
  return {std::move(part), 0};
}

}  // namespace twintrack::files
