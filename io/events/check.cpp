#include "io/events/check.hpp"

#include <algorithm>
#include <optional>

#include "io/base/messages.hpp"
#include "io/config/description.hpp"
#include "io/events/columns.hpp"
#include "io/events/pad_planes.hpp"
#include "io/events/screen.hpp"

namespace twintrack::io {
namespace {

constexpr float kLeastSigma = 1e-4F, kMostSigma = 1000;  // [mm]

/// Sorts `ids`, and returns one that occurs twice, or null.
template <class T>
const T* find_repeated(std::vector<T>& ids) {
  std::sort(ids.begin(), ids.end());
  const auto repeated = std::adjacent_find(ids.begin(), ids.end());
  return repeated == ids.end() ? nullptr : &*repeated;
}

/// Empty if a chamber's hit is in order.
std::string fault_of_cluster(const Events& events, std::uint64_t i, const Chamber& chamber, const PadPlanes& planes) {
  const std::uint16_t sector = events.sector[i], row = events.layer[i];
  if (sector >= 2 * chamber.sectors) {
    return fmt::format("sector is {}, but the chamber has sectors 0 to {}", sector, 2 * chamber.sectors - 1);
  }
  if (row >= chamber.rows.size()) {
    return fmt::format("layer is {}, but the chamber has rows 0 to {}", row, chamber.rows.size() - 1);
  }
  if (!events.time.empty() && std::abs(events.time[i]) > kMaxClusterTime) {
    return fmt::format("time is {}, more than {:g} ns from the event's start", events.time[i], kMaxClusterTime);
  }
  const float z = events.time.empty() ? events.z[i] : 0;
  if (planes.holds(sector, row, events.x[i], events.y[i], z)) return {};
  const PadPlanes::Local local = planes.local(sector, events.x[i], events.y[i]);
  return fmt::format(
      "local x = {:g} mm, y = {:g} mm, z = {:g} mm lies outside row {} of sector {}, which is at x = {} mm", local.x,
      local.y, z, row, sector, chamber.rows[row].x);
}

void check_hits_of_event(const Events& events, std::size_t event, const Detector& detector, std::string_view origin) {
  const EventInfo& info = events.info[event];
  const std::uint64_t first = events.offsets[event];
  const std::uint64_t last = events.offsets[event + 1];
  const auto reject = [&](std::uint64_t hit, const std::string& cause) {
    refuse("{}: event {}, hit_id {}: {}", origin, info.id, events.hit_id[hit], cause);
  };
  for_each_hit_column([&]<class T>(const char* name, std::vector<T> Events::* member, IfAbsent) {
    if constexpr (std::is_floating_point_v<T>) {
      const std::vector<T>& column = events.*member;
      for (std::uint64_t i = first; i < last && !column.empty(); ++i) {
        if (!std::isfinite(column[i])) reject(i, fmt::format("{} is {}, not a finite number", name, column[i]));
      }
    }
  });
  const bool has_sensors = !events.alpha.empty() || !events.sigma_u.empty() || !events.sigma_v.empty();
  const auto planes = detector.chamber.exists() ? std::make_optional<PadPlanes>(detector.chamber) : std::nullopt;
  for (std::uint64_t i = first; i < last; ++i) {
    if (i > first && events.hit_id[i] <= events.hit_id[i - 1]) {
      reject(i, fmt::format("follows hit_id {}, but IDs must rise strictly within an event", events.hit_id[i - 1]));
    }
    if (events.frame[i] >= info.frame_count) {
      reject(i, fmt::format("frame is {}, but the event has {}", events.frame[i], counted(info.frame_count, "frame")));
    }
    if (planes) {
      if (const std::string fault = fault_of_cluster(events, i, detector.chamber, *planes); !fault.empty())
        reject(i, fault);
      continue;
    }
    if (events.layer[i] >= detector.layers.size()) {
      reject(i, fmt::format("layer is {}, but the detector has layers 0 to {}", events.layer[i],
                            detector.layers.size() - 1));
    }
    if (!events.width.empty() && !(events.width[i] >= 0 && events.width[i] <= kMaxLength)) {
      reject(i, fmt::format("width is {}, outside its range of 0 to {}", events.width[i], kMaxLength));
    }
    const Layer& layer = detector.layers[events.layer[i]];
    if (!lies_in(layer, events.x[i], events.y[i], events.z[i])) {
      reject(i, fmt::format(
                    "r = {:g} mm, z = {:g} mm lies outside layer {}, which spans r = {} to {} mm and z = {} to {} mm",
                    std::hypot(events.x[i], events.y[i]), events.z[i], events.layer[i], layer.min_radius,
                    layer.max_radius, layer.z - layer.half_length, layer.z + layer.half_length));
    }
    if (has_sensors) {
      if (const std::string fault = fault_of_sensor(events, i, layer); !fault.empty()) reject(i, fault);
    }
  }
}

void check_vertices_of_event(const Events& events, std::size_t event, const Detector& detector,
                             std::string_view origin) {
  const EventInfo& info = events.info[event];
  for (const GivenVertex& vertex : events.vertices_of(event)) {
    std::string fault = fault_of_vertex(vertex, detector);
    if (vertex.frame >= info.frame_count)
      fault = fmt::format("a vertex is in frame {} of {}", vertex.frame, info.frame_count);
    if (!fault.empty()) refuse("{}: event {}: {}", origin, info.id, fault);
  }
}

}  // namespace

std::string fault_of_sensor(const Events& events, std::uint64_t hit, const Layer& layer) {
  constexpr double kLeastCosine = 0.2;  // of a sensor's tilt; a track cannot be fitted on a plane that it runs along
  constexpr float kMostAlpha = 6.3F;    // a turn, however it is rounded
  for (const auto& [name, column] : {std::pair("sigma_u", &events.sigma_u), std::pair("sigma_v", &events.sigma_v)}) {
    const float sigma = column->empty() ? 0 : (*column)[hit];
    if (sigma == 0 || (sigma >= kLeastSigma && sigma <= kMostSigma)) continue;
    return fmt::format("{} is {} mm, but must be {} to {}, or 0 for the layer's", name, sigma, kLeastSigma, kMostSigma);
  }
  if (events.alpha.empty() || layer.is_disc()) return {};
  const double alpha = events.alpha[hit], phi = std::atan2(events.y[hit], events.x[hit]);
  if (std::abs(alpha) <= kMostAlpha && std::abs(std::cos(alpha - phi)) >= kLeastCosine) return {};
  return fmt::format(
      "alpha is {:g}, but must be the azimuth of the sensor's normal in radians, which is near {:.2f} here", alpha,
      phi);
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
    const auto check = [&](const char* name, double value, double low, double high) {
      if (value >= low && value <= high) return;
      refuse("{}: event {}: {} is {}, outside its range of {} to {}", origin, event.id, name, value, low, high);
    };
    check("field", event.field, -kMaxField, kMaxField);
    check("beam_x", event.beam_x, -kMaxBeamOffset, kMaxBeamOffset);
    check("beam_y", event.beam_y, -kMaxBeamOffset, kMaxBeamOffset);
    check("frame_count", event.frame_count, 1, kMaxFrames);
    ids.push_back(event.id);
  }
  if (const auto* id = find_repeated(ids)) refuse("{}: two events have the ID {}", origin, *id);
}

void check_hits(const Events& events, const Detector& detector, std::string_view origin) {
  const HitScreen screen(detector);
  for (std::size_t e = 0; e < events.size(); ++e) {
    if (!screen.passes(events, e)) check_hits_of_event(events, e, detector, origin);
    check_vertices_of_event(events, e, detector, origin);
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
