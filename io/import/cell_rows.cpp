#include <algorithm>

#include "io/base/messages.hpp"
#include "io/import/row_owners.hpp"

namespace twintrack::io {
namespace {

/// A stored row of cells. The unparsed text of `ch1` follows it, as only the hit's layer tells whether that value is
/// needed and what its range is.
struct CellRow {
  std::uint64_t line;
  std::uint64_t hit_id;
  std::uint64_t text_bytes;
};

}  // namespace

void parse_cells(CsvBlock& csv, const KnownEvents& known, ParsedRows& rows) {
  EventFinder events(csv, known);
  const std::size_t hit_column = csv.require("hit_id");
  const std::size_t cell_column = csv.require("ch1");
  while (csv.next_row()) {
    const std::int64_t event = events.require();
    rows.add(event, CellRow{csv.line_number(), csv.integer<std::uint64_t>(hit_column), csv.text(cell_column).size()});
    rows.extend(csv.text(cell_column));
  }
}

void add_cell(CsvRow& csv, std::size_t column, std::size_t hit, const Detector& detector, DraftEvent& event) {
  Events& hits = event.hits;
  if (hits.layer[hit] >= detector.layers.size()) return;  // a chamber's cluster, or a hit outside the layers
  const Pixels& pixels = detector.layers[hits.layer[hit]].pixels;
  if (pixels.count == 0) return;

  const auto cell = csv.integer<std::uint32_t>(column, 0, pixels.count - 1);
  event.cell_spans.resize(hits.hit_id.size());
  auto& [first, last] = event.cell_spans[hit];
  first = std::min(first, cell);
  last = std::max(last, cell);
  // A cluster that touches the sensor's edge may have been cut short, so its width is unknown.
  hits.width[hit] = first == 0 || last + 1 == pixels.count ? 0 : static_cast<float>(last - first + 1) * pixels.pitch;
}

void insert_cells(StoredRows& rows, const Detector& detector, const CsvRow::MarkListener& on_mark, DraftEvent& event) {
  const std::vector<std::uint64_t>& ids = event.hits.hit_id;
  CsvRow ch1(rows.path(), {.columns = {{"ch1", "ch1"}}}, 0);
  const std::size_t column = ch1.require("ch1");
  ch1.on_first_mark(on_mark);
  for (CellRow row{}; rows.next(row);) {
    ch1.set_only_field(rows.take(row.text_bytes), row.line);
    const std::size_t hit = position_of(ids, row.hit_id);
    if (hit == ids.size()) rows.reject_row(fmt::format("hit_id {} is not among its event's hits", row.hit_id));
    add_cell(ch1, column, hit, detector, event);
  }
}

}  // namespace twintrack::io
