#include "runtime/api/result.hpp"

#include "io/base/messages.hpp"
#include "runtime/api/access.hpp"
#include "shared/event/track_row.hpp"

namespace twintrack::api {
namespace {

/// The columns with the tracks' inner or outer state. A method may lack them.
struct StateColumns {
  StateColumns(const Table& tracks, const std::string& end)
      : state(find_named(tracks.columns, end + "_state")),
        covariance(find_named(tracks.columns, end + "_covariance")) {}

  v1::State at(std::size_t row) const {
    const auto [alpha, x, y, z, sin_phi, tan_lambda, q_over_pt] = state->floats<7>(row);
    return {alpha,   x,          y,         z,
            sin_phi, tan_lambda, q_over_pt, covariance ? std::optional(covariance->floats<15>(row)) : std::nullopt};
  }

  const Column* state;
  const Column* covariance;
};

std::vector<v1::Track> tracks_of(const Results& results, std::size_t event, std::span<const std::uint64_t> hit_ids) {
  const Table &table = results["tracks"], &track_hits = results["track_hits"];
  const Column &first_hit = table["first_hit"], &hit_count = table["hit_count"], &frame = table["frame"],
               &vertex = table["vertex"], &chi2 = table["chi2"], &ndf = table["ndf"], &flags = table["flags"];
  const Column &perigee = table["perigee"], &perigee_covariance = table["perigee_covariance"],
               &beam = table["perigee_beam"];
  const StateColumns inner(table, "inner"), outer(table, "outer");
  const auto hits = std::span(track_hits["hit_index"].words).subspan(track_hits.offsets[event]);
  const Table* const in_chamber = find_named(results.tables, "tpc_tracks");

  std::vector<v1::Track> tracks;
  tracks.reserve(table.offsets[event + 1] - table.offsets[event]);
  for (std::size_t row = table.offsets[event]; row < table.offsets[event + 1]; ++row) {
    v1::Track& track = tracks.emplace_back();
    track.hit_ids.reserve(hit_count.words[row]);
    for (const Index hit : hits.subspan(first_hit.words[row], hit_count.words[row])) {
      track.hit_ids.push_back(hit_ids[hit]);
    }
    track.inner = inner.at(row);
    if (outer.state != nullptr) track.outer = outer.at(row);
    track.chi2 = chi2.at<float>(row);
    track.ndf = ndf.at<std::int32_t>(row);
    track.frame = frame.words[row];
    if (vertex.words[row] != kNone) track.vertex = vertex.words[row];
    track.fit_failed = (flags.words[row] & kFitFailed) != 0;
    track.has_outliers = (flags.words[row] & kHasOutliers) != 0;
    track.search_capped = (flags.words[row] & kSearchCapped) != 0;
    if (in_chamber != nullptr) {
      if (const auto dedx = (*in_chamber)["dedx"].at<float>(row); dedx > 0) track.dedx = dedx;
      track.mass = (*in_chamber)["mass"].at<float>(row);
    }
    if ((flags.words[row] & kNoPerigee) != 0) continue;
    const auto [d0, z0, phi, theta, q_over_p] = perigee.floats<5>(row);
    const auto [beam_x, beam_y] = beam.floats<2>(row);
    track.perigee = {d0, z0, phi, theta, q_over_p, perigee_covariance.floats<15>(row), beam_x, beam_y};
  }
  return tracks;
}

std::vector<v1::Vertex> vertices_of(const Results& results, std::size_t event) {
  std::vector<v1::Vertex> vertices;
  if (find_named(results.tables, "vertices") == nullptr) return vertices;
  const Table& table = results["vertices"];
  for (std::size_t row = table.offsets[event]; row < table.offsets[event + 1]; ++row) {
    vertices.push_back({table["x"].at<float>(row), table["y"].at<float>(row), table["z"].at<float>(row),
                        table["covariance"].floats<6>(row), table["contributors"].words[row],
                        table["frame"].words[row]});
  }
  return vertices;
}

std::vector<v1::Decay> decays_of(const Results& results, std::size_t event) {
  std::vector<v1::Decay> decays;
  const Table* const table = find_named(results.tables, "decays");
  if (table == nullptr) return decays;
  decays.reserve(table->offsets[event + 1] - table->offsets[event]);
  for (std::size_t row = table->offsets[event]; row < table->offsets[event + 1]; ++row) {
    const auto real = [&](const char* name) { return (*table)[name].at<float>(row); };
    const auto index = [&](const char* name) { return (*table)[name].at<Index>(row); };
    decays.push_back({index("positive_track"), index("negative_track"),
                      index("vertex") == kNone ? std::nullopt : std::optional<std::size_t>(index("vertex")),
                      (*table)["pdg"].at<std::int32_t>(row), real("mass"), real("sigma_mass"), real("x"), real("y"),
                      real("z"), (*table)["covariance"].floats<6>(row), real("px"), real("py"), real("pz"),
                      real("mass_k0s"), real("mass_lambda"), real("mass_antilambda"), real("mass_photon"), real("chi2"),
                      real("pointing_chi2")});
  }
  return decays;
}

double value_of(std::uint32_t word, ValueType type) {
  if (type == ValueType::kFloat32) return std::bit_cast<float>(word);
  if (type == ValueType::kInt32) return std::bit_cast<std::int32_t>(word);
  return word;
}

/// Returns the result's data. Throws OmittedEventError if its event was not tracked.
const v1::Access::ResultData& tracked(const std::shared_ptr<const v1::Access::ResultData>& result) {
  if (!result->omission) return *result;
  const auto& [cause, needs_bytes] = *result->omission;
  const std::string need = needs_bytes > 0 ? fmt::format("; it needs at least {} bytes", needs_bytes) : "";
  throw v1::OmittedEventError(fmt::format("event {} was not tracked: {}{}", result->event_id, cause, need));
}

}  // namespace

void append_results(const Batch& batch, const v1::Tables& output, std::vector<v1::Result>& results) {
  const auto tables = std::make_shared<const Results>(v1::Access::results(output));
  auto fault = output.faults().begin();
  for (std::size_t e = 0; e < batch.size(); ++e) {
    std::optional<v1::Omission> omission;
    if (fault != output.faults().end() && fault->event == e) {
      if (fault->kind == v1::Fault::Kind::kBadInput) throw InputError(fault->cause);
      omission = {fault->cause, fault->needs_bytes};
      ++fault;
    }
    const auto hit_ids = Batch{batch.events, batch.first + e, batch.first + e + 1}.slice(batch.events.hit_id);
    results.push_back(v1::Access::result({batch.info()[e].id, omission, tracks_of(*tables, e, hit_ids),
                                          vertices_of(*tables, e), decays_of(*tables, e), tables, e}));
  }
}

}  // namespace twintrack::api

