#include "io/tracks/track_csv.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "io/csv/rows_by_file.hpp"
#include "io/tracks/track_folder.hpp"

namespace twintrack::io {
namespace {

class TrackValueParser {
 public:
  struct Row {
    std::int64_t track;
    std::uint64_t line;
    TrackValues values{};
  };

  explicit TrackValueParser(CsvRow& csv) : track_(csv.require("track_id")) {
    using enum Quantity;
    constexpr std::array<Quantity, value::kCount> kQuantities{kLength,   kLength, kAngle,  kAngle,  kInverseMomentum,
                                                              kMomentum, kRatio,  kCharge, kLength, kLength,
                                                              kLength,   kRatio,  kRatio,  kDeposit};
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
  }

  Row operator()(CsvRow& csv) const {
    Row row{csv.integer<std::int64_t>(track_), csv.line_number()};
    for (const Source& source : sources_) {
      if (is_unknown(csv.text(source.column))) continue;
      const double number = csv.number(source.column);
      row.values[source.position] = source.is_variance ? std::sqrt(number) : number;
    }
    return row;
  }

  ValueSet given;

 private:
  struct Source {
    std::size_t column;
    unsigned position;
    bool is_variance = false;
  };

  /// Whether a value is missing or not finite. A failed fit is a result to compare, and no fault of the file.
  static bool is_unknown(std::string_view text) {
    if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
    return text.empty() || text == "nan" || text == "NaN" || text == "inf" || text == "Inf";
  }

  bool add(CsvRow& csv, const std::string& name, unsigned position, Quantity quantity) {
    const std::optional<std::size_t> column = given[position] ? std::nullopt : csv.find(name, quantity);
    if (!column) return false;
    given.set(position);
    sources_.push_back({*column, position});
    return true;
  }

  std::size_t track_;
  std::vector<Source> sources_;
};

/// A row is one hit of a track or, in ACTS's summaries, a whole track with a list of hits and some fitted values.
class TrackHitParser {
 public:
  struct Row {
    std::int64_t track;
    std::uint64_t line, hit = 0;
    std::unique_ptr<ListedTrack> whole{};
  };

  explicit TrackHitParser(CsvRow& csv) : track_(csv.require("track_id")) {
    constexpr std::array<std::string_view, 5> kNames{"hit_id", "hit_index", "measurement_id", "measurements_id",
                                                     "hits_id"};
    const auto found = std::ranges::find_if(kNames, [&](std::string_view name) { return csv.has(name); });
    const std::string_view name = found == kNames.end() ? kNames[0] : *found;
    hit_ = csv.require(name);
    has_positions = name == "hit_index";
    if (name.ends_with("s_id")) summary.emplace(csv);
  }

  Row operator()(CsvRow& csv) const {
    Row row{csv.integer<std::int64_t>(track_), csv.line_number()};
    if (!summary) {
      row.hit = csv.integer<std::uint64_t>(hit_);
      return row;
    }
    row.whole = std::make_unique<ListedTrack>(ListedTrack{row.track, listed_hits(csv), (*summary)(csv).values});
    row.whole->lines.assign(row.whole->hits.size(), row.line);
    return row;
  }

  bool has_positions = false;
  std::optional<TrackValueParser> summary;

 private:
  /// Parses a list of hits, which ACTS writes as "[4,17,23,]".
  std::vector<std::uint64_t> listed_hits(const CsvRow& csv) const {
    const std::string_view text = csv.text(hit_);
    std::vector<std::uint64_t> hits;
    for (std::size_t at = 0; (at = text.find_first_not_of("[], ", at)) != std::string_view::npos;) {
      const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), hits.emplace_back());
      if (error != std::errc()) csv.reject_value(hit_, "not a list of IDs such as \"[4,17,23]\"");
      at = end - text.data();
    }
    if (hits.empty()) csv.reject_value(hit_, "but a track needs hits");
    return hits;
  }

  std::size_t track_, hit_ = 0;
};

/// Files can be joined only if they have a column `event`, as each numbers its tracks from 0.
WantedHeader header_of_tracks(std::vector<std::string> usual) { return {std::move(usual), {"track_id"}, {"event"}}; }

void note_unused(const CsvRow& csv) {
  const std::vector<std::string> unused = csv.unused_columns();
  if (!unused.empty()) note(fmt::format("{}: columns not used: {}", csv.path(), join(unused)));
}

}  // namespace

struct TrackCsv::Files {
  RowsByFile<TrackHitParser> hits;
  std::unique_ptr<RowsByFile<TrackValueParser>> values{};
  bool has_noted_surplus = false;

