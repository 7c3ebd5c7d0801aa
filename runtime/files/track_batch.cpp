#include "runtime/files/track_batch.hpp"

#include <algorithm>
#include <map>

#include "io/base/messages.hpp"
#include "shared/core/stopwatch.hpp"
#include "shared/finding/triplets/settings.hpp"

namespace twintrack::files {
namespace {

std::string describe_missing(const v1::EventHeader& event, const v1::Fault& fault) {
  const std::string cause = fault.kind == v1::Fault::Kind::kWork
                                ? "is left out: " + fault.cause
                                : fmt::format(
                                      "does not fit in memory: it needs at least {}, which is over --memory-limit or "
                                      "what the device has free",
                                      io::describe_bytes(fault.needs_bytes));
  return fmt::format("event {} ({}) {}", event.id, io::counted(event.hit_count, "hit"), cause);
}

/// Returns the value of a column that is constant in a lean file of triplet seeds, and so need not be stored. Returns
/// nothing for any other column.
std::vector<std::uint32_t> constant_of(const v1::ColumnInfo& column, const BatchTask& task, bool has_vertices) {
  static const std::map<std::string, std::uint32_t> kOfSeeds{{"hit_count", 3}, {"frame", 0}, {"vertex", kNone}};
  if (!task.lean || task.method != triplets::Settings::kMethod || column.table != "tracks" ||
      !kOfSeeds.contains(column.name) || (has_vertices && column.name == "vertex"))
    return {};
  const auto* const values = static_cast<const std::uint32_t*>(column.data);
  const std::uint32_t constant = kOfSeeds.at(column.name);
  if (!std::all_of(values, values + column.rows, [&](std::uint32_t value) { return value == constant; })) {
    throw std::logic_error("the seeds differ in " + column.name);
  }
  return {constant};
}

/// Fills `hit_ids` with the user's hit ID for each row of "track_hits".
void look_up_hit_ids(const SourceBatch& batch, const v1::Tables& tables, std::uint64_t* hit_ids) {
  const auto offsets = tables.offsets("track_hits"), hit_index = tables.column<std::uint32_t>("track_hits/hit_index");
  const std::uint64_t* own = batch.hit_ids.data();
  for (std::size_t e = 0; e < tables.size(); ++e) {
    const std::size_t hits = batch.hits.events[e].hit_count;
    for (std::size_t row = offsets[e]; row < offsets[e + 1]; ++row) {
      if (hit_index[row] >= hits) throw std::logic_error("a track has a hit outside its event");
      hit_ids[row] = own[hit_index[row]];
    }
    own += hits;
  }
}

}  // namespace

TrackedPart track_batch(const BatchTask& task, const io::EventsReader& reader, const FileSource& source,
                        v1::ColumnTracker& tracker) {
  const Stopwatch reading;
  const SourceBatch batch = source.read(task.first, task.last, {&tracker, task.device, !task.lean});
  TrackedPart tracked{{}, reading.seconds()};
  const v1::Tables tables = tracker.submit(batch.hits).get();

  FinishedPart& part = tracked.part;
  part.owners.emplace_back(tables);
  part.shape = {.events = tables.size(), .input_checksum = batch.checksum};
  for (const v1::Fault& fault : tables.faults()) {
    const v1::EventHeader& event = batch.hits.events[fault.event];
    if (fault.kind == v1::Fault::Kind::kBadInput) {
      const std::uint64_t first_hit = reader.hit_offsets()[task.first + fault.event];
      io::refuse("{}: event {}{}: {}", reader.path(), event.id,
                 fault.hit ? fmt::format(", hit_id {}", source.hit_id(first_hit + *fault.hit)) : "", fault.cause);
    }
    part.shape.missing.push_back({event.id, describe_missing(event, fault)});
  }

  part.schema = {{}, !task.lean, io::chunk_bytes_for(reader.hit_count() + reader.event_count())};
  std::vector<Table>& known = part.schema.tables;
  const bool has_vertices =
      std::ranges::any_of(tables.columns(), [](const v1::ColumnInfo& column) { return column.table == "vertices"; });
  for (const v1::ColumnInfo& column : tables.columns()) {
    if (known.empty() || known.back().name != column.table) {
      known.push_back({column.table, {}, {}});
      part.shape.table_rows.push_back(column.rows);
      part.values.offsets.push_back(tables.offsets(column.table).data());
    }
    known.back().columns.push_back({column.name, static_cast<ValueType>(column.type),
                                    static_cast<std::uint32_t>(column.width), constant_of(column, task, has_vertices)});
    if (known.back().columns.back().words.empty()) part.values.columns.push_back(column.data);
  }

  const std::span<std::int64_t> event_ids = source.lend<std::int64_t>(tables.size(), part.owners);
  std::ranges::transform(batch.hits.events, event_ids.begin(), &v1::EventHeader::id);
  part.values.event_ids = event_ids.data();
  if (task.lean) return tracked;
  const std::span<std::uint64_t> hit_ids =
      source.lend<std::uint64_t>(tables.offsets("track_hits")[tables.size()], part.owners);
  look_up_hit_ids(batch, tables, hit_ids.data());
  part.values.hit_ids = hit_ids.data();
  return tracked;
}

}  // namespace twintrack::files
