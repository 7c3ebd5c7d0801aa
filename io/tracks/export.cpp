#include "io/tracks/export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <optional>
#include <span>

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "io/tracks/kinematics.hpp"
#include "io/tracks/submission.hpp"
#include "shared/event/decay_row.hpp"
#include "shared/event/track_row.hpp"
#include "shared/event/vertex_row.hpp"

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
  // The newer columns come last, so that those of release 0.1.0 keep their places.
  const Column* const flags = find_named(results["tracks"].columns, "flags");
  if (flags != nullptr && flags->width == 1) further.push_back(flags);
  if (const Table* const in_chamber = find_named(results.tables, "tpc_tracks")) {
    for (const char* name : {"dedx", "mass"}) {
      const Column* const column = find_named(in_chamber->columns, name);
      if (column != nullptr && column->width == 1) further.push_back(column);
    }
  }
  return further;
}

FurtherColumns further_of_vertices(const Results& results) {
  return further_columns(results["vertices"], VertexRow::columns());
}

/// Returns a name as a CSV field, in quotes if it has a character that would end the field.
std::string as_field(const std::string& name) {
  if (name.find_first_of(",\"\r\n") == std::string::npos) return name;
  std::string field = "\"";
  for (const char c : name) field.append(c == '"' ? 2 : 1, c);
  return field.append("\"");
}

std::string header_with(std::string header, const FurtherColumns& further) {
  for (const Column* column : further) header.append(",").append(as_field(column->name));
  return header;
}

void add_further(const FurtherColumns& further, std::size_t row, CsvText& text) {
  for (const Column* column : further) {
    if (column->words[row] == 0 && column->name == "dedx") {
      text.push_back(',');  // it was not measured
      continue;
    }
    if (column->type == ValueType::kFloat32) add_text(text, ",{}", column->at<float>(row));
    if (column->type == ValueType::kInt32) add_text(text, ",{}", column->at<std::int32_t>(row));
    if (column->type == ValueType::kUint32) add_text(text, ",{}", column->at<Index>(row));
  }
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

/// The columns of "tracks" that give a track at one point.
std::vector<ColumnSpec> columns_at(TrackPoint point) {
  if (point == TrackPoint::kPerigee) {
    return {kPerigeeColumns[0], kPerigeeColumns[1], kPerigeeColumns[2], ColumnSpec::index("flags")};
  }
  return {ColumnSpec::real(point == TrackPoint::kInner ? "inner_state" : "outer_state", 7)};
}

void require_point(const TracksReader& reader, const Table& tracks, TrackPoint point) {
  for (const ColumnSpec& spec : columns_at(point)) {
    const Column* const column = find_named(tracks.columns, spec.name);
    if (column != nullptr && column->type == spec.type && column->width == spec.width) continue;
    if (column != nullptr) refuse("--at: /tracks/{} has the wrong type or number of values in a row", spec.name);
    const char* const cause = reader.is_lean()                ? "it is lean; run again without --lean"
                              : point == TrackPoint::kPerigee ? "release 0.1.0 stored none; run again"
                                                              : "triplets stores one only with --set covariance=true";
    refuse("--at: the file has no /tracks/{}, as {}", spec.name, cause);
  }
}

/// Returns a track's parameters at `point`, or nothing if that is the perigee and the track has none.
std::optional<Kinematics> kinematics_at(TrackPoint point, const Table& tracks, std::size_t row) {
  if (point != TrackPoint::kPerigee) {
    const auto [alpha, x, y, z, sin_phi, tan_lambda, q_over_pt] =
        tracks[point == TrackPoint::kInner ? "inner_state" : "outer_state"].floats<7>(row);
    return Kinematics{alpha, x, y, z, sin_phi, tan_lambda, q_over_pt};
  }
  if ((tracks["flags"].at<Index>(row) & kNoPerigee) != 0) return std::nullopt;
  const auto [beam_x, beam_y] = tracks["perigee_beam"].floats<2>(row);
  return Kinematics::at_perigee(tracks["perigee"].floats<5>(row), beam_x, beam_y);
}

void add_tracks(const TracksPart& part, std::size_t event, TrackPoint point, CsvText& text) {
  const Table& tracks = part.results["tracks"];
  const FurtherColumns further = further_of_tracks(part.results);
  for (std::size_t row = tracks.offsets[event]; row < tracks.offsets[event + 1]; ++row) {
    const std::optional<Kinematics> state = kinematics_at(point, tracks, row);
    const auto add_if = [&](bool is_known, auto value) {
      text.push_back(',');
      if (is_known) add_text(text, "{}", value);
    };
    const Kinematics at = state.value_or(Kinematics{});
    const auto vertex = tracks["vertex"].at<Index>(row);

    add_text(text, "{},{}", part.event_ids[event], row - tracks.offsets[event]);
    add_if(at.charge() != 0, at.pt());
    add_if(state.has_value(), at.eta());
    add_if(state.has_value(), at.phi());
    add_if(state.has_value(), at.charge());
    add_text(text, ",{},{}", tracks["chi2"].at<float>(row), tracks["ndf"].at<std::int32_t>(row));
    for (const float coordinate : at.global_position()) add_if(state.has_value(), coordinate);
    add_if(vertex != kNone, vertex);
    add_text(text, ",{},{}", tracks["frame"].at<Index>(row), tracks["hit_count"].at<Index>(row));
    add_further(further, row, text);
    if (point == TrackPoint::kPerigee) {
      const auto impact = tracks["perigee"].floats<2>(row);
      const auto covariance = tracks["perigee_covariance"].floats<3>(row);
      for (const float value : {impact[0], impact[1], std::sqrt(covariance[0]), std::sqrt(covariance[2])}) {
        add_if(state.has_value(), value);
      }
    }
    text.push_back('\n');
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
    add_further(further, row, text);
    text.push_back('\n');
  }
}

/// The columns of "decays" that are written as they are stored.
FurtherColumns plain_of_decays(const Results& results) {
  FurtherColumns plain;
  for (const ColumnSpec& spec : DecayRow::columns()) {
    if (spec.width == 1 && spec.type != ValueType::kUint32) plain.push_back(&results["decays"][spec.name]);
  }
  return plain;
}

void add_decays(const TracksPart& part, std::size_t event, CsvText& text) {
  const Table& decays = part.results["decays"];
  const FurtherColumns plain = plain_of_decays(part.results);
  for (std::size_t row = decays.offsets[event]; row < decays.offsets[event + 1]; ++row) {
    add_text(text, "{},{},{},{},", part.event_ids[event], row - decays.offsets[event],
             decays["positive_track"].at<Index>(row), decays["negative_track"].at<Index>(row));
    if (const auto vertex = decays["vertex"].at<Index>(row); vertex != kNone) add_text(text, "{}", vertex);
    add_further(plain, row, text);
    for (const std::size_t diagonal : {0, 2, 5})
      add_text(text, ",{}", std::sqrt(decays["covariance"].at<float>(row, diagonal)));
    text.push_back('\n');
  }
}

struct ExportedTable {
  using AddEvent = std::function<void(const TracksPart&, std::size_t, CsvText&)>;

  ExportedTable(const std::string& path, const std::string& header, AddEvent add)
      : file(path), add_event(std::move(add)) {
    file.write(header + "\n");
  }

  TextOutput file;
  AddEvent add_event;
};

}  // namespace

