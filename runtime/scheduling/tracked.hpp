// What tracking a batch gives, and how it is put together if the batch had to be divided.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "reference_cpu/executor/output.hpp"
#include "reference_cpu/executor/staging_pool.hpp"

namespace twintrack {

/// Why an event was not tracked.
struct Omission {
  enum class Kind { kBadInput, kMemory, kWork };

  std::size_t event = 0;  ///< position in the batch
  Kind kind = Kind::kBadInput;
  std::string cause;                 ///< a clause, such as "it does not fit in memory"
  std::optional<std::size_t> hit{};  ///< position in the event of the bad hit
  std::size_t needs_bytes = 0;       ///< lower bound on the memory needed, if the event does not fit even alone
};

struct TrackedBatch {
  Output output;                      ///< an event that was not tracked has no rows
  std::vector<Omission> omissions{};  ///< in the order of the events
  std::size_t device = 0;             ///< position among the tracker's devices
};

/// The output for consecutive events of a batch, on the host.
struct OutputPart {
  std::size_t first_event;
  Output output;
};

/// Joins at least one part into the tables of a batch of `events` events. The parts are in order, and may leave gaps.
Output join_parts(const std::vector<OutputPart>& parts, std::size_t events, OutputChoice choice, StagingPool& pool);

}  // namespace twintrack