  void add_values(std::int64_t event, std::vector<ListedTrack>& tracks);
};

void TrackCsv::Files::add_values(std::int64_t event, std::vector<ListedTrack>& tracks) {
  const std::vector<TrackValueParser::Row> rows = values->take(event);
  const std::string &hits_path = hits.header().path(), &values_path = values->header().path();
  std::vector<bool> has_values(tracks.size());
  for (const TrackValueParser::Row& row : rows) {
    const std::size_t i = std::ranges::lower_bound(tracks, row.track, {}, &ListedTrack::id) - tracks.begin();
    if (i == tracks.size() || tracks[i].id != row.track) {
      const std::string fault = fmt::format("{}:{}: track {} of event {} has no hits in {}", values_path, row.line,
                                            row.track, event, hits_path);
      if (!hits.parser().summary) throw InputError(fault);
      // ACTS's writer of summaries has cuts of its own, and its writer of parameters has none.
      if (!std::exchange(has_noted_surplus, true)) note(fmt::format("{}; such tracks are left out", fault));
      continue;
    }
    if (has_values[i]) refuse("{}:{}: track {} of event {} is listed twice", values_path, row.line, row.track, event);
    has_values[i] = true;
    for (unsigned k = 0; k < kValuesAndSigmas; ++k) {
      if (values->parser().given[k]) tracks[i].values[k] = row.values[k];
    }
  }
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    if (has_values[i]) continue;
    refuse("{}:{}: track {} of event {} has no row in {}", hits_path, tracks[i].lines[0], tracks[i].id, event,
           values_path);
  }
}

TrackCsv::TrackCsv(const TrackFiles& files)
    : files_(new Files{{files.path, files_of_tracks(files.path), header_of_tracks({"track_id", "hit_id"})}}) {
  note_unused(files_->hits.header());
  if (files.values.empty()) return;
  files_->values = std::make_unique<RowsByFile<TrackValueParser>>(
      files.values, files_of_parameters(files.values, path()), header_of_tracks({"track_id"}));
  if (files_->values->parser().given.none())
    refuse("{}: it has no fitted values, such as d0, z0, phi, theta, qop, pt or eta", files.values);
  note_unused(files_->values->header());
  if (files_->values->numbers_events() != has_event_column())
    refuse("{} and {} must both have the column 'event', or neither", files.path, files.values);
  const std::unordered_set<std::int64_t> known(event_ids().begin(), event_ids().end());
  for (const std::int64_t id : files_->values->event_ids()) {
    if (!known.contains(id))
      refuse("{} has tracks of event {}, but {} has no hits of it", files.values, id, files.path);
  }
}

TrackCsv::~TrackCsv() = default;

bool TrackCsv::has_event_column() const { return files_->hits.numbers_events(); }
const std::string& TrackCsv::path() const { return files_->hits.header().path(); }
const std::vector<std::int64_t>& TrackCsv::event_ids() const { return files_->hits.event_ids(); }
bool TrackCsv::has_positions() const { return files_->hits.parser().has_positions; }

ValueSet TrackCsv::given() const {
  const std::optional<TrackValueParser>& summary = files_->hits.parser().summary;
  return (summary ? summary->given : ValueSet{}) | (files_->values ? files_->values->parser().given : ValueSet{});
}

std::vector<ListedTrack> TrackCsv::take(std::int64_t event) {
  std::vector<TrackHitParser::Row> hits = files_->hits.take(event);
  std::ranges::sort(hits, {}, [](const TrackHitParser::Row& row) { return std::pair(row.track, row.line); });
  std::vector<ListedTrack> tracks;
  for (const auto& [track, line, hit, whole] : hits) {
    const bool is_new = tracks.empty() || tracks.back().id != track;
    if (whole && !is_new) refuse("{}:{}: track {} of event {} is listed twice", path(), line, track, event);
    if (is_new) tracks.push_back(whole ? std::move(*whole) : ListedTrack{track, {}});
    if (whole) continue;
    tracks.back().hits.push_back(hit);
    tracks.back().lines.push_back(line);
  }
  if (files_->values) files_->add_values(event, tracks);
  if (given().none()) return tracks;
  for (ListedTrack& track : tracks) track.values.complete();
  return tracks;
}

void TrackCsv::require_all_taken(const std::string& other) const {
  if (const auto left = files_->hits.first_left()) refuse("{}: {} has no event {}", left->second, other, left->first);
}

}  // namespace twintrack::io
