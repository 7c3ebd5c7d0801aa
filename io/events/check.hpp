// Checks the guarantees of shared/event/events.hpp and io/truth.hpp, which kernels and scoring rely on.
#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "io/events/columns.hpp"
#include "io/truth.hpp"
#include "shared/event/hit_check.hpp"

namespace twintrack::io {

/// Whether a position lies in a layer's volume. False for a NaN. Along z it allows for smearing, and for real staves
/// being a little longer than their sensors.
inline bool lies_in(const Layer& layer, double x, double y, double z) {
  const double radius = std::sqrt(x * x + y * y);
  return radius >= layer.min_radius - Layer::kRounding && radius <= layer.max_radius + Layer::kRounding &&
         std::abs(z - layer.z) <= layer.z_reach();
}

/// The first silicon layer in whose volume a position lies.
std::optional<std::uint16_t> layer_around(const Detector& detector, double x, double y, double z);

/// Whether a hit at this position belongs to the chamber. A description's silicon is always nearer to the beam.
inline bool is_cluster_at(const Detector& detector, double x, double y) {
  const Chamber& chamber = detector.chamber;
  if (!chamber.exists() || detector.layers.empty()) return chamber.exists();
  return std::sqrt(x * x + y * y) >= chamber.rows.front().x - chamber.max_off_plane;
}

struct BadHit {
  std::size_t position;  ///< position among its event's hits
  std::string cause;
};
/// Finds the first bad hit in a batch of one event, which must be in host memory.
std::optional<BadHit> find_bad_hit(const BatchView& event, const HitLimits& limits, const Detector& detector);

/// Each returns what is wrong, or an empty text. For fault_of_sensor, the hit must lie in its layer.
std::string fault_of_sensor(const Events& events, std::uint64_t hit, const Layer& layer);
std::string fault_of_event(const EventInfo& info, std::span<const GivenVertex> vertices, const Detector& detector);
std::string fault_of_vertex(const GivenVertex& vertex, const Detector& detector);

/// Each throws InputError with `origin`, the event, the hit or particle, and the cause. The columns' sizes must
/// already agree with the offsets.
void check_event_info(std::span<const EventInfo> info, std::string_view origin);
void check_hit_order(std::span<const std::uint64_t> ids, std::int64_t event, std::string_view origin);
void check_hits(const Events& events, const Detector& detector, std::string_view origin);
void check_particles(const Events& events, const Truth& truth, std::string_view origin);
void check_weights(const Events& events, const Truth& truth, std::string_view origin);
/// Checks the hits that an import left out. `kept` are the IDs of the event's other hits.
void check_left_out(std::span<const LeftOutHit> hits, std::span<const std::uint64_t> kept, std::int64_t event,
                    std::string_view origin);

}  // namespace twintrack::io
