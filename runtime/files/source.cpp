#include "runtime/files/source.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <future>

#include "io/events/check.hpp"
#include "io/events/checksum.hpp"
#include "io/hdf5/output.hpp"
#include "runtime/api/hits.hpp"

namespace twintrack::files {

FileSource::FileSource(const io::EventsReader& reader, std::size_t threads) : reader_(reader), readers_(threads) {
  io::for_each_hit_column([&](const char* name, auto /*member*/, io::IfAbsent) {
    if (auto dataset = reader.open_hit_column(name)) columns_.emplace(name, std::move(*dataset));
  });
}

/// Reads a column of some events into `values`, or if that is null through a small buffer. Calls `look(event, block,
/// its values)` for each block of the checksum, until that returns false.
template <class T, class Look>
void FileSource::scan_column(const char* name, std::size_t first, std::size_t last, T* values, const Look& look) const {
  constexpr std::uint64_t kRowsAtOnce = io::hdf5::kChunkBytes / sizeof(T);
  const io::hdf5::Dataset& column = columns_.at(name);
  const std::vector<std::uint64_t>& offsets = reader_.hit_offsets();
  std::vector<std::any> owner;
  T* const window = values != nullptr ? values : lend<T>(kRowsAtOnce + io::kHitsPerChecksumBlock, owner).data();
  std::uint64_t window_start = offsets[first], window_end = window_start;
  for (std::size_t e = first; e < last; ++e) {
    for (std::uint64_t block = 0, at = offsets[e]; at < offsets[e + 1]; ++block) {
      const std::uint64_t end = std::min(at + io::kHitsPerChecksumBlock, offsets[e + 1]);
      while (window_end < end) {
        if (values == nullptr) {
          std::memmove(window, window + (at - window_start), (window_end - at) * sizeof(T));
          window_start = at;
        }
        const std::uint64_t rows = std::min(kRowsAtOnce - window_end % kRowsAtOnce, offsets[last] - window_end);
        column.read(window_end, rows, window + (window_end - window_start));
        window_end += rows;
      }
      if (!look(e, block, std::span<const T>(window + (at - window_start), end - at))) return;
      at = end;
    }
  }
}

/// Reads a column of some events, and returns its share of the checksum.
template <class T>
std::uint64_t FileSource::read_column(const char* name, std::size_t first, std::size_t last, T* values) const {
  std::uint64_t checksum = 0;
  [[maybe_unused]] T previous{};
  scan_column(name, first, last, values, [&](std::size_t event, std::uint64_t block, std::span<const T> own) {
    checksum += io::checksum_of_block(name, std::as_bytes(own), event, block);
    if constexpr (std::is_same_v<T, std::uint64_t>) {
      if (block > 0) io::check_hit_order(std::array{previous, own.front()}, reader_.info()[event].id, reader_.path());
      io::check_hit_order(own, reader_.info()[event].id, reader_.path());
      previous = own.back();
    }
    return true;
  });
  return checksum;
}

/// Whether any hit has a frame other than 0. Otherwise the column need not go to the device.
bool FileSource::has_frames(std::size_t first, std::size_t last) const {
  bool is_zero = true;
  scan_column<std::uint32_t>("frame", first, last, nullptr, [&](std::size_t, std::uint64_t, auto own) {
    return is_zero = io::is_all_zero(std::as_bytes(own));
  });
  return !is_zero;
}

SourceBatch FileSource::read(std::size_t first, std::size_t last, const Destination& destination) const {
  Events events = reader_.read_headers(first, last);
  const std::size_t count = events.hit_count();

  SourceBatch batch;
  HitColumns columns;
  std::deque<std::vector<std::any>> owners;
  std::vector<std::future<std::uint64_t>> reading;
  std::uint64_t* const hit_ids = destination.keeps_hit_ids ? lend<std::uint64_t>(count, batch.buffers).data() : nullptr;
  batch.hit_ids = {hit_ids, destination.keeps_hit_ids ? count : 0};
  reading.push_back(readers_.start([&] { return read_column("hit_id", first, last, hit_ids); }));
  for_each_column(
      [&]<class T>(const char* name, const T*& column) {
        if (!columns_.contains(name)) return;
        reading.push_back(readers_.start([&, name, owner = &owners.emplace_back()]() -> std::uint64_t {
          if (std::string_view(name) == "frame" && !has_frames(first, last)) return 0;
          T* const values = destination.tracker == nullptr
                                ? lend<T>(count, *owner).data()
                                : std::any_cast<v1::Buffer<T>&>(
                                      owner->emplace_back(destination.tracker->lend<T>(count, destination.device)))
                                      .data();
          column = values;
          return read_column(name, first, last, values);
        }));
      },
      columns);
  for (const std::future<std::uint64_t>& column : reading) column.wait();  // so none still runs when `get` throws
  for (std::future<std::uint64_t>& column : reading) batch.checksum += column.get();
  batch.buffers.emplace_back(std::move(owners));

  reader_.count_frames(events, columns.frame);
  for (std::size_t e = 0; e < events.size(); ++e) {
    batch.checksum += io::checksum_of_header(events.info[e], events.vertices_of(e), first + e);
  }
  batch.hits = api::public_hits({events.info, events.offsets, events.vertices, columns});
  return batch;
}

std::uint64_t FileSource::hit_id(std::uint64_t hit) const {
  std::uint64_t id = 0;
  columns_.at("hit_id").read(hit, 1, &id);
  return id;
}

}  // namespace twintrack::files
