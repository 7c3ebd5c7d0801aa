// Cuts a HepMC text file into events for the HepMC3 library. The library reads a damaged number as 0, an unknown unit
// as cm, and a wrong reference as none, so each line is checked here first.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/line_reader.hpp"

namespace twintrack::simulation {

/// HepMC3 drops a vertex without incoming particles, such as a gun's. So each vertex that may be one gets a placeholder
/// particle with this PDG code.
inline constexpr int kPlaceholder = 0;

struct HepmcRecord {
  std::string text;   ///< the event, its vertices and its particles, without weights, attributes and units
  std::string place;  ///< "FILE:LINE" of its start
  bool is_version_2 = false;
  double gev_per_unit = 1, mm_per_unit = 1;
  std::size_t final_particles = 0;  ///< number of particles with status 1
};

class HepmcText {
 public:
  /// Throws InputError unless the file has a HepMC listing with an event.
  explicit HepmcText(const std::string& path);

  bool at_end() const { return at_end_; }
  HepmcRecord next();

 private:
  /// The numbers of vertices and particles that an event announces, or that have been read.
  struct Counts {
    std::int64_t vertices = 0, particles = 0;
  };

  /// Reads the next line with any text into `fields_`; false at the end of the file.
  bool read_line();
  /// Skips the header and the lines about the run.
  void seek_event();
  void add_event_line(HepmcRecord& record);
  void add_vertex_line(HepmcRecord& record);
  void add_particle_line(HepmcRecord& record);
  void set_units(HepmcRecord& record) const;
  /// Checks the fields after the first against `kinds`, where 'i' is an integer, 'r' any finite number and '.'
  /// anything. Appends them and `tail` to the record.
  void copy_fields(std::string_view kinds, HepmcRecord& record, std::string_view tail = "") const;
  /// Does the same for a line of version 3, which may end in "@ x y z t".
  void copy_with_position(std::string_view kinds, HepmcRecord& record) const;
  std::int32_t integer(std::string_view text) const;
  [[noreturn]] void refuse(std::string_view cause) const;

  io::LineReader lines_;
  std::vector<std::string_view> fields_;
  std::optional<int> version_;  ///< the format's version; empty outside a listing
  Counts announced_, seen_;
  std::int64_t placeholders_ = 0;  ///< placeholder particles added to this event, in version 3
  bool at_end_ = false;
};

}  // namespace twintrack::simulation
