// The columnar interface gives the bits of Tracker, however its hits come and its tables go.
#include "twintrack/columns.hpp"

#include <atomic>
#include <cmath>
#include <future>

#include "tests/api/fixture.hpp"

namespace twintrack::test {
namespace {

/// For each event and column, the bits of its rows.
using EventBits = std::map<std::string, std::vector<std::uint32_t>>;

void append_bits(const v1::Tables& tables, std::vector<EventBits>& events) {
  for (std::size_t e = 0; e < tables.size(); ++e) {
    EventBits& event = events.emplace_back();
    for (const v1::ColumnInfo& column : tables.columns()) {
      const auto* const words = static_cast<const std::uint32_t*>(column.data);
      const auto offsets = tables.offsets(column.table);
      event[column.table + "/" + column.name].assign(words + offsets[e] * column.width,
                                                     words + offsets[e + 1] * column.width);
    }
  }
}

std::vector<EventBits> bits_in(const v1::Tables& tables) {
  std::vector<EventBits> events;
  append_bits(tables, events);
  return events;
}

struct WithColumns : WithLibrary {
  WithColumns() : sample(simulate(kSmallIts, 6)) {
    for (const v1::Event& event : sample.events) {
      hits.events.push_back({event.x.size(), *event.id, event.field, event.beam_x, event.beam_y, *event.frame_count});
      const auto append = [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); };
      append(all.x, event.x);
      append(all.y, event.y);
      append(all.z, event.z);
      append(all.layer, event.layer);
      append(all.frame, event.frame);
    }
    hits = {hits.events, all.x, all.y, all.z, all.layer, all.frame};
    expected = bits_in(open({on_reference()}).submit(hits).get());
  }

  v1::ColumnTracker open(const v1::ColumnOptions& options) const { return {sample.detector, "its", options}; }
  /// The host device's memory is apart from the staging, but this test can reach it.
  static std::vector<v1::ColumnOptions> on_each_backend() {
    std::vector<v1::ColumnOptions> options{{on_reference()}};
    if (kHasOffload) options.push_back({{.device = "host"}});
    return options;
  }
  std::size_t first_hit(std::size_t event) const {
    std::size_t first = 0;
    for (std::size_t e = 0; e < event; ++e) first += hits.events[e].hit_count;
    return first;
  }