std::vector<std::string> export_csv(const TracksReader& reader, const ExportPaths& paths, TrackPoint point,
                                    const std::function<void(std::size_t)>& count_events) {
  const Results layout = reader.read(0, 0).results;
  std::list<ExportedTable> tables;
  if (!paths.hits.empty()) {
    tables.emplace_back(paths.hits, reader.is_lean() ? "event,track_id,hit_index" : "event,track_id,hit_id", add_hits);
  }
  if (!paths.tracks.empty()) {
    require_point(reader, layout["tracks"], point);
    std::string header =
        header_with("event,track_id,pt,eta,phi,q,chi2,ndf,x,y,z,vertex_id,frame,hit_count", further_of_tracks(layout));
    if (point == TrackPoint::kPerigee) header += ",d0,z0,sigma_d0,sigma_z0";
    tables.emplace_back(paths.tracks, header, [point](const TracksPart& part, std::size_t event, CsvText& text) {
      add_tracks(part, event, point, text);
    });
  }
  if (!paths.vertices.empty()) {
    if (!reader.has_table("vertices")) refuse("--vertices: the method {} gave no vertices", quote(reader.method()));
    tables.emplace_back(
        paths.vertices,
        header_with("event,vertex_id,x,y,z,sigma_x,sigma_y,sigma_z,contributors,frame", further_of_vertices(layout)),
        add_vertices);
  }
  if (!paths.decays.empty()) {
    if (!reader.has_table("decays")) {
      refuse("--decays: the method {} gave no decays; its-tpc finds them, unless decays.enabled is false",
             quote(reader.method()));
    }
    const std::string header =
        header_with("event,decay_id,positive_track_id,negative_track_id,vertex_id", plain_of_decays(layout));
    tables.emplace_back(paths.decays, header + ",sigma_x,sigma_y,sigma_z", add_decays);
  }
  std::optional<Submission> submission;
  if (!paths.submission.empty()) {
    tables.emplace_back(paths.submission, Submission::kHeader,
                        std::bind_front(&Submission::add_event, &submission.emplace(reader, paths.events)));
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
  if (submission) submission->check_origin();
  for (ExportedTable& table : tables) table.file.commit();
  if (!submission || !submission->has_gaps()) return {};
  return {
      fmt::format("the hit IDs in {} have gaps. If release 0.1.0 imported it, the submission lacks the hits that "
                  "were left out; import again to have them",
                  paths.events)};
}

}  // namespace twintrack::io
