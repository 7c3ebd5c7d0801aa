#include "io/tracks/writer.hpp"

#include <algorithm>

#include "io/hdf5/chunk_index.hpp"
#include "io/hdf5/layout.hpp"

namespace twintrack::io {
namespace {

using Sums = std::vector<hdf5::StretchSums>;

NumberType stored_type(ValueType type) {
  if (type == ValueType::kFloat32) return NumberType::of<float>();
  return type == ValueType::kInt32 ? NumberType::of<std::int32_t>() : NumberType::of<std::uint32_t>();
}

}  // namespace

void PlacedPart::write(const RandomFile& file, const PartValues& values) const {
  Sums sums;
  const auto put = [&](const void* rows) {
    sums.push_back(stretches_.at(sums.size()).write(file, static_cast<const std::byte*>(rows)));
  };
  put(values.event_ids);
  auto column = values.columns.begin();
  for (std::size_t t = 0; t < rows_before_.size(); ++t) {
    const std::uint32_t* const own = values.offsets.at(t);
    std::vector<std::uint64_t> offsets(own + (is_first_ ? 0 : 1), own + shape_.events + 1);
    for (std::uint64_t& offset : offsets) offset += rows_before_[t];
    put(offsets.data());
    for (std::size_t c = 0; c < column_counts_[t]; ++c) put(*column++);
  }
  if (sums.size() < stretches_.size()) put(values.hit_ids);
  file.write_record(record_address_, pack(shape_, sums));
}

TracksLayout::TracksLayout(TracksSchema schema, std::uint64_t address)
    : schema_(std::move(schema)), table_rows_(schema_.tables.size()), end_(address) {
  const auto add = [&](const std::string& name, NumberType type, std::size_t width = 1) {
    datasets_.emplace_back(name, type, width, schema_.chunk_bytes);
  };
  add("events/id", NumberType::of<std::int64_t>());
  for (const Table& table : schema_.tables) {
    add(table.name + "/offsets", NumberType::of<std::uint64_t>());
    for (const Column& column : table.columns) {
      if (column.words.empty()) add(table.name + "/" + column.name, stored_type(column.type), column.width);
    }
  }
  if (schema_.has_hit_ids) add("track_hits/hit_id", NumberType::of<std::uint64_t>());
}

PlacedPart TracksLayout::plan(const PartShape& shape) const {
  PlacedPart part;
  part.shape_ = shape;
  part.is_first_ = parts_ == 0;
  part.record_address_ = end_;
  part.rows_before_ = table_rows_;
  std::uint64_t end = end_ + RandomFile::kRecordHeadBytes + pack(shape, Sums(datasets_.size())).size();
  const auto add = [&](std::uint64_t rows) {
    end = part.stretches_.emplace_back(datasets_[part.stretches_.size()].next(rows, end)).end();
  };
  add(shape.events);
  std::uint64_t hit_rows = 0;
  for (std::size_t t = 0; t < schema_.tables.size(); ++t) {
    const Table& table = schema_.tables[t];
    add(shape.events + (part.is_first_ ? 1 : 0));
    part.column_counts_.push_back(
        std::ranges::count_if(table.columns, [](const Column& column) { return column.words.empty(); }));
    for (std::size_t c = 0; c < part.column_counts_.back(); ++c) add(shape.table_rows.at(t));
    if (table.name == "track_hits") hit_rows = shape.table_rows.at(t);
  }
  if (schema_.has_hit_ids) add(hit_rows);
  return part;
}

void TracksLayout::take(const PlacedPart& part, std::span<const hdf5::StretchSums> sums) {
  for (std::size_t d = 0; d < datasets_.size(); ++d) datasets_[d].append(part.stretches_[d], sums[d]);
  for (std::size_t t = 0; t < table_rows_.size(); ++t) table_rows_[t] += part.shape_.table_rows[t];
  for (const PartShape::MissingEvent& event : part.shape_.missing) missing_.push_back(event.id);
  ++parts_;
  events_ += part.shape_.events;
  end_ = part.stretches_.back().end();
}

PlacedPart TracksLayout::place(const PartShape& shape) {
  PlacedPart part = plan(shape);
  take(part, Sums(datasets_.size()));
  return part;
}

std::optional<PartShape> TracksLayout::recover(const RandomFile& file, bool verify) {
  const std::optional<Bytes> record = file.read_record(end_);
  if (!record) return std::nullopt;
  PartShape shape;
  Sums sums;
  Unpacker{*record}(shape, sums);
  const PlacedPart part = plan(shape);
  if (sums.size() != datasets_.size()) return std::nullopt;
  for (std::size_t d = 0; d < sums.size() && verify; ++d) {
    if (!part.stretches_[d].is_intact(file, sums[d])) return std::nullopt;
  }
  take(part, sums);
  return shape;
}

std::uint64_t TracksLayout::rows_of(std::string_view table) const {
  return table_rows_[&require_named(schema_.tables, table) - schema_.tables.data()];
}

void TracksLayout::finish(const RandomFile& file, std::string_view method, const Provenance& provenance) const {
  hdf5::ChunkIndex index(file, end_);
  for (const hdf5::ChunkedDataset& dataset : datasets_) {
    dataset.seal(file);
    index.add(dataset);
  }
  hdf5::WritableFile& root = index.file();
  for (const Table& table : schema_.tables) {
    for (const Column& column : table.columns) {
      if (column.words.empty()) continue;
      root.create_constant(table.name + "/" + column.name, stored_type(column.type), rows_of(table.name),
                           column.words.data());
    }
  }
  write_format(root, kTracksFormat);
  root.set_text(".", "method", std::string(method));
  root.set_number<std::uint8_t>(".", "complete", missing_.empty() ? 1 : 0);
  if (!schema_.has_hit_ids) root.set_number<std::uint8_t>(".", "lean", 1);
  root.append<std::int64_t>("missing_events", missing_);
  for (const auto& [name, text] : provenance) root.set_text("provenance", name, text);
  index.close();
}

}  // namespace twintrack::io
