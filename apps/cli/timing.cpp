// Formats a TrackingReport, as a line of text and as JSON.
#include <sys/resource.h>

#include <nlohmann/json.hpp>

#include "apps/cli/console.hpp"
#include "apps/cli/tracking.hpp"
#include "io/base/messages.hpp"

namespace twintrack::cli {
namespace {

double per_second(std::uint64_t count, const TrackingReport& report) {
  const double seconds = report.seconds_per_pass();
  return seconds > 0 ? static_cast<double>(count) / seconds : 0;
}

double hit_rate(const TrackingReport& report) { return per_second(report.hits - report.resumed_hits, report); }
double event_rate(const TrackingReport& report) { return per_second(report.events - report.resumed_events, report); }

std::uint64_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

}  // namespace

std::string describe_speed(const TrackingReport& report) {
  const char* remark = report.missing_events > 0 ? " (counting events that were not tracked)"
                       : report.passes.empty()   ? " (without warm-up)"
                                                 : "";
  return fmt::format("{} on {}{}: {:.4g} s, {:.4g} M hits/s, {:.5g} events/s{}", report.backend, report.device.name,
                     report.ranks > 1 ? fmt::format(" in {} ranks", report.ranks) : "", report.seconds_per_pass(),
                     hit_rate(report) / 1e6, event_rate(report), remark);
}

std::string timing_json(const TrackingReport& report) {
  using Json = nlohmann::ordered_json;
  Json json;
  json["build"] = describe_build();
  json["method"] = report.method;
  json["backend"] = report.backend;
  json["device"] = report.device.name;
  json["gpu"] = report.device.is_gpu;
  json["ranks"] = report.ranks;
  json["streams"] = report.streams;
  json["events"] = report.events;
  json["hits"] = report.hits;
  json["tracks"] = report.tracks;
  json["missing_events"] = report.missing_events;
  json["resumed_events"] = report.resumed_events;
  json["startup_seconds"] = report.startup;
  json["read_seconds"] = report.reading;
  json["write_seconds"] = report.writing;
  json["first_pass_seconds"] = report.first_pass;
  json["peak_memory_bytes"] = report.counters.peak_memory_bytes;
  json["host_bytes"] = report.counters.host_bytes;
  json["device_bytes"] = report.counters.device_bytes;
  json["unified_bytes"] = report.counters.unified_bytes;
  json["peak_resident_bytes"] = peak_resident_bytes();
  if (const std::size_t repeat = report.passes.size(); repeat > 0) {
    json["repeat"] = repeat;
    json["seconds"] = report.seconds_per_pass();
    json["pass_seconds"] = report.passes;
    json["events_per_second"] = event_rate(report);
    json["hits_per_second"] = hit_rate(report);
    json["bytes_uploaded"] = report.counters.bytes_uploaded / repeat;
    json["bytes_downloaded"] = report.counters.bytes_downloaded / repeat;
    json["launches"] = report.counters.launches / repeat;
    json["host_launches"] = report.counters.host_launches / repeat;
    json["allocations"] = report.counters.allocations;
  }
  json["stage_seconds"] = Json::object();
  json["kernels"] = Json::array();
  for (const v1::Counters::Kernel& time : report.counters.kernels) {
    Json& stages = json["stage_seconds"];
    stages[time.stage] = stages.value(time.stage, 0.0) + time.seconds;
    json["kernels"].push_back(
        {{"stage", time.stage}, {"kernel", time.name}, {"seconds", time.seconds}, {"calls", time.calls}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace twintrack::cli
