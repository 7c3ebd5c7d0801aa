// What a tracks file needs of a batch besides its results, so that the two can be stored or sent without the events.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/base/packing.hpp"
#include "shared/event/events.hpp"
#include "shared/event/results.hpp"

namespace twintrack::io {

struct BatchLabel {
  std::vector<std::int64_t> event_ids;
  std::vector<std::uint64_t> hit_ids;  ///< the user's ID for each row of "track_hits"
  std::string omission;                ///< if the events were not tracked, the message that says why
};

BatchLabel label_batch(const Batch& batch, const Results& results, std::string omission = {});

// Checkpoints hold these, so a change here needs a new version of their format.
template <>
struct Members<BatchLabel> {
  static void list(auto& archive, auto& label) { archive(label.event_ids, label.hit_ids, label.omission); }
};
template <>
struct Members<Column> {
  static void list(auto& archive, auto& column) { archive(column.name, column.type, column.width, column.words); }
};
template <>
struct Members<Table> {
  static void list(auto& archive, auto& table) { archive(table.name, table.offsets, table.columns); }
};
template <>
struct Members<Results> {
  static void list(auto& archive, auto& results) { archive(results.tables); }
};

}  // namespace twintrack::io
