// A small record of a run, to commit and to check later builds against. docs/validation.md gives its format.
#pragma once

#include <string>
#include <vector>

#include "validation/regress/fingerprint.hpp"
#include "validation/scoring/figures.hpp"
#include "validation/verdict/checklist.hpp"

namespace twintrack::regress {

/// A binned efficiency or fake rate, named like "efficiency_pt". A baseline file has no edges, as the bins are fixed.
struct BinnedShares {
  std::string name;
  std::vector<scoring::Share> shares{};
  std::vector<double> edges{};
};

struct NamedCounts {
  std::string name;
  scoring::PairedCounts counts{};
  scoring::Better better = scoring::Better::kNeither;
};

struct Baseline {
  std::string method;
  std::string build, device;  ///< never compared
  std::string input_checksum, detector_checksum;
  std::vector<std::string> settings;  ///< lines of TOML
  std::vector<std::string> blocks;    ///< the events that each checksum of a table covers, in words
  std::vector<TableFingerprint> tables;
  scoring::Profile profile{};
  std::vector<scoring::Figure> figures;
  // A baseline of release 0.1.0 lacks the members below.
  std::vector<scoring::Figure> pulls;
  std::vector<BinnedShares> bins;
  std::vector<NamedCounts> paired;
};

/// Makes a baseline from a complete tracks file that has stage checksums.
Baseline summarise_run(const std::string& events_path, const std::string& tracks_path, const scoring::Profile& profile);

std::string to_json(const Baseline& baseline);
/// Reads a baseline file. Throws InputError.
Baseline load_baseline(const std::string& path);

/// Compares the checksums, with a check for each stage and result in running order.
std::vector<verdict::Check> compare_bits(const Baseline& recorded, const Baseline& current);
/// Compares the figures, the pulls, the bins and, on the same events, the paired counts. A check fails if the current
/// run is worse by more than `sigmas` standard errors.
std::vector<verdict::Check> compare_physics(const Baseline& recorded, const Baseline& current, double sigmas,
                                            bool has_same_events);

}  // namespace twintrack::regress
