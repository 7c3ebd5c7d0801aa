// Writes a tracks file batch by batch, whatever tables the method gives. docs/formats.md gives the layout.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "io/hdf5/output.hpp"
#include "shared/data/events.hpp"
#include "shared/data/results.hpp"

namespace twintrack::io {

/// How a file was made, as named texts. It is never compared.
using Provenance = std::map<std::string, std::string>;

/// Without `commit`, no file remains.
class TracksWriter {
 public:
  TracksWriter(const std::string& path, std::string_view method);

  /// Call it at least once, if only for a batch without events. The events of a `missing` batch were not tracked:
  /// they have no rows, and the file is marked incomplete.
  void append(const Batch& batch, const Results& results, bool missing = false);
  void commit(const Provenance& provenance);

 private:
  void append_table(const Table& table);
  void append_hit_ids(const Batch& batch, const Table& track_hits);

  hdf5::OutputFile file_;
  std::map<std::string, std::uint64_t> rows_;  ///< written so far, by table
  std::vector<std::int64_t> missing_;
};

}  // namespace twintrack::io
