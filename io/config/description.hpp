// Detector descriptions: TOML text with the geometry and each method's default settings. See docs/detectors.md.
#pragma once

#include <string>
#include <vector>

#include "io/config/builtin.hpp"
#include "io/config/number_table.hpp"
#include "shared/event/events.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

/// Largest |Bz| [T].
inline constexpr float kMaxField = 20;
/// Largest distance of the beam from the z axis, in x and in y [mm].
inline constexpr float kMaxBeamOffset = 100;
/// Longest readout frame [ns].
inline constexpr float kMaxFrameLength = 1e9F;

struct Description {
  std::string origin;  ///< names the text in messages
  std::string text;    ///< as stored in an events file
  Detector detector;
  std::vector<std::shared_ptr<const NumberTable>> tables{};  ///< module and field tables that the text names
  std::vector<std::string> notes{};                          ///< what was left out of those tables, or assumed

  /// The text, with a comment that holds a checksum for each table. Equal identities stand for equal detectors.
  std::string identity() const;
  /// The CSV files from which the tables came.
  std::vector<std::string> table_files() const;
  /// Returns a source that gives these tables again, for parsing a changed text. The description must outlive it.
  TableSource own_tables() const;
};

/// Loads the built-in description of this name, or else the TOML file at this path. Throws InputError with file, line
/// and cause.
Description load_description(const std::string& name_or_path);

Description parse_description(std::string text, std::string origin, const TableSource& source = csv_tables_in(""));

}  // namespace twintrack::io
