#include "validation/diff/diff.hpp"

#include <algorithm>
#include <cstring>
#include <set>
#include <tuple>

#include "io/base/messages.hpp"
#include "io/hdf5/layout.hpp"
#include "io/tracks/reader.hpp"

namespace twintrack::diff {
namespace {

using io::NumberType;
using io::hdf5::Dataset;
using io::hdf5::InputFile;

std::string table_of(const std::string& dataset) { return dataset.substr(0, dataset.rfind('/')); }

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

/// Counts the unequal values in the rows that both datasets have, and keeps the first.
std::uint64_t compare_values(const Dataset& a, const Dataset& b, std::optional<ValueDifference>& first) {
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
      if (std::memcmp(of_a, of_b, type.bytes) == 0 || unequal++ > 0) continue;
      first = {row + i / width, i % width, describe_value(of_a, type), describe_value(of_b, type)};
    }
  }
  return unequal;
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
    place.row = row - offsets[place.index];
  } else {
    return std::nullopt;
  }
  std::vector<std::int64_t> id{static_cast<std::int64_t>(place.index)};
  if (file.has("events/id")) {
    const Dataset ids = file.open("events/id");
    if (place.index >= ids.rows()) return std::nullopt;
    ids.read(place.index, 1, id);
  }
  place.id = id[0];
  return place;
}

void compare_dataset(const InputFile& file_a, const InputFile& file_b, const std::string& name, Comparison& result) {
  Difference difference{name, ""};
  std::vector<std::string> causes;
  if (!file_a.has(name) || !file_b.has(name)) {
    causes.emplace_back(file_a.has(name) ? "only in the first file" : "only in the second file");
  } else {
    const Dataset a = file_a.open(name);
    const Dataset b = file_b.open(name);
    ++result.datasets;
    if (a.type() != b.type()) causes.push_back(fmt::format("type {} against {}", a.type().name(), b.type().name()));
    if (a.shape() != b.shape())
      causes.push_back(fmt::format("shape {} against {}", describe_shape(a), describe_shape(b)));
    if (a.type() == b.type() && a.width() == b.width()) {
      result.values += std::min(a.rows(), b.rows()) * a.width();
      if (const std::uint64_t unequal = compare_values(a, b, difference.value); unequal > 0) {
        causes.push_back(io::counted(unequal, "unequal value"));
        difference.event = find_event(file_a, name, difference.value->row);
      }
    }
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
    if (in_a && in_b && in_a != in_b) result.warnings.emplace_back(warning);
  };
  warn_unless_same("input_checksum", "the files were not made from the same events");
  warn_unless_same("detector", "the files were not made with the same detector description");
  warn_unless_same("settings", "the files were not made with the same settings");
}

/// Orders differences so that causes come before their effects.
auto causal_order(const Difference& difference) {
  const std::string table = table_of(difference.dataset);
  const int phase = table == "events" ? 0 : table.starts_with("stages/") ? 1 : table == "tracks" ? 3 : 2;
  const EventPlace place = difference.event.value_or(EventPlace{SIZE_MAX, 0, {}});
  return std::tuple(phase, table, place.index, place.row);
}

}  // namespace

Comparison compare_files(const std::string& a, const std::string& b) {
  const InputFile files[] = {InputFile(a), InputFile(b)};
  Comparison result;
  std::set<std::string> names;
  for (const InputFile& file : files) {
    if (io::read_format(file).name == io::kTracksFormat.name) {
      if (std::string gap = io::describe_incompleteness(file); !gap.empty())
        result.incomplete.push_back(std::move(gap));
    }
    names.insert(file.datasets().begin(), file.datasets().end());
  }
  compare_attributes(files[0], files[1], result);
  const auto attributes = static_cast<std::ptrdiff_t>(result.differences.size());
  for (const std::string& name : names) {
    if (!name.starts_with("provenance/")) compare_dataset(files[0], files[1], name, result);
  }
  std::sort(result.differences.begin() + attributes, result.differences.end(), [](const auto& x, const auto& y) {
    return std::pair(causal_order(x), x.dataset) < std::pair(causal_order(y), y.dataset);
  });
  return result;
}

}  // namespace twintrack::diff
