#include "io/events/reader.hpp"

#include <algorithm>

#include "io/base/messages.hpp"
#include "io/events/check.hpp"
#include "io/events/stored_tables.hpp"
#include "io/hdf5/layout.hpp"

namespace twintrack::io {
namespace {

using hdf5::Unwritten;

/// Checks the names and shapes of one group's datasets, and that the required ones were written.
class GroupCheck {
 public:
  GroupCheck(const hdf5::InputFile& file, std::string group, std::uint64_t rows, std::vector<std::string> others)
      : file_(file), group_(std::move(group)), rows_(rows), known_(std::move(others)) {}

  void column(const char* name, IfAbsent if_absent) {
    known_.emplace_back(name);
    const std::string dataset = group_ + "/" + name;
    if (if_absent == IfAbsent::kRefuse || file_.has(dataset)) {
      const Unwritten unwritten = if_absent == IfAbsent::kRefuse ? Unwritten::kRefuse : Unwritten::kZeros;
      file_.open(dataset, unwritten).require_column(rows_, group_ + " by the offsets");
    }
  }
  auto visitor() {
    return [this](const char* name, auto /*member*/, IfAbsent if_absent) { column(name, if_absent); };
  }
  /// Refuses unknown datasets. A misspelt optional column would otherwise silently be replaced by its default.
  void refuse_unknown() const {
    for (const std::string& name : file_.members(group_)) {
      if (std::find(known_.begin(), known_.end(), name) != known_.end()) continue;
      refuse("{}: /{}/{} is not a known dataset; {}", file_.path(), group_, name, suggest(name, known_));
    }
  }

 private:
  const hdf5::InputFile& file_;
  std::string group_;
  std::uint64_t rows_;
  std::vector<std::string> known_;
};

/// A visitor that fills one member of each row from the dataset of its name, if there is one.
template <class Row>
auto member_filler(const hdf5::InputFile& file, const char* group, std::uint64_t first, std::vector<Row>& rows) {
  return [&file, group, first, &rows]<class T>(const char* name, T Row::* member, IfAbsent) {
    const std::string dataset = fmt::format("{}/{}", group, name);
    if (!file.has(dataset)) return;
    std::vector<Stored<T>> values;
    file.open(dataset, Unwritten::kZeros).read(first, rows.size(), values);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].*member = static_cast<T>(values[i]);
  };
}

Description read_description(const hdf5::InputFile& file) {
  require_format(file, kEventsFormat);
  const auto text = file.text(".", "detector");
  if (!text) refuse("{}: the attribute 'detector' is missing; it holds the description's TOML text", file.path());
  if (text->find('=') == std::string::npos) {
    refuse("{}: the attribute 'detector' must hold the description's TOML text, not its name", file.path());
  }
  Description description = parse_description(*text, file.path() + ", attribute 'detector'", tables_stored_in(file));
  if (const auto length = file.number(".", "frame_length")) {
    if (!(*length >= 0 && *length <= kMaxFrameLength)) {
      refuse("{}: the attribute 'frame_length' is {}, outside its range of 0 to {}", file.path(), *length,
             kMaxFrameLength);
    }
    const std::vector<Layer>& layers = description.detector.layers;
    if (*length == 0 &&
        std::any_of(layers.begin(), layers.end(), [](const Layer& layer) { return layer.readout != Readout{}; })) {
      refuse("{}: the attribute 'frame_length' is 0, but a layer has a table 'readout'", file.path());
    }
    description.detector.frame_length = static_cast<float>(*length);
  }
  return description;
}

}  // namespace

