// Stage checksums against the rows that they stand for.
#include <boost/test/unit_test.hpp>

#include "io/config/settings.hpp"
#include "reference_cpu/backend.hpp"
#include "reference_cpu/executor/memory.hpp"
#include "tests/support/backends.hpp"
#include "validation/diff/diff.hpp"
#include "validation/regress/fingerprint.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {
namespace {

void check_checksums(const char* method, const char* detector, double dndeta) {
  simulation::Settings settings;
  settings.dndeta = dndeta;
  settings.frames = 1;
  settings.one_collision_per_frame = std::string_view(method) == "its";
  const io::Description description = io::load_description(detector);
  const simulation::Simulator simulator(description.detector, settings);
  simulation::Sample sample;
  simulator.append_event(0, sample);
  simulator.append_gun_event(1, {}, sample);
  simulator.append_event(2, sample);
  Job job{simulator.detector(), io::load_settings(method, description), true};

  MemoryBudget budget;
  Output output;
  const auto stream = reference::open_backend()->open_stream(budget, {});
  stream->process(job, view_of(sample.events), output);
  const Results rows = output.results();
  BOOST_TEST(rows["tracks"].rows() > 10U);
  for (const std::string& stage : stream->stages()) {
    const bool is_dumped =
        std::ranges::any_of(rows.tables, [&](const Table& table) { return diff::stage_name(table.name) == stage; });
    const bool is_input_or_result = stage == "upload" || stage == "output";
    BOOST_CHECK_MESSAGE(is_dumped || is_input_or_result, method << " has no dump of " << stage);
  }

  job.checksums_only = true;
  std::size_t batch = 0;
  for (auto& backend : every_backend()) {
    Tracker tracker(job, std::move(backend), {.batch_events = 1 + batch++ % 3});
    const Results sums = track(tracker, sample.events).results;
    for (const Table& table : rows.tables) {
      if (!table.name.starts_with("stages/")) continue;
      const Table& summed = sums[table.name];
      for (std::size_t e = 0; e < 3; ++e) {
        const std::uint64_t sum = std::uint64_t{summed["checksum"].at<std::uint32_t>(e, 0)} << 32U |
                                  summed["checksum"].at<std::uint32_t>(e, 1);
        BOOST_CHECK_MESSAGE(sum == regress::checksum_of_rows(table, e) &&
                                summed["row_count"].words[e] == table.offsets[e + 1] - table.offsets[e],
                            method << " " << table.name << " on " << tracker.device().name);
      }
    }
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(every_stage_has_the_checksum_of_its_rows_on_any_backend_and_in_any_batch) {
  check_checksums("its", "alice-its", 40);
  check_checksums("tpc", "alice-tpc", 4);
  check_checksums("gbts", "trackml", 0.2);
  check_checksums("triplets", "trackml", 0.2);
}

}  // namespace twintrack::test
