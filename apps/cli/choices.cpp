#include "apps/cli/choices.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "io/base/messages.hpp"
#include "io/events/reader.hpp"
#include "offload/backend.hpp"
#include "runtime/api/devices.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::cli {
namespace {

std::string scratch_name() {
  const char* folder = std::getenv("TMPDIR");
  return fmt::format("{}/twintrack-scratch", folder != nullptr && *folder != '\0' ? folder : "/tmp");
}

}  // namespace

v1::Backend choose_backend(const std::string& backend, const std::string& device) {
  if (backend == "reference" && device != "auto") io::refuse("--device {} needs --backend offload", device);
  const bool offloads = backend.empty() ? api::uses_offload({.device = device}) : backend == "offload";
  return offloads ? v1::Backend::kOffload : v1::Backend::kReference;
}

void refuse_host_in_place_of_gpu(const std::string& device) {
  if (!offload::is_built() || (device != "auto" && device != "all") || offload::list_devices().front().is_gpu()) return;
  if (const std::vector<std::string> causes = offload::unusable_cards(); !causes.empty())
    throw DeviceError(fmt::format("{}. To test the host device instead, give --device host", io::join(causes, "; ")));
}

scoring::Profile choose_profile(const ScoringArguments& arguments, const std::string& method,
                                const std::string& events) {
  if (const auto methods = io::method_names();
      arguments.profile.empty() && !method.empty() && std::ranges::count(methods, method) == 0) {
    io::refuse("{} is not a method; {}", io::quote(method), io::suggest(method, methods));
  }
  scoring::Profile profile = arguments.profile.empty()
                                 ? scoring::default_profile(method, io::EventsReader(events).description().detector)
                                 : scoring::find_profile(arguments.profile);
  if (!arguments.matching.empty()) profile.rule = scoring::find_rule(arguments.matching);
  if (arguments.purity && profile.rule != scoring::Rule::kAlice)
    io::refuse("--purity applies only to --matching alice");
  profile.purity = arguments.purity.value_or(profile.purity);
  profile.min_hits = arguments.min_hits.value_or(profile.min_hits);
  profile.min_layers = arguments.min_layers.value_or(profile.min_layers);
  profile.min_pt = arguments.min_pt.value_or(profile.min_pt);
  profile.max_eta = arguments.max_eta.value_or(profile.max_eta);
  return profile;
}

std::string method_of(const std::vector<io::TrackFiles>& sides) {
  const auto file = std::ranges::find_if(sides, scoring::is_tracks_file);
  return file == sides.end() ? "" : io::TracksReader(file->path).method();
}

ExitStatus status_after_scoring(const std::vector<io::TrackFiles>& sides) {
  ExitStatus status = kDone;
  for (const io::TrackFiles& side : sides) {
    const std::string gap = scoring::is_tracks_file(side) ? io::TracksReader(side.path).incompleteness() : "";
    if (gap.empty()) continue;
    io::note(fmt::format("{}; the figures are those of the other events", gap));
    status = kBadInput;
  }
  return status;
}

ScratchFile::ScratchFile() : file_(scratch_name()) {}

io::TrackFiles Rereadable::operator()(io::TrackFiles files) {
  for (std::string* const path : {&files.path, &files.values}) {
    std::error_code ignored;
    if (!is_needed_ || !std::filesystem::is_other(*path, ignored)) continue;
    const std::string& copy = copies_.emplace_back().path();
    if (!(std::ofstream(copy) << std::ifstream(*path).rdbuf() << std::flush))
      io::refuse("{}: is empty, or cannot be copied to {}", *path, copy);
    *path = copy;
  }
  return files;
}

}  // namespace twintrack::cli
