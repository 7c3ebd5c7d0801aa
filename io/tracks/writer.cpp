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

void TracksWriter::append(const BatchLabel& label, const Results& results) {
  const std::vector<std::int64_t>& ids = label.event_ids;
  file_.append<std::int64_t>("events/id", ids);
  if (!label.omission.empty()) missing_.insert(missing_.end(), ids.begin(), ids.end());
  for (const Table& table : results.tables) {
    if (table.offsets.size() != ids.size() + 1) throw std::logic_error(table.name + " does not cover its batch");
    append_table(table);
  }
  file_.append<std::uint64_t>("track_hits/hit_id", label.hit_ids);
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

void TracksWriter::commit(const Provenance& provenance) {
  file_.set_number<std::uint8_t>(".", "complete", missing_.empty() ? 1 : 0);
  file_.append<std::int64_t>("missing_events", missing_);
  for (const auto& [name, text] : provenance) file_.set_text("provenance", name, text);
  file_.commit();
}

}  // namespace twintrack::io
