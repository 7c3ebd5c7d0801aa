#include "io/import/event_rows.hpp"

#include "io/events/check.hpp"
#include "io/import/time_frames.hpp"
#include "shared/finding/its/vertex.hpp"

namespace twintrack::io {
namespace {

double innermost_radius(const Detector& detector) {
  if (detector.layers.empty()) return detector.chamber.rows.front().x;
  return std::ranges::min(detector.layers, {}, &Layer::min_radius).min_radius;
}

/// Counts the given vertices whose frame has no hits. Only layers with the vertex layer's readout frames count.
std::uint64_t count_vertices_without_hits(const Events& event, const Detector& detector) {
  const bool has_vertex_layer = its::kVertexLayer < detector.layers.size();
  std::vector<bool> has_hits(event.info[0].frame_count);
  for (std::size_t i = 0; i < event.frame.size(); ++i) {
    if (has_vertex_layer && event.layer[i] >= detector.layers.size()) continue;
    if (has_vertex_layer && detector.readout(event.layer[i]) != detector.readout(its::kVertexLayer)) continue;
    has_hits[event.frame[i]] = true;
  }
  return std::ranges::count_if(event.vertices_of(0),
                               [&](const GivenVertex& vertex) { return !has_hits[vertex.frame]; });
}

}  // namespace

EventRows::EventRows(const Detector& detector, const ImportOptions& options, const OnRead& on_read)
    : detector_(detector), options_(options) {
  if (!options.conditions.empty()) read_conditions(on_read);
  if (!options.vertices.empty()) read_vertices(on_read);
}

void EventRows::read_conditions(const OnRead& on_read) {
  CsvReader csv(options_.conditions, {"event"}, options_.count_bytes);
  const std::size_t event = csv.require("event");
  const Measure length(Quantity::kLength, options_.mm_per_unit);
  const auto field = csv.find("field", Quantity::kField);
  const auto beam_x = csv.find("beam_x", length), beam_y = csv.find("beam_y", length);
  if (!field && !beam_x && !beam_y) refuse("{}: has none of the columns field, beam_x and beam_y", csv.path());
  const auto value = [&](std::optional<std::size_t> column, double largest) -> std::optional<float> {
    if (!column || csv.is_empty(*column)) return std::nullopt;
    return static_cast<float>(csv.number(*column, largest));
  };
  while (csv.next_row()) {
    const auto id = csv.integer<std::int64_t>(event);
    const Conditions row{value(field, kMaxField), value(beam_x, kMaxBeamOffset), value(beam_y, kMaxBeamOffset)};
    if (!conditions_.emplace(id, row).second) csv.reject_row(fmt::format("event {} is repeated", id));
  }
  on_read(csv);
}

void EventRows::read_vertices(const OnRead& on_read) {
  CsvReader csv(options_.vertices, {"x", "y", "z"}, options_.count_bytes);
  const auto event = csv.find("event");
  const FrameFinder frames(csv, detector_);
  vertices_have_events_ = event.has_value();
  vertices_have_frames_ = frames.has_column();
  std::vector<std::pair<float GivenVertex::*, std::size_t>> lengths;
  for_each_vertex_length([&](const char* name, float GivenVertex::* member, IfAbsent) {
    if (const auto column = csv.find(name, {Quantity::kLength, options_.mm_per_unit}))
      lengths.emplace_back(member, *column);
  });
  while (csv.next_row()) {
    GivenVertex vertex{.frame = frames.find(its::kVertexLayer)};
    for (const auto& [member, column] : lengths) vertex.*member = static_cast<float>(csv.number(column, 1e30));
    if (const std::string fault = fault_of_vertex(vertex, detector_); !fault.empty()) csv.reject_row(fault);
    vertices_[event ? csv.integer<std::int64_t>(*event) : 0].push_back(vertex);
  }
  on_read(csv);
}

void EventRows::complete(Events& event) {
  ++events_;
  EventInfo& info = event.info[0];
  if (const auto listed = conditions_.extract(info.id)) {
    info.field = listed.mapped().field.value_or(info.field);
    info.beam_x = listed.mapped().beam_x.value_or(info.beam_x);
    info.beam_y = listed.mapped().beam_y.value_or(info.beam_y);
  } else if (!options_.conditions.empty()) {
    ++without_conditions_;
  }
  stray_beams_ += std::hypot(info.beam_x, info.beam_y) >= innermost_radius(detector_);
  if (!options_.vertices.empty()) add_vertices(event);
}

void EventRows::add_vertices(Events& event) {
  EventInfo& info = event.info[0];
  if (!vertices_have_events_ && events_ > 1) {
    refuse("{}: the column 'event' is missing, and the hits have several events", options_.vertices);
  }
  const auto listed = vertices_.extract(vertices_have_events_ ? info.id : 0);
  if (!listed) {
    ++without_vertices_;
    return;
  }
  if (!vertices_have_frames_ && info.frame_count > 1) {
    refuse("{}: a column 'frame' or 'time' is missing, and event {} has {} frames", options_.vertices, info.id,
           info.frame_count);
  }
  for (const GivenVertex& vertex : listed.mapped()) info.frame_count = std::max(info.frame_count, vertex.frame + 1);
  event.vertices = {std::move(listed.mapped())};
  stray_vertices_ += count_vertices_without_hits(event, detector_);
}

void EventRows::add_notes(std::vector<std::string>& notes) const {
  const auto note = [&](const std::string& path, std::uint64_t events, std::string_view text) {
    if (events > 0) notes.push_back(fmt::format("{}: {} {}", path, counted(events, "event"), text));
  };
  note(options_.conditions, without_conditions_, "not listed, and so given the default field and beam");
  note(options_.conditions, conditions_.size(), "listed, but left out for having no hits");
  note(options_.vertices, without_vertices_, "not listed, and so left to the vertexer");
  note(options_.vertices, vertices_.size(), "listed, but left out for having no hits");
  if (stray_beams_ > 0) {
    notes.push_back(
        fmt::format("{} with the beam outside the innermost layer, at r = {:g} mm; check the beam and its unit",
                    counted(stray_beams_, "event"), innermost_radius(detector_)));
  }
  if (stray_vertices_ > 0) {
    notes.push_back(
        fmt::format("{}: {} in a frame without hits, where no track can be found; check the frames or times",
                    options_.vertices, counted(stray_vertices_, "row")));
  }
}

}  // namespace twintrack::io
