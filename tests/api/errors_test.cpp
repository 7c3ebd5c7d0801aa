// What the library refuses, and how it shows an event that it left out.
#include <functional>
#include <limits>

#include "tests/api/fixture.hpp"

namespace twintrack::test {
namespace {

using Spoil = std::function<void(v1::Event&)>;

/// Each fault goes into the second of two good events.
void check_faults(v1::Tracker& tracker, const v1::Event& good,
                  const std::vector<std::pair<Spoil, std::string>>& faults) {
  for (const auto& [spoil, message] : faults) {
    std::vector<v1::Event> events{good, good};
    spoil(events[1]);
    check_throws([&] { tracker.run(events); }, message);
  }
  BOOST_CHECK_EQUAL(tracker.run({good, {}, good}).size(), 3);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(errors, WithLibrary)

BOOST_AUTO_TEST_CASE(bad_silicon_events) {
  v1::Tracker tracker(v1::Detector::load("alice-its"), "its", on_reference());
  const v1::Event good{.x = {31.4F, 23.4F}, .y = {0, 0}, .z = {1, 1}, .hit_id = {9, 4}, .layer = {1, 0}};
  const auto nowhere = [](v1::Event& e) { e = {.x = {100}, .y = {0}, .z = {0}}; };
  const auto late = [](v1::Event& e) { e.frame = {2, 0}, e.frame_count = 2; };
  check_faults(tracker, good,
               {{[](v1::Event& e) { e.y.pop_back(); }, "event 1: y has 1 value, but x has 2"},
                {[](v1::Event& e) { e.z.clear(); }, "z has 0 values"},
                {[](v1::Event& e) { e.x.clear(); }, "but x has 0"},
                {[](v1::Event& e) { e.frame = {0, 0, 0}; }, "frame has 3 values"},
                {[](v1::Event& e) { e.hit_id[1] = 9; }, "hit_id 9 is repeated, at the positions 0 and 1"},
                {[](v1::Event& e) { e.z[0] = std::numeric_limits<float>::quiet_NaN(); }, "event 1, hit_id 9: z is nan"},
                {[](v1::Event& e) { e.layer[1] = 7; }, "hit_id 4: layer is 7"},
                {[](v1::Event& e) { e.layer[1] = 3; }, "lies outside layer 3"},
                {nowhere, "r = 100 mm, z = 0 mm lies in no layer of alice-its"},
                {late, "frame is 2, but the event has 2 frames"},
                {[](v1::Event& e) { e.frame = {UINT32_MAX, 0}; }, "frame is 4294967295"},
                {[](v1::Event& e) { e.frame_count = 0; }, "frame_count is 0"},
                {[](v1::Event& e) { e.time = {0, 0}; }, "belong to a chamber"},
                {[](v1::Event& e) { e.deposit = {1, 1}; }, "deposit belongs to a chamber"},
                {[](v1::Event& e) { e.alpha = {0, 0}; }, "it has a column 'alpha', unlike the events before it"},
                {[](v1::Event& e) { e.field = 50; }, "field is 50"},
                {[](v1::Event& e) { e.beam_y = 500; }, "beam_y is 500"},
                {[](v1::Event& e) { e.id = 0; }, "two events have the ID 0"},
                {[](v1::Event& e) { e.vertices = {{.x = 20}}; }, "a vertex is at r = 20 mm"}});
  v1::Event with_errors = good;
  with_errors.sigma_u = {0, 0.01F};
  check_faults(tracker, with_errors,
               {{[](v1::Event& e) { e.sigma_u.clear(); }, "it has no column 'sigma_u'"},
                {[](v1::Event& e) { e.sigma_u[0] = -1; }, "sigma_u is -1"}});
  BOOST_CHECK(tracker.run(std::vector<v1::Event>{}).empty());
  BOOST_CHECK(tracker.run(v1::Event{}).tracks().empty());
}

BOOST_AUTO_TEST_CASE(bad_chamber_events) {
  const Sample sample = simulate(kSmallTpc, 1);
  v1::Tracker tracker(sample.detector, "tpc", on_reference());
  const v1::Event& whole = sample.events[0];
  const v1::Event good{.x = {whole.x[0]}, .y = {whole.y[0]}, .z = {whole.z[0]}};
  const auto timed = [](v1::Event& e) { e.time.swap(e.z); };
  check_faults(tracker, good,
               {{[](v1::Event& e) { e.sector = {999}; }, "sector is 999"},
                {[](v1::Event& e) { e.layer = {999}; }, "layer is 999"},
                {[](v1::Event& e) { e.x[0] = std::numeric_limits<float>::infinity(); }, "x is inf"},
                {[](v1::Event& e) { e.y[0] = std::numeric_limits<float>::quiet_NaN(); }, "y is nan"},
                {[](v1::Event& e) { e.x[0] = e.y[0] = 1; }, "lies outside row 0"},
                {[](v1::Event& e) { e.time = {0}; }, "z or time, not both"},
                {timed, "only the sector tells"},
                {[&](v1::Event& e) { timed(e), e.sector = {0}; }, "it has no column 'z'"}});
  v1::Event with_deposit = good;
  with_deposit.deposit = {1};
  check_faults(tracker, with_deposit,
               {{[](v1::Event& e) { e.deposit = {-1}; }, "deposit is -1"},
                {[](v1::Event& e) { e.deposit = {std::numeric_limits<float>::quiet_NaN()}; }, "deposit is nan"}});
}

BOOST_AUTO_TEST_CASE(detectors_options_and_files) {
  for (const std::string& name : v1::Detector::builtin_names())
    BOOST_CHECK_EQUAL(v1::Detector::load(name).name(), name);
  BOOST_CHECK_EQUAL(v1::Detector::load(write("two.toml", kTwoLayers)).name(), "two");
  BOOST_CHECK_EQUAL(v1::Detector::from_toml(kTwoLayers).name(), "two");
  check_throws([] { v1::Detector::load("alice-ist"); }, "did you mean 'alice-its'");
  check_throws([] { v1::Detector::from_toml("name = 3"); }, "the detector's text");
  check_throws([] { v1::EventsFile("absent.h5").size(); }, "absent.h5: cannot open");
  check_contains(shell("twintrack --version"), "twintrack " + v1::version());

  const v1::Detector its = simulate(kSmallIts, 1).detector;
  check_throws([] { v1::EventsFile("events.h5").read(1); }, "has 1 event, so none is at position 1");
  const auto opening = [&](const std::string& method, const v1::Options& options) {
    return [=] { const v1::Tracker tracker(its, method, options); };
  };
  check_throws(opening("itz", {}), "did you mean 'its'");
  check_throws(opening("tpc", on_reference()), "chamber");
  check_throws(opening("its", {.settings = {"passes.0.minpt=1"}}), "did you mean 'min_pt'");
  check_throws(opening("its", {.settings_file = "absent.toml"}), "absent.toml");
  check_throws(opening("its", {.streams = 65}), "at most 64");
  check_throws(opening("its", {.device = "tpu"}), "unknown device 'tpu'");
  check_throws(opening("its", {.backend = v1::Backend::kReference, .device = "gpu"}), "needs Backend::kOffload");
  check_throws<v1::DeviceError>(opening("its", {.device = "999"}), kHasOffload ? "GPU" : "reference alone");
  const v1::Result result = v1::Tracker(its, "its", on_reference()).run(v1::Event{});
  check_throws([&] { result.column("tracks/chi"); }, "did you mean 'tracks/chi2'");
  check_throws([&] { result.column("tracks"); }, "has no column 'tracks'");
}

BOOST_AUTO_TEST_CASE(an_event_that_does_not_fit_cannot_pass_for_empty) {
  const Sample small = simulate(kSmallIts, 1);
  std::vector<v1::Event> events{simulate("--detector alice-its --preset pp --frames 6 --dndeta 200", 1).events[0],
                                small.events[0]};
  events[0].id = 41;
  v1::Options options = on_reference();
  options.memory_limit = 2 << 20;
  const std::vector<v1::Result> results = v1::Tracker(small.detector, "its", options).run(events);
  BOOST_REQUIRE(results[0].omission() && !results[1].omission());
  BOOST_CHECK(!results[1].tracks().empty());
  const std::string message = "event 41 was not tracked: it does not fit in memory";
  check_throws<v1::OmittedEventError>([&] { results[0].tracks(); }, message);
  check_throws<v1::OmittedEventError>([&] { results[0].vertices(); }, message);
  check_throws<v1::Error>([&] { results[0].column("tracks/chi2"); }, message);

  BOOST_CHECK_GT(results[0].omission()->needs_bytes, options.memory_limit);
  options.memory_limit = 100 << 20;
  BOOST_CHECK(!v1::Tracker(small.detector, "its", options).run(events[0]).tracks().empty());
}

BOOST_AUTO_TEST_CASE(an_event_beyond_the_limit_on_work_cannot_either) {
  Sample sample = simulate("--detector alice-its --preset pp --frames 6 --dndeta 200", 1);
  sample.events.push_back({.id = 8});
  const std::vector<v1::Result> results =
      v1::Tracker(sample.detector, "its", {.settings = {"max_work=1"}}).run(sample.events);
  BOOST_REQUIRE(results[0].omission() && !results[1].omission());
  BOOST_CHECK_EQUAL(results[0].omission()->needs_bytes, 0);
  check_throws<v1::OmittedEventError>([&] { results[0].tracks(); }, "max_work");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
