#include "io/tracks/track_csv.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "io/csv/rows_by_event.hpp"

namespace twintrack::io {
namespace {

class TrackHitParser {
 public:
  struct Row {
    std::int64_t track;
    std::uint64_t hit, line;
  };

  explicit TrackHitParser(CsvRow& csv)
      : has_positions(!csv.has("hit_id")),
        track_(csv.require("track_id")),
        hit_(csv.require(has_positions ? "hit_index" : "hit_id")) {}

  Row operator()(CsvRow& csv) const {
    return {csv.integer<std::int64_t>(track_), csv.integer<std::uint64_t>(hit_), csv.line_number()};
  }

  bool has_positions;

 private:
  std::size_t track_, hit_;
};

class TrackValueParser {
 public:
  struct Row {
    std::int64_t track;
    std::uint64_t line;
    TrackValues values{};
  };

  explicit TrackValueParser(CsvRow& csv) : track_(csv.require("track_id")) {
    using enum Quantity;
    constexpr std::array<Quantity, value::kCount> kQuantities{kLength,   kLength, kAngle, kAngle,  kInverseMomentum,
                                                              kMomentum, kRatio,  kRatio, kLength, kLength,
                                                              kLength,   kRatio,  kRatio, kRatio};
    // ACTS's names of the perigee, in its track summaries and its CSV files.
    constexpr std::array<std::array<const char*, 2>, 5> kOfActs{{{"eloc0_fit", "loc0"},
                                                                 {"eloc1_fit", "loc1"},
                                                                 {"ephi_fit", "phi"},
                                                                 {"etheta_fit", "theta"},
                                                                 {"eqop_fit", "q_over_p"}}};
    for (unsigned i = 0; i < value::kCount; ++i) {
      std::vector<std::string> names{name_of_value(i)};
      if (i < kOfActs.size()) names.insert(names.end(), kOfActs[i].begin(), kOfActs[i].end());
      for (const std::string& name : names) {
        add(csv, name, i, kQuantities[i]);
        for (const char* prefix : {"sigma_", "err_"})
          add(csv, fmt::format("{}{}", prefix, name), sigma_of(i), kQuantities[i]);
        if (add(csv, fmt::format("var_{}", name), sigma_of(i), kRatio)) sources_.back().is_variance = true;
      }
    }
    if (given.none()) refuse("{}: it has no fitted values, such as d0, z0, phi, theta, qop, pt or eta", csv.path());
  }

  Row operator()(CsvRow& csv) const {
    Row row{csv.integer<std::int64_t>(track_), csv.line_number()};
    for (const Source& source : sources_) {
      if (is_unknown(csv.text(source.column))) continue;
      const double number = csv.number(source.column) * source.factor;
      row.values[source.position] = source.is_variance ? std::sqrt(number) : number;
    }
    row.values.complete();
    return row;
  }

  ValueSet given;

 private:
  struct Source {
    std::size_t column;
    unsigned position;
    double factor;
    bool is_variance = false;
  };

  /// A fit that has failed is a result to compare, and no fault of the file.
  static bool is_unknown(std::string_view text) {
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    return text.empty() || text == "nan" || text == "NaN" || text == "inf" || text == "Inf";
  }

  bool add(CsvRow& csv, const std::string& name, unsigned position, Quantity quantity) {
    const std::optional<std::size_t> column = given[position] ? std::nullopt : csv.find(name);
    if (!column) return false;
    given.set(position);
    sources_.push_back({*column, position, factor_of_unit(csv, name, *column, quantity)});
    return true;
  }

  std::size_t track_;
  std::vector<Source> sources_;
};

void note_unused(const CsvRow& csv) {
  const std::vector<std::string> unused = csv.unused_columns();
  if (!unused.empty()) note(fmt::format("{}: columns not used: {}", csv.path(), join(unused)));
}

}  // namespace

struct TrackCsv::Files {
  RowsByEvent<TrackHitParser> hits;
  std::unique_ptr<RowsByEvent<TrackValueParser>> values{};
};

TrackCsv::TrackCsv(const TrackFiles& files)
    : files_(new Files{{files.path, {{"track_id", "hit_id"}, {"track_id", "hit_index"}}}}) {
  note_unused(files_->hits.header());
  if (files.values.empty()) return;
  files_->values = std::make_unique<RowsByEvent<TrackValueParser>>(
      files.values, WantedHeader{.required = {"track_id"}, .takes_any_unit = true});
  note_unused(files_->values->header());
  if (files_->values->has_event_column() != has_event_column())
    refuse("{} and {} must both have the column 'event', or neither", files.path, files.values);
  const std::unordered_set<std::int64_t> known(event_ids().begin(), event_ids().end());
  for (const std::int64_t id : files_->values->event_ids()) {
    if (!known.contains(id))
      refuse("{} has tracks of event {}, but {} has no hits of it", files.values, id, files.path);
  }
}

TrackCsv::~TrackCsv() = default;

bool TrackCsv::has_event_column() const { return files_->hits.has_event_column(); }
const std::vector<std::int64_t>& TrackCsv::event_ids() const { return files_->hits.event_ids(); }
bool TrackCsv::has_positions() const { return files_->hits.parser().has_positions; }
ValueSet TrackCsv::given() const { return files_->values ? files_->values->parser().given : ValueSet{}; }

std::vector<ListedTrack> TrackCsv::take(std::int64_t event) {
  std::vector<TrackHitParser::Row> hits = files_->hits.take(event);
  std::ranges::sort(hits, {}, [](const TrackHitParser::Row& row) { return std::pair(row.track, row.line); });
  std::vector<ListedTrack> tracks;
  for (const auto& [track, hit, line] : hits) {
    if (tracks.empty() || tracks.back().id != track) tracks.push_back({track, {}});
    tracks.back().hits.push_back(hit);
    tracks.back().lines.push_back(line);
  }
  if (!files_->values) return tracks;

  const std::string &hits_path = files_->hits.header().path(), &values_path = files_->values->header().path();
  std::vector<bool> has_values(tracks.size());
  for (const TrackValueParser::Row& row : files_->values->take(event)) {
    const std::size_t i = std::ranges::lower_bound(tracks, row.track, {}, &ListedTrack::id) - tracks.begin();
    if (i == tracks.size() || tracks[i].id != row.track)
      refuse("{}:{}: track {} of event {} has no hits in {}", values_path, row.line, row.track, event, hits_path);
    if (has_values[i]) refuse("{}:{}: track {} of event {} is listed twice", values_path, row.line, row.track, event);
    has_values[i] = true;
    tracks[i].values = row.values;
  }
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (has_values[i]) continue;
    refuse("{}:{}: track {} of event {} has no row in {}", hits_path, tracks[i].lines[0], tracks[i].id, event,
           values_path);
  }
  return tracks;
}

void TrackCsv::require_all_taken(const std::string& other) const {
  if (const auto left = files_->hits.first_left())
    refuse("{}:{}: {} has no event {}", files_->hits.header().path(), left->second, other, left->first);
}

}  // namespace twintrack::io
