// A small record of a run, to commit and to check later builds against. docs/validation.md gives its format.
#pragma once

#include <string>
#include <vector>

#include "validation/regress/fingerprint.hpp"
#include "validation/scoring/figures.hpp"
#include "validation/verdict/checklist.hpp"

namespace twintrack::regress {

struct Baseline {
  std::string method;
  std::string build, device;  ///< never compared
  std::string input_checksum, detector_checksum;
  std::vector<std::string> settings;  ///< lines of TOML
  std::vector<std::string> blocks;    ///< the events that each checksum of a table covers, in words
  std::vector<TableFingerprint> tables;
  scoring::Profile profile{};
  std::vector<scoring::Figure> figures;
};

/// Of a complete tracks file that has stage checksums.
Baseline summarise_run(const std::string& events_path, const std::string& tracks_path, const scoring::Profile& profile);

std::string to_json(const Baseline& baseline);
/// Throws InputError.
Baseline load_baseline(const std::string& path);

/// A check for each stage and result, in running order.
std::vector<verdict::Check> compare_bits(const Baseline& recorded, const Baseline& current);
/// A check for each figure that can be judged. It fails if it is worse by more than `sigmas` standard errors.
std::vector<verdict::Check> compare_physics(const Baseline& recorded, const Baseline& current, double sigmas);

}  // namespace twintrack::regress
