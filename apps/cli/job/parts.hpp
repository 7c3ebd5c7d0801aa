// Cuts an events file into the parts that are read at once, and that the ranks take in turn.
#pragma once

#include <cstdint>
#include <vector>

#include "io/events/reader.hpp"

namespace twintrack::cli {

/// Covers the events from `first` with parts of similar size and about `part_hits` at most, in a number that `ranks`
/// divides if the events allow. `hit_offsets` and `checksums` have an entry for each boundary between events. A file
/// without events gives one empty part.
std::vector<io::CheckedPart> cut_into_parts(const std::vector<std::uint64_t>& hit_offsets,
                                            const std::vector<std::uint64_t>& checksums, std::size_t first,
                                            std::uint64_t part_hits, std::size_t ranks);

}  // namespace twintrack::cli
