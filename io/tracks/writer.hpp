// Writes a tracks file batch by batch, whatever tables the method gives. docs/formats.md gives the layout.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "io/hdf5/output.hpp"
#include "io/tracks/batch_label.hpp"

namespace twintrack::io {

/// How a file was made, as named texts. It is never compared.
using Provenance = std::map<std::string, std::string>;

/// Without `commit`, no file remains.
class TracksWriter {
 public:
  TracksWriter(const std::string& path, std::string_view method);

  /// Call it at least once, if only for a batch without events. An omission marks the file incomplete.
  void append(const BatchLabel& label, const Results& results);
  void commit(const Provenance& provenance);
  const PendingFile& pending() const { return file_.pending(); }

 private:
  void append_table(const Table& table);

  hdf5::OutputFile file_;
  std::map<std::string, std::uint64_t> rows_;  ///< written so far, by table
  std::vector<std::int64_t> missing_;
};

}  // namespace twintrack::io
