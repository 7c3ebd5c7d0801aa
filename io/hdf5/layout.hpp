// What events and tracks files have in common: a format with a version, and tables with event offsets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/hdf5/input.hpp"
#include "io/hdf5/output.hpp"

namespace twintrack::io {

struct Format {
  std::string_view name;
  std::uint32_t version;  ///< the newest version, which is written; every older one is read too
};

inline constexpr Format kEventsFormat{"twintrack-events", 1};
inline constexpr Format kTracksFormat{"twintrack-tracks", 1};

/// Most events in one file, whose offsets are held in memory.
inline constexpr std::uint64_t kMaxEventsPerFile = 1U << 26U;

void write_format(hdf5::WritableFile& file, const Format& format);
/// Refuses a file that is not ours, or newer than this build.
Format read_format(const hdf5::InputFile& file);
void require_format(const hdf5::InputFile& file, const Format& format);

/// Reads `table`/offsets, which must start at 0 and never fall.
std::vector<std::uint64_t> read_offsets(const hdf5::InputFile& file, const std::string& table);
/// Reads the offsets in the same way, and requires the table to have `events` events.
std::vector<std::uint64_t> read_offsets(const hdf5::InputFile& file, const std::string& table, std::size_t events);

/// The end of the longest run of events from `first` that has at most `max_rows` rows, but at least one event.
std::size_t end_of_part(const std::vector<std::uint64_t>& offsets, std::size_t first, std::uint64_t max_rows);

/// The offsets of the events first, ..., last - 1, counted from the first of them.
template <class T>
void slice_offsets(const std::vector<std::uint64_t>& offsets, std::size_t first, std::size_t last,
                   std::vector<T>& part) {
  part.clear();
  for (std::size_t e = first; e <= last; ++e) part.push_back(static_cast<T>(offsets[e] - offsets[first]));
}

}  // namespace twintrack::io
