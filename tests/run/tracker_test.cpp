// Batches, streams and memory limits change nothing in the output.
#include <boost/test/unit_test.hpp>
#include <map>
#include <stdexcept>

#include "reference_cpu/backend.hpp"
#include "shared/core/errors.hpp"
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

BOOST_AUTO_TEST_CASE(the_reported_need_is_over_the_limit_but_never_more_than_enough) {
  Sample dense;
  simulation::Simulator(job.detector, collisions(100, 1)).append_event(0, dense);
  for (std::size_t backend = 0; backend < every_backend().size(); ++backend) {
    const auto need_with = [&](std::size_t limit) {
      const TrackedBatch tracked =
          Tracker(job, std::move(every_backend()[backend]), {1, 1, limit}).submit({view_of(dense.events)}).get();
      return tracked.omissions.empty() ? 0 : tracked.omissions[0].needs_bytes;
    };
    const std::size_t need = need_with(100'000);
    BOOST_TEST(need > 100'000U);
    BOOST_TEST(need_with(need - 1) >= need);
  }
}

/// tests/offload/standard checks the refusal.
bool has_unified_memory(const DeviceInfo& device) { return TWINTRACK_HAS_LLVM_EXTENSIONS || !device.is_gpu(); }

BOOST_AUTO_TEST_CASE(unified_memory_copies_nothing_and_gives_the_same_bits) {
  for (std::unique_ptr<Backend>& backend : every_backend()) {
    if (!has_unified_memory(backend->device())) continue;
    Tracker tracker(job, std::move(backend), {.stream = {.unified_memory = true}});
    check_identical(expected, track(tracker, sample.events).results);
    const Statistics statistics = tracker.take_statistics();
    const bool has_device = tracker.device().name != reference::open_backend()->device().name;
    BOOST_TEST(statistics.bytes_uploaded + statistics.bytes_downloaded == 0U);
    BOOST_TEST((statistics.memory.unified > 0) == has_device);
    BOOST_TEST((statistics.memory.device > 0) == has_device);
    BOOST_TEST((statistics.memory.host > 0) == !has_device);
  }
}

BOOST_AUTO_TEST_CASE(hybrid_running_moves_stages_and_gives_the_same_bits) {
  using Names = std::vector<std::string>;
  for (std::size_t backend = 1; backend < every_backend().size(); ++backend) {
    if (!has_unified_memory(every_backend()[backend]->device())) continue;
    std::vector<std::uint64_t> on_device;
    for (const Names& names :
         {Names{}, Names{"pass1_cells"}, Names{"cells"}, Names{"index_tables", "cells", "final_fit"}}) {
      Tracker tracker(job, std::move(every_backend()[backend]), {.stream = {.device_stages = names}});
      check_identical(expected, track(tracker, sample.events).results);
      const Statistics statistics = tracker.take_statistics();
      on_device.push_back(statistics.launches - statistics.host_launches);
    }
    BOOST_TEST(on_device[0] == 0U);
    BOOST_TEST(on_device[1] > 0U);
    BOOST_TEST(on_device[2] == 4 * on_device[1]);  // so many passes have cells
    BOOST_TEST(on_device[3] > on_device[2]);
  }
  BOOST_CHECK_THROW(Tracker(job, reference::open_backend(), {.stream = {.device_stages = Names{"ells"}}}), InputError);
}

BOOST_AUTO_TEST_CASE(working_memory_comes_from_the_callers_allocator_and_the_log_agrees) {
  struct Ledger : HostMemory {
    std::byte* acquire(std::size_t bytes) override {
      taken += bytes;
      return HostMemory::acquire(bytes);
    }
    void release(std::byte* block, std::size_t bytes) override {
      returned += bytes;
      HostMemory::release(block, bytes);
    }
    std::size_t taken = 0, returned = 0;
  };
  for (std::unique_ptr<Backend>& backend : every_backend()) {
    if (backend->device().is_gpu()) continue;  // it cannot reach this host memory
    const bool is_reference = backend->device().name == reference::open_backend()->device().name;
    Ledger ledger;
    std::map<std::string, std::size_t> logged;
    const auto log = [&](const LogEntry& entry) {
      logged[std::string(entry.action) + (entry.subject.starts_with("pinned") ? " staging" : "")] += entry.bytes;
      logged[std::string(entry.subject)] += entry.seconds > 0 ? 1 : 0;
    };
    {
      Tracker tracker(job, std::move(backend), {.streams = 1, .stream = {.allocator = &ledger, .log = log}});
      check_identical(expected, track(tracker, sample.events).results);
      const Statistics statistics = tracker.take_statistics();
      BOOST_TEST(logged["download"] == statistics.bytes_downloaded);
      BOOST_TEST(logged["pass2_roads"] > 0U);
    }
    BOOST_TEST(ledger.taken > 1'000'000U);
    BOOST_TEST(ledger.returned == ledger.taken);
    // The reference's tables are in host memory too, but are not working memory.
    BOOST_TEST((is_reference ? logged["allocate"] > ledger.taken : logged["allocate"] == ledger.taken));
    BOOST_TEST(logged["free"] == logged["allocate"]);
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
    // One batch at a time, as the number of blocks on loan would otherwise depend on timing.
    Tracker tracker(job, std::move(backend), {6, 1});
    track(tracker, sample.events);
    BOOST_TEST(tracker.take_statistics().allocations > 0U);
    track(tracker, sample.events);
    BOOST_TEST(tracker.take_statistics().allocations == 0U);
  }
}

BOOST_AUTO_TEST_CASE(a_failing_sink_stops_every_stream_and_the_tracker_works_again) {
  Tracker tracker(job, reference::open_backend(), {1, 3});
  int calls = 0;
  const auto failing = [&](std::size_t, TrackedBatch&) {
    if (++calls == 2) throw std::length_error("disk full");
  };
  BOOST_CHECK_THROW(tracker.run({view_of(sample.events)}, failing), std::length_error);
  BOOST_TEST(calls == 2);
  check_identical(expected, track(tracker, sample.events).results);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
