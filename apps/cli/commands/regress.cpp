#include <algorithm>

#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/events/reader.hpp"
#include "io/hdf5/input.hpp"
#include "validation/regress/baseline.hpp"

namespace twintrack::cli {
namespace {

using regress::Baseline;

Baseline load_recorded(const RegressArguments& arguments) {
  if (arguments.scoring != ScoringArguments{})
    io::refuse("the baseline holds its scoring rules, so give them only with --record");
  if (arguments.sigma && !arguments.by_physics) io::refuse("--sigma applies only to --by physics");
  Baseline recorded = regress::load_baseline(arguments.baseline);
  if (recorded.method != arguments.run.method) {
    io::refuse("{} was recorded for the method {}, not {}", arguments.baseline, io::quote(recorded.method),
               io::quote(arguments.run.method));
  }
  if (arguments.by_physics && recorded.figures.empty()) {
    io::refuse("{} has no physics figures, because its run had too few tracks", arguments.baseline);
  }
  return recorded;
}

void judge_run(const RegressArguments& arguments, const Baseline& recorded, const Baseline& current,
               verdict::Checklist& list) {
  constexpr double kDefaultSigma = 3;
  const double sigma = arguments.sigma.value_or(kDefaultSigma);
  list.facts.emplace_back("baseline",
                          fmt::format("{}, from {} on {}", arguments.baseline, recorded.build, recorded.device));
  list.facts.emplace_back("judged by",
                          arguments.by_physics ? fmt::format("physics within {:g} sigma, NOT by bits", sigma) : "bits");
  const bool same_events = io::are_of_one_kind(recorded.input_checksum, current.input_checksum)
                               ? recorded.input_checksum == current.input_checksum
                               : io::checksum_of_file(arguments.run.events).matches(recorded.input_checksum);
  if (!same_events && !arguments.by_physics) {
    io::refuse("{} was recorded from other events than those in {}; record it again, or give --by physics",
               arguments.baseline, arguments.run.events);
  }
  if (!same_events) list.warnings.emplace_back("the baseline was recorded from other events");
  if (arguments.by_physics && recorded.paired.empty())
    list.warnings.emplace_back(
        "this baseline has no bins, pulls or paired counts; record it again to see small losses");
  if (recorded.settings != current.settings)
    list.warnings.emplace_back("the baseline was recorded with other settings");
  if (recorded.detector_checksum != current.detector_checksum) {
    list.warnings.emplace_back("the baseline was recorded with another detector description");
  }

  list.checks = regress::compare_bits(recorded, current);
  if (arguments.by_physics) {
    const bool same_bits = list.passed();
    list.checks = {{"bits", "stages and results", same_bits, same_bits ? "identical" : "different", false}};
  }
  for (verdict::Check& check : regress::compare_physics(recorded, current, sigma, same_events)) {
    check.decides = arguments.by_physics;
    list.checks.push_back(std::move(check));
  }
}

}  // namespace

ExitStatus regress_command(const RegressArguments& arguments) {
  RunArguments run = arguments.run;
  io::check_outputs(
      {run.output, run.timing, arguments.junit, arguments.markdown, arguments.record ? arguments.baseline : ""},
      io::hdf5::with_linked_files({run.events, run.overrides.config_path, arguments.record ? "" : arguments.baseline}));
  if (run.dump_stages) io::refuse("regress works with the stages' checksums; give --dump-stages to run or validate");
  std::optional<Baseline> recorded;
  if (!arguments.record) recorded = load_recorded(arguments);
  const scoring::Profile profile =
      recorded ? recorded->profile : choose_profile(arguments.scoring, run.method, run.events);

  const ScratchFile scratch;
  if (run.output.empty()) run.output = scratch.path();
  run.checksum_stages = true;
  const bool timed = !run.timing.empty();
  const TrackingReport report =
      track_file(run, choose_backend(run.backend, run.device), {std::max(run.repeat, timed ? 1U : 0U), timed});
  save_text(run.timing, timing_json(report));

  verdict::Checklist list{"twintrack regress " + run.method,
                          {{"events", run.events}, {"build", describe_build()}, {"device", report.device.name}}};
  if (report.missing_events > 0) {
    list.checks = {{"run", "complete", false,
                    io::counted(report.missing_events, "event") + " did not fit the limits on memory or work"}};
  } else if (const Baseline current = regress::summarise_run(run.events, run.output, profile); recorded) {
    judge_run(arguments, *recorded, current, list);
  } else {
    save_text(arguments.baseline, regress::to_json(current));
    say(fmt::format("{}: recorded {} stages and results and {} of {}, on {}\n", arguments.baseline,
                    current.tables.size(), io::counted(current.figures.size(), "physics figure"),
                    io::counted(report.events, "event"), report.device.name));
    return kDone;
  }
  say(verdict::to_text(list));
  save_text(arguments.junit, verdict::to_junit(list));
  save_text(arguments.markdown, verdict::to_markdown(list));
  return report.missing_events > 0 ? kNoResources : list.passed() ? kDone : kDifferent;
}

}  // namespace twintrack::cli
