#include "io/tracks/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <span>

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/tracks/kinematics.hpp"
#include "shared/event/track_row.hpp"

namespace twintrack::io {
namespace {

using CsvText = fmt::memory_buffer;

template <class... Arguments>
void add_text(CsvText& text, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fmt::format_to(fmt::appender(text), format, std::forward<Arguments>(arguments)...);
}

/// The columns of single values that a method has beyond `usual`.
using FurtherColumns = std::vector<const Column*>;
FurtherColumns further_columns(const Table& table, std::span<const ColumnSpec> usual) {
  FurtherColumns further;
  for (const Column& column : table.columns) {
    const auto is_it = [&](const ColumnSpec& spec) { return spec.name == column.name; };
    if (column.width == 1 && std::none_of(usual.begin(), usual.end(), is_it)) further.push_back(&column);
  }
  return further;
}

FurtherColumns further_of_tracks(const Results& results) {
  FurtherColumns further = further_columns(results["tracks"], TrackRow::columns());
  for (const Table& table : results.tables) {
    if (table.name != "tpc_tracks") continue;
    for (const char* name : {"legs", "time", "time_min", "time_max"}) further.push_back(&table[name]);
  }
  return further;
}

FurtherColumns further_of_vertices(const Results& results) {
  return further_columns(results["vertices"], kUsualVertexColumns);
}

std::string header_with(std::string header, const FurtherColumns& further) {
  for (const Column* column : further) header += "," + column->name;
  return header + "\n";
}

void end_row(const FurtherColumns& further, std::size_t row, CsvText& text) {
  for (const Column* column : further) {
    if (column->type == ValueType::kFloat32) add_text(text, ",{}", column->at<float>(row));
    if (column->type == ValueType::kInt32) add_text(text, ",{}", column->at<std::int32_t>(row));
    if (column->type == ValueType::kUint32) add_text(text, ",{}", column->at<Index>(row));
  }
  text.push_back('\n');
}

void add_hits(const TracksPart& part, std::size_t event, CsvText& text) {
  const Table& tracks = part.results["tracks"];
  const Column& first_hit = tracks["first_hit"];
  const Column& hit_count = tracks["hit_count"];
  const Table& hits = part.results["track_hits"];
  const std::vector<std::uint32_t>& hit_index = hits["hit_index"].words;
  for (std::size_t row = tracks.offsets[event]; row < tracks.offsets[event + 1]; ++row) {
    const std::size_t first = hits.offsets[event] + first_hit.words[row];
    for (std::size_t i = first; i < first + hit_count.words[row]; ++i) {
      const std::uint64_t id = part.hit_ids.empty() ? hit_index[i] : part.hit_ids[i];
      add_text(text, "{},{},{}\n", part.event_ids[event], row - tracks.offsets[event], id);
    }
  }
}

void add_tracks(const TracksPart& part, std::size_t event, CsvText& text) {
  const Table& tracks = part.results["tracks"];
  const Column& states = tracks["inner_state"];
  const FurtherColumns further = further_of_tracks(part.results);
  for (std::size_t row = tracks.offsets[event]; row < tracks.offsets[event + 1]; ++row) {
    const auto value = [&](std::size_t component) { return states.at<float>(row, component); };
    const Kinematics state{value(0), value(1), value(2), value(3), value(4), value(5), value(6)};
    const auto [x, y, z] = state.global_position();
    const auto vertex = tracks["vertex"].at<Index>(row);

    add_text(text, "{},{},", part.event_ids[event], row - tracks.offsets[event]);
    if (state.charge() != 0) add_text(text, "{}", state.pt());
    add_text(text, ",{},{},{},{},{},{},{},{},", state.eta(), state.phi(), state.charge(), tracks["chi2"].at<float>(row),
             tracks["ndf"].at<std::int32_t>(row), x, y, z);
    if (vertex != kNone) add_text(text, "{}", vertex);
    add_text(text, ",{},{}", tracks["frame"].at<Index>(row), tracks["hit_count"].at<Index>(row));
    end_row(further, row, text);
  }
}

void add_vertices(const TracksPart& part, std::size_t event, CsvText& text) {
  const Table& vertices = part.results["vertices"];
  const FurtherColumns further = further_of_vertices(part.results);
  for (std::size_t row = vertices.offsets[event]; row < vertices.offsets[event + 1]; ++row) {
    const auto sigma = [&](std::size_t diagonal) { return std::sqrt(vertices["covariance"].at<float>(row, diagonal)); };
    add_text(text, "{},{},{},{},{},{},{},{},{},{}", part.event_ids[event], row - vertices.offsets[event],
             vertices["x"].at<float>(row), vertices["y"].at<float>(row), vertices["z"].at<float>(row), sigma(0),
             sigma(2), sigma(5), vertices["contributors"].at<Index>(row), vertices["frame"].at<Index>(row));
    end_row(further, row, text);
  }
}

struct ExportedTable {
  using AddEvent = void (*)(const TracksPart&, std::size_t, CsvText&);

  ExportedTable(const std::string& path, std::string_view header, AddEvent add) : file(path), add_event(add) {
    file.write(header);
  }

  TextOutput file;
  AddEvent add_event;
};

}  // namespace

void export_csv(const TracksReader& reader, const ExportPaths& paths,
                const std::function<void(std::size_t)>& count_events) {
  const Results layout = reader.read(0, 0).results;
  std::list<ExportedTable> tables;
  if (!paths.hits.empty()) {
    tables.emplace_back(paths.hits, reader.is_lean() ? "event,track_id,hit_index\n" : "event,track_id,hit_id\n",
                        add_hits);
  }
  if (!paths.tracks.empty()) {
    tables.emplace_back(
        paths.tracks,
        header_with("event,track_id,pt,eta,phi,q,chi2,ndf,x,y,z,vertex_id,frame,hit_count", further_of_tracks(layout)),
        add_tracks);
  }
  if (!paths.vertices.empty()) {
    if (!reader.has_table("vertices")) refuse("--vertices: the method {} gave no vertices", quote(reader.method()));
    tables.emplace_back(
        paths.vertices,
        header_with("event,vertex_id,x,y,z,sigma_x,sigma_y,sigma_z,contributors,frame", further_of_vertices(layout)),
        add_vertices);
  }
  CsvText text;
  for (std::size_t first = 0; first < reader.event_ids().size();) {
    const TracksPart part = reader.read(first, reader.end_of_part(first));
    for (ExportedTable& table : tables) {
      text.clear();
      for (std::size_t e = 0; e < part.event_ids.size(); ++e) table.add_event(part, e, text);
      table.file.write({text.data(), text.size()});
    }
    first += part.event_ids.size();
    if (count_events) count_events(part.event_ids.size());
  }
  for (ExportedTable& table : tables) table.file.commit();
}

}  // namespace twintrack::io
