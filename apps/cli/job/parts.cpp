#include "apps/cli/job/parts.hpp"

namespace twintrack::cli {

std::vector<io::CheckedPart> cut_into_parts(const std::vector<std::uint64_t>& hit_offsets,
                                            const std::vector<std::uint64_t>& checksums, std::size_t first,
                                            std::uint64_t part_hits, std::size_t ranks) {
  const std::size_t events = hit_offsets.size() - 1;
  if (events == 0) return {{}};
  std::vector<io::CheckedPart> parts;
  const auto hits_from = [&](std::size_t event) { return hit_offsets[events] - hit_offsets[event]; };
  for (std::uint64_t left = (hits_from(first) / (part_hits * ranks) + 1) * ranks; first < events; --left) {
    // Each part ends at the boundary nearest to an even share of what is left.
    const std::uint64_t goal = hit_offsets[first] + hits_from(first) / left;
    std::size_t last = first + 1;
    while (last < events && (hit_offsets[last] + hit_offsets[last + 1]) / 2 <= goal) ++last;
    parts.push_back({first, last, checksums[first], checksums[last]});
    first = last;
  }
  return parts;
}

}  // namespace twintrack::cli
