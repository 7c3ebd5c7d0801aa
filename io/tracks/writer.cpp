#include "io/tracks/writer.hpp"

#include "io/hdf5/layout.hpp"

namespace twintrack::io {
namespace {

NumberType stored_type(ValueType type) {
  if (type == ValueType::kFloat32) return NumberType::of<float>();
  return type == ValueType::kInt32 ? NumberType::of<std::int32_t>() : NumberType::of<std::uint32_t>();
}

}  // namespace

TracksWriter::TracksWriter(const std::string& path, std::string_view method) : file_(path) {
  write_format(file_, kTracksFormat);
  file_.set_text(".", "method", std::string(method));
  file_.append<std::int64_t>("events/id", {});
}

void TracksWriter::append(const Batch& batch, const Results& results, bool missing) {
  for (const EventInfo& event : batch.info()) {
    file_.append_one("events/id", event.id);
    if (missing) missing_.push_back(event.id);
  }
  for (const Table& table : results.tables) {
    if (table.offsets.size() != batch.size() + 1) throw std::logic_error(table.name + " does not cover its batch");
    append_table(table);
  }
  append_hit_ids(batch, results["track_hits"]);
}

void TracksWriter::append_table(const Table& table) {
  const auto [written, is_new] = rows_.try_emplace(table.name, 0);
  std::vector<std::uint64_t> offsets(table.offsets.begin() + (is_new ? 0 : 1), table.offsets.end());
  for (std::uint64_t& offset : offsets) offset += written->second;
  file_.append<std::uint64_t>(table.name + "/offsets", offsets);
  written->second += table.rows();
  for (const Column& column : table.columns) {
    const std::string name = table.name + "/" + column.name;
    if (column.words.size() != table.rows() * column.width) throw std::logic_error(name + " does not fill its table");
    file_.append(name, stored_type(column.type), column.width, std::as_bytes(std::span(column.words)));
  }
}

void TracksWriter::append_hit_ids(const Batch& batch, const Table& track_hits) {
  const std::vector<std::uint32_t>& hit_index = track_hits["hit_index"].words;
  std::vector<std::uint64_t> ids(hit_index.size());
  for (std::size_t e = 0; e < batch.size(); ++e) {
    const auto event_ids = Batch{batch.events, batch.first + e, batch.first + e + 1}.slice(batch.events.hit_id);
    for (std::size_t row = track_hits.offsets[e]; row < track_hits.offsets[e + 1]; ++row) {
      if (hit_index[row] >= event_ids.size()) throw std::logic_error("a track has a hit outside its event");
      ids[row] = event_ids[hit_index[row]];
    }
  }
  file_.append<std::uint64_t>("track_hits/hit_id", ids);
}

void TracksWriter::commit(const Provenance& provenance) {
  file_.set_number<std::uint8_t>(".", "complete", missing_.empty() ? 1 : 0);
  file_.append<std::int64_t>("missing_events", missing_);
  for (const auto& [name, text] : provenance) file_.set_text("provenance", name, text);
  file_.commit();
}

}  // namespace twintrack::io
