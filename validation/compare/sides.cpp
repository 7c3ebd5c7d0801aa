#include "validation/compare/sides.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "io/base/messages.hpp"
#include "validation/diff/track_changes.hpp"
#include "validation/scoring/coordinates.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::compare {
namespace {

std::string names_of(io::ValueSet values) {
  std::vector<std::string> names;
  for (unsigned i = 0; i < io::kValuesAndSigmas; ++i) {
    if (values[i]) names.push_back(io::name_of_value(i));
  }
  return io::join(names);
}

void put_in_order(std::vector<Track>& tracks) {
  for (Track& track : tracks) {
    std::ranges::sort(track.hits);
    track.hits.erase(std::unique(track.hits.begin(), track.hits.end()), track.hits.end());
  }
  const auto is_lower = [](double a, double b) { return !std::isnan(a) && (std::isnan(b) || a < b); };
  std::ranges::sort(tracks, [&](const Track& a, const Track& b) {
    return a.hits != b.hits ? a.hits < b.hits : std::ranges::lexicographical_compare(a.values, b.values, is_lower);
  });
}

}  // namespace

Sides::Side::Side(const io::TrackFiles& files) : path(files.path), values_path(files.values) {
  if (!scoring::is_tracks_file(files)) {
    csv = std::make_unique<io::TrackCsv>(files);
    return;
  }
  part = file.emplace(path).read(0, 0);
  for (const std::int64_t id : file->event_ids()) positions.emplace(id, positions.size());
  if (positions.size() != file->event_ids().size()) io::refuse("{}: two of its events have the same ID", path);
  missing = file->missing_events();
}

Sides::Sides(const io::TrackFiles& a, const io::TrackFiles& b, const std::string& events) : sides_{Side(a), Side(b)} {
  if (!events.empty()) {
    for (const EventInfo& info : events_.emplace(events).info())
      event_positions_.emplace(info.id, event_positions_.size());
  }
  by_position_ = !events_ && !(sides_[0].has_hit_ids() && sides_[1].has_hit_ids());
  for (const Side& side : sides_) {
    if (by_position_ && !side.has_positions())
      io::refuse("{} names hits by their IDs, and the other side only by their positions; give --events", side.path);
    if (!side.file) continue;
    is_single_precision = true;
    if (std::string gap = side.file->incompleteness(); !gap.empty()) incomplete.push_back(std::move(gap));
  }
  list_events();
  choose_values();
  if (!sides_[0].file || !sides_[1].file) return;
  for (const diff::ColumnPair& both : diff::common_columns(sides_[0].part.results, sides_[1].part.results))
    common_columns_.emplace_back(both.table, both.a->name);
}

void Sides::list_events() {
  std::unordered_set<std::int64_t> known;
  for (const Side& side : sides_) {
    if (side.csv && !side.csv->has_event_column()) continue;
    for (const std::int64_t id : side.event_ids()) {
      if (known.insert(id).second) ids_.push_back(id);
    }
  }
  if (events_ && events_->event_count() == 1 && ids_.size() == 2 &&
      std::ranges::all_of(sides_, [](const Side& side) { return side.event_ids().size() == 1; }))
    ids_.pop_back();
  for (const Side& side : sides_) {
    if (side.file || side.csv->has_event_column()) continue;
    if (ids_.size() > 1) io::refuse("{} needs the column 'event', as the other side has several events", side.path);
    if (ids_.empty()) ids_ = {events_ && events_->event_count() == 1 ? events_->info()[0].id : 0};
  }
}

void Sides::choose_values() {
  using namespace io::value;
  for (const Side& side : sides_) {
    if (side.file ? !io::StoredValues(side.part.results, true).is_at_perigee() : !side.csv->is_at_perigee())
      at_perigee_ = false;
  }
  std::array<io::ValueSet, 2> given;
  for (std::size_t i = 0; i < sides_.size(); ++i) {
    const Side& side = sides_[i];
    given[i] = side.file ? io::StoredValues(side.part.results, at_perigee_).given() : side.csv->given();
  }
  compared = given[0] & given[1];
  const io::ValueSet derived = io::completed(given[0]) & io::completed(given[1]);
  if (!compared[kTheta]) compared[kEta] = derived[kEta];
  if (!compared[kQOverP]) compared[kPt] = derived[kPt], compared[kCharge] = derived[kCharge];

  for (const Side& side : sides_) {
    if (at_perigee_ || side.file || !side.csv->is_at_perigee() || compared.none()) continue;
    warnings.push_back(fmt::format("{} has values at the perigee, and the other side at the innermost hit", side.path));
    for (const unsigned name : {kPhi, io::value::kX, io::value::kY, io::value::kZ})
      compared.reset(name).reset(io::sigma_of(name));
  }
  for (std::size_t i = 0; i < sides_.size(); ++i) {
    if (sides_[i].file || given[i].none()) continue;
    if (compared.none()) unmatched = sides_[i].values_path;
    // A standard deviation is of use even if only one side has it.
    const io::ValueSet unused = given[i] & ~(io::completed(compared) | compared << kCount);
    if (unused.any())
      warnings.push_back(fmt::format("not compared, as only {} has them: {}", sides_[i].values_path, names_of(unused)));
  }
  if (compared.none()) warnings.emplace_back("only hits are compared, as the sides have no fitted values in common");
}

