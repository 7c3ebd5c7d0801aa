// Events in the caller's arrays, which are named as the datasets of an events file.
#pragma once

#include <span>
#include <string_view>

#include "apps/python/module/arrays.hpp"
#include "io/events/columns.hpp"
#include "shared/event/batch_view.hpp"
#include "shared/geometry/detector.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::python {

/// Keeps the arrays' addresses, and reads their hits only on demand. Any thread may use it, without the GIL.
class GivenEvents {
 public:
  /// Throws InputError unless the arrays' lengths suit their offsets. Messages start with `origin`.
  GivenEvents(const Arrays& arrays, const Detector& detector, std::string origin);

  std::size_t size() const { return info_.size(); }
  const std::vector<std::uint64_t>& offsets() const { return offsets_; }
  /// Returns a column, or null if it was not given.
  const GivenColumn* find(const std::string& dataset) const;
  const GivenColumn* hit_column(const char* name) const { return find(fmt::format("hits/{}", name)); }

  /// The headers of the events first, ..., last - 1. Without `has_frame_counts`, a frame_count may not cover the hits.
  std::vector<v1::EventHeader> headers(std::size_t first, std::size_t last) const;
  /// Confirms offsets that were guessed from the column "hits/event". Returns false if that changes within an event.
  bool are_grouped(std::size_t first, std::size_t last) const;
  /// Returns a checked copy of these events, with each one's hits in order of ID, and with their layers and sectors.
  Events gather(std::size_t first, std::size_t last) const;
  /// Returns the truth for the events in `gathered`, which start with the event `first`.
  Truth truth(std::size_t first, const Events& gathered) const;

  bool has_frame_counts() const { return find("events/frame_count") != nullptr; }

 private:
  /// Returns a table's offsets, and checks its columns against them. A table that was not given has no rows.
  std::vector<std::uint64_t> offsets_of(const std::string& table) const;
  void check_rows(const std::string& table, std::size_t rows) const;
  /// A visitor that fills one member of each row from the column of its name, if there is one.
  template <class Row>
  auto filler(const char* table, std::size_t first, std::vector<Row>& rows) const;

  const Detector& detector_;
  std::string origin_;
  std::map<std::string, GivenColumn> columns_;
  std::vector<EventInfo> info_;
  std::vector<std::uint64_t> offsets_, particle_offsets_, left_out_offsets_;
  std::vector<std::vector<GivenVertex>> vertices_;
};

/// The rows at which a column takes a new value, on the guess that equal values stand together. It reads only a few
/// rows of each run, so GivenEvents::are_grouped must confirm the guess.
std::vector<std::int64_t> guess_run_starts(const GivenColumn& column);

}  // namespace twintrack::python
