#include "runtime/api/events.hpp"

#include <algorithm>
#include <numeric>

#include "io/base/messages.hpp"
#include "io/events/check.hpp"
#include "io/events/pad_planes.hpp"
#include "runtime/api/hits.hpp"

namespace twintrack::api {
namespace {

/// Calls `visit(name, the public member, the internal member)` for each hit column.
template <class Visit>
void for_each_column_pair(const Visit& visit) {
  visit("hit_id", &v1::Event::hit_id, &Events::hit_id);
  visit("x", &v1::Event::x, &Events::x);
  visit("y", &v1::Event::y, &Events::y);
  visit("z", &v1::Event::z, &Events::z);
  visit("layer", &v1::Event::layer, &Events::layer);
  visit("frame", &v1::Event::frame, &Events::frame);
  visit("width", &v1::Event::width, &Events::width);
  visit("sector", &v1::Event::sector, &Events::sector);
  visit("time", &v1::Event::time, &Events::time);
  visit("alpha", &v1::Event::alpha, &Events::alpha);
  visit("sigma_u", &v1::Event::sigma_u, &Events::sigma_u);
  visit("sigma_v", &v1::Event::sigma_v, &Events::sigma_v);
  visit("deposit", &v1::Event::deposit, &Events::deposit);
}

/// Appends one event to a set.
class EventAppender {
 public:
  EventAppender(const v1::Event& event, const Detector& detector, std::string_view origin, Events& events)
      : event_(event),
        detector_(detector),
        origin_(origin),
        events_(events),
        id_(event.id.value_or(static_cast<std::int64_t>(events.size()))),
        first_(events.hit_count()),
        last_(first_ + event.x.size()) {}

  void append() {
    check_shape();
    copy_columns();
    check_columns_agree();
    locate_hits();
    events_.vertices.push_back(converted_vertices<GivenVertex>(event_.vertices));
    events_.info.push_back({id_, event_.field.value_or(detector_.field), event_.beam_x, event_.beam_y, frame_count()});
    events_.offsets.push_back(last_);
  }

 private:
  [[noreturn]] void reject(const std::string& cause) const { io::refuse("{}: event {}: {}", origin_, id_, cause); }

  void check_shape() const {
    const std::size_t hits = event_.x.size();
    if (std::max(hits, event_.vertices.size()) > kMaxHitsPerEvent) {
      reject(fmt::format("it has more than the limit of {} hits or vertices", kMaxHitsPerEvent));
    }
    const bool continuous = !event_.time.empty();
    if (const std::string fault = fault_of_chamber_columns(event_, detector_); !fault.empty()) reject(fault);
    if (continuous && event_.sector.empty()) {
      reject("without z, only the sector tells on which side of the electrode a cluster lies");
    }
    for_each_column_pair([&](std::string_view name, auto given, auto /*stored*/) {
      const std::size_t size = (event_.*given).size();
      const bool required = name == "y" || (name == "z" && (!continuous || !detector_.layers.empty()));
      if (size == hits || (size == 0 && !required)) return;
      reject(fmt::format("{} has {}, but x has {}", name, io::counted(size, "value"), hits));
    });
  }

  /// Returns the positions of the hits in order of their IDs, or nothing if they are already in that order.
  std::vector<std::uint32_t> order_by_id() const {
    const std::vector<std::uint64_t>& ids = event_.hit_id;
    if (std::adjacent_find(ids.begin(), ids.end(), std::greater_equal()) == ids.end()) return {};
    std::vector<std::uint32_t> order(ids.size());
    std::iota(order.begin(), order.end(), 0);
    const auto id_at = [&](std::uint32_t position) { return ids[position]; };
    std::ranges::sort(order, {}, [&](std::uint32_t position) { return std::pair(ids[position], position); });
    if (const auto twin = std::ranges::adjacent_find(order, {}, id_at); twin != order.end()) {
      reject(fmt::format("hit_id {} is repeated, at the positions {} and {}", ids[twin[0]], twin[0], twin[1]));
    }
    return order;
  }