namespace twintrack::v1 {

Result::Result(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

std::int64_t Result::event_id() const { return impl_->event_id; }
std::optional<Omission> Result::omission() const { return impl_->omission; }
const std::vector<Track>& Result::tracks() const& { return api::tracked(impl_).tracks; }
std::vector<Track> Result::tracks() const&& { return tracks(); }
const std::vector<Vertex>& Result::vertices() const& { return api::tracked(impl_).vertices; }
std::vector<Vertex> Result::vertices() const&& { return vertices(); }
const std::vector<Decay>& Result::decays() const& { return api::tracked(impl_).decays; }
std::vector<Decay> Result::decays() const&& { return decays(); }

std::vector<std::string> Result::column_names() const {
  std::vector<std::string> names;
  for (const Table& table : impl_->batch->tables) {
    for (const auto& column : table.columns) names.push_back(table.name + "/" + column.name);
  }
  return names;
}

Column Result::column(const std::string& name) const {
  const std::size_t slash = name.find('/'), event = impl_->event_in_batch;
  const Table* const table = find_named(api::tracked(impl_).batch->tables, name.substr(0, slash));
  const auto* const stored = table ? find_named(table->columns, name.substr(slash + 1)) : nullptr;
  if (stored == nullptr) {
    throw InputError(
        fmt::format("this method has no column {}; {}", io::quote(name), io::suggest(name, column_names())));
  }
  Column column{stored->width};
  for (std::size_t i = table->offsets[event] * column.width; i < table->offsets[event + 1] * column.width; ++i) {
    column.values.push_back(api::value_of(stored->words[i], stored->type));
  }
  return column;
}

}  // namespace twintrack::v1