  Sample sample;
  v1::Event all;
  v1::Hits hits;
  std::vector<EventBits> expected;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(columns, WithColumns)

BOOST_AUTO_TEST_CASE(views_hold_the_tracks_that_the_tracker_of_events_gives_and_outlive_their_tracker) {
  const std::vector<v1::Result> results = v1::Tracker(sample.detector, "its", on_reference()).run(sample.events);
  const v1::Tables tables = open({}).submit(hits).get();
  const auto chi2 = tables.column<float>("tracks/chi2");
  const auto first = tables.column<std::uint32_t>("tracks/first_hit"),
             index = tables.column<std::uint32_t>("track_hits/hit_index");
  BOOST_TEST(chi2.size() > 30U);
  for (std::size_t e = 0; e < results.size(); ++e) {
    std::size_t row = tables.offsets("tracks")[e];
    BOOST_REQUIRE(tables.offsets("tracks")[e + 1] - row == results[e].tracks().size());
    for (const v1::Track& track : results[e].tracks()) {
      BOOST_TEST(chi2[row] == track.chi2);
      BOOST_TEST(sample.events[e].hit_id[index[tables.offsets("track_hits")[e] + first[row++]]] == track.hit_ids[0]);
    }
  }
  check_throws([&] { tables.column<float>("tracks/ndf"); }, "holds std::int32_t, not float");
  check_throws([&] { tables.column<float>("tracks/chi"); }, "did you mean 'tracks/chi2'");
  check_throws([&] { tables.offsets("track"); }, "did you mean 'tracks'");
}

BOOST_AUTO_TEST_CASE(run_cuts_batches_and_hands_them_over_in_order) {
  for (v1::ColumnOptions options : on_each_backend()) {
    options.batch_events = 2;
    options.streams = 3;
    std::vector<EventBits> found;
    open(options).run(hits, [&](std::size_t first_event, const v1::Tables& tables) {
      BOOST_TEST((first_event == found.size() && tables.size() == 2));
      append_bits(tables, found);
    });
    BOOST_TEST((found == expected));
    BOOST_TEST(open(options).submit({}).get().column<float>("tracks/chi2").empty());
  }
}

BOOST_AUTO_TEST_CASE(submitting_does_not_wait_and_several_threads_may_do_it) {
  for (v1::ColumnOptions options : on_each_backend()) {
    std::promise<void> release;
    options.log = [released = release.get_future().share()](auto...) { released.wait_for(std::chrono::minutes(1)); };
    v1::ColumnTracker tracker = open(options);
    std::vector<std::future<v1::Submission>> threads(4);
    for (auto& thread : threads) thread = std::async(std::launch::async, [&] { return tracker.submit(hits); });
    std::vector<v1::Submission> submitted;
    for (auto& thread : threads) BOOST_TEST(!submitted.emplace_back(thread.get()).is_ready());
    release.set_value();
    for (const v1::Submission& batch : submitted) BOOST_TEST((bits_in(batch.get()) == expected && batch.is_ready()));
  }
}

BOOST_AUTO_TEST_CASE(hits_in_lent_buffers_need_no_further_staging) {
  for (v1::ColumnOptions options : on_each_backend()) {
    if (options.device == "host") options.device = "host,host";
    v1::ColumnTracker tracker = open(options), copying = open(options);
    const std::size_t device = tracker.devices().size() - 1;
    const auto lent = [&](const auto& values) {
      auto buffer = tracker.lend<typename std::decay_t<decltype(values)>::value_type>(values.size(), device);
      std::copy(values.begin(), values.end(), buffer.begin());
      return buffer;
    };
    const auto x = lent(all.x), y = lent(all.y), z = lent(all.z);
    const auto layer = lent(all.layer);
    const auto frame = lent(all.frame);
    const v1::Tables tables = tracker.submit({hits.events, x, y, z, layer, frame}).get();
    BOOST_TEST((bits_in(tables) == expected && tables.device() == device));
    // To another tracker they are plain memory.
    BOOST_TEST((bits_in(copying.submit({hits.events, x, y, z, layer, frame}).get()) == expected));
    if (device > 0)
      BOOST_TEST(tracker.take_counters().peak_memory_bytes + 18 * x.size() <=
                 copying.take_counters().peak_memory_bytes);
    check_throws([&] { tracker.lend<float>(1, 2); }, "none is at position 2");
  }
}

BOOST_AUTO_TEST_CASE(a_bad_event_is_reported_and_the_others_are_tracked) {
  all.layer[first_hit(1) + 3] = 60000;
  all.x[first_hit(2)] = NAN;
  all.frame[first_hit(5) + 1] = 1U << 30U;
  hits.events[3].field = 100;
  for (v1::ColumnOptions options : on_each_backend()) {
    for (const bool on_device : {false, true}) {
      hits.on_device = on_device ? std::optional(0) : std::nullopt;
      options.keep_on_device = on_device;
      const v1::Tables tables = open(options).submit(hits).get();
      std::string faults;
      for (const v1::Fault& fault : tables.faults()) {
        BOOST_TEST((fault.kind == v1::Fault::Kind::kBadInput));
        faults += fmt::format("{} {} {}\n", fault.event, fault.hit.value_or(99),
                              fault.cause.substr(0, fault.cause.find(',')));
      }
      BOOST_TEST(faults == "1 3 layer is 60000\n2 0 x is nan\n3 99 field is 100\n5 1 frame is 1073741824\n");
      const std::vector<EventBits> found = bits_in(tables);
      for (const std::size_t e : {0, 4}) BOOST_TEST((found[e] == expected[e] && !found[e].at("tracks/chi2").empty()));
      for (const std::size_t e : {1, 2, 3, 5}) BOOST_TEST(found[e].at("tracks/chi2").empty());
    }
  }
}

BOOST_AUTO_TEST_CASE(hits_and_tracks_can_stay_on_the_device) {
  for (v1::ColumnOptions options : on_each_backend()) {
    v1::ColumnTracker copying = open(options);
    copying.submit(hits).get();
    options.keep_on_device = true;
    v1::ColumnTracker tracker = open(options);
    v1::Hits resident = hits;
    resident.on_device = 0;
    BOOST_TEST((bits_in(tracker.submit(resident).get()) == expected));
    BOOST_TEST((tracker.openmp_device() >= 0) == (options.device == "host"));
    if (options.device != "host") continue;
    const v1::Counters kept = tracker.take_counters(), copied = copying.take_counters();
    std::size_t table_bytes = 0;
    for (const EventBits& event : expected) {
      for (const auto& column : event) table_bytes += 4 * column.second.size();
    }
    BOOST_TEST(kept.bytes_uploaded + 18 * all.x.size() == copied.bytes_uploaded);
    BOOST_TEST(kept.bytes_downloaded + table_bytes == copied.bytes_downloaded);
  }
}

BOOST_AUTO_TEST_CASE(a_memory_limit_holds_hits_and_tables_too) {
  for (v1::ColumnOptions options : on_each_backend()) {
    options.memory_limit = 3 << 20;
    v1::ColumnTracker tracker = open(options);
    const v1::Buffer<float> large = tracker.lend<float>(options.memory_limit);
    BOOST_TEST((bits_in(tracker.submit(hits).get()) == expected));
    BOOST_TEST(tracker.take_counters().device_bytes < large.size() * sizeof(float));
  }
}

BOOST_AUTO_TEST_CASE(the_log_ends_with_its_tracker) {
  for (v1::ColumnOptions options : on_each_backend()) {
    std::atomic<int> lines = 0;
    options.log = [&](auto...) { ++lines; };
    std::optional<v1::Tables> tables = open(options).submit(hits).get();
    const int before = lines;
    tables.reset();
    BOOST_TEST((before > 0 && lines == before));
  }
}

BOOST_AUTO_TEST_CASE(counters_can_be_taken_while_another_thread_keeps_batches_in_flight) {
  v1::ColumnTracker tracker = open({on_reference()});
  std::atomic<bool> has_counters = false;
  constexpr int kMostBatches = 2000;
  v1::Submission first = tracker.submit(hits);
  auto producer = std::async(std::launch::async, [&] {
    int batches = 0;
    // Each batch is submitted before the one before it is waited for.
    for (v1::Submission last = std::move(first); !has_counters && batches < kMostBatches; ++batches)
      last = tracker.submit(hits);
    return batches;
  });
  BOOST_TEST(tracker.take_counters().launches > 0U);
  has_counters = true;
  BOOST_TEST(producer.get() < kMostBatches);
}

BOOST_AUTO_TEST_CASE(a_forked_child_can_track_and_may_end_with_global_tables_and_batches_in_flight,
                     *boost::unit_test::enable_if<kHasOffload>()) {
  shell(fmt::format("timeout 100 {} events.h5", TWINTRACK_LIFETIMES));
}

BOOST_AUTO_TEST_CASE(columns_that_do_not_suit_the_events_are_refused) {
  v1::ColumnTracker tracker = open({on_reference()});
  const auto check = [&](const auto& change, const std::string& message) {
    v1::Hits changed = hits;
    change(changed);
    check_throws([&] { tracker.submit(changed); }, message);
  };
  check([](v1::Hits& changed) { changed.layer = {}; }, "the column layer has 0 values, but the events have");
  check([](v1::Hits& changed) { changed.width = {changed.x.data(), 5}; }, "the column width has 5 values");
  check([](v1::Hits& changed) { changed.events.pop_back(); }, "the column x has");
  check([](v1::Hits& changed) { changed.events[1].hit_count = SIZE_MAX; }, "impossible hit_count");
  check([](v1::Hits& changed) { changed.time = changed.z; }, "belong to a chamber");
  check([](v1::Hits& changed) { changed.on_device = 1; }, "none is at position 1");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
