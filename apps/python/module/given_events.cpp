#include "apps/python/module/given_events.hpp"

#include <algorithm>

#include "io/events/check.hpp"
#include "io/hdf5/layout.hpp"
#include "runtime/api/events.hpp"
#include "runtime/api/hits.hpp"

namespace twintrack::python {

template <class Row>
auto GivenEvents::filler(const char* table, std::size_t first, std::vector<Row>& rows) const {
  return [this, table, first, &rows]<class T>(const char* name, T Row::* member, io::IfAbsent) {
    const GivenColumn* const column = find(fmt::format("{}/{}", table, name));
    if (column == nullptr) return;
    const auto values = column->converted<io::Stored<T>>(first, first + rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].*member = static_cast<T>(values[i]);
  };
}

GivenEvents::GivenEvents(const Arrays& arrays, const Detector& detector, std::string origin)
    : detector_(detector), origin_(std::move(origin)) {
  for (const auto& [name, array] : arrays) columns_.try_emplace(name, name, array);
  info_.assign(columns_.at("events/id").size(), {.field = detector.field});
  check_rows("events", size());
  io::for_each_event_column(filler("events", 0, info_));
  io::check_event_info(info_, origin_);
  offsets_ = offsets_of("hits");
  particle_offsets_ = offsets_of("particles");
  left_out_offsets_ = offsets_of("left_out_hits");

  const std::vector<std::uint64_t> offsets = offsets_of("vertices");
  std::vector<GivenVertex> all(offsets.back());
  io::for_each_vertex_column(filler("vertices", 0, all));
  vertices_.resize(all.empty() ? 0 : size());
  const bool is_counted = has_frame_counts();
  for (std::size_t e = 0; e < vertices_.size(); ++e) {
    vertices_[e].assign(all.data() + offsets[e], all.data() + offsets[e + 1]);
    if (is_counted) continue;
    for (const GivenVertex& vertex : vertices_[e])
      info_[e].frame_count = std::max(info_[e].frame_count, std::min(vertex.frame, kMaxFrames - 1) + 1);
  }
}

const GivenColumn* GivenEvents::find(const std::string& dataset) const {
  const auto found = columns_.find(dataset);
  return found == columns_.end() ? nullptr : &found->second;
}

std::vector<std::uint64_t> GivenEvents::offsets_of(const std::string& table) const {
  const GivenColumn* const given = find(table + "/offsets");
  auto offsets = given ? given->converted<std::uint64_t>(0, given->size()) : std::vector<std::uint64_t>(size() + 1);
  if (offsets.size() != size() + 1 || offsets[0] != 0 || !std::ranges::is_sorted(offsets)) {
    io::refuse("the offsets of the {} must start at 0, never fall, and have one entry more than the {}", table,
               io::counted(size(), "event"));
  }
  check_rows(table, offsets.back());
  return offsets;
}

void GivenEvents::check_rows(const std::string& table, std::size_t rows) const {
  const std::string prefix = table + "/";
  for (const auto& [name, column] : columns_) {
    if (!name.starts_with(prefix) || name.ends_with("/offsets") || column.size() == rows) continue;
    io::refuse("the column {} has {}, but the events need {}", name, io::counted(column.size(), "value"), rows);
  }
}

std::vector<v1::EventHeader> GivenEvents::headers(std::size_t first, std::size_t last) const {
  return api::public_hits(BatchView{info_, offsets_, vertices_}.part(first, last)).events;
}

bool GivenEvents::are_grouped(std::size_t first, std::size_t last) const {
  const GivenColumn* const event = hit_column("event");
  for (std::size_t e = first; e < last && event != nullptr; ++e) {
    const std::size_t hits = offsets_[e + 1] - offsets_[e];
    if (hits > 1 && !event->are_equal(offsets_[e], offsets_[e] + 1, hits - 1)) return false;
  }
  return true;
}

Events GivenEvents::gather(std::size_t first, std::size_t last) const {
  std::vector<v1::Event> events;
  events.reserve(last - first);
  for (const v1::EventHeader& header : headers(first, last)) {
    const std::size_t e = first + events.size();
    v1::Event& event = events.emplace_back(v1::Event{.id = header.id,
                                                     .field = header.field,
                                                     .beam_x = header.beam_x,
                                                     .beam_y = header.beam_y,
                                                     .vertices = header.vertices});
    if (has_frame_counts()) event.frame_count = header.frame_count;
    const auto fill = [&]<class T>(const char* name, std::vector<T>& values) {
      if (const GivenColumn* const column = hit_column(name))
        values = column->converted<T>(offsets_[e], offsets_[e + 1]);
    };
    fill("hit_id", event.hit_id);
    for_each_column(fill, event);
  }
  return api::gather_events(events, detector_, origin_);
}

Truth GivenEvents::truth(std::size_t first, const Events& gathered) const {
  const std::size_t last = first + gathered.size();
  const GivenColumn* const id_column = hit_column("hit_id");
  const auto ids = id_column ? id_column->converted<std::uint64_t>(offsets_[first], offsets_[last]) : gathered.hit_id;
  const auto fill_by_id = [&]<class T>(const char* name, std::vector<T>& values) {
    const GivenColumn* const column = hit_column(name);
    if (column == nullptr) return;
    const std::vector<T> given = column->converted<T>(offsets_[first], offsets_[last]);
    values.resize(given.size());
    for (std::size_t e = 0; e < gathered.size(); ++e) {
      const auto sorted = Batch{gathered, e, e + 1}.slice(gathered.hit_id);
      for (std::size_t i = gathered.offsets[e]; i < gathered.offsets[e + 1]; ++i)
        values[gathered.offsets[e] + (std::ranges::lower_bound(sorted, ids[i]) - sorted.begin())] = given[i];
    }
  };
  Truth truth;
  fill_by_id("particle_id", truth.hit_particle);
  fill_by_id("weight", truth.hit_weight);

  io::slice_offsets(particle_offsets_, first, last, truth.particle_offsets);
  truth.particles.resize(truth.particle_offsets.back());
  io::for_each_particle_column(filler("particles", particle_offsets_[first], truth.particles));
  truth.left_out.resize(gathered.size());
  for (std::size_t e = first; e < last; ++e) {
    std::vector<LeftOutHit>& hits = truth.left_out[e - first];
    hits.resize(left_out_offsets_[e + 1] - left_out_offsets_[e]);
    if (!hits.empty()) io::for_each_left_out_column(filler("left_out_hits", left_out_offsets_[e], hits));
  }
  return truth;
}

std::vector<std::int64_t> guess_run_starts(const GivenColumn& column) {
  std::vector<std::int64_t> starts;
  for (std::size_t start = 0; start < column.size();) {
    starts.push_back(static_cast<std::int64_t>(start));
    const auto is_within = [&](std::size_t row) { return row < column.size() && column.are_equal(start, row); };
    std::size_t step = 1, last = start;
    for (; is_within(last + step); step *= 2) last += step;
    while ((step /= 2) > 0) last += is_within(last + step) ? step : 0;
    start = last + 1;
  }
  return starts;
}

}  // namespace twintrack::python
