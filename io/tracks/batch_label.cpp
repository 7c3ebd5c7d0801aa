#include "io/tracks/batch_label.hpp"

#include <stdexcept>
#include <utility>

namespace twintrack::io {

BatchLabel label_batch(const Batch& batch, const Results& results, std::string omission) {
  const Table& track_hits = results["track_hits"];
  const std::vector<std::uint32_t>& hit_index = track_hits["hit_index"].words;
  if (track_hits.offsets.size() != batch.size() + 1 || track_hits.rows() != hit_index.size())
    throw std::logic_error("track_hits does not cover its batch");
  BatchLabel label{{}, std::vector<std::uint64_t>(hit_index.size()), std::move(omission)};
  for (std::size_t e = 0; e < batch.size(); ++e) {
    label.event_ids.push_back(batch.info()[e].id);
    const auto ids = Batch{batch.events, batch.first + e, batch.first + e + 1}.slice(batch.events.hit_id);
    for (std::size_t row = track_hits.offsets[e]; row < track_hits.offsets[e + 1]; ++row) {
      if (hit_index[row] >= ids.size()) throw std::logic_error("a track has a hit outside its event");
      label.hit_ids[row] = ids[hit_index[row]];
    }
  }
  return label;
}

}  // namespace twintrack::io
