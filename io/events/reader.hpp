// Reads an events file in parts, and refuses whatever breaks the promises of Events. docs/formats.md gives the layout.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "io/config/description.hpp"
#include "io/events/checksum.hpp"
#include "io/events/columns.hpp"
#include "io/hdf5/input.hpp"

namespace twintrack::io {

class EventsReader {
 public:
  /// Checks the format, the description, every shape and the offsets. Values are checked as they are read.
  explicit EventsReader(const std::string& path);

  const std::string& path() const { return file_.path(); }
  const Description& description() const { return description_; }
  TruthContents truth_contents() const { return contents_; }
  std::size_t event_count() const { return info_.size(); }
  std::uint64_t hit_count() const { return hit_offsets_.back(); }

  /// The index of the next event to be read.
  std::size_t position() const { return next_; }
  bool at_end() const { return next_ == event_count(); }

  /// Overwrites `events` with the next events: as many as have `max_hits` together, but at least one if any is left.
  /// Also overwrites `truth` if given, with noise and no particles where the file has none.
  void read(Events& events, Truth* truth = nullptr, std::uint64_t max_hits = std::numeric_limits<std::uint64_t>::max());

  /// Throws InputError if no event has this ID.
  std::size_t position_of(std::int64_t id) const;
  /// As `read`, for the one event at `position`. The checksum holds only if no event is skipped or repeated.
  void read_event(std::size_t position, Events& events, Truth* truth = nullptr);
  /// Likewise for the events first, ..., last - 1.
  void read_events(std::size_t first, std::size_t last, Events& events, Truth* truth = nullptr);

  /// The hits that the import left out of the event at `position`, whose other hits have the IDs `kept`.
  std::vector<LeftOutHit> read_left_out(std::size_t position, std::span<const std::uint64_t> kept) const;

  /// Of the events read so far, without their truth. It does not depend on the parts or on the stored types.
  const RunningChecksum& checksum() const { return checksum_; }

  // The rest serves a caller that reads the hits itself, and checks no value. Any thread may call it.
  const std::vector<EventInfo>& info() const { return info_; }
  const std::vector<std::uint64_t>& hit_offsets() const { return hit_offsets_; }
  /// Nothing if the file lacks it.
  std::optional<hdf5::Dataset> open_hit_column(const char* name) const;
  /// The events first, ..., last - 1 without their hits' columns.
  Events read_headers(std::size_t first, std::size_t last) const;
  /// Sets their frame counts from their hits' frames, which may be null, and vertices, unless the file gives them.
  void count_frames(Events& events, const std::uint32_t* frames) const;

 private:
  void check_layout() const;
  void read_until(std::size_t last, Events& events, Truth* truth);
  void read_truth(const Events& events, Truth& truth) const;

  hdf5::InputFile file_;
  Description description_;
  TruthContents contents_;
  std::vector<std::uint64_t> vertex_offsets_;    ///< empty if the file has no vertices
  std::vector<std::uint64_t> left_out_offsets_;  ///< likewise for hits that were left out
  std::vector<EventInfo> info_;
  std::vector<std::uint64_t> hit_offsets_;
  std::vector<std::uint64_t> particle_offsets_;
  std::size_t next_ = 0;
  RunningChecksum checksum_;
};

/// Reads and checks every event.
RunningChecksum checksum_of_file(const std::string& path);

}  // namespace twintrack::io
