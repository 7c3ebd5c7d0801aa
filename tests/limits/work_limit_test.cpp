// The limit on combinatorial work: what it refuses, what it lets through, and that nothing else decides that.
#include <boost/test/unit_test.hpp>
#include <random>

#include "reference_cpu/backend.hpp"
#include "shared/core/ledger.hpp"
#include "shared/core/views.hpp"
#include "tests/support/its_fixture.hpp"

namespace twintrack::test {
namespace {

/// One track's hits, each turned into a spot a few micrometres wide.
struct Crowd {
  const char* method;
  std::uint32_t hits_per_spot;
  const char* stage = "";  ///< that a limit of kTightLimit stops
  std::vector<std::string> settings{};
  std::optional<std::uint16_t> only_layer{};
  bool continuous = false;

  Job job(std::optional<std::uint32_t> max_work = {}) const {
    const std::string_view name = method;
    const io::Description description = io::load_description(name == "its"   ? "alice-its"
                                                             : name == "tpc" ? "alice-tpc"
                                                                             : "trackml");
    std::vector<std::string> all = settings;
    if (name == "tpc") all.emplace_back("max_neighbours=0");  // or the crowds would be dropped as discharges
    if (max_work) all.push_back("max_work=" + std::to_string(*max_work));
    return {description.detector, io::load_settings(method, description, {"", all})};
  }

  /// An event for each letter: `d` is the dense one, and any other is a good one of eight tracks.
  Events events(std::string_view letters) const {
    simulation::Settings conditions;
    conditions.frames = 1;
    conditions.continuous = continuous;
    conditions.effects = simulation::Effects::none();
    const simulation::Simulator simulator(job().detector, conditions);
    Sample sample;
    for (const char letter : letters) {
      std::vector<Shot> shots(letter == 'd' ? 1 : 8);
      for (unsigned i = 0; i < shots.size(); ++i) shots[i] = pion(2 + i, 0.2 + 0.7 * i, 0.1 * (letter - 'a' + i));
      simulator.append_gun_event(letter, shots, sample);
      if (letter == 'd') crowd_last_event(sample.events);
    }
    return sample.events;
  }

  void crowd_last_event(Events& events) const {
    std::mt19937 random(1);
    const auto blur = [&] { return 1e-6F * (static_cast<float>(random() % 4001) - 2000); };
    const std::size_t end = events.hit_count();
    for (std::size_t hit = events.offsets[events.size() - 1]; hit < end; ++hit) {
      const auto repeat = [&](auto& column, auto change) {
        if (!column.empty()) column.push_back(column[hit] + change);
      };
      for (std::uint32_t i = 1; i < hits_per_spot && only_layer.value_or(events.layer[hit]) == events.layer[hit]; ++i) {
        for (auto* column : {&events.x, &events.y, &events.z, &events.time}) repeat(*column, blur());
        for (auto* column : {&events.layer, &events.sector}) repeat(*column, 0);
        repeat(events.frame, 0);
        repeat(events.width, 0.0F);
        events.hit_id.push_back(events.hit_id.back() + 1);
        ++events.offsets.back();
      }
    }
  }
};

/// Stands for a kernel whose items all belong to the first event.
struct LongSearch {
  [[maybe_unused]] static constexpr bool kNestsSearches = true;

