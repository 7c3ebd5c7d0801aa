#include "runtime/files/work_probe.hpp"

#include <algorithm>

#include "io/base/messages.hpp"
#include "io/config/settings.hpp"
#include "runtime/api/access.hpp"
#include "shared/core/work_limit.hpp"

namespace twintrack::files {
namespace {

std::uint64_t work_limit_of(const io::Description& description, const std::string& method,
                            const io::SettingsOverrides& overrides) {
  const auto of_method = [](const auto& own) {
    if constexpr (requires { own.search.work; }) {
      return own.search.work.steps_per_hit;
    } else {
      return own.work.steps_per_hit;
    }
  };
  return std::visit(of_method, io::load_settings(method, description, overrides));
}

}  // namespace

void suggest_work_limit(const FileRun& run, const v1::ColumnOptions& options, const std::vector<std::size_t>& refused,
                        const io::EventsReader& reader, const FileSource& source, Listener& listener) {
  constexpr std::size_t kMostEvents = 100;
  constexpr std::uint64_t kStep = 4, kMostSteps = 100'000'000;
  if (refused.empty()) return;
  const io::Description& description = reader.description();
  std::uint64_t limit = work_limit_of(description, run.method, {options.settings_file, options.settings});
  const std::uint64_t bound =
      std::min(kMostSteps, std::max(kStep * limit, kStep * kStep * work_limit_of(description, run.method, {})));
  if (limit >= bound) return;

  std::optional<v1::ColumnTracker> tracker;
  const auto raise_limit = [&] {
    v1::ColumnOptions raised = options;
    raised.settings.push_back(fmt::format("{}={}", WorkLimit::kName, limit = std::min(kStep * limit, bound)));
    raised.streams = 1;
    raised.log = {};
    tracker.reset();
    tracker.emplace(v1::Access::detector(description), run.method, raised);
  };
  raise_limit();
  for (const std::size_t event : std::span(refused).first(std::min(refused.size(), kMostEvents))) {
    const SourceBatch batch = source.read(event, event + 1);
    for (std::vector<v1::Fault> faults; !(faults = tracker->submit(batch.hits).get().faults()).empty(); raise_limit()) {
      if (faults.front().kind == v1::Fault::Kind::kWork && limit < bound) continue;
      return listener.note(fmt::format(
          "event {} {} {}={}; with --resume and a higher value, run tracks only the events that are left out",
          reader.info()[event].id,
          faults.front().kind == v1::Fault::Kind::kWork ? "needs more than" : "does not fit in memory with",
          WorkLimit::kName, limit));
    }
  }
  listener.note(fmt::format(
      "--set {}={} would do{}; with that and --resume, run tracks only the events that are left out", WorkLimit::kName,
      limit, refused.size() > kMostEvents ? fmt::format(" for the first {} of them", kMostEvents) : ""));
}

}  // namespace twintrack::files
