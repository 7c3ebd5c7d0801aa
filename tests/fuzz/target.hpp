// What a fuzz target is, and the steps that several share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/config/description.hpp"

namespace twintrack::fuzz {

/// `run` may refuse its input with an InputError, but must accept every seed. Anything else is a finding.
struct Target {
  std::vector<std::string> (*seeds)();
  void (*run)(std::string_view input);
};

Target csv_target();
/// Folders of ACTS's files.
Target acts_target();
Target toml_target();
/// Tables of modules, field maps, local coordinates and drafts.
Target geometry_target();
/// Intact HDF5 files with any contents.
Target tables_target();
/// Damaged HDF5 files.
Target hdf5_target();
Target checkpoint_target();
Target hepmc_target();

/// A barrel at 10 mm, named (8, 2) and with cells, and a disc at 80 mm.
const io::Description& barrel_and_disc();

/// The path of a file in a folder that is this run's own.
std::string scratch(std::string_view name);
/// Returns `path`.
std::string write_file(const std::string& path, std::string_view content);
/// A small file of format version 1: "events" or "tracks". They belong together.
std::string stored_file(std::string_view kind);

/// Several files in one input are separated by form feeds. Missing ones are empty.
std::vector<std::string_view> split_files(std::string_view input, std::size_t count);

/// Reads every value with the truth.
void read_events(const std::string& path);
/// As the commands `score` and `compare`.
void score(const std::string& events, const std::string& tracks, const std::string& values = {});
/// As the command `export`.
void export_tracks(const std::string& path);

}  // namespace twintrack::fuzz
