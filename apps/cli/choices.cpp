#include "apps/cli/choices.hpp"

#include <algorithm>
#include <cstdlib>

#include "io/base/messages.hpp"
#include "io/events/reader.hpp"
#include "runtime/api/devices.hpp"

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

scoring::Profile choose_profile(const ScoringArguments& arguments, const std::string& method,
                                const std::string& events) {
  if (arguments.profile.empty() && method.empty()) {
    io::refuse("tracks from a CSV need --profile, one of {}", io::join(scoring::profile_names()));
  }
  if (const auto methods = io::method_names(); arguments.profile.empty() && std::ranges::count(methods, method) == 0) {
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

ScratchFile::ScratchFile() : file_(scratch_name()) {}

}  // namespace twintrack::cli
