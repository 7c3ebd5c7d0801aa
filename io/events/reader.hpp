// Reads an events file in parts, and refuses whatever breaks the promises of Events. docs/formats.md gives the layout.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "io/config/description.hpp"
#include "io/events/columns.hpp"
#include "io/hdf5/input.hpp"

namespace twintrack::io {

/// The events first, ..., last - 1, and the running checksum on either side of them.
struct CheckedPart {
  std::uint64_t first = 0, last = 0;
  std::uint64_t checksum_before = 0, checksum_after = 0;
};

class EventsReader {
 public:
  /// Checks the format, the description, every shape and the offsets. Values are checked as they are read.
  explicit EventsReader(const std::string& path);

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
  /// As `read`, for the one event at `position`. The checksum means nothing afterwards.
  void read_event(std::size_t position, Events& events, Truth* truth = nullptr);

  /// Checks the values of every event, without the truth, and leaves the reader at its end. Entry e of the result is
  /// the running checksum of the first e events.
  std::vector<std::uint64_t> check_every_event();
  /// Overwrites `events` with a part that was checked before, by any process. Refuses it if it is not the same now.
  void read_again(const CheckedPart& part, Events& events);
  const std::vector<std::uint64_t>& hit_offsets() const { return hit_offsets_; }

  /// Of the events read so far, without their truth. It does not depend on the parts or on the stored types.
  std::string checksum() const;

 private:
  void check_layout() const;
  void read_unchecked(std::size_t last, Events& events) const;
  void read_until(std::size_t last, Events& events, Truth* truth);
  void read_vertices(Events& events) const;
  void read_truth(const Events& events, Truth& truth) const;
  void add_to_checksum(const Events& events);

  hdf5::InputFile file_;
  Description description_;
  TruthContents contents_;
  std::vector<std::uint64_t> vertex_offsets_;  ///< empty if the file has no vertices
  std::vector<EventInfo> info_;
  std::vector<std::uint64_t> hit_offsets_;
  std::vector<std::uint64_t> particle_offsets_;
  std::size_t next_ = 0;
  std::uint64_t checksum_ = 0;
  std::vector<std::uint64_t> part_checksums_;  ///< the running checksum after each event of the last part
};

}  // namespace twintrack::io
