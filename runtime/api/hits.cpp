#include "runtime/api/hits.hpp"

#include "io/base/messages.hpp"

namespace twintrack::api {

GivenBatch::GivenBatch(const v1::Hits& hits, const Detector& detector) {
  for (const v1::EventHeader& event : hits.events) {
    info_.push_back({event.id, event.field.value_or(detector.field), event.beam_x, event.beam_y, event.frame_count});
    if (offsets_.back() + event.hit_count < event.hit_count)
      io::refuse("event {} has an impossible hit_count", event.id);
    offsets_.push_back(offsets_.back() + event.hit_count);
    vertices_.push_back(converted_vertices<GivenVertex>(event.vertices));
  }
  const bool has_chamber = detector.chamber.exists(), continuous = !hits.time.empty();
  if (const std::string fault = fault_of_chamber_columns(hits, detector); !fault.empty()) io::refuse("{}", fault);
  for_each_column(
      [&](std::string_view name, const auto& given, auto*& column) {
        const bool required = name == "x" || name == "y" || name == "layer" ||
                              (name == "z" && (!continuous || !detector.layers.empty())) ||
                              (name == "sector" && has_chamber);
        if (given.size() != offsets_.back() && (required || !given.empty())) {
          io::refuse("the column {} has {}, but the events have {}", name, io::counted(given.size(), "value"),
                     io::counted(offsets_.back(), "hit"));
        }
        column = given.empty() ? nullptr : given.data();
      },
      hits, columns_);
}

v1::Hits public_hits(const BatchView& batch) {
  v1::Hits hits;
  for (std::size_t e = 0; e < batch.size(); ++e) {
    const EventInfo& info = batch.info[e];
    hits.events.push_back({batch.hits_of(e), info.id, info.field, info.beam_x, info.beam_y, info.frame_count,
                           converted_vertices<v1::GivenVertex>(batch.vertices_of(e))});
  }
  for_each_column([&](const char*, auto& given,
                      const auto* column) { given = {column, column != nullptr ? batch.hit_count() : 0}; },
                  hits, batch.hits);
  return hits;
}

}  // namespace twintrack::api