EventsReader::EventsReader(const std::string& path)
    : file_(path),
      description_(read_description(file_)),
      contents_{file_.has("hits/particle_id"), !file_.members("particles").empty()},
      hit_offsets_(read_offsets(file_, "hits")) {
  info_.resize(hit_offsets_.size() - 1);
  particle_offsets_ = contents_.particles ? read_offsets(file_, "particles", info_.size())
                                          : std::vector<std::uint64_t>(hit_offsets_.size());
  if (!file_.members("vertices").empty()) vertex_offsets_ = read_offsets(file_, "vertices", info_.size());
  if (!file_.members("left_out_hits").empty()) left_out_offsets_ = read_offsets(file_, "left_out_hits", info_.size());
  GroupCheck events(file_, "events", event_count(), {});
  for_each_event_column(events.visitor());
  events.refuse_unknown();
  for (std::size_t e = 0; e < info_.size(); ++e) {
    info_[e].id = static_cast<std::int64_t>(e);
    info_[e].field = description_.detector.field;
  }
  for_each_event_column(member_filler(file_, "events", 0, info_));
  check_event_info(info_, path);
  for (std::size_t e = 0; e < info_.size(); ++e) {
    const std::uint64_t left_out = left_out_offsets_.empty() ? 0 : left_out_offsets_[e + 1] - left_out_offsets_[e];
    const std::uint64_t hits = std::max(hit_offsets_[e + 1] - hit_offsets_[e], left_out);
    const std::uint64_t vertices = vertex_offsets_.empty() ? 0 : vertex_offsets_[e + 1] - vertex_offsets_[e];
    if (std::max({hits, vertices, particle_offsets_[e + 1] - particle_offsets_[e]}) <= kMaxHitsPerEvent) continue;
    refuse("{}: event {} has more than the limit of {} hits, vertices or particles", path, info_[e].id,
           kMaxHitsPerEvent);
  }
  check_layout();
}

void EventsReader::check_layout() const {
  GroupCheck hits(file_, "hits", hit_count(), {"offsets"});
  for_each_hit_column(hits.visitor());
  hits.column("particle_id", IfAbsent::kDefault);
  hits.column("weight", IfAbsent::kLeaveEmpty);
  if (description_.detector.chamber.exists()) {
    if (file_.has("hits/time") && file_.has("hits/z") && description_.detector.layers.empty()) {
      refuse("{}: a chamber's hits have /hits/z or /hits/time, not both", file_.path());
    }
    if (hit_count() > 0) hits.column("sector", IfAbsent::kRefuse);
  } else if (file_.has("hits/sector") || file_.has("hits/time")) {
    refuse("{}: /hits/sector and /hits/time belong to a chamber, and {} has none", file_.path(),
           description_.detector.name);
  } else if (file_.has("hits/deposit")) {
    refuse("{}: /hits/deposit belongs to a chamber, and {} has none", file_.path(), description_.detector.name);
  }
  if (hit_count() > 0 && file_.has("hits/time")) hits.column("time", IfAbsent::kRefuse);
  if (hit_count() > 0 && (!file_.has("hits/time") || !description_.detector.layers.empty()))
    hits.column("z", IfAbsent::kRefuse);
  hits.refuse_unknown();
  if (!vertex_offsets_.empty()) {
    GroupCheck vertices(file_, "vertices", vertex_offsets_.back(), {"offsets"});
    for_each_vertex_column(vertices.visitor());
    vertices.refuse_unknown();
  }
  if (!left_out_offsets_.empty()) {
    GroupCheck left_out(file_, "left_out_hits", left_out_offsets_.back(), {"offsets"});
    for_each_left_out_column(left_out.visitor());
    left_out.refuse_unknown();
  }
  if (!contents_.particles) return;
  GroupCheck particles(file_, "particles", particle_offsets_.back(), {"offsets"});
  for_each_particle_column(particles.visitor());
  particles.refuse_unknown();
}

void EventsReader::read(Events& events, Truth* truth, std::uint64_t max_hits) {
  read_until(end_of_part(hit_offsets_, next_, max_hits), events, truth);
}

std::size_t EventsReader::position_of(std::int64_t id) const {
  const auto found = std::ranges::find(info_, id, &EventInfo::id);
  if (found == info_.end()) refuse("{} has no event {}", file_.path(), id);
  return found - info_.begin();
}

void EventsReader::read_event(std::size_t position, Events& events, Truth* truth) {
  read_events(position, position + 1, events, truth);
}

void EventsReader::read_events(std::size_t first, std::size_t last, Events& events, Truth* truth) {
  next_ = first;
  read_until(last, events, truth);
}

