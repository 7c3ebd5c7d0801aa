// Runs a job on each kind of executor.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "runtime/scheduling/tracker.hpp"

namespace twintrack::test {

/// Runs items in a shuffled order over poisoned memory.
std::unique_ptr<Backend> open_shuffled_backend(unsigned seed);

/// The reference, two shuffled backends and, where it is built, the offload backend on every device.
std::vector<std::unique_ptr<Backend>> every_backend();

struct Tracked {
  Results results;                   ///< of all batches together
  std::vector<std::size_t> missing;  ///< events that were not tracked
  std::vector<std::string> causes;   ///< one for each of those
};

/// Throws InputError for an event with a bad value.
Tracked track(Tracker& tracker, const Events& events);

/// With the serial reference.
Results track(const Job& job, const Events& events);

/// Checks that every backend gives the reference's bits, in every stage too. Returns the results without the stages.
Results track_everywhere(Job job, const Events& events);

/// Checks for equal bits, and names the first table and column that differ.
void check_identical(const Results& expected, const Results& actual);

/// A checksum of every name, offset and value.
std::uint64_t checksum(const Results& results);

}  // namespace twintrack::test
