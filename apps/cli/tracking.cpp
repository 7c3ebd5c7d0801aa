#include "apps/cli/tracking.hpp"

#include "apps/cli/console.hpp"
#include "validation/selftest/selftest.hpp"

namespace twintrack::cli {
namespace {

class Terminal final : public files::Listener {
 public:
  explicit Terminal(std::string label) : label_(std::move(label)) {}

  void expect(std::uint64_t hits) override { progress_.emplace(label_, hits); }
  void advance(std::uint64_t hits) override {
    if (progress_) progress_->advance(hits);
  }
  void note(const std::string& message) override {
    if (progress_) progress_->erase();
    io::note(message);
  }
  io::Provenance provenance(const TrackingReport& report) override {
    return {{"build", describe_build()}, {"timing", timing_json(report)}};
  }

 private:
  std::string label_;
  std::optional<Progress> progress_;
};

void print_log_line(std::string_view action, std::string_view subject, std::size_t bytes, double seconds) {
  fmt::print(stderr, "{:<8} {:<24} {:>12} bytes {:>10.3f} ms\n", action, subject, bytes, seconds * 1e3);
}

}  // namespace

TrackingReport track_file(const RunArguments& arguments, v1::Backend backend, Measurement measurement,
                          const Ranks& ranks) {
  v1::ColumnOptions options = arguments.options;
  options.settings_file = arguments.overrides.config_path;
  options.settings = arguments.overrides.assignments;
  options.backend = backend;
  options.device = backend == v1::Backend::kReference ? "auto" : arguments.device;
  options.stages = arguments.dump_stages       ? v1::StageOutput::kRows
                   : arguments.checksum_stages ? v1::StageOutput::kChecksums
                                               : v1::StageOutput::kNone;
  if (arguments.verbose) options.log = print_log_line;
  Terminal terminal(backend == v1::Backend::kReference ? "reference" : "offload");
  return files::track_file(
      {arguments.method, arguments.events, arguments.output, options, arguments.checkpoint, arguments.resume,
       measurement, fmt::format("{}\n{}", TWINTRACK_VERSION, selftest::golden_text()), arguments.left_out},
      terminal, ranks);
}

}  // namespace twintrack::cli
