// Every command and option. This is the only file that includes CLI11, which is slow to compile.
#include <sys/mman.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "apps/cli/values.hpp"
#include "io/base/messages.hpp"
#include "io/config/toml_reader.hpp"
#include "io/import/units.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::cli {
namespace {

using ValueReader = std::function<void(const std::string&)>;

CLI::Option* add_value(CLI::App& command, const char* name, const char* kind, const std::string& help,
                       const ValueReader& read) {
  return command.add_option_function<std::string>(name, read, help)->type_name(kind);
}

CLI::Option* add_text(CLI::App& command, const char* name, const char* kind, const std::string& help,
                      std::string& value) {
  return add_value(command, name, kind, help, [name, &value](const std::string& text) {
    if (text.empty()) io::refuse("{} is empty", name);
    if (text == "/dev/stdout" || text == "/dev/fd/1") keep_standard_output_for_a_file();
    value = text;
  });
}

/// Copies settings from a pipe into a file in memory, and returns the path to use. Every tracker reads the settings
/// anew, and a pipe gives its text only once.
std::string rereadable_settings(const std::string& path) {
  if (std::error_code unknown; !std::filesystem::is_other(path, unknown)) return path;
  const std::string text = io::read_toml_file(path);
  const int copy = memfd_create("settings", 0);
  if (dprintf(copy, "%s", text.c_str()) < 0) io::refuse("{}: cannot keep its text: {}", path, std::strerror(errno));
  return fmt::format("/dev/fd/{}", copy);
}

template <class Count>
CLI::Option* add_count(CLI::App& command, const char* name, const char* help, Count& value, std::uint64_t low,
                       std::uint64_t high) {
  return add_value(command, name, "N", help,
                   [=, &value](const std::string& text) { value = parse_count(name, text, low, high); });
}

/// The options that `simulate` and `import` share.
template <class Conditions>
void add_event_options(CLI::App& command, std::string& detector, Conditions& conditions, std::string& output) {
  add_text(command, "--detector", "D", "A TOML file, or one of: " + io::join(io::builtin_detector_names()), detector)
      ->required();
  add_text(command, "-o,--output", "FILE", "The events file to write", output)->required();
  add_value(command, "--field", "TESLA", "Bz (default: the detector's)", [&conditions](const std::string& text) {
    conditions.field = static_cast<float>(parse_number("--field", text, -io::kMaxField, io::kMaxField));
  });
  add_value(command, "--beam", "X,Y", "The beam's position in mm (default: 0,0)",
            [&conditions](const std::string& text) { parse_beam(text, conditions.beam_x, conditions.beam_y); });
}

template <class Bounds>
void add_bounds(CLI::App& command, const char* name, const char* help, Bounds& bounds, double low, double high) {
  add_value(command, name, "MIN,MAX", help, [=, &bounds](const std::string& text) {
    const auto [least, most] = parse_bounds(name, text, low, high);
    bounds = simulation::Bounds{least, most};
  });
}

/// The options of `simulate` for other collisions than the preset's.
void define_source(CLI::App& command, SimulateArguments& arguments) {
  simulation::Settings& settings = arguments.settings;
  CLI::Option* const gun =
      add_value(command, "--gun", "LIST", "Shoot these species, such as mu-, pi for both charges, or PDG codes",
                [&arguments](const std::string& text) {
                  for (const std::string& word : io::split_list(text))
                    std::ranges::copy(simulation::species_named(word), std::back_inserter(arguments.gun));
                  if (arguments.gun.empty()) io::refuse("--gun is empty");
                });
  add_count(command, "--count", "The gun's particles in a collision (default: 1)", arguments.gun_count, 1, 100'000)
      ->needs(gun);
  CLI::Option* const jets =
      add_count(command, "--jets", "Make collisions of so many jets", arguments.jets, 1, 10'000)->excludes(gun);
  add_bounds(command, "--pt", "Of the gun or jets, in GeV (default: 1,10 or 100)", arguments.aim.pt, 0.001, 1e5);
  command.add_flag("--log-pt", arguments.aim.is_flat_in_log_pt, "Draw pT flat in its logarithm");
  add_bounds(command, "--eta", "Of the gun or jets (default: -0.9,0.9)", arguments.aim.eta, -8, 8);
  add_bounds(command, "--phi", "Of the gun or jets, in radians (default: all)", arguments.aim.phi, -6.3, 6.3);
  CLI::Option* const hepmc =
      add_text(command, "--hepmc", "FILE", "Take the collisions from a HepMC 3 or 2 text file", arguments.hepmc)
          ->excludes(gun, jets);
  add_value(command, "--origin", "X,Y,Z", "Of the gun, jets or HepMC events, in mm (default: in the luminous region)",
            [&settings](const std::string& text) {
              const std::vector<std::string> parts = io::split_list(text);
              if (parts.size() != 3) io::refuse("--origin takes X,Y,Z in mm, not {}", io::quote(text));
              const auto part = [&](int i) { return parse_number("--origin", parts[i], -1e5, 1e5); };
              settings.origin = simulation::Vector3{part(0), part(1), part(2)};
            });
  add_count(command, "--collisions", "Of the gun, jets or HepMC file in each frame (default: 1)",
            settings.source_collisions, 1, 10'000)
      ->excludes("--one-collision-per-frame");
  command.add_flag("--embed", settings.embed, "Add them to the preset's collisions, instead of replacing those");
  command.parse_complete_callback([=, &command] {
    const bool is_aimed = gun->count() + jets->count() > 0;
    for (const char* name : {"--pt", "--log-pt", "--eta", "--phi"}) {
      if (command.count(name) > 0 && !is_aimed) io::refuse("{} needs --gun or --jets", name);
    }
    for (const char* name : {"--origin", "--collisions", "--embed"}) {
      if (command.count(name) > 0 && !is_aimed && hepmc->count() == 0)
        io::refuse("{} needs --gun, --jets or --hepmc", name);
    }
  });
}

void define_simulate(CLI::App& command, SimulateArguments& arguments) {
  simulation::Settings& settings = arguments.settings;
  add_event_options(command, arguments.detector, settings, arguments.output);
  add_text(command, "--preset", "P",
           fmt::format("One of: {} (default: the detector's, or pbpb)", io::join(simulation::preset_names())),
           settings.preset);
  add_count(command, "--events", "Events, each a time frame (default: 1, or all of --hepmc)", arguments.events, 1,
            10'000'000);
  add_count(command, "--seed", "The same seed gives the same file (default: 1)", settings.seed, 0, UINT64_MAX);
  add_count(command, "--frames",
            "Readout frames in an event (default: the preset's, or 1 with --gun, --jets or --hepmc)", settings.frames,
            1, kMaxFrames);
  add_value(command, "--dndeta", "X", "Charged particles per unit of eta in every collision (default: varying)",
            [&settings](const std::string& text) { settings.dndeta = parse_number("--dndeta", text, 0, 1e6); });
  add_value(
      command, "--error-spread", "X", "Give each hit its sensor's angle and errors of 1 to X times its layer's",
      [&settings](const std::string& text) { settings.error_spread = parse_number("--error-spread", text, 1, 100); });
  command.add_flag("--one-collision-per-frame", settings.one_collision_per_frame, "Instead of random arrivals");
  command.add_flag("--continuous", settings.continuous, "Read a TPC out in time frames, without a trigger");
  define_source(command, arguments);
}

CLI::Option* add_unit(CLI::App& command, double& mm_per_unit) {
  std::map<std::string, double> units;
  for (const auto& [name, mm] : io::kLengthUnits) units.emplace(name, mm);
  return add_value(command, "--unit", "UNIT", "Of the lengths whose header names none (default: mm)",
                   [&mm_per_unit, units](const std::string& unit) { mm_per_unit = units.at(unit); })
      ->check(CLI::IsMember(units));
}

void define_import(CLI::App& command, ImportArguments& arguments) {
  io::ImportOptions& options = arguments.options;
  command.add_option("hits", options.hits, "CSV files with x,y,z, plain or gzipped")->type_name("FILE");
  add_event_options(command, arguments.detector, options, arguments.output);
  command.add_option("--truth", options.truth, "CSV files with hit_id,particle_id")->type_name("FILE");
  command.add_option("--particles", options.particles, "CSV files with particle_id and a momentum")->type_name("FILE");
  command.add_option("--cells", options.cells, "CSV files with hit_id,ch1, for cluster widths")->type_name("FILE");
  add_text(command, "--conditions", "FILE", "A CSV file with event and any of field,beam_x,beam_y", options.conditions);
  add_text(command, "--vertices", "FILE", "A CSV file with event,x,y,z of known primary vertices", options.vertices);
  add_unit(command, options.mm_per_unit);
  add_text(command, "--acts", "DIR", "A folder as ACTS's CSV writers leave it, in place of hits and truth",
           options.acts)
      ->excludes("hits", "--truth", "--particles", "--cells", "--unit");
}

template <class Number>
void add_number(CLI::App& command, const char* name, const char* help, Number& value, double low, double high) {
  add_value(command, name, "X", help,
            [=, &value](const std::string& text) { value = parse_number(name, text, low, high); });
}

void define_scoring(CLI::App& command, ScoringArguments& arguments) {
  add_text(
      command, "--profile", "NAME",
      fmt::format("Scoring cuts: {} (default: the method's, or the detector's)", io::join(scoring::profile_names())),
      arguments.profile);
  add_text(command, "--matching", "RULE", fmt::format("One of: {} (default: alice)", io::join(scoring::rule_names())),
           arguments.matching);
  add_number(command, "--purity", "Least share of a track's hits from its particle, for alice", arguments.purity, 0.5,
             1);
  add_count(command, "--min-hits", "Of a track that matches", arguments.min_hits, 1, 1000);
  add_count(command, "--min-layers", "With hits of a findable particle", arguments.min_layers, 1, 1000);
  add_number(command, "--min-pt", "Of a findable particle, in GeV", arguments.min_pt, 0, 1e4);
  add_number(command, "--max-eta", "Of a findable particle", arguments.max_eta, 0, 100);
}

/// The options that `run`, `validate` and `regress` share.
void define_tracking(CLI::App& command, RunArguments& arguments) {
  add_text(command, "method", "METHOD", "One of: " + io::join(io::method_names()), arguments.method)->required();
  add_text(command, "events", "FILE", "The events file", arguments.events)->required();
  add_text(command, "--device", "DEVICE", "auto, gpu, host, a GPU's number, a list such as 0,1, or all (default: auto)",
           arguments.device);
  add_text(command, "--config", "FILE", "Settings in TOML", arguments.overrides.config_path)
      ->transform(rereadable_settings);
  command.add_option("--set", arguments.overrides.assignments, "One setting, such as passes.0.min_pt=0.2; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_count(command, "--batch", "Events in a batch", arguments.options.batch_events, 1, UINT32_MAX);
  add_count(command, "--streams", "Batches in flight on each device", arguments.options.streams, 1, 64);
  add_value(
      command, "--memory-limit", "SIZE", "Working memory on each device, such as 2G",
      [&arguments](const std::string& text) { arguments.options.memory_limit = parse_size("--memory-limit", text); });
  command.add_flag("--unified-memory", arguments.options.unified_memory,
                   "Share inputs and outputs with the device instead of copying them");
  add_value(command, "--device-stages", "LIST", "Run only these stages on the device, such as tracklets,cells",
            [&arguments](const std::string& text) { arguments.options.device_stages = io::split_list(text); });
  command.add_flag("--verbose", arguments.verbose, "Log each allocation, transfer and stage with its size and time");
  command.add_flag("--dump-stages", arguments.dump_stages, "Add every stage's output to the tracks");
  add_count(command, "--repeat", "Timed passes after the warm-up", arguments.repeat, 1, 1'000'000);
  add_text(command, "--timing", "FILE", "Write speeds, stages and memory as JSON", arguments.timing);
}

void add_backend(CLI::App& command, std::string& backend) {
  add_text(command, "--backend", "NAME", "Default: offload, if this build has it", backend)
      ->check(CLI::IsMember({"reference", "offload"}));
}

void define_run(CLI::App& command, RunArguments& arguments) {
  add_text(command, "-o,--output", "FILE", "The tracks file to write", arguments.output)->required();
  add_backend(command, arguments.backend);
  command.add_flag("--checksum-stages", arguments.checksum_stages, "Add a checksum for each stage and event");
  command.add_flag("--lean", arguments.options.lean,
                   "Keep only each track's inner state, covariance, chi2, vertex and hit indices");
  arguments.checkpoint = true;
  CLI::Option* const resume = command.add_flag("--resume", arguments.resume,
                                               "Go on from a run that was stopped, or track what its output lacks");
  command
      .add_flag_callback(
          "--no-checkpoint", [&arguments] { arguments.checkpoint = false; },
          "Leave nothing behind if the run is stopped")
      ->excludes(resume);
  CLI::Option* const mpi = command.add_flag_callback(
      "--mpi", [&arguments] { arguments.mpi = MpiUse::kAlways; },
      "Share the run among the ranks, even from a script that mpirun or srun started");
  command
      .add_flag_callback(
          "--no-mpi", [&arguments] { arguments.mpi = MpiUse::kNever; }, "Work alone, even under mpirun or srun")
      ->excludes(mpi);
  define_tracking(command, arguments);
}

void define_validate(CLI::App& command, ValidateArguments& arguments) {
  add_text(command, "-o,--output", "FILE", "Keep the offload backend's tracks", arguments.run.output);
  add_text(command, "--backend", "NAME", "The backend under test", arguments.run.backend)
      ->check(CLI::IsMember({"offload"}));
  add_text(command, "--report", "FILE", "Write the verdict, the physics and the timings as HTML", arguments.report);
  add_text(command, "--junit", "FILE", "Write a test case for each stage as JUnit XML", arguments.junit);
  add_text(command, "--reproducer", "FILE", "Write the first event that diverges as an events file",
           arguments.reproducer);
  define_tracking(command, arguments.run);
  define_scoring(command, arguments.scoring);
}

void define_selftest(CLI::App& command, SelftestArguments& arguments) {
  CLI::Option* const record =
      add_text(command, "--record", "FILE", "Check nothing, and write the reference's checksums", arguments.record);
  add_backend(command, arguments.backend);
  add_text(command, "--device", "DEVICE", "auto, gpu, host or a GPU's number (default: auto)", arguments.device)
      ->excludes(record);
  add_text(command, "--junit", "FILE", "Write the checks as JUnit XML", arguments.junit)->excludes(record);
}

void define_regress(CLI::App& command, RegressArguments& arguments) {
  add_text(command, "--baseline", "FILE", "The baseline, in JSON", arguments.baseline)->required();
  CLI::Option* const record =
      command.add_flag("--record", arguments.record, "Write the baseline instead of checking it");
  add_value(command, "--by", "WHAT", "What must agree (default: bits)",
            [&arguments](const std::string& what) { arguments.by_physics = what == "physics"; })
      ->check(CLI::IsMember({"bits", "physics"}))
      ->excludes(record);
  add_number(command, "--sigma", "Standard errors by which physics may worsen (default: 3)", arguments.sigma, 0, 100);
  command.get_option("--sigma")->excludes(record);
  add_text(command, "--junit", "FILE", "Write the checks as JUnit XML", arguments.junit)->excludes(record);
  add_text(command, "--markdown", "FILE", "Write a summary in Markdown", arguments.markdown)->excludes(record);
  add_text(command, "-o,--output", "FILE", "Keep the tracks", arguments.run.output);
  add_backend(command, arguments.run.backend);
  define_tracking(command, arguments.run);
  define_scoring(command, arguments.scoring);
}

/// The arguments that `report` and `score` share.
void add_tracks_of_events(CLI::App& command, std::string& events, io::TrackFiles& tracks) {
  add_text(command, "events", "FILE", "An events file", events)->required();
  add_text(command, "found", "FILE", "The tracks found in it, or a CSV of event,track_id,hit_id", tracks.path)
      ->required();
  add_text(command, "--tracks", "FILE", "The fitted values of that CSV's tracks", tracks.values);
}

void define_report(CLI::App& command, ReportArguments& arguments) {
  add_tracks_of_events(command, arguments.events, arguments.tracks);
  add_text(command, "-o,--output", "FILE", "The page to write", arguments.output)->required();
  add_text(command, "--baseline", "FILE", "Other tracks of the same events, to compare with", arguments.baseline.path);
  add_text(command, "--baseline-tracks", "FILE", "Their fitted values, if they are a CSV", arguments.baseline.values)
      ->needs("--baseline");
  add_value(command, "--event", "ID", "The event to display (default: the first that differs, or the first)",
            [&arguments](const std::string& text) { arguments.event = parse_id("--event", text); });
  define_scoring(command, arguments.scoring);
}

void define_diff(CLI::App& command, DiffArguments& arguments) {
  add_text(command, "a", "FILE", "A tracks or events file", arguments.a)->required();
  add_text(command, "b", "FILE", "The file to compare it with", arguments.b)->required();
  add_count(command, "--ulp", "Tolerate floats this many units in the last place apart", arguments.ulp, 0, UINT64_MAX);
  add_text(command, "--json", "FILE", "Write the verdict and every difference as JSON", arguments.json);
}

void define_compare(CLI::App& command, CompareArguments& arguments) {
  compare::Thresholds& limits = arguments.thresholds;
  add_text(command, "a", "FILE", "A tracks file, or any program's CSV of event,track_id,hit_id", arguments.a.path)
      ->required();
  add_text(command, "b", "FILE", "The tracks to compare with those", arguments.b.path)->required();
  add_text(command, "--tracks-a", "FILE", "The fitted values of the first CSV's tracks", arguments.a.values);
  add_text(command, "--tracks-b", "FILE", "The same for the second", arguments.b.values);
  add_text(command, "--events", "FILE", "Their events file, which places tracks that have no fit", arguments.events);
  const std::vector<std::string> grades(compare::kGradeNames.begin(), compare::kGradeNames.end() - 1);
  add_value(command, "--require", "GRADE", "The worst verdict that passes (default: compatible)",
            [&limits, grades](const std::string& grade) {
              limits.required = static_cast<compare::Grade>(std::ranges::find(grades, grade) - grades.begin());
            })
      ->check(CLI::IsMember(grades));
  add_number(command, "--rounding", "Sigmas within which a change is rounding (default: 0.05)", limits.rounding, 0, 1);
  add_count(command, "--ulp", "Units in the last place within which it is too (default: 16)", limits.ulp, 0,
            UINT32_MAX);
  add_number(command, "--max-lost", "Share of A's tracks without a partner (default: 0.005)", limits.max_lost, 0, 1);
  add_number(command, "--max-gained", "The same for B (default: 0.005)", limits.max_gained, 0, 1);
  add_number(command, "--max-changed", "Share of the pairs with other hits (default: 0.01)", limits.max_changed, 0, 1);
  add_number(command, "--max-shift", "Root mean square of a value's changes, in sigmas (default: 0.2)",
             limits.max_shift, 0, compare::ValueChanges::kLargestPull);
  add_count(command, "--worst", "Tracks to list of each kind (default: 5)", limits.worst, 0, 10'000);
  add_text(command, "--json", "FILE", "Write the verdict and its figures as JSON", arguments.json);
  add_text(command, "--report", "FILE", "Write them with plots as HTML", arguments.report);
  add_text(command, "--junit", "FILE", "Write the checks as JUnit XML", arguments.junit);
  add_text(command, "--markdown", "FILE", "Write a summary in Markdown", arguments.markdown);
  define_scoring(command, arguments.scoring);
}

void define_score(CLI::App& command, ScoreArguments& arguments) {
  add_tracks_of_events(command, arguments.events, arguments.tracks);
  define_scoring(command, arguments.scoring);
  command.add_flag("--bins", arguments.bins,
                   "Also print the figures against pT, eta, phi, occupancy, radius and species");
  add_text(command, "--matches", "FILE", "Write each track's particle as CSV", arguments.matches);
  add_text(command, "--missed", "FILE", "Write each missed particle, and the stage that lost it, as CSV",
           arguments.missed);
  add_text(command, "--json", "FILE", "Write the figures as JSON", arguments.json);
}

void define_export(CLI::App& command, ExportArguments& arguments) {
  add_text(command, "file", "FILE", "A tracks file", arguments.tracks)->required();
  add_text(command, "--hits", "FILE", "Write event,track_id,hit_id", arguments.paths.hits);
  add_text(command, "--tracks", "FILE", "Write each track's position and momentum", arguments.paths.tracks);
  add_text(command, "--at", "POINT", "Where --tracks gives them (default: inner)", arguments.at)
      ->check(CLI::IsMember({"inner", "outer", "perigee"}));
  add_text(command, "--vertices", "FILE", "Write the primary vertices", arguments.paths.vertices);
  add_text(command, "--decays", "FILE", "Write the two-track decays of its-tpc", arguments.paths.decays);
  add_text(command, "--submission", "FILE", "Write every hit once, as TrackML's event_id,hit_id,track_id",
           arguments.paths.submission);
  add_text(command, "--events", "FILE", "The events file for --submission (default: the one that run read)",
           arguments.paths.events);
}

void define_train_links(CLI::App& command, TrainLinksArguments& arguments) {
  training::Settings& settings = arguments.settings;
  add_text(command, "events", "FILE", "An events file with truth", arguments.events)->required();
  add_text(command, "-o,--output", "FILE", "The settings file to write", arguments.output)->required();
  add_value(command, "--min-pt", "GEV", fmt::format("Of the particles that count (default: {})", settings.min_pt),
            [&settings](const std::string& text) { settings.min_pt = parse_number("--min-pt", text, 0, 1000); });
  add_value(command, "--min-share", "X",
            fmt::format("Of the particles leaving a layer that a link must carry (default: {})", settings.min_share),
            [&settings](const std::string& text) { settings.min_share = parse_number("--min-share", text, 0, 1); });
  command.add_flag("--mirror", settings.mirror, "Count each step for its mirror image in z too");
}

void define_calibrate(CLI::App& command, CalibrateArguments& arguments) {
  calibration::Selection& selection = arguments.selection;
  command.add_option("input", arguments.inputs, "An events file with truth, or with --draft CSV files of hits")
      ->required()
      ->type_name("FILE");
  add_text(command, "-o,--output", "FILE", "The description to write", arguments.output)->required();
  add_value(command, "--min-pt", "GEV", fmt::format("Of the particles that count (default: {})", selection.min_pt),
            [&selection](const std::string& text) { selection.min_pt = parse_number("--min-pt", text, 0.01, 1000); });
  add_count(command, "--max-tracks", "Take only the first so many (default: 50000)", selection.max_tracks, 100,
            100'000'000);
  CLI::Option* const draft =
      command.add_flag("--draft", arguments.draft, "Draft the layers from the hits' volume_id and layer_id");
  CLI::Option* const field =
      add_value(command, "--field", "TESLA", "The draft's Bz", [&arguments](const std::string& text) {
        arguments.field = static_cast<float>(parse_number("--field", text, -io::kMaxField, io::kMaxField));
      });
  draft->needs(field->needs(draft))->excludes("--min-pt", "--max-tracks");
  add_unit(command, arguments.mm_per_unit)->needs(draft);
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", describe_build());
    app_.require_subcommand(1);
    app_.footer(
        "Exit status: 0 done or identical, 1 different or regressed, 2 bad input or usage, 3 no device, no memory or "
        "too much work, 70 a fault in twintrack itself.");
    add("simulate", "Simulate events with truth", define_simulate, simulate_command);
    add("import", "Turn CSV files of hits into an events file", define_import, import_command);
    add("run", "Find the tracks of an events file", define_run, run_command);
    add("diff", "Compare two files bit by bit", define_diff, diff_command);
    add("compare", "Pair any two programs' tracks, and grade their agreement", define_compare, compare_command);
    add("validate", "Run the reference and the offload backend, and compare them", define_validate, validate_command);
    add("selftest", "Check this build and a device against golden checksums", define_selftest, selftest_command);
    add("regress", "Record a baseline, or check this build against one", define_regress, regress_command);
    add("report", "Write a run's verdict, physics and event display as HTML", define_report, report_command);
    add("score", "Measure efficiency and fakes against truth", define_score, score_command);
    add("export", "Write tracks as CSV", define_export, export_command);
    add("train-links", "Learn which layers gbts and triplets connect", define_train_links, train_links_command);
    add("calibrate", "Fit a description's resolutions, material and field to truth", define_calibrate,
        calibrate_command);
    add_action("devices", "List the backends and devices")->callback([this] { status_ = devices_command(); });
  }

  ExitStatus run(int argc, char** argv) {
    const std::string first = argc > 1 ? argv[1] : "";
    const bool is_command = std::find(names_.begin(), names_.end(), first) != names_.end();
    if (argc < 2) {
      fmt::print(stderr, "{}", app_.help());
      return kBadInput;
    }
    if (!is_command && !first.starts_with('-')) {
      io::refuse("{} is not a command; {}", io::quote(first), io::suggest(first, names_));
    }
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
      app_.exit(help_or_version);
    } catch (const CLI::ParseError& error) {
      io::refuse("{}; see 'twintrack {}--help'", error.what(), is_command ? first + " " : "");
    }
    return status_;
  }

 private:
  CLI::App* add_action(const char* name, const char* summary) {
    names_.emplace_back(name);
    return app_.add_subcommand(name, summary);
  }

  template <class Arguments>
  void add(const char* name, const char* summary, void (*define)(CLI::App&, Arguments&),
           ExitStatus (*execute)(const Arguments&)) {
    const auto arguments = std::make_shared<Arguments>();
    define(*add_action(name, summary)->callback([=, this] { status_ = execute(*arguments); }), *arguments);
  }

  CLI::App app_{"Track reconstruction with the same bits on a CPU core and on a GPU.", "twintrack"};
  std::vector<std::string> names_;
  ExitStatus status_ = kDone;
};

}  // namespace

ExitStatus dispatch(int argc, char** argv) { return CommandLine().run(argc, argv); }

}  // namespace twintrack::cli
