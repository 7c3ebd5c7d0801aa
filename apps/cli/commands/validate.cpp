#include <algorithm>

#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/events/reader.hpp"
#include "io/events/writer.hpp"
#include "io/hdf5/input.hpp"
#include "validation/diff/diff.hpp"
#include "validation/report/page.hpp"
#include "validation/verdict/checklist.hpp"

namespace twintrack::cli {
namespace {

/// Tracks a file with both backends, and compares the outputs.
class TwinRun {
 public:
  TwinRun(RunArguments arguments, Measurement on_device, Measurement serial) {
    // The offload backend goes first, so that an absent device is reported at once.
    if (arguments.output.empty()) arguments.output = tested_scratch_.path();
    tested_path = arguments.output;
    tested = track_file(arguments, v1::Backend::kOffload, on_device);

    // Batches, streams and the memory limit are under test too, so the reference runs with its defaults.
    arguments.output = expected_path();
    arguments.options = {};
    arguments.left_out = io::TracksReader(tested_path).missing_events();
    expected = track_file(arguments, v1::Backend::kReference, serial);

    comparison = diff::compare_files(expected_path(), tested_path);
    if (expected.missing_events == 0) return;
    const std::vector<std::int64_t> missing = io::TracksReader(expected_path()).missing_events();
    if (missing != arguments.left_out) comparison = {};  // rows that only the reference lacks are no divergence
    comparison.incomplete = {fmt::format("{} of {} did not fit the limits on memory or work, the first being event {}",
                                         missing.size(), io::counted(expected.events, "event"), missing.front())};
  }

  const std::string& expected_path() const { return expected_scratch_.path(); }

  std::string tested_path;
  TrackingReport tested, expected;
  diff::Comparison comparison;

 private:
  ScratchFile tested_scratch_, expected_scratch_;
};

void copy_event(const std::string& from, std::size_t position, const std::string& to) {
  io::EventsReader reader(from);
  Events events;
  Truth truth;
  reader.read_event(position, events, &truth);
  io::EventsWriter writer(to, reader.description(), reader.truth_contents());
  writer.append(events, truth);
  writer.commit();
}

/// Runs the event once more, alone and with every stage's rows, to find the value that differs.
std::string isolate_event(const ValidateArguments& arguments, const diff::EventPlace& event) {
  const ScratchFile scratch;
  RunArguments alone = arguments.run;
  alone.events = arguments.reproducer.empty() ? scratch.path() : arguments.reproducer;
  alone.output.clear();
  alone.dump_stages = true;
  copy_event(arguments.run.events, event.index, alone.events);
  const TwinRun again(alone, {}, {});

  std::string text = fmt::format("event {} alone, with every stage's rows:\n", event.id);
  text += again.comparison.identical() ? "identical, so the difference depends on the batch or on timing\n"
          : again.comparison.first_located() != nullptr ? diff::describe_first_difference(again.comparison)
                                                        : diff::to_text(again.comparison);
  if (arguments.reproducer.empty()) return text + "--reproducer F.h5 writes that event to a file\n";
  return text + fmt::format("{} holds that event; validate it with the same options\n", arguments.reproducer);
}

verdict::Checklist checklist_of(const RunArguments& arguments, const TwinRun& run, const std::string& findings) {
  const diff::Comparison& comparison = run.comparison;
  verdict::Checklist list{
      "twintrack validate " + arguments.method,
      {{"events", arguments.events}, {"build", describe_build()}, {"device", run.tested.device.name}},
      {{"run", "identical", comparison.identical(), diff::to_summary(comparison) + findings}}};
  for (const diff::TableSummary& table : comparison.tables) {
    const std::string rows =
        fmt::format("{} rows, and {} in the reference", table.rows_b.value_or(0), table.rows_a.value_or(0));
    list.checks.push_back(
        {table.name.starts_with("stages/") ? "stage" : "result", diff::stage_name(table.name), table.equal,
         table.first_event ? fmt::format("differs first in event {}; {}", *table.first_event, rows) : rows});
  }
  return list;
}

}  // namespace

ExitStatus validate_command(const ValidateArguments& arguments) {
  RunArguments options = arguments.run;
  io::check_outputs({options.output, options.timing, arguments.report, arguments.junit, arguments.reproducer},
                    io::hdf5::with_linked_files({options.events, options.overrides.config_path}));
  const bool reports = !arguments.report.empty();
  if (!reports && arguments.scoring != ScoringArguments{}) io::refuse("scoring options apply only to --report");
  // Choose the profile first, so that a wrong name fails before the runs.
  const auto profile =
      reports ? std::optional(choose_profile(arguments.scoring, options.method, options.events)) : std::nullopt;

  refuse_host_in_place_of_gpu(options.device);
  options.checksum_stages = true;
  const std::uint32_t passes = std::max(options.repeat, 1U);
  const TwinRun run(options, {passes, reports || !options.timing.empty()},
                    {reports ? passes : options.repeat, reports});
  save_text(options.timing, timing_json(run.tested));
  say(fmt::format(
      "{}: {} from {} in {}\n{}{}\n{}\n{}", options.method, io::counted(run.expected.tracks, "track"),
      io::counted(run.expected.hits, "hit"), io::counted(run.expected.events, "event"), describe_speed(run.expected),
      run.expected.passes.empty() ? ", with stage checksums" : "", describe_speed(run.tested),
      run.comparison.first_located() != nullptr ? diff::to_summary(run.comparison) : diff::to_text(run.comparison)));

  const diff::Difference* const first = run.comparison.first_located();
  const std::string findings = first != nullptr && first->event ? isolate_event(arguments, *first->event) : "";
  say(findings);
  save_text(arguments.junit, verdict::to_junit(checklist_of(options, run, findings)));
  if (reports) {
    save_text(arguments.report, report::make_page({options.events,
                                                   {{run.tested_path}, "offload"},
                                                   report::Side{{run.expected_path()}, "reference"},
                                                   *profile,
                                                   {},
                                                   run.comparison,
                                                   findings}));
  }
  if (!run.comparison.incomplete.empty()) return kNoResources;
  return run.comparison.identical() ? kDone : kDifferent;
}

}  // namespace twintrack::cli
