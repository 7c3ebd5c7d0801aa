#include "io/events/writer.hpp"

#include "io/base/messages.hpp"
#include "io/events/check.hpp"
#include "io/events/stored_tables.hpp"
#include "io/hdf5/layout.hpp"

namespace twintrack::io {
namespace {

/// A visitor that appends one member of each row to the dataset of its name.
template <class Row>
auto member_appender(hdf5::OutputFile& file, const char* group, std::span<const Row> rows) {
  return [&file, group, rows]<class T>(const char* name, T Row::* member, IfAbsent) {
    std::vector<Stored<T>> values;
    values.reserve(rows.size());
    for (const Row& row : rows) values.push_back(row.*member);
    file.append<Stored<T>>(fmt::format("{}/{}", group, name), values);
  };
}

}  // namespace

EventsWriter::EventsWriter(const std::string& path, const Description& description, TruthContents contents)
    : path_(path), detector_(description.detector), contents_(contents), file_(path) {
  write_format(file_, kEventsFormat);
  file_.set_text(".", "detector", description.text);
  file_.set_number(".", "frame_length", detector_.frame_length);
  for (const auto& table : description.tables) store_table(file_, *table);
  append_columns(Batch{Events{}, 0, 0}, {});  // a file without events still has every dataset
}

void EventsWriter::append(const Events& events, const Truth& truth) {
  check_event_info(events.info, path_);
  check_hits(events, detector_, path_);
  if (contents_.particles) check_particles(events, truth, path_);
  check_weights(events, truth, path_);
  for (std::size_t e = 0; e < events.size(); ++e) {
    const Batch event{events, e, e + 1};
    append_columns(event, truth);
    const std::span<const LeftOutHit> left_out = truth.left_out_of(e);
    check_left_out(left_out, event.slice(events.hit_id), events.info[e].id, path_);
    if (!left_out.empty()) for_each_left_out_column(member_appender(file_, "left_out_hits", left_out));
    left_out_offsets_.push_back(left_out_offsets_.back() + left_out.size());
    vertices_.insert(vertices_.end(), events.vertices_of(e).begin(), events.vertices_of(e).end());
    vertex_offsets_.push_back(vertices_.size());
  }
  info_.insert(info_.end(), events.info.begin(), events.info.end());
}

void EventsWriter::append_columns(const Batch& batch, const Truth& truth) {
  for_each_hit_column([&](const char* name, auto member, IfAbsent if_absent) {
    const auto& column = batch.events.*member;
    if (if_absent != IfAbsent::kLeaveEmpty || !column.empty()) {
      file_.append(fmt::format("hits/{}", name), batch.slice(column));
    }
  });
  file_.append_one("hits/offsets", hits_ += batch.hit_count());
  if (contents_.hit_particles) file_.append("hits/particle_id", batch.slice(truth.hit_particle));
  if (!truth.hit_weight.empty()) file_.append("hits/weight", batch.slice(truth.hit_weight));
  if (!contents_.particles) return;
  const std::uint64_t first = truth.particle_offsets[batch.first];
  const auto particles = std::span(truth.particles).subspan(first, truth.particle_offsets[batch.last] - first);
  for_each_particle_column(member_appender(file_, "particles", particles));
  file_.append_one("particles/offsets", particles_ += particles.size());
}

void EventsWriter::commit() {
  check_event_info(info_, path_);
  for_each_event_column(member_appender<EventInfo>(file_, "events", info_));
  if (!vertices_.empty()) {
    for_each_vertex_column(member_appender<GivenVertex>(file_, "vertices", vertices_));
    file_.append<std::uint64_t>("vertices/offsets", vertex_offsets_);
  }
  if (left_out_offsets_.back() > 0) file_.append<std::uint64_t>("left_out_hits/offsets", left_out_offsets_);
  file_.commit();
}

}  // namespace twintrack::io
