// The input of one run of a pipeline: consecutive events, in columns that someone else owns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "shared/event/events.hpp"

namespace twintrack {

/// The columns of Events that tracking reads. An absent one is null; without `frame`, every hit is in frame 0.
struct HitColumns {
  const float *x = nullptr, *y = nullptr, *z = nullptr;
  const std::uint16_t* layer = nullptr;
  const std::uint32_t* frame = nullptr;
  const float* width = nullptr;
  const std::uint16_t* sector = nullptr;
  const float *time = nullptr, *alpha = nullptr, *sigma_u = nullptr, *sigma_v = nullptr, *deposit = nullptr;
};

/// Calls `visit(name, sets.column...)` once for each column of hits. The sets may be any structs whose members are
/// named as in HitColumns.
template <class Visit, class... Sets>
void for_each_column(const Visit& visit, Sets&... sets) {
  visit("x", sets.x...);
  visit("y", sets.y...);
  visit("z", sets.z...);
  visit("layer", sets.layer...);
  visit("frame", sets.frame...);
  visit("width", sets.width...);
  visit("sector", sets.sector...);
  visit("time", sets.time...);
  visit("alpha", sets.alpha...);
  visit("sigma_u", sets.sigma_u...);
  visit("sigma_v", sets.sigma_v...);
  visit("deposit", sets.deposit...);
}

/// Where the columns of hits lie.
enum class Residence {
  kHost,
  kStaging,  ///< in blocks of the device's StagingPool, which need no copy on the host
  kDevice
};

/// A view of consecutive events. The hits' values may be invalid, so each pipeline starts by checking them.
struct BatchView {
  static constexpr std::uint64_t kNoHits = 0;

  std::span<const EventInfo> info{};
  /// Where each event's hits start, followed by the end; the first need not be 0.
  std::span<const std::uint64_t> offsets{&kNoHits, 1};
  std::span<const std::vector<GivenVertex>> vertices{};  ///< each event's given vertices; the list may end early
  HitColumns hits{};                                     ///< the columns, starting at the first event's first hit
  Residence residence = Residence::kHost;

  std::size_t size() const { return info.size(); }
  std::size_t hit_count() const { return first_hit(size()); }
  std::size_t first_hit(std::size_t event) const { return offsets[event] - offsets[0]; }
  std::size_t hits_of(std::size_t event) const { return offsets[event + 1] - offsets[event]; }
  std::span<const GivenVertex> vertices_of(std::size_t event) const {
    return event < vertices.size() ? std::span(vertices[event]) : std::span<const GivenVertex>();
  }

  /// Returns a view of the events first, ..., last - 1.
  BatchView part(std::size_t first, std::size_t last) const {
    BatchView view{info.subspan(first, last - first), offsets.subspan(first, last - first + 1),
                   vertices.subspan(first < vertices.size() ? first : vertices.size()), hits, residence};
    for_each_column([&](const char*, auto*& column) { column += column != nullptr ? first_hit(first) : 0; }, view.hits);
    return view;
  }
};

inline BatchView view_of(const Events& events) {
  BatchView view{events.info, events.offsets, events.vertices};
  for_each_column(
      [](const char*, auto*& column, const auto& values) { column = values.empty() ? nullptr : values.data(); },
      view.hits, events);
  return view;
}

}  // namespace twintrack
