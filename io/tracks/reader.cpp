#include "io/tracks/reader.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "io/base/messages.hpp"
#include "io/hdf5/layout.hpp"
#include "shared/event/decay_row.hpp"
#include "shared/event/track_row.hpp"
#include "shared/event/vertex_row.hpp"

namespace twintrack::io {
namespace {

ValueType value_type_of(const hdf5::Dataset& dataset) {
  const NumberType type = dataset.type();
  if (type.bytes != 4) dataset.reject("must hold 32-bit values, not " + type.name());
  if (type.kind == NumberType::kFloat) return ValueType::kFloat32;
  return type.kind == NumberType::kSigned ? ValueType::kInt32 : ValueType::kUint32;
}

void require_columns(const hdf5::InputFile& file, const std::string& table, std::span<const ColumnSpec> specs) {
  file.open(table + "/offsets");
  for (const ColumnSpec& spec : specs) {
    const hdf5::Dataset dataset = file.open(table + "/" + spec.name);
    if (value_type_of(dataset) != spec.type || dataset.width() != spec.width) {
      dataset.reject("has the wrong type or number of values in a row");
    }
  }
}

std::vector<std::int64_t> read_event_ids(const hdf5::Dataset& dataset) {
  if (dataset.rows() > kMaxEventsPerFile) dataset.reject(fmt::format("has more than {} rows", kMaxEventsPerFile));
  dataset.require_column(dataset.rows(), "events");
  std::vector<std::int64_t> ids;
  dataset.read(0, dataset.rows(), ids);
  return ids;
}

}  // namespace

std::string describe_incompleteness(const hdf5::InputFile& tracks_file) {
  constexpr std::size_t kMostNamed = 10;
  const std::vector<std::int64_t> missing = read_event_ids(tracks_file.open("missing_events"));
  if (missing.empty() && tracks_file.number(".", "complete") == 1.0) return {};
  if (missing.empty()) return tracks_file.path() + " is incomplete: its attribute 'complete' is not 1";
  std::vector<std::string> names;
  for (const std::int64_t id : std::span(missing).first(std::min(missing.size(), kMostNamed))) {
    names.push_back(std::to_string(id));
  }
  if (missing.size() > kMostNamed) names.emplace_back("...");
  return fmt::format("{} is incomplete: it lacks {} ({})", tracks_file.path(), counted(missing.size(), "event"),
                     join(names));
}

TracksReader::TracksReader(const std::string& path, StageTables stages) : file_(path) {
  require_format(file_, kTracksFormat);
  method_ = file_.text(".", "method").value_or("");
  is_lean_ = file_.number(".", "lean") == 1.0;
  event_ids_ = read_event_ids(file_.open("events/id"));
  require_columns(file_, "tracks", kRequiredTrackColumns);
  require_columns(file_, "track_hits", TrackHitRow::columns());
  if (!file_.members("vertices").empty()) require_columns(file_, "vertices", VertexRow::columns());
  if (!file_.members("decays").empty()) require_columns(file_, "decays", DecayRow::columns());
  for (const std::string& dataset : file_.datasets()) {
    if (!dataset.ends_with("/offsets") || (stages == StageTables::kSkip && dataset.starts_with("stages/"))) continue;
    const std::string table = dataset.substr(0, dataset.rfind('/'));
    // Skip a link that the user has added to another file's table, such as the events' hits.
    const bool is_needed =
        table == "tracks" || table == "track_hits" || table == "vertices" || table == "tpc_tracks" || table == "decays";
    if (!is_needed && file_.is_linked_group(table)) continue;
    offsets_[table] = read_offsets(file_, table, event_ids_.size());
  }
  if (has_table("tpc_tracks")) {
    require_columns(file_, "tpc_tracks",
                    std::array{ColumnSpec::index("legs"), ColumnSpec::real("time"), ColumnSpec::real("time_min"),
                               ColumnSpec::real("time_max")});
    if (offsets_["tpc_tracks"] != offsets_["tracks"]) refuse("{}: /tpc_tracks must have a row for each track", path);
  }
  if (!is_lean()) file_.open("track_hits/hit_id").require_column(offsets_["track_hits"].back(), "rows by the offsets");
}

std::vector<std::int64_t> TracksReader::missing_events() const {
  std::vector<std::int64_t> ids = read_event_ids(file_.open("missing_events"));
  std::ranges::sort(ids);
  return ids;
}

std::uint64_t TracksReader::count_flagged(std::uint32_t flag) const {
  constexpr std::uint64_t kRowsAtOnce = 1U << 20U;
  const hdf5::Dataset dataset = file_.open("tracks/flags");
  std::uint64_t count = 0;
  for (std::uint64_t first = 0; first < dataset.rows(); first += kRowsAtOnce) {
    std::vector<Index> flags;
    dataset.read(first, std::min(kRowsAtOnce, dataset.rows() - first), flags);
    count += std::ranges::count_if(flags, [&](Index own) { return (own & flag) != 0; });
  }
  return count;
}

std::vector<std::uint64_t> TracksReader::sum_by_event(const std::string& table, const std::string& column) const {
  const std::vector<std::uint64_t>& offsets = offsets_.at(table);
  const hdf5::Dataset dataset = file_.open(table + "/" + column);
  std::vector<std::uint64_t> sums(event_ids_.size());
  std::vector<Index> counts;
  for (std::size_t first = 0, last = 0; first < sums.size(); first = last) {
    last = io::end_of_part(offsets, first, 1U << 20U);
    dataset.read(offsets[first], offsets[last] - offsets[first], counts);
    for (std::size_t e = first; e < last; ++e) {
      const Index* const own = counts.data() + (offsets[e] - offsets[first]);
      sums[e] = std::accumulate(own, own + (offsets[e + 1] - offsets[e]), std::uint64_t{0});
    }
  }
  return sums;
}

std::size_t TracksReader::end_of_part(std::size_t first) const {
  return io::end_of_part(offsets_.at("track_hits"), first, 1U << 20U);
}

TracksPart TracksReader::read(std::size_t first, std::size_t last) const {
  TracksPart part;
  part.event_ids.assign(event_ids_.data() + first, event_ids_.data() + last);
  for (const auto& table : offsets_) part.results.tables.push_back(read_table(table.first, first, last));
  const auto& offsets = offsets_.at("track_hits");
  if (!is_lean()) file_.open("track_hits/hit_id").read(offsets[first], offsets[last] - offsets[first], part.hit_ids);
  check_hit_ranges(part);
  return part;
}

Table TracksReader::read_table(const std::string& name, std::size_t first, std::size_t last) const {
  const std::vector<std::uint64_t>& offsets = offsets_.at(name);
  const std::uint64_t rows = offsets[last] - offsets[first];
  if (rows > std::numeric_limits<std::uint32_t>::max()) refuse("{}: /{} has too many rows", file_.path(), name);
  Table table{name, {}, {}};
  slice_offsets(offsets, first, last, table.offsets);
  for (const std::string& member : file_.members(name)) {
    const std::string path = fmt::format("{}/{}", name, member);
    if (member == "offsets" || path == "track_hits/hit_id") continue;
    const hdf5::Dataset dataset = file_.open(path);
    if (dataset.rows() != offsets.back()) {
      dataset.reject(fmt::format("has {}, but the offsets end at {}", counted(dataset.rows(), "row"), offsets.back()));
    }
    Column column{member, value_type_of(dataset), static_cast<std::uint32_t>(dataset.width()), {}};
    column.words.resize(rows * column.width);
    dataset.read_raw(offsets[first], rows, dataset.type(), column.words.data());
    table.columns.push_back(std::move(column));
  }
  return table;
}

void TracksReader::check_hit_ranges(const TracksPart& part) const {
  const Table& tracks = part.results["tracks"];
  const std::vector<std::uint32_t>& first_hit = tracks["first_hit"].words;
  const std::vector<std::uint32_t>& hit_count = tracks["hit_count"].words;
  const std::vector<std::uint32_t>& hit_offsets = part.results["track_hits"].offsets;
  for (std::size_t e = 0; e < part.event_ids.size(); ++e) {
    for (std::size_t row = tracks.offsets[e]; row < tracks.offsets[e + 1]; ++row) {
      if (std::uint64_t{first_hit[row]} + hit_count[row] <= hit_offsets[e + 1] - hit_offsets[e]) continue;
      refuse("{}: event {}, track {}: its hits lie beyond the event's rows of /track_hits", file_.path(),
             part.event_ids[e], row - tracks.offsets[e]);
    }
  }
}

}  // namespace twintrack::io
