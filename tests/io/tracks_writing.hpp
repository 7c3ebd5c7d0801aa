// Writes a tracks file from parts in memory.
#pragma once

#include <fstream>

#include "io/hdf5/chunk_index.hpp"
#include "io/tracks/writer.hpp"

namespace twintrack::test {

/// The last part is written first, as the order must not matter. `missing` are the IDs of events of the last part.
inline void write_tracks(const std::string& path, const std::vector<io::TracksPart>& parts, std::uint64_t chunk_bytes,
                         const io::Provenance& provenance = {}, const std::vector<std::int64_t>& missing = {}) {
  std::ofstream(path).close();
  const io::RandomFile file(path, path);
  io::TracksLayout layout(parts.front().schema(chunk_bytes), io::hdf5::kFrontBytes), written = layout;
  std::vector<io::PlacedPart> placed;
  for (const io::TracksPart& part : parts) {
    io::PartShape shape = part.shape();
    for (std::size_t i = 0; i < missing.size() && &part == &parts.back(); ++i)
      shape.missing.push_back({missing[i], "too large"});
    placed.push_back(layout.place(shape));
  }
  for (std::size_t i = parts.size(); i-- > 0;) placed[i].write(file, parts[i].values());
  while (written.recover(file, true)) continue;
  written.finish(file, "its", provenance);
}

}  // namespace twintrack::test
