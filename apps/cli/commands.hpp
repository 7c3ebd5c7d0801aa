// The commands and their arguments. Each returns its exit status, or throws an error of shared/core/errors.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "io/config/settings.hpp"
#include "io/import/import.hpp"
#include "io/tracks/export.hpp"
#include "runtime/ranks/ranks.hpp"
#include "twintrack/columns.hpp"
#include "validation/calibration/true_tracks.hpp"
#include "validation/compare/compare.hpp"
#include "validation/simulation/gun.hpp"
#include "validation/simulation/simulator.hpp"
#include "validation/training/link_training.hpp"

namespace twintrack::cli {

enum ExitStatus { kDone = 0, kDifferent = 1, kBadInput = 2, kNoResources = 3, kInternalError = 70 };

struct SimulateArguments {
  std::string detector;
  std::optional<std::uint32_t> events;
  simulation::Settings settings;  ///< all but `source`, which is made from the next five members
  std::vector<simulation::Species> gun;
  std::uint32_t gun_count = 1;
  std::uint32_t jets = 0;
  simulation::Aim aim;
  std::string hepmc;
  std::string output;
};

struct ImportArguments {
  std::string detector;
  io::ImportOptions options;
  std::string output;
};

/// The arguments of `run`, `validate` and `regress`.
struct RunArguments {
  std::string method;
  std::string events;
  std::string output;
  std::string backend;  ///< empty for the build's default
  std::string device = "auto";
  io::SettingsOverrides overrides;
  v1::ColumnOptions options;  ///< the options that the other members do not give
  bool dump_stages = false;
  bool checksum_stages = false;
  bool verbose = false;
  std::uint32_t repeat = 0;  ///< 0 if not given
  std::string timing;
  bool checkpoint = false;
  bool resume = false;
  std::vector<std::int64_t> left_out;  ///< events not to track
  MpiUse mpi = MpiUse::kWhereSafe;
};

/// The scoring options. What is not given comes from the profile, whose default depends on the method.
struct ScoringArguments {
  std::string profile;
  std::string matching;
  std::optional<double> purity, min_pt, max_eta;
  std::optional<std::uint32_t> min_hits, min_layers;

  bool operator==(const ScoringArguments&) const = default;
};

struct ValidateArguments {
  RunArguments run;
  ScoringArguments scoring;
  std::string report;
  std::string junit;
  std::string reproducer;
};

struct RegressArguments {
  RunArguments run;
  ScoringArguments scoring;
  std::string baseline;
  bool record = false;
  bool by_physics = false;
  std::optional<double> sigma;
  std::string junit;
  std::string markdown;
};

struct SelftestArguments {
  std::string backend;
  std::string device = "auto";
  std::string junit;
  std::string record;
};

struct ReportArguments {
  std::string events;
  io::TrackFiles tracks, baseline;
  ScoringArguments scoring;
  std::optional<std::int64_t> event;
  std::string output;
};

struct DiffArguments {
  std::string a;
  std::string b;
  std::optional<std::uint64_t> ulp;
  std::string json;
};

struct CompareArguments {
  io::TrackFiles a, b;
  std::string events;
  compare::Thresholds thresholds;
  ScoringArguments scoring;
  std::string json, report, junit, markdown;
};

struct ScoreArguments {
  std::string events;
  io::TrackFiles tracks;
  ScoringArguments scoring;
  bool bins = false;
  std::string json, matches, missed;
};

struct ExportArguments {
  std::string tracks;
  io::ExportPaths paths;
  std::string at;  ///< empty if not given
};

struct TrainLinksArguments {
  std::string events;
  training::Settings settings;
  std::string output;
};

struct CalibrateArguments {
  std::vector<std::string> inputs;  ///< an events file, or for a draft CSV files of hits
  calibration::Selection selection;
  bool draft = false;
  float field = 0;         ///< Bz for a draft [T]
  double mm_per_unit = 1;  ///< unit of the lengths in a draft's hits
  std::string output;
};

ExitStatus simulate_command(const SimulateArguments& arguments);
ExitStatus import_command(const ImportArguments& arguments);
ExitStatus run_command(const RunArguments& arguments);
ExitStatus diff_command(const DiffArguments& arguments);
ExitStatus compare_command(const CompareArguments& arguments);
ExitStatus validate_command(const ValidateArguments& arguments);
ExitStatus regress_command(const RegressArguments& arguments);
ExitStatus selftest_command(const SelftestArguments& arguments);
ExitStatus report_command(const ReportArguments& arguments);
ExitStatus score_command(const ScoreArguments& arguments);
ExitStatus export_command(const ExportArguments& arguments);
ExitStatus train_links_command(const TrainLinksArguments& arguments);
ExitStatus calibrate_command(const CalibrateArguments& arguments);
ExitStatus devices_command();

/// Parses the command line and runs the command that it names.
ExitStatus dispatch(int argc, char** argv);

}  // namespace twintrack::cli