  void copy_columns() {
    const std::vector<std::uint32_t> order = order_by_id();
    // Deposits may be given for only some events, and the others get zeros. A program that is written for release 0.1.0
    // sets none, but may mix its own events with those of a file that has them.
    if (!event_.deposit.empty()) events_.deposit.resize(first_);
    for_each_column_pair([&](std::string_view /*name*/, auto given, auto stored) {
      const auto& from = event_.*given;
      auto& to = events_.*stored;
      if (order.empty() || from.empty()) {
        to.insert(to.end(), from.begin(), from.end());
      } else {
        for (const std::uint32_t position : order) to.push_back(from[position]);
      }
    });
    for (std::uint64_t id = 0; events_.hit_id.size() < last_; ++id) events_.hit_id.push_back(id);
    events_.frame.resize(last_);
    if (!events_.deposit.empty()) events_.deposit.resize(last_);
  }

  /// Requires each column in all events or in none. Layers and sectors are exempt, as missing ones are filled in.
  void check_columns_agree() const {
    for_each_column_pair([&](std::string_view name, auto given, auto stored) {
      const std::size_t size = (events_.*stored).size();
      if (size == 0 || size == last_ || name == "layer" || name == "sector") return;
      reject(fmt::format("it has {} column '{}', unlike the events before it", (event_.*given).empty() ? "no" : "a",
                         name));
    });
  }

  /// Adds the layers and sectors that were not given, as `import` finds them.
  void locate_hits() {
    const auto planes =
        detector_.chamber.exists() ? std::make_optional<io::PadPlanes>(detector_.chamber) : std::nullopt;
    if (!event_.layer.empty() && (!planes || !event_.sector.empty())) return;
    for (std::size_t i = first_; i < last_; ++i) {
      const float x = events_.x[i], y = events_.y[i], z = event_.z.empty() ? 0 : events_.z[i];
      const std::size_t silicon = detector_.layers.size();
      if (event_.layer.empty() ? !io::is_cluster_at(detector_, x, y) : events_.layer[i] < silicon) {
        if (event_.layer.empty()) events_.layer.push_back(layer_at(events_.hit_id[i], x, y, z));
        if (planes && event_.sector.empty()) events_.sector.push_back(0);
        continue;
      }
      if (event_.sector.empty()) events_.sector.push_back(planes->sector_at(x, y, z));
      if (!event_.layer.empty()) continue;
      const bool known = events_.sector[i] < 2 * detector_.chamber.sectors;  // otherwise check_hits refuses it
      events_.layer.push_back(silicon + (known ? planes->nearest_row(events_.sector[i], x, y) : 0));
    }
  }

  std::uint16_t layer_at(std::uint64_t hit_id, float x, float y, float z) const {
    if (const auto layer = io::layer_around(detector_, x, y, z)) return *layer;
    io::refuse("{}: event {}, hit_id {}: r = {:g} mm, z = {:g} mm lies in no layer of {}", origin_, id_, hit_id,
               std::hypot(x, y), z, detector_.name);
  }

  std::uint32_t frame_count() const {
    if (event_.frame_count) return *event_.frame_count;
    std::uint32_t last = event_.frame.empty() ? 0 : std::ranges::max(event_.frame);
    for (const v1::GivenVertex& vertex : event_.vertices) last = std::max(last, vertex.frame);
    return std::min(last, kMaxFrames - 1) + 1;
  }

  const v1::Event& event_;
  const Detector& detector_;
  std::string_view origin_;
  Events& events_;
  std::int64_t id_;
  std::size_t first_, last_;  ///< the range of the event's hits in the set
};

}  // namespace

Events gather_events(std::span<const v1::Event> events, const Detector& detector, std::string_view origin) {
  Events gathered;
  for_each_column_pair([&](std::string_view /*name*/, auto given, auto stored) {
    std::size_t size = 0;
    for (const v1::Event& event : events) size += (event.*given).size();
    (gathered.*stored).reserve(size);
  });
  for (const v1::Event& event : events) EventAppender(event, detector, origin, gathered).append();
  io::check_event_info(gathered.info, origin);
  io::check_hits(gathered, detector, origin);
  return gathered;
}

v1::Event public_event(Events events) {
  const EventInfo& info = events.info.at(0);
  v1::Event event{.id = info.id,
                  .field = info.field,
                  .beam_x = info.beam_x,
                  .beam_y = info.beam_y,
                  .frame_count = info.frame_count};
  for_each_column_pair(
      [&](std::string_view /*name*/, auto given, auto stored) { (event.*given).swap(events.*stored); });
  event.vertices = converted_vertices<v1::GivenVertex>(events.vertices_of(0));
  return event;
}

}  // namespace twintrack::api