  static Origin origin(Index item) { return {0, item}; }
};
constexpr LongSearch kLongSearch;

/// Far below the defaults, which keeps the tests quick.
constexpr std::uint32_t kTightLimit = 300;

bool is_refused(const Job& job, const Events& events) {
  Tracker tracker(job, reference::open_backend());
  return !track(tracker, events).missing.empty();
}

void check_refusal(const Crowd& crowd) {
  const Job job = crowd.job(kTightLimit);
  const Events events = crowd.events("adb");
  const Results good = track(crowd.job(), crowd.events("ab"));
  BOOST_TEST(good["tracks"].rows() >= 16U);
  for (std::unique_ptr<Backend>& backend : every_backend()) {
    Tracker tracker(job, std::move(backend), {.batch_events = 3, .streams = 1, .memory_limit = 64U << 20U});
    BOOST_TEST_INFO_SCOPE(tracker.device().name);
    const Tracked tracked = track(tracker, events);
    BOOST_TEST_REQUIRE(tracked.missing == std::vector<std::size_t>{1}, boost::test_tools::per_element());
    BOOST_TEST(tracked.causes.at(0) == "its hits are too dense for these settings: stage " + std::string(crowd.stage) +
                                           " passes the limit on combinatorial work; raise the setting max_work");
    for (const Table& table : good.tables) BOOST_CHECK(tracked.results[table.name].columns == table.columns);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(work_limit)

BOOST_AUTO_TEST_CASE(a_dense_event_is_refused_at_its_stage_and_its_neighbours_are_unchanged) {
  const std::vector<Crowd> crowds{{"its", 1000, "index_tables"},
                                  {"its", 100, "lines"},
                                  {"its", 400, "pass0_tracklets", {"mode=no_vertex"}},
                                  {"its", 40, "pass0_cells", {"mode=no_vertex"}},
                                  {"its", 11, "pass0_neighbours", {"mode=single_vertex", "passes=[{}]"}},
                                  {"its", 6, "pass0_roads", {"passes=[{}]"}},
                                  {"its", 100, "pass0_seeds", {"mode=no_vertex", "passes=[{search=\"follow\"}]"}},
                                  {"its", 30, "pass0_follow", {"passes=[{search=\"follow\",max_branches=10000}]"}},
                                  {"its", 100, "upc_lines", {"upc.enabled=true", "frames.min_multiplicity=1000"}},
                                  {"tpc", 100, "pass0_links"},
                                  {"tpc", 100, "pass0_links", {}, {}, true},
                                  {"tpc", 3000, "isolated_hits", {"isolation.y=1", "isolation.z=1"}, 101},
                                  {"gbts", 25'000, "nodes"},
                                  {"gbts", 200, "edges"},
                                  {"gbts", 60, "matching"},
                                  {"gbts", 25, "graph"},
                                  {"gbts", 600, "overlaps", {"paths.min_hits=3"}, 1},
                                  {"gbts", 600, "overlaps", {"paths.min_hits=3", "extract_on_host=true"}, 1},

                                  {"triplets", 300, "doublets"},
                                  {"triplets", 40, "matching"},
                                  {"triplets", 9, "selection", {"per_middle_hit=1000000"}}};
  for (const Crowd& crowd : crowds) {
    BOOST_TEST_CONTEXT(crowd.method << ", " << crowd.stage) { check_refusal(crowd); }
  }
}

BOOST_AUTO_TEST_CASE(the_least_limit_that_admits_an_event_is_the_same_in_any_batch_on_any_backend) {
  for (const Crowd& crowd : {Crowd{"its", 2}, Crowd{"tpc", 12}, Crowd{"gbts", 6}, Crowd{"triplets", 8}}) {
    BOOST_TEST_INFO_SCOPE(crowd.method);
    const Events alone = crowd.events("d"), batch = crowd.events("abdc");
    const Index least = partition_point({1, 512}, [&](Index limit) { return is_refused(crowd.job(limit), alone); });
    BOOST_TEST_REQUIRE((least > 10 && least < 512), least);
    const Results unlimited = track(crowd.job(100'000'000), batch);
    for (const Index limit : {least - 1, least}) {
      for (std::unique_ptr<Backend>& backend : every_backend()) {
        Tracker tracker(crowd.job(limit), std::move(backend), {.batch_events = 4, .streams = 1});
        // The lists of this batch are too short for the next, which a parallel executor must then run again.
        track(tracker, crowd.events("a"));
        const Tracked tracked = track(tracker, batch);
        BOOST_TEST(tracked.missing == std::vector<std::size_t>(limit < least ? 1 : 0, 2));
        if (limit == least) check_identical(unlimited, tracked.results);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(the_defaults_refuse_spots_along_a_track_and_admit_one_exact_spot) {
  for (const Crowd& crowd :
       {Crowd{"its", 8, "", {"passes=[{}]"}}, Crowd{"tpc", 150}, Crowd{"gbts", 1000}, Crowd{"triplets", 1000}}) {
    BOOST_TEST(is_refused(crowd.job(), crowd.events("d")), crowd.method);
  }
  const Crowd spot{"its", 100'000, "", {}, 3};
  Events events = spot.events("d");
  for (auto* column : {&events.x, &events.y, &events.z}) std::fill(column->begin() + 20, column->end(), column->back());
  BOOST_TEST(!is_refused(spot.job(), events));
}

BOOST_AUTO_TEST_CASE(caps_on_branches_admit_spots_that_the_automaton_alone_cannot_afford) {
  for (const std::uint32_t size : {8, 40}) {
    const Crowd crowd{"its", size};
    const Table tracks = track(crowd.job(), crowd.events("d"))["tracks"];
    BOOST_TEST(tracks.rows() > 0U);
    BOOST_TEST(tracks.rows() <= size);
  }
}

BOOST_AUTO_TEST_CASE(a_time_frame_needs_a_tenth_of_the_default_however_long) {
  const std::uint32_t tenth = WorkLimit{}.steps_per_hit / 10;
  simulation::Settings settings = collisions(50, 32);
  const Events events = simulate(settings).events;
  // Without its allowance for each hit, the frame would not pass.
  BOOST_TEST(is_refused(
      Crowd{"its", 1}.job(tenth * WorkLimit::kSpareHits / (WorkLimit::kSpareHits + events.hit_count())), events));
  BOOST_TEST(!is_refused(Crowd{"its", 1}.job(tenth), events));
}

BOOST_AUTO_TEST_CASE(small_items_add_up_to_their_sum) {
  constexpr Index kItems = 100'000, kSteps = 50;
  WorkAccount account{0, 2 * Steps{kItems} * kSteps};
  std::array<Index, Ledger::kVerdictWords> verdict{};
  const Ledger ledger{&account, verdict.data(), 2 * kPortion, 7};
  const auto spend = [&](Index salt, Steps steps) { return ItemMeter(kLongSearch, ledger, salt).spend(steps); };
  for (Index item = 0; item < kItems; ++item) spend(item, kSteps);
  BOOST_TEST(static_cast<double>(account.spent) == 1.0 * kItems * kSteps, boost::test_tools::tolerance(0.01));
  BOOST_TEST(!ledger.is_halted());

  BOOST_TEST(!spend(0, 20'000));  // too much for one item
  BOOST_TEST(verdict[Ledger::kHalt] == Ledger::kFirstStage + 7);
}

BOOST_AUTO_TEST_CASE(checking_in_changes_neither_the_sum_nor_the_limit_for_one_item) {
  for (const Index rounds : {99, 100}) {
    WorkAccount account{0, 1000 * kPortion};
    std::array<Index, Ledger::kVerdictWords> verdict{};
    const Ledger ledger{&account, verdict.data(), 100 * kPortion};
    {
      ItemMeter work(kLongSearch, ledger, 0);
      for (Index round = 0; round < rounds && work.spend(kPortion);) round += work.check_in() ? 1 : rounds;
      BOOST_TEST(account.spent > 0U);
    }
    BOOST_TEST(account.spent == rounds * kPortion);
    BOOST_TEST(ledger.is_halted() == (rounds == 100));
  }
}

BOOST_AUTO_TEST_CASE(the_limit_is_no_part_of_the_settings_that_decide_the_tracks) {
  for (const char* method : {"its", "tpc", "gbts", "triplets"}) {
    const std::string raised = io::settings_to_toml(Crowd{method, 1}.job(1'000'000).settings);
    std::string expected = raised;
    expected.erase(expected.find("max_work = 1000000\n"), std::string_view("max_work = 1000000\n").size());
    BOOST_TEST(without_work_limit(raised) == expected);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
