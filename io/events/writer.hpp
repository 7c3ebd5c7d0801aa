// Writes an events file in parts. docs/formats.md gives the layout.
#pragma once

#include <string>

#include "io/config/description.hpp"
#include "io/events/columns.hpp"
#include "io/hdf5/output.hpp"

namespace twintrack::io {

/// The file's bytes depend on the events alone, not on how they are cut into parts. Without `commit`, no file remains.
class EventsWriter {
 public:
  /// Stores the description's text and tables, and its detector's frame length, which may differ from the text's.
  EventsWriter(const std::string& path, const Description& description, TruthContents contents = {});

  /// Throws InputError for events that a reader would refuse.
  void append(const Events& events, const Truth& truth = {});
  void commit();

 private:
  void append_columns(const Batch& batch, const Truth& truth);

  std::string path_;
  Detector detector_;
  TruthContents contents_;
  hdf5::OutputFile file_;
  std::vector<GivenVertex> vertices_;
  std::vector<std::uint64_t> vertex_offsets_{0};
  std::vector<std::uint64_t> left_out_offsets_{0};
  std::vector<EventInfo> info_;
  std::uint64_t hits_ = 0;
  std::uint64_t particles_ = 0;
};

}  // namespace twintrack::io
