#include <algorithm>
#include <map>

#include "io/base/messages.hpp"
#include "io/import/row_owners.hpp"

namespace twintrack::io {
namespace {

/// The fired cells of one hit along v.
struct CellSpan {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;

  /// A cluster that touches the sensor's edge may have been cut short, so its width is unknown.
  float width(const Pixels& pixels) const {
    return first == 0 || last + 1 == pixels.count ? 0 : static_cast<float>(last - first + 1) * pixels.pitch;
  }
};

}  // namespace

void read_cells(CsvReader& csv, const Detector& detector, Draft& draft) {
  EventFinder events(csv, draft);
  const std::size_t hit_column = csv.require("hit_id");
  const std::size_t cell_column = csv.require("ch1");
  std::map<const DraftEvent*, std::vector<CellSpan>> spans;
  while (csv.next_row()) {
    DraftEvent* event = events.find();
    if (event == nullptr) csv.reject_value(csv.require("event"), "but no hit has that event");
    Events& hits = event->hits;
    const auto id = csv.integer<std::uint64_t>(hit_column);
    const std::size_t hit = position_of(hits.hit_id, id);
    if (hit == hits.hit_id.size()) csv.reject_row(fmt::format("hit_id {} is not among its event's hits", id));
    if (hits.layer[hit] == kOutside) continue;
    const Pixels& pixels = detector.layers[hits.layer[hit]].pixels;
    if (pixels.count == 0) continue;

    const auto cell = csv.integer<std::uint32_t>(cell_column, 0, pixels.count - 1);
    CellSpan& span = spans.try_emplace(event, hits.hit_id.size()).first->second[hit];
    span = {std::min(span.first, cell), std::max(span.last, cell)};
    hits.width[hit] = span.width(pixels);
  }
}

}  // namespace twintrack::io
