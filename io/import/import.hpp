// Turns CSV files of hits and truth into an events file. docs/formats.md lists the columns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/config/description.hpp"
#include "io/csv/line_reader.hpp"

namespace twintrack::io {

struct ImportOptions {
  std::vector<std::string> hits{};  ///< paths of CSV files, as in the next three
  std::vector<std::string> truth{};
  std::vector<std::string> particles{};
  std::vector<std::string> cells{};  ///< fired cells, which give cluster widths
  std::optional<float> field{};      ///< Bz; by default the detector's [T]
  float beam_x = 0;                  ///< [mm]
  float beam_y = 0;                  ///< [mm]
  double mm_per_unit = 1;            ///< unit of the lengths whose header names none
  std::string conditions{};          ///< a file with each event's own field and beam
  std::string vertices{};
  std::string acts{};         ///< a folder of ACTS's files, in place of the hits, truth, particles and cells
  ByteCounter count_bytes{};  ///< reports progress; called by one thread at a time
  std::size_t threads = 1;    ///< at least 1; like `block_bytes`, it changes neither the output nor any message
  std::size_t block_bytes = 1U << 19U;  ///< bytes of text that a thread parses at once
};

struct ImportSummary {
  std::uint64_t events = 0;
  std::uint64_t hits = 0;
  std::vector<std::string> notes;  ///< everything that was left out or assumed
};

/// The files that the import may read.
std::vector<std::string> inputs_of(const ImportOptions& options);

/// Runs the import. Throws InputError with file, line and cause, and then leaves no output.
ImportSummary import_csv(const Description& description, const ImportOptions& options, const std::string& output);

}  // namespace twintrack::io