std::vector<LeftOutHit> EventsReader::read_left_out(std::size_t position, std::span<const std::uint64_t> kept) const {
  if (left_out_offsets_.empty()) return {};
  std::vector<LeftOutHit> hits(left_out_offsets_[position + 1] - left_out_offsets_[position]);
  if (!hits.empty()) for_each_left_out_column(member_filler(file_, "left_out_hits", left_out_offsets_[position], hits));
  check_left_out(hits, kept, info_[position].id, file_.path());
  return hits;
}

std::optional<hdf5::Dataset> EventsReader::open_hit_column(const char* name) const {
  const std::string dataset = fmt::format("hits/{}", name);
  return file_.has(dataset) ? std::optional(file_.open(dataset, Unwritten::kZeros)) : std::nullopt;
}

Events EventsReader::read_headers(std::size_t first, std::size_t last) const {
  Events events;
  events.info.assign(info_.data() + first, info_.data() + last);
  slice_offsets(hit_offsets_, first, last, events.offsets);
  if (vertex_offsets_.empty()) return events;
  const std::uint64_t* const offsets = vertex_offsets_.data() + first;
  std::vector<GivenVertex> rows(offsets[events.size()] - offsets[0]);
  const hdf5::LibraryLock lock;
  for_each_vertex_column(member_filler(file_, "vertices", offsets[0], rows));
  for (std::size_t e = 0; e < events.size(); ++e) {
    events.vertices.emplace_back(rows.data() + (offsets[e] - offsets[0]), rows.data() + (offsets[e + 1] - offsets[0]));
  }
  return events;
}

void EventsReader::count_frames(Events& events, const std::uint32_t* frames) const {
  if (file_.has("events/frame_count")) return;
  for (std::size_t e = 0; e < events.size(); ++e) {
    std::uint32_t last = 0;
    for (std::uint64_t i = events.offsets[e]; frames != nullptr && i < events.offsets[e + 1]; ++i)
      last = std::max(last, frames[i]);
    for (const GivenVertex& vertex : events.vertices_of(e)) last = std::max(last, vertex.frame);
    events.info[e].frame_count = std::min(last, kMaxFrames - 1) + 1;
  }
}

void EventsReader::read_until(std::size_t last, Events& events, Truth* truth) {
  events = read_headers(next_, last);
  for_each_hit_column([&](const char* name, auto member, IfAbsent if_absent) {
    if (const auto dataset = open_hit_column(name)) {
      dataset->read(hit_offsets_[next_], events.hit_count(), events.*member);
    } else if (if_absent != IfAbsent::kLeaveEmpty) {
      (events.*member).resize(events.hit_count());
    }
  });
  count_frames(events, events.frame.data());
  check_hits(events, description_.detector, file_.path());
  if (truth != nullptr) read_truth(events, *truth);
  checksum_.add(events);
  next_ = last;
}

void EventsReader::read_truth(const Events& events, Truth& truth) const {
  truth.hit_particle.assign(events.hit_count(), 0);
  if (contents_.hit_particles) {
    file_.open("hits/particle_id", Unwritten::kZeros).read(hit_offsets_[next_], events.hit_count(), truth.hit_particle);
  }
  truth.hit_weight.clear();
  if (const auto weights = open_hit_column("weight")) {
    weights->read(hit_offsets_[next_], events.hit_count(), truth.hit_weight);
  }
  check_weights(events, truth, file_.path());
  truth.left_out.clear();
  for (std::size_t e = 0; e < events.size(); ++e) {
    truth.left_out.push_back(read_left_out(next_ + e, Batch{events, e, e + 1}.slice(events.hit_id)));
  }
  slice_offsets(particle_offsets_, next_, next_ + events.size(), truth.particle_offsets);
  truth.particles.assign(truth.particle_offsets.back(), {});
  for_each_particle_column(member_filler(file_, "particles", particle_offsets_[next_], truth.particles));
  check_particles(events, truth, file_.path());
}

RunningChecksum checksum_of_file(const std::string& path) {
  constexpr std::uint64_t kHitsAtOnce = 1U << 18U;
  EventsReader reader(path);
  for (Events events; !reader.at_end();) reader.read(events, nullptr, kHitsAtOnce);
  return reader.checksum();
}

}  // namespace twintrack::io
