#include <algorithm>
#include <cstdlib>

#include "cli/console.hpp"
#include "cli/tracking.hpp"
#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"
#include "validation/diff/diff.hpp"

namespace twintrack::cli {
namespace {

std::string scratch_name() {
  const char* folder = std::getenv("TMPDIR");
  return fmt::format("{}/twintrack-validate", folder != nullptr && *folder != '\0' ? folder : "/tmp");
}

}  // namespace

ExitStatus validate_command(const RunArguments& arguments) {
  io::check_outputs({arguments.output, arguments.timing}, {arguments.events, arguments.overrides.config_path});
  // These are never committed, so they vanish however the command ends.
  const io::PendingFile offload_scratch(scratch_name());
  const io::PendingFile reference_scratch(scratch_name());

  // The offload backend goes first, so that an absent device is reported at once.
  RunArguments on_device = arguments;
  if (on_device.output.empty()) on_device.output = offload_scratch.temporary_path();
  const TrackingReport tested =
      track_file(on_device, BackendChoice::kOffload, {std::max(arguments.repeat, 1U), !arguments.timing.empty()});
  save_text(arguments.timing, timing_json(tested));

  // Batches, streams and the memory limit are under test too, so the reference keeps its own.
  RunArguments serial = arguments;
  serial.output = reference_scratch.temporary_path();
  serial.options = {};
  const TrackingReport expected = track_file(serial, BackendChoice::kReference, {arguments.repeat, false});

  fmt::print("{}: {} from {} in {}\n{}\n{}\n", arguments.method, io::counted(expected.tracks, "track"),
             io::counted(expected.hits, "hit"), io::counted(expected.events, "event"), describe_speed(expected),
             describe_speed(tested));
  if (const std::uint64_t missing = std::max(tested.missing_events, expected.missing_events); missing > 0) {
    fmt::print("incomplete: {} did not fit in memory\n", io::counted(missing, "event"));
    return kNoResources;
  }
  const diff::Comparison comparison = diff::compare_files(serial.output, on_device.output);
  fmt::print("{}", diff::to_text(comparison));
  return comparison.identical() ? kDone : kDifferent;
}

}  // namespace twintrack::cli
