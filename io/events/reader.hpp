// Reads an events file in parts, and refuses whatever breaks the guarantees of Events. docs/formats.md gives the
// layout.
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

  /// Overwrites `events` with the next events: as many as have at most `max_hits` together, but at least one if any is
  /// left. Also overwrites `truth` if given; a file without truth gives noise hits and no particles.
  void read(Events& events, Truth* truth = nullptr, std::uint64_t max_hits = std::numeric_limits<std::uint64_t>::max());

  /// Returns the position of the event with this ID. Throws InputError if there is none.
  std::size_t position_of(std::int64_t id) const;
  /// Reads the one event at `position`, like `read`. The checksum is valid only if no event is skipped or repeated.
  void read_event(std::size_t position, Events& events, Truth* truth = nullptr);
  /// Reads the events first, ..., last - 1 in the same way.
  void read_events(std::size_t first, std::size_t last, Events& events, Truth* truth = nullptr);

  /// The hits that the import left out of the event at `position`, whose other hits have the IDs `kept`.
  std::vector<LeftOutHit> read_left_out(std::size_t position, std::span<const std::uint64_t> kept) const;

  /// The checksum of the events read so far, without their truth. It does not depend on the parts or the stored types.
  const RunningChecksum& checksum() const { return checksum_; }

  // The functions below serve a caller that reads the hits itself. They check no value, and any thread may call them.
  const std::vector<EventInfo>& info() const { return info_; }
  const std::vector<std::uint64_t>& hit_offsets() const { return hit_offsets_; }
  /// Opens a dataset of /hits, or returns nothing if the file lacks it.
  std::optional<hdf5::Dataset> open_hit_column(const char* name) const;
  /// The events first, ..., last - 1 without their hits' columns.
  Events read_headers(std::size_t first, std::size_t last) const;
  /// Sets the events' frame counts from their vertices and from `frames` (which may be null), unless the file has them.
  void count_frames(Events& events, const std::uint32_t* frames) const;

 private:
  void check_layout() const;
  void read_until(std::size_t last, Events& events, Truth* truth);
  void read_truth(const Events& events, Truth& truth) const;

  hdf5::InputFile file_;
  Description description_;
  TruthContents contents_;
  std::vector<std::uint64_t> vertex_offsets_;    ///< empty if the file has no vertices
  std::vector<std::uint64_t> left_out_offsets_;  ///< empty if the file has no hits that were left out
  std::vector<EventInfo> info_;
  std::vector<std::uint64_t> hit_offsets_;
  std::vector<std::uint64_t> particle_offsets_;
  std::size_t next_ = 0;
  RunningChecksum checksum_;
};

/// Reads and checks every event.
RunningChecksum checksum_of_file(const std::string& path);

}  // namespace twintrack::io
