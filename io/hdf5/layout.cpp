#include "io/hdf5/layout.hpp"

#include <cmath>

#include "io/base/messages.hpp"

namespace twintrack::io {

void write_format(hdf5::WritableFile& file, const Format& format) {
  file.set_text(".", "format", std::string(format.name));
  file.set_number(".", "format_version", format.version);
}

Format read_format(const hdf5::InputFile& file) {
  const std::string name = file.text(".", "format").value_or("");
  for (const Format& format : {kEventsFormat, kTracksFormat}) {
    if (name != format.name) continue;
    const double version = file.number(".", "format_version").value_or(0);
    if (!(version >= 1) || version != std::floor(version)) {
      refuse("{}: the attribute 'format_version' is missing or not a positive whole number", file.path());
    }
    if (version > format.version) {
      refuse("{}: has format version {}, but this build reads up to version {}; use a newer twintrack", file.path(),
             version, format.version);
    }
    return {format.name, static_cast<std::uint32_t>(version)};
  }
  refuse("{}: not a twintrack file: its attribute 'format' must be '{}' or '{}'", file.path(), kEventsFormat.name,
         kTracksFormat.name);
}

void require_format(const hdf5::InputFile& file, const Format& format) {
  const std::string_view found = read_format(file).name;
  if (found != format.name) refuse("{}: this is a {} file, but a {} file is needed", file.path(), found, format.name);
}

std::vector<std::uint64_t> read_offsets(const hdf5::InputFile& file, const std::string& table) {
  const hdf5::Dataset dataset = file.open(table + "/offsets");
  if (dataset.shape().size() != 1 || dataset.rows() == 0 || dataset.rows() > kMaxEventsPerFile + 1) {
    dataset.reject(fmt::format("must be a list of one entry more than the events (at most {})", kMaxEventsPerFile));
  }
  std::vector<std::uint64_t> offsets;
  dataset.read(0, dataset.rows(), offsets);
  if (offsets[0] != 0) dataset.reject(fmt::format("starts at {} instead of 0", offsets[0]));
  for (std::size_t e = 1; e < offsets.size(); ++e) {
    if (offsets[e] < offsets[e - 1]) {
      dataset.reject(fmt::format("goes backwards in row {}, from {} to {}", e, offsets[e - 1], offsets[e]));
    }
  }
  return offsets;
}

std::vector<std::uint64_t> read_offsets(const hdf5::InputFile& file, const std::string& table, std::size_t events) {
  std::vector<std::uint64_t> offsets = read_offsets(file, table);
  if (offsets.size() != events + 1) {
    refuse("{}: /{}/offsets has {}, but needs {} for {}", file.path(), table, counted(offsets.size(), "row"),
           events + 1, counted(events, "event"));
  }
  return offsets;
}

std::size_t end_of_part(const std::vector<std::uint64_t>& offsets, std::size_t first, std::uint64_t max_rows) {
  const std::size_t events = offsets.size() - 1;
  std::size_t last = std::min(first + 1, events);
  while (last < events && offsets[last + 1] - offsets[first] <= max_rows) ++last;
  return last;
}

}  // namespace twintrack::io
