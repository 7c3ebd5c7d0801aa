#include "validation/selftest/selftest.hpp"

#include <algorithm>
#include <bit>

#include "io/base/messages.hpp"
#include "io/config/settings.hpp"
#include "offload/trial.hpp"
#include "runtime/scheduling/tracker.hpp"
#include "validation/diff/diff.hpp"
#include "validation/regress/fingerprint.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::selftest {
namespace {

constexpr std::string_view kGolden =
#include "selftest.txt.inc"
    ;

/// The golden file has one such line for each quantity.
std::string golden_line(std::string_view name, std::uint64_t checksum) {
  return fmt::format("{} {:016x}\n", name, checksum);
}

bool is_golden(const std::string& line) { return kGolden.find("\n" + line) != std::string_view::npos; }

std::string golden_line(const Column& column) {
  return golden_line("arithmetic/" + column.name, regress::checksum_of_words(column.words));
}

struct Trial {
  const char* method;
  const char* detector;
  double dndeta;
};

constexpr Trial kTrials[] = {{"its", "alice-its", 150},    {"tpc", "alice-tpc", 8},
                             {"gbts", "trackml", 0.4},     {"triplets", "trackml", 0.4},
                             {"ckf", "trackml-full", 0.1}, {"its-tpc", "alice-barrel", 8}};

struct TrialSample {
  explicit TrialSample(const Trial& trial) : method(trial.method) {
    constexpr int kEvents = 3;
    simulation::Settings settings;
    settings.dndeta = trial.dndeta;
    if (method == "its") {
      settings.frames = 2;
      settings.one_collision_per_frame = true;
    }
    io::Description description = io::load_description(trial.detector);
    const simulation::Simulator simulator(description.detector, settings);
    description.detector = simulator.detector();
    for (int event = 0; event < kEvents; ++event) simulator.append_event(event, sample);
    job = {description.detector, io::load_settings(method, description), true, true};
  }

  std::string input_line() const {
    std::vector<std::uint32_t> words;
    for (const auto* column : {&sample.events.x, &sample.events.y, &sample.events.z}) {
      for (const float value : *column) words.push_back(std::bit_cast<std::uint32_t>(value));
    }
    return golden_line(method + "/input", regress::checksum_of_words(words));
  }

  std::string table_line(const regress::TableFingerprint& table) const {
    return golden_line(method + "/" + table.name, table.checksums.front());
  }

  /// Tracks the sample in uneven batches and two streams, as a real run would.
  std::vector<regress::TableFingerprint> track(const Subject& subject) const {
    regress::Fingerprint fingerprint(sample.events.size());
    Tracker(job, subject.open_backend(), {.batch_events = 2, .streams = 2})
        .run({view_of(sample.events)}, [&](std::size_t /*first_event*/, const TrackedBatch& tracked) {
          if (!tracked.omissions.empty()) {
            throw DeviceError("an event of the self-test was left out: " + tracked.omissions.front().cause);
          }
          fingerprint.add(tracked.output.results());
        });
    return fingerprint.tables();
  }

  std::string method;
  simulation::Sample sample;
  Job job;
};

std::string remedy_for(const std::string& function) {
  if (function == "divide") return "division is not rounded correctly; remove -ffast-math (nvcc: -prec-div=true)";
  if (function == "sqrt")
    return "the square root is not rounded correctly; remove -ffast-math and -fapprox-func (nvcc: -prec-sqrt=true)";
  if (function == "fma") return "fused multiply-add is not rounded once; check the maths library of a portable build";
  if (function == "double") return "division or the square root in double precision is not rounded correctly";
  if (function == "add" || function == "multiply")
    return "the rounding mode is not to nearest, or the precision is not single";
  if (function == "a" || function == "b")
    return "the arguments did not reach the device, or an integer was converted wrongly";
  return fmt::format("{} of shared/core/math.hpp gives other bits; look at any flag named above", function);
}

std::string first_wrong_value(const Table& right, const Column& wrong) {
  const Column& expected = right[wrong.name];
  const std::size_t row = std::ranges::mismatch(wrong.words, expected.words).in1 - wrong.words.begin();
  if (!is_golden(golden_line(expected)) || row == wrong.words.size()) return "";
  return fmt::format("; for a = {} and b = {} it gave {:a} instead of {:a}", right["a"].at<float>(row),
                     right["b"].at<float>(row), wrong.at<float>(row), expected.at<float>(row));
}

void check_device(const std::string& name, const Examination& examination, const Table& reference,
                  std::vector<verdict::Check>& checks) {
  for (const Finding& finding : examination.findings) {
    checks.push_back({name, finding.name, finding.failure.empty(), finding.failure});
  }
  std::vector<std::string> right;
  for (const Column& column : examination.arithmetic.columns) {
    if (!is_golden(golden_line(column))) {
      checks.push_back({name, column.name, false, remedy_for(column.name) + first_wrong_value(reference, column)});
    } else if (column.name.size() > 1) {
      right.push_back(column.name);
    }
  }
  if (!right.empty()) checks.push_back({name, "arithmetic", true, io::join(right)});
}

verdict::Check check_method(const Subject& subject, const TrialSample& trial) {
  verdict::Check check{subject.name, trial.method, false, ""};
  if (!is_golden(trial.input_line())) {
    check.detail = "the simulator gives other hits than the golden ones, so the host's arithmetic is at fault";
    return check;
  }
  std::vector<regress::TableFingerprint> tables;
  try {
    tables = trial.track(subject);
  } catch (const offload::UnfitDevice& refusal) {
    check.detail = refusal.what();
    return check;
  }
  const auto wrong =
      std::ranges::find_if(tables, [&](const auto& table) { return !is_golden(trial.table_line(table)); });
  check.passed = wrong == tables.end();
  check.detail = check.passed ? fmt::format("{} in {} stages and results",
                                            io::counted(require_named(tables, "tracks").rows, "track"), tables.size())
                              : fmt::format("first diverges in {}", diff::stage_name(wrong->name));
  return check;
}

}  // namespace

std::vector<verdict::Check> run_checks(const std::vector<Subject>& subjects) {
  const std::vector<TrialSample> trials(std::begin(kTrials), std::end(kTrials));
  std::vector<verdict::Check> checks;
  Table reference;
  for (const Subject& subject : subjects) {
    const Examination examination = subject.examine();
    if (reference.columns.empty()) reference = examination.arithmetic;
    const std::size_t first = checks.size();
    check_device(subject.name, examination, reference, checks);
    // Wrong scans or sorts would send the methods' kernels outside their buffers.
    const bool is_unsafe = std::any_of(
        checks.begin() + static_cast<std::ptrdiff_t>(first), checks.end(),
        [](const auto& check) { return !check.passed && (check.name == "primitives" || check.name == "ordering"); });
    for (const TrialSample& trial : trials) {
      checks.push_back(is_unsafe
                           ? verdict::Check{subject.name, trial.method, false, "not run, as the executor is at fault"}
                           : check_method(subject, trial));
    }
  }
  return checks;
}

std::string_view golden_text() { return kGolden; }

std::string record_golden(const Subject& subject) {
  std::string text = "# The checksums of `twintrack selftest`, written by its option --record.\n";
  const Examination examination = subject.examine();
  for (const Column& column : examination.arithmetic.columns) text += golden_line(column);
  for (const Trial& trial : kTrials) {
    const TrialSample sample(trial);
    text += sample.input_line();
    for (const regress::TableFingerprint& table : sample.track(subject)) text += sample.table_line(table);
  }
  return text;
}

}  // namespace twintrack::selftest