bool Sides::is_missing(std::int64_t event) const {
  return std::ranges::any_of(sides_, [&](const Side& side) { return std::ranges::binary_search(side.missing, event); });
}

std::vector<Track> Sides::take_stored(Side& side, std::int64_t event) const {
  const auto found = side.positions.find(event);
  if (found == side.positions.end()) return {};
  const std::size_t position = found->second, next = side.first + side.part.event_ids.size();
  if (position < side.first || position >= next) {
    // Reading ahead pays only while the events are asked for in the file's order.
    side.part = side.file->read(position, position == next ? side.file->end_of_part(position) : position + 1);
    side.first = position;
  }
  const Results& results = side.part.results;
  const diff::EventTracks stored{side.part, position - side.first};
  const io::StoredValues values(results, at_perigee_);
  const std::vector<std::uint32_t>& hit_index = results["track_hits"]["hit_index"].words;
  std::vector<const Column*> columns;
  columns.reserve(common_columns_.size());
  for (const auto& [table, column] : common_columns_) columns.push_back(&results[table][column]);

  std::vector<Track> tracks(stored.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const std::size_t row = stored.row(i);
    const auto [first, count] = stored.hit_rows(i);
    Track& track = tracks[i];
    track.id = static_cast<std::int64_t>(i);
    track.values = values(row);
    if (by_position_ || !side.has_hit_ids()) {
      track.hits.assign(hit_index.data() + first, hit_index.data() + first + count);
    } else {
      track.hits.assign(side.part.hit_ids.data() + first, side.part.hit_ids.data() + first + count);
    }
    for (const Column* const column : columns) {
      const std::uint32_t* const words = column->words.data() + row * column->width;
      track.words.insert(track.words.end(), words, words + column->width);
    }
  }
  return tracks;
}

/// Names the hits by their IDs, and gives a track without a fit the direction and pT of its hits.
void Sides::use_events(const Side& side, const Events& event, std::vector<Track>& tracks) const {
  for (Track& track : tracks) {
    const std::vector<Index> hits = scoring::positions_of(track, !side.has_hit_ids(), {event, 0, 1},
                                                          side.csv ? side.csv->path() : side.path, events_->path());
    for (std::size_t i = 0; i < hits.size(); ++i) track.hits[i] = event.hit_id[hits[i]];
    if (side.file || side.csv->given().any() || hits.size() < 3) continue;
    const scoring::Coordinates helix =
        scoring::helix_through(event, 0, {hits.front(), hits[hits.size() / 2], hits.back()});
    track.values[io::value::kPt] = helix.pt;
    track.values[io::value::kEta] = helix.eta;
    track.values[io::value::kPhi] = helix.phi;
  }
}

std::array<std::vector<Track>, 2> Sides::take(std::int64_t event) {
  Events hits;
  if (events_) {
    // If each side has just one event, they are taken as the same event, whatever their numbers.
    const bool is_the_one = ids_.size() == 1 && events_->event_count() == 1;
    if (!is_the_one && !event_positions_.contains(event)) io::refuse("{} has no event {}", events_->path(), event);
    events_->read_event(is_the_one ? 0 : event_positions_.at(event), hits);
  }
  std::array<std::vector<Track>, 2> both;
  for (std::size_t i = 0; i < sides_.size(); ++i) {
    Side& side = sides_[i];
    const std::int64_t own = ids_.size() == 1 && !side.event_ids().empty() ? side.event_ids().front() : event;
    if (side.file) {
      both[i] = take_stored(side, own);
    } else {
      for (io::ListedTrack& track : side.csv->take(own)) both[i].push_back({std::move(track)});
    }
    if (events_) use_events(side, hits, both[i]);
    put_in_order(both[i]);
  }
  return both;
}

}  // namespace twintrack::compare
