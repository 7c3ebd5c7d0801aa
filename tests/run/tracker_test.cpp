// Batches, streams and memory limits change nothing in the output.
#include <boost/test/unit_test.hpp>
#include <stdexcept>

#include "reference_cpu/backend.hpp"
#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

/// Six small events, of which the third is far denser than the others.
struct MixedEvents {
  MixedEvents() {
    job.dump_stages = true;
    for (int event = 0; event < 6; ++event) {
      simulation::Simulator(job.detector, collisions(event == 2 ? 250 : 20, 2)).append_event(event, sample);
    }
    expected = track(job, sample.events);
  }

  Job job = its_job();
  Sample sample;
  Results expected;
};

BOOST_FIXTURE_TEST_SUITE(tracker, MixedEvents)

BOOST_AUTO_TEST_CASE(batch_size_and_streams_do_not_show) {
  for (const RunOptions& options : {RunOptions{1, 1}, RunOptions{1, 4}, RunOptions{4, 2}}) {
    for (std::unique_ptr<Backend>& backend : every_backend()) {
      Tracker tracker(job, std::move(backend), options);
      BOOST_TEST_CONTEXT(tracker.device().name << ", batches of " << options.batch_events) {
        check_identical(expected, track(tracker, sample.events).results);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(an_event_that_does_not_fit_is_named_and_the_others_are_kept) {
  constexpr std::size_t kLimit = 900'000;
  for (std::unique_ptr<Backend>& backend : every_backend()) {
    Tracker tracker(job, std::move(backend), {6, 2, kLimit});
    const Tracked tracked = track(tracker, sample.events);
    BOOST_TEST(tracked.missing == std::vector<std::size_t>{2});
    BOOST_TEST(tracker.take_statistics().peak_bytes <= kLimit);

    const Table& all = expected["tracks"];
    std::vector<std::uint32_t> chi2 = all["chi2"].words;
    chi2.erase(chi2.begin() + all.offsets[2], chi2.begin() + all.offsets[3]);
    BOOST_TEST(chi2.size() > 100U);
    BOOST_TEST(tracked.results["tracks"]["chi2"].words == chi2);
  }
}

BOOST_AUTO_TEST_CASE(with_no_memory_at_all_every_event_is_named) {
  for (std::unique_ptr<Backend>& backend : every_backend()) {
    Tracker tracker(job, std::move(backend), {2, 2, 1});
    BOOST_TEST(track(tracker, sample.events).missing.size() == 6U);
  }
}

BOOST_AUTO_TEST_CASE(the_steady_state_allocates_nothing) {
  for (std::unique_ptr<Backend>& backend : every_backend()) {
    Tracker tracker(job, std::move(backend), {3, 2});
    track(tracker, sample.events);
    BOOST_TEST(tracker.take_statistics().allocations > 0U);
    track(tracker, sample.events);
    BOOST_TEST(tracker.take_statistics().allocations == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_failing_sink_stops_every_stream_and_the_tracker_works_again) {
  Tracker tracker(job, reference::open_backend(), {1, 3});
  int calls = 0;
  const auto failing = [&](const BatchOutput&) {
    if (++calls == 2) throw std::length_error("disk full");
  };
  BOOST_CHECK_THROW(tracker.run(sample.events, failing), std::length_error);
  BOOST_TEST(calls == 2);
  check_identical(expected, track(tracker, sample.events).results);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
