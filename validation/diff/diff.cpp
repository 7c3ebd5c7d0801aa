#include "validation/diff/diff.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <set>
#include <tuple>

#include "io/base/messages.hpp"
#include "io/events/checksum.hpp"
#include "io/hdf5/layout.hpp"
#include "io/tracks/reader.hpp"
#include "shared/core/work_limit.hpp"
#include "validation/diff/ulps.hpp"

namespace twintrack::diff {
namespace {

using io::NumberType;
using io::hdf5::Dataset;
using io::hdf5::InputFile;
using io::hdf5::Unwritten;

/// Whether a dataset is one of ours. Other groups of an events file are the user's, and may hold anything.
bool is_events_dataset(const std::string& name) {
  const std::string group = name.substr(0, name.find('/'));
  return group == "hits" || group == "events" || group == "particles" || group == "vertices";
}

std::string describe_shape(const Dataset& dataset) {
  return dataset.shape().size() == 1 ? fmt::format("({})", dataset.rows())
                                     : fmt::format("({}, {})", dataset.rows(), dataset.width());
}

template <class T>
T value_from(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

std::string describe_value(const std::byte* bytes, NumberType type) {
  if (type == NumberType::of<float>()) {
    return fmt::format("{} ({:#010x})", value_from<float>(bytes), value_from<std::uint32_t>(bytes));
  }
  const auto bits = value_from<std::uint64_t>(bytes);
  if (type.kind == NumberType::kFloat) return fmt::format("{} ({:#018x})", value_from<double>(bytes), bits);
  if (type.kind == NumberType::kSigned) return fmt::format("{} ({:#x})", value_from<std::int64_t>(bytes), bits);
  return fmt::format("{} ({:#x})", bits, bits);
}

std::optional<std::uint64_t> stored_ulps(const std::byte* a, const std::byte* b, NumberType type) {
  if (type.kind != NumberType::kFloat) return std::nullopt;
  return type.bytes == 4 ? ulps_between(value_from<float>(a), value_from<float>(b))
                         : ulps_between(value_from<double>(a), value_from<double>(b));
}

/// Counts the values beyond the tolerance in the rows that both datasets have, and keeps the first.
std::uint64_t compare_values(const Dataset& a, const Dataset& b, std::optional<ValueDifference>& first,
                             Comparison& result) {
  constexpr std::uint64_t kValuesAtOnce = 1U << 16U;
  // Integers are widened, which loses nothing; floats stay as they are, so that each NaN keeps its bits.
  const bool is_single = a.type().kind == NumberType::kFloat && a.type().bytes <= 4;
  const NumberType type{a.type().kind, is_single ? 4U : 8U};
  const std::uint64_t rows = std::min(a.rows(), b.rows());
  const std::uint64_t width = a.width();
  const std::uint64_t step = std::max<std::uint64_t>(kValuesAtOnce / width, 1);
  std::vector<std::byte> in_a(std::min(step, rows) * width * type.bytes);
  std::vector<std::byte> in_b(in_a.size());
  std::uint64_t unequal = 0;
  for (std::uint64_t row = 0; row < rows; row += step) {
    const std::uint64_t count = std::min(step, rows - row);
    a.read_raw(row, count, type, in_a.data());
    b.read_raw(row, count, type, in_b.data());
    if (std::memcmp(in_a.data(), in_b.data(), count * width * type.bytes) == 0) continue;
    for (std::uint64_t i = 0; i < count * width; ++i) {
      const std::byte* of_a = &in_a[i * type.bytes];
      const std::byte* of_b = &in_b[i * type.bytes];
      if (std::memcmp(of_a, of_b, type.bytes) == 0) continue;
      const std::optional<std::uint64_t> ulps = stored_ulps(of_a, of_b, type);
      if (ulps && result.ulp_limit && *ulps <= *result.ulp_limit) {
        ++result.tolerated_values;
        result.largest_tolerated_ulps = std::max(result.largest_tolerated_ulps, *ulps);
      } else if (unequal++ == 0) {
        first = {row + i / width, width > 1 ? std::optional(i % width) : std::nullopt, describe_value(of_a, type),
                 describe_value(of_b, type), ulps};
      }
    }
  }
  return unequal;
}

bool holds_checksums(const InputFile& file, const std::string& table) {
  return table.starts_with("stages/") && file.has(table + "/checksum") && file.has(table + "/row_count");
}

/// Counts the rows that a table has for the events first, ..., last - 1, also if it stores only checksums.
std::uint64_t count_rows(const InputFile& file, const std::string& table, std::uint64_t first, std::uint64_t last) {
  std::vector<std::uint64_t> values;
  const Dataset offsets = file.open(table + "/offsets");
  if (last >= offsets.rows()) return 0;
  offsets.read(first, last - first + 1, values);
  if (!holds_checksums(file, table)) return values.back() - values.front();
  // An event that did not fit in memory has no checksum.
  const Dataset counts = file.open(table + "/row_count");
  const std::uint64_t end = std::min(values.back(), counts.rows()), start = std::min(values.front(), end);
  counts.read(start, end - start, values);
  return std::accumulate(values.begin(), values.end(), std::uint64_t{0});
}

std::optional<EventPlace> find_event(const InputFile& file, const std::string& dataset, std::uint64_t row) {
  const std::string table = table_of(dataset);
  EventPlace place;
  if (table == "events") {
    place.index = row;
  } else if (dataset == table + "/offsets") {
    if (row == 0) return std::nullopt;
    place.index = row - 1;  // the event whose end has moved
  } else if (file.has(table + "/offsets")) {
    const std::vector<std::uint64_t> offsets = io::read_offsets(file, table);
    place.index = std::upper_bound(offsets.begin(), offsets.end(), row) - offsets.begin() - 1;
    if (!holds_checksums(file, table)) place.row = row - offsets[place.index];
  } else {
    return std::nullopt;
  }
  std::vector<std::int64_t> id{static_cast<std::int64_t>(place.index)};
  if (file.has("events/id")) {
    const Dataset ids = file.open("events/id", Unwritten::kZeros);
    if (place.index >= ids.rows()) return std::nullopt;
    ids.read(place.index, 1, id);
  }
  place.id = id[0];
  return place;
}

void compare_dataset(const InputFile& file_a, const InputFile& file_b, const std::string& name, bool is_ours,
                     Comparison& result) {
  Difference difference{name, ""};
  std::vector<std::string> causes;
  if (!file_a.has(name) || !file_b.has(name)) {
    causes.emplace_back(file_a.has(name) ? "only in the first file" : "only in the second file");
  } else {
    const Dataset a = file_a.open(name, Unwritten::kZeros);
    const Dataset b = file_b.open(name, Unwritten::kZeros);
    ++result.datasets;
    if (a.type() != b.type()) causes.push_back(fmt::format("type {} against {}", a.type().name(), b.type().name()));
    if (a.shape() != b.shape())
      causes.push_back(fmt::format("shape {} against {}", describe_shape(a), describe_shape(b)));
    if (a.type() == b.type() && a.width() == b.width()) {
      result.values += std::min(a.rows(), b.rows()) * a.width();
      if (const std::uint64_t unequal = compare_values(a, b, difference.value, result); unequal > 0) {
        causes.push_back(io::counted(unequal, "unequal value"));
        if (is_ours) difference.event = find_event(file_a, name, difference.value->row);
      }
    }
  }
  if (difference.counts_rows()) {
    const std::size_t event = difference.event->index;
    difference.value->a = std::to_string(count_rows(file_a, table_of(name), event, event + 1));
    difference.value->b = std::to_string(count_rows(file_b, table_of(name), event, event + 1));
  }
  if (result.ulp_limit && difference.is_checksum() && difference.value) {
    ++result.unjudged_checksums;
    return;
  }
  difference.cause = io::join(causes, "; ");
  if (!causes.empty()) result.differences.push_back(std::move(difference));
}

void compare_attributes(const InputFile& a, const InputFile& b, Comparison& result) {
  for (const char* name : {"format", "method", "detector"}) {
    if (a.text(".", name) != b.text(".", name)) result.differences.push_back({name, "unequal attribute"});
  }
  for (const char* name : {"format_version", "frame_length"}) {
    if (a.number(".", name) != b.number(".", name)) result.differences.push_back({name, "unequal attribute"});
  }
  const auto warn_unless_same = [&](const char* name, const char* warning) {
    const auto in_a = a.text("provenance", name);
    const auto in_b = b.text("provenance", name);
    if (in_a && in_b && without_work_limit(*in_a) != without_work_limit(*in_b)) result.warnings.emplace_back(warning);
  };
  if (io::are_of_one_kind(a.text("provenance", "input_checksum").value_or(""),
                          b.text("provenance", "input_checksum").value_or(""))) {
    warn_unless_same("input_checksum", "the files were not made from the same events");
  }
  warn_unless_same("detector", "the files were not made with the same detector description");
  warn_unless_same("settings", "the files were not made with the same settings");
}

/// A key that sorts tables in the order in which they are made, so that a difference's cause comes before its effects.
auto causal_order(const std::string& table) {
  return std::pair(table == "events" ? 0 : table.starts_with("stages/") ? 1 : table == "tracks" ? 3 : 2, table);
}

auto causal_order(const Difference& difference) {
  const EventPlace place = difference.event.value_or(EventPlace{SIZE_MAX, 0, {}});
  return std::tuple(causal_order(table_of(difference.dataset)), place.index, !difference.counts_rows(), place.row,
                    difference.dataset);
}

TableSummary summarise_table(const InputFile& a, const InputFile& b, const std::string& table,
                             const Comparison& result) {
  const auto rows_in = [&](const InputFile& file) -> std::optional<std::uint64_t> {
    if (!file.has(table + "/offsets")) return std::nullopt;
    const std::uint64_t offsets = file.open(table + "/offsets").rows();
    return offsets < 2 ? 0 : count_rows(file, table, 0, offsets - 1);
  };
  TableSummary summary{table, rows_in(a), rows_in(b)};
  for (const Difference& difference : result.differences) {
    if (table_of(difference.dataset) != table) continue;
    summary.equal = false;
    if (difference.event && !summary.first_event) summary.first_event = difference.event->id;
  }
  return summary;
}

void compare_tracks(const std::string& a, const std::string& b, Comparison& result) {
  try {
    result.tracks = count_track_changes(io::TracksReader(a), io::TracksReader(b));
  } catch (const InputError& error) {
    result.warnings.push_back(fmt::format("the tracks cannot be paired: {}", error.what()));
  }
}

}  // namespace

std::string stage_name(const std::string& table) {
  return table.starts_with("stages/") ? table.substr(table.find('_') + 1) : table;
}

const Difference* Comparison::first_located() const {
  const auto found =
      std::find_if(differences.begin(), differences.end(), [](const auto& d) { return d.value.has_value(); });
  return found == differences.end() ? nullptr : &*found;
}

Comparison compare_files(const std::string& a, const std::string& b, std::optional<std::uint64_t> ulp_limit) {
  const InputFile files[] = {InputFile(a), InputFile(b)};
  Comparison result;
  result.ulp_limit = ulp_limit;
  std::set<std::string> names;
  int tracks_files = 0;
  for (const InputFile& file : files) {
    names.insert(file.datasets().begin(), file.datasets().end());
    if (io::read_format(file).name != io::kTracksFormat.name) continue;
    ++tracks_files;
    if (std::string gap = io::describe_incompleteness(file); !gap.empty()) result.incomplete.push_back(std::move(gap));
  }
  compare_attributes(files[0], files[1], result);
  const auto attributes = static_cast<std::ptrdiff_t>(result.differences.size());
  std::set<std::pair<int, std::string>> tables;
  for (const std::string& name : names) {
    if (name.starts_with("provenance/")) continue;
    const bool is_ours = tracks_files > 0 || is_events_dataset(name);
    try {
      compare_dataset(files[0], files[1], name, is_ours, result);
    } catch (const InputError& error) {
      if (is_ours) throw;
      result.warnings.push_back(fmt::format("not compared: {}", error.what()));
    }
    if (is_ours && name.ends_with("/offsets")) tables.insert(causal_order(table_of(name)));
  }
  std::sort(result.differences.begin() + attributes, result.differences.end(),
            [](const auto& x, const auto& y) { return causal_order(x) < causal_order(y); });
  for (const auto& [phase, table] : tables) result.tables.push_back(summarise_table(files[0], files[1], table, result));
  if (result.unjudged_checksums > 0) {
    result.warnings.push_back(fmt::format("--ulp cannot judge the unequal checksums of {}; use --dump-stages for that",
                                          io::counted(result.unjudged_checksums, "stage")));
  }
  if (tracks_files == 2 && !result.identical()) compare_tracks(a, b, result);
  return result;
}

}  // namespace twintrack::diff
