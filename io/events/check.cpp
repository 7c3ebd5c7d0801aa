#include "io/events/check.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "io/base/messages.hpp"
#include "io/config/description.hpp"
#include "io/events/columns.hpp"
#include "io/events/pad_planes.hpp"

namespace twintrack::io {
namespace {

/// Sorts `ids`, and returns one that occurs twice, or null.
template <class T>
const T* find_repeated(std::vector<T>& ids) {
  std::sort(ids.begin(), ids.end());
  const auto repeated = std::adjacent_find(ids.begin(), ids.end());
  return repeated == ids.end() ? nullptr : &*repeated;
}

std::string describe_sensor(const HitColumns& hits, std::size_t i, bool is_disc) {
  for (const auto& [name, column] : {std::pair("sigma_u", hits.sigma_u), std::pair("sigma_v", hits.sigma_v)}) {
    if (column == nullptr || is_valid_sigma(column[i])) continue;
    return fmt::format("{} is {} mm, but must be {} to {}, or 0 for the layer's", name, column[i], kLeastSigma,
                       kMostSigma);
  }
  if (hits.alpha == nullptr || is_disc || is_valid_alpha(hits.alpha[i], hits.x[i], hits.y[i])) return {};
  return fmt::format(
      "alpha is {:g}, but must be the azimuth of the sensor's normal in radians, which is near {:.2f} here",
      hits.alpha[i], std::atan2(hits.y[i], hits.x[i]));
}

std::string describe_position(const HitColumns& hits, std::size_t i, const Detector& detector) {
  const float z = hits.z != nullptr ? hits.z[i] : 0;
  if (hits.layer[i] >= detector.layers.size()) {
    const std::size_t row = hits.layer[i] - detector.layers.size();
    const PadPlanes::Local local = PadPlanes(detector.chamber).local(hits.sector[i], hits.x[i], hits.y[i]);
    return fmt::format(
        "local x = {:g} mm, y = {:g} mm, z = {:g} mm lies outside row {} of sector {}, which is at x = {} mm", local.x,
        local.y, z, row, hits.sector[i], detector.chamber.rows[row].x);
  }
  const Layer& layer = detector.layers[hits.layer[i]];
  return fmt::format("r = {:g} mm, z = {:g} mm lies outside layer {}, which spans r = {} to {} mm and z = {} to {} mm",
                     std::hypot(hits.x[i], hits.y[i]), z, hits.layer[i], layer.min_radius, layer.max_radius,
                     layer.z - layer.half_length, layer.z + layer.half_length);
}

std::string describe(HitFault fault, const BatchView& event, std::size_t i, const Detector& detector) {
  const HitColumns& hits = event.hits;
  const Chamber& chamber = detector.chamber;
  switch (fault) {
    case HitFault::kFrame:
      return fmt::format("frame is {}, but the event has {}", hits.frame[i],
                         counted(event.info[0].frame_count, "frame"));
    case HitFault::kSector:
      if (hits.layer[i] < detector.layers.size()) {
        return fmt::format("sector is {}, but must be 0 on the silicon layer {}", hits.sector[i], hits.layer[i]);
      }
      return fmt::format("sector is {}, but the chamber has sectors 0 to {}", hits.sector[i], 2 * chamber.sectors - 1);
    case HitFault::kLayer:
      if (const std::size_t layers = detector.layers.size(); layers > 0 && chamber.exists()) {
        return fmt::format("layer is {}, but the silicon layers are 0 to {}, and the chamber's rows follow up to {}",
                           hits.layer[i], layers - 1, layers + chamber.rows.size() - 1);
      }
      return chamber.exists()
                 ? fmt::format("layer is {}, but the chamber has rows 0 to {}", hits.layer[i], chamber.rows.size() - 1)
                 : fmt::format("layer is {}, but the detector has layers 0 to {}", hits.layer[i],
                               detector.layers.size() - 1);
    case HitFault::kTime:
      return fmt::format("time is {}, more than {:g} ns from the event's start", hits.time[i], kMaxClusterTime);
    case HitFault::kZAndTime:
      return hits.layer[i] < detector.layers.size()
                 ? fmt::format("time is {}, but must be 0 on the silicon layer {}, whose hits have a frame",
                               hits.time[i], hits.layer[i])
                 : fmt::format("z is {}, but must be 0 for a cluster that has a time", hits.z[i]);
    case HitFault::kWidth:
      return fmt::format("width is {}, outside its range of 0 to {}", hits.width[i], kMaxLength);
    case HitFault::kDeposit:
      return fmt::format("deposit is {}, outside its range of 0 to {:g}", hits.deposit[i], kMaxDeposit);
    case HitFault::kPosition:
      return describe_position(hits, i, detector);
    case HitFault::kSensor:
      return describe_sensor(hits, i, false);
    case HitFault::kSound:
    case HitFault::kNotFinite:
      break;
  }
  std::string text;
  for_each_column(
      [&](const char* name, const auto* column) {
        if (!text.empty() || column == nullptr || std::isfinite(column[i])) return;
        text = fmt::format("{} is {}, not a finite number", name, column[i]);
      },
      hits);
  return text;
}

std::string fault_of_info(const EventInfo& event) {
  const std::array<std::tuple<const char*, double, double, double>, 4> ranges{
      {{"field", event.field, -kMaxField, kMaxField},
       {"beam_x", event.beam_x, -kMaxBeamOffset, kMaxBeamOffset},
       {"beam_y", event.beam_y, -kMaxBeamOffset, kMaxBeamOffset},
       {"frame_count", event.frame_count, 1, kMaxFrames}}};
  for (const auto& [name, value, low, high] : ranges) {
    if (!(value >= low && value <= high))
      return fmt::format("{} is {}, outside its range of {} to {}", name, value, low, high);
  }
  return {};
}

}  // namespace

std::optional<std::uint16_t> layer_around(const Detector& detector, double x, double y, double z) {
  const auto layer = std::ranges::find_if(detector.layers, [&](const Layer& other) { return lies_in(other, x, y, z); });
  if (layer == detector.layers.end()) return std::nullopt;
  return static_cast<std::uint16_t>(layer - detector.layers.begin());
}

std::optional<BadHit> find_bad_hit(const BatchView& event, const HitLimits& limits, const Detector& detector) {
  const HitColumns hits = event.hits;
  const Index frames = event.info[0].frame_count;
  for (std::size_t i = 0, count = event.hit_count(); i < count; ++i) {
    const HitFault fault = limits.fault_of(hits, i, frames);
    if (fault != HitFault::kSound) return BadHit{i, describe(fault, event, i, detector)};
  }
  return std::nullopt;
}

std::string fault_of_event(const EventInfo& info, std::span<const GivenVertex> vertices, const Detector& detector) {
  std::string fault = fault_of_info(info);
  for (const GivenVertex& vertex : vertices) {
    if (!fault.empty()) break;
    fault = vertex.frame >= info.frame_count
                ? fmt::format("a vertex is in frame {} of {}", vertex.frame, info.frame_count)
                : fault_of_vertex(vertex, detector);
  }
  return fault;
}

std::string fault_of_sensor(const Events& events, std::uint64_t hit, const Layer& layer) {
  return describe_sensor(view_of(events).hits, hit, layer.is_disc());
}

std::string fault_of_vertex(const GivenVertex& vertex, const Detector& detector) {
  for (const float sigma : {vertex.sigma_x, vertex.sigma_y, vertex.sigma_z}) {
    if (!(sigma >= 0 && sigma <= kMostSigma))
      return fmt::format("a vertex's error is {} mm, but must be 0 to {}", sigma, kMostSigma);
  }
  float clear = kMaxBeamOffset;
  for (const Layer& layer : detector.layers) clear = std::min(clear, layer.min_radius / 2);
  const double radius = std::hypot(vertex.x, vertex.y);
  if (radius <= clear && std::abs(vertex.z) <= kMaxLength) return {};
  return fmt::format("a vertex is at r = {:g} mm, z = {:g} mm, but must be within r = {} mm and |z| = {} mm", radius,
                     vertex.z, clear, kMaxLength);
}

void check_event_info(std::span<const EventInfo> info, std::string_view origin) {
  std::vector<std::int64_t> ids;
  for (const EventInfo& event : info) {
    if (const std::string fault = fault_of_info(event); !fault.empty())
      refuse("{}: event {}: {}", origin, event.id, fault);
    ids.push_back(event.id);
  }
  if (const auto* id = find_repeated(ids)) refuse("{}: two events have the ID {}", origin, *id);
}

void check_hit_order(std::span<const std::uint64_t> ids, std::int64_t event, std::string_view origin) {
  unsigned falls = 0;  // this loop never stops early, so that the compiler can use vector instructions
  for (std::size_t i = 1; i < ids.size(); ++i) falls |= unsigned{ids[i] <= ids[i - 1]};
  if (falls == 0) return;
  const auto before = std::ranges::adjacent_find(ids, std::greater_equal());
  refuse("{}: event {}, hit_id {}: follows hit_id {}, but IDs must rise strictly within an event", origin, event,
         before[1], before[0]);
}

void check_hits(const Events& events, const Detector& detector, std::string_view origin) {
  const HitLimitTables tables(detector);
  const BatchView all = view_of(events);
  for (std::size_t e = 0; e < events.size(); ++e) {
    const std::int64_t id = events.info[e].id;
    const auto hit_ids = Batch{events, e, e + 1}.slice(events.hit_id);
    check_hit_order(hit_ids, id, origin);
    if (const auto bad = find_bad_hit(all.part(e, e + 1), tables.on_host(), detector)) {
      refuse("{}: event {}, hit_id {}: {}", origin, id, hit_ids[bad->position], bad->cause);
    }
    const std::string fault = fault_of_event(events.info[e], events.vertices_of(e), detector);
    if (!fault.empty()) refuse("{}: event {}: {}", origin, id, fault);
  }
}

void check_weights(const Events& events, const Truth& truth, std::string_view origin) {
  for (std::size_t e = 0; e < events.size() && !truth.hit_weight.empty(); ++e) {
    for (std::uint64_t i = events.offsets[e]; i < events.offsets[e + 1]; ++i) {
      if (std::isfinite(truth.hit_weight[i]) && truth.hit_weight[i] >= 0) continue;
      refuse("{}: event {}, hit_id {}: weight is {}, but must be finite and not negative", origin, events.info[e].id,
             events.hit_id[i], truth.hit_weight[i]);
    }
  }
}

void check_left_out(std::span<const LeftOutHit> hits, std::span<const std::uint64_t> kept, std::int64_t event,
                    std::string_view origin) {
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const LeftOutHit& hit = hits[i];
    const auto require = [&](bool holds, std::string_view need) {
      if (!holds) refuse("{}: /left_out_hits, event {}, hit_id {}: {}", origin, event, hit.id, need);
    };
    require(i == 0 || hit.id > hits[i - 1].id, "the IDs must rise within an event");
    require(!std::ranges::binary_search(kept, hit.id), "this ID is in /hits too");
    require(std::isfinite(double{hit.x} + hit.y + hit.z + hit.weight), "x, y, z and weight must be finite");
    require(hit.weight >= 0, "weight must not be negative");
  }
}

void check_particles(const Events& events, const Truth& truth, std::string_view origin) {
  std::vector<std::uint64_t> ids;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const std::int64_t event = events.info[e].id;
    ids.clear();
    for (std::uint64_t i = truth.particle_offsets[e]; i < truth.particle_offsets[e + 1]; ++i) {
      const Particle& particle = truth.particles[i];
      if (particle.id == 0) refuse("{}: event {}: a particle has the ID 0, which stands for noise", origin, event);
      for_each_particle_column([&](const char* name, auto member, IfAbsent) {
        if (std::isfinite(static_cast<double>(particle.*member))) return;
        refuse("{}: event {}, particle_id {}: {} is not a finite number", origin, event, particle.id, name);
      });
      ids.push_back(particle.id);
    }
    if (const auto* id = find_repeated(ids)) refuse("{}: event {}: two particles have the ID {}", origin, event, *id);
  }
}

}  // namespace twintrack::io
