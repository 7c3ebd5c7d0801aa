#include "io/events/screen.hpp"

#include <cmath>

#include "io/config/description.hpp"
#include "io/events/pad_planes.hpp"

namespace twintrack::io {
namespace {

constexpr double kSafety = 1e-6;  // relative; a few operations in single precision err by less

/// Never stops early, so that the compiler can use vector instructions.
template <class Holds>
bool for_all(std::size_t count, const Holds& holds) {
  unsigned all = 1;
  for (std::size_t i = 0; i < count; ++i) all &= holds(i);
  return all != 0;
}

/// True for an absent column, and false for a NaN.
template <class T>
bool all_within(const Batch& event, const std::vector<T>& column, T low, T high) {
  if (column.empty()) return true;
  const T* values = event.slice(column).data();
  return for_all(event.hit_count(), [=](std::size_t i) { return unsigned{values[i] >= low} & (values[i] <= high); });
}

}  // namespace

HitScreen::HitScreen(const Detector& detector)
    : drift_reach_(static_cast<float>(PadPlanes::kLongestZ * detector.chamber.drift_length * (1 - kSafety))) {
  const auto squared = [](double value) { return static_cast<float>(value * value); };
  for (const Layer& layer : detector.layers) {
    layers_.push_back({squared(layer.min_radius * (1 + kSafety)), squared(layer.max_radius * (1 - kSafety)), layer.z,
                       static_cast<float>(layer.z_reach() * (1 - kSafety))});
  }
  const Chamber& chamber = detector.chamber;
  for (const PadRow& row : chamber.rows) {
    const double reach = chamber.max_off_plane - 2 * kSafety * (row.x + chamber.max_off_plane);
    rows_.push_back(
        {row.x, static_cast<float>(reach), static_cast<float>(reach + row.x * std::tan(chamber.sector_angle() / 2))});
  }
  for (std::uint32_t sector = 0; sector < 2 * chamber.sectors; ++sector) {
    sectors_.push_back({static_cast<float>(std::cos(chamber.angle_of(sector))),
                        static_cast<float>(std::sin(chamber.angle_of(sector)))});
  }
}

bool HitScreen::passes(const Events& events, std::size_t event) const {
  const Batch one{events, event, event + 1};
  if (one.hit_count() == 0) return true;
  if (!events.alpha.empty() || !events.sigma_u.empty() || !events.sigma_v.empty()) return false;
  const std::uint64_t* ids = one.slice(events.hit_id).data();
  const std::uint32_t frames = events.info[event].frame_count;
  return for_all(one.hit_count() - 1, [=](std::size_t i) { return ids[i] < ids[i + 1]; }) && frames > 0 &&
         all_within(one, events.frame, 0U, frames - 1) && all_within(one, events.width, 0.0F, kMaxLength) &&
         all_within(one, events.time, -kMaxClusterTime, kMaxClusterTime) &&
         (rows_.empty() ? lie_in_layers(one) : lie_in_rows(one));
}

bool HitScreen::lie_in_layers(const Batch& event) const {
  const Events& events = event.events;
  if (layers_.empty() || !all_within<std::uint16_t>(event, events.layer, 0, layers_.size() - 1)) return false;
  const float *x = event.slice(events.x).data(), *y = event.slice(events.y).data(), *z = event.slice(events.z).data();
  const std::uint16_t* layer = event.slice(events.layer).data();
  return for_all(event.hit_count(), [=, limits = layers_.data()](std::size_t i) {
    const LayerLimits& own = limits[layer[i]];
    const float radius_squared = x[i] * x[i] + y[i] * y[i];
    return unsigned{radius_squared >= own.min_radius_squared} & (radius_squared <= own.max_radius_squared) &
           (std::abs(z[i] - own.z) <= own.z_reach);
  });
}

bool HitScreen::lie_in_rows(const Batch& event) const {
  const Events& events = event.events;
  if (!all_within<std::uint16_t>(event, events.layer, 0, rows_.size() - 1) ||
      !all_within<std::uint16_t>(event, events.sector, 0, sectors_.size() - 1) ||
      !all_within(event, events.z, -drift_reach_, drift_reach_)) {
    return false;
  }
  const float *x = event.slice(events.x).data(), *y = event.slice(events.y).data();
  const std::uint16_t *row = event.slice(events.layer).data(), *sector = event.slice(events.sector).data();
  return for_all(event.hit_count(), [=, rows = rows_.data(), sectors = sectors_.data()](std::size_t i) {
    const RowLimits& own = rows[row[i]];
    const Axis& axis = sectors[sector[i]];
    return unsigned{std::abs(x[i] * axis.cos + y[i] * axis.sin - own.x) <= own.x_reach} &
           (std::abs(y[i] * axis.cos - x[i] * axis.sin) <= own.y_reach);
  });
}

}  // namespace twintrack::io
