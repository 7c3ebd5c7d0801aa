#include "apps/cli/choices.hpp"
#include "apps/cli/console.hpp"
#include "io/base/messages.hpp"
#include "io/hdf5/input.hpp"
#include "validation/report/page.hpp"

namespace twintrack::cli {

ExitStatus compare_command(const CompareArguments& arguments) {
  io::check_outputs({arguments.json, arguments.report, arguments.junit, arguments.markdown},
                    io::hdf5::with_linked_files({arguments.a.path, arguments.a.values, arguments.b.path,
                                                 arguments.b.values, arguments.events}));
  const bool scores = !arguments.report.empty() && !arguments.events.empty();
  if (!scores && arguments.scoring != ScoringArguments{})
    io::refuse("scoring options apply only to --report with --events");
  Rereadable files(scores);
  const io::TrackFiles a = files(arguments.a), b = files(arguments.b);
  const auto profile =
      scores ? choose_profile(arguments.scoring, method_of({b, a}), arguments.events) : scoring::Profile{};

  compare::Outcome outcome = compare::compare_tracks(a, b, arguments.events, arguments.thresholds);
  outcome.paths = {arguments.a.path, arguments.b.path};
  const verdict::Checklist list = compare::to_checklist(outcome);
  say(verdict::to_text(list));
  save_text(arguments.json, compare::to_json(outcome));
  save_text(arguments.junit, verdict::to_junit(list));
  save_text(arguments.markdown, verdict::to_markdown(list));
  if (!arguments.report.empty()) {
    save_text(arguments.report, report::make_page({.events = arguments.events,
                                                   .tested = {b, arguments.b.path},
                                                   .baseline = report::Side{a, arguments.a.path},
                                                   .profile = profile,
                                                   .pairing = outcome}));
  }
  return outcome.passes() ? kDone : kDifferent;
}

}  // namespace twintrack::cli
