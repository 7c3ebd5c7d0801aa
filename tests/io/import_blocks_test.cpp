// An import in many blocks on many threads must equal one in a single block, and must not hold the file in memory.
#include <fmt/core.h>
#include <malloc.h>
#include <sys/stat.h>

#include <algorithm>
#include <future>
#include <random>
#include <thread>

#include "io/events/reader.hpp"
#include "io/import/assembly.hpp"
#include "io/import/block_reading.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

struct ImportedInBlocks : InScratchFolder {
  using Rows = std::vector<std::string>;

  /// Twelve events of 20 hits, each with two cells and one of two particles.
  ImportedInBlocks() {
    for (int event = 0; event < 12; ++event) {
      for (int hit = 0; hit < 20; ++hit) {
        hits.push_back(fmt::format("{},{},{},0,{}.5", event, hit, hit == 7 ? 15 : 10, random() % 40));
        truth.push_back(fmt::format("{},{},{}", event, hit, 1 + random() % 2));
        for (int i = 0; i < 2; ++i) cells.push_back(fmt::format("{},{},{}", event, hit, random() % 100));
      }
      for (int id = 1; id <= 2; ++id) particles.push_back(fmt::format("{},{},1,{},0", event, id, random() % 9));
    }
  }

  static std::string table(const std::string& name, std::string text, const Rows& rows) {
    for (const std::string& row : rows) text += "\n" + row;
    return write(name, text);
  }
  io::ImportOptions files() const {
    return {{table("h.csv", "event,hit_id,x,y,z", hits)},
            {table("t.csv", "event,hit_id,particle_id", truth)},
            {table("p.csv", "event,particle_id,primary,pt,eta", particles)},
            {table("c.csv", "event,hit_id,ch1", cells)}};
  }

  /// The notes or the refusal, which must not depend on blocks and threads. Nor may the file.
  std::string import(io::ImportOptions options) {
    const auto outcome = [&] {
      std::filesystem::remove("out.h5");
      try {
        return io::join(io::import_csv(description, options, "out.h5").notes);
      } catch (const InputError& error) {
        BOOST_TEST(listing().find("out.h5") == std::string::npos);
        return std::string(error.what());
      }
    };
    const std::string expected = outcome(), expected_file = read("out.h5");
    options.threads = 4;
    for (const std::size_t bytes : {1, 100}) {
      options.block_bytes = bytes;
      BOOST_TEST(outcome() == expected);
      BOOST_TEST((read("out.h5") == expected_file));
    }
    BOOST_TEST(listing().find("rows") == std::string::npos);
    return expected;
  }

  io::Description description = io::parse_description(
      replaced(kTwoLayers, "layer_id = 2", "layer_id = 2\ncells = { count = 100, pitch = 0.05, depth = 0.15 }"), "two");
  std::mt19937 random{1};
  Rows hits, truth, particles, cells;
};

BOOST_FIXTURE_TEST_SUITE(import_in_blocks, ImportedInBlocks)

BOOST_AUTO_TEST_CASE(the_order_of_rows_does_not_change_the_file) {
  check_contains(import(files()), "12 hits left out, outside the layers of two; the first is h.csv:9,");
  const std::string sorted = read("out.h5");
  Events events;
  io::EventsReader("out.h5").read(events);
  BOOST_TEST(events.hit_count() == 12U * 19);

  for (Rows* rows : {&hits, &truth, &particles, &cells}) std::swap(rows->front(), rows->back());
  import(files());
  BOOST_TEST((read("out.h5") == sorted));
  for (Rows* rows : {&hits, &truth, &particles, &cells}) std::ranges::shuffle(*rows, random);
  import(files());
  BOOST_TEST((read("out.h5") == sorted));
}

BOOST_AUTO_TEST_CASE(the_cells_of_a_hit_may_lie_in_several_files) {
  import(files());
  const std::string whole = read("out.h5");
  Rows even, odd;
  for (std::size_t i = 0; i < cells.size(); ++i) (i % 2 == 0 ? even : odd).push_back(cells[i]);
  io::ImportOptions options = files();
  options.cells = {table("even.csv", "event,hit_id,ch1", even), table("odd.csv", "event,hit_id,ch1", odd)};
  import(options);
  BOOST_TEST((read("out.h5") == whole));
}

BOOST_AUTO_TEST_CASE(pipes_that_one_writer_serves_in_turn_may_end_in_disorder) {
  import(files());
  const std::string sorted = read("out.h5");
  std::ranges::rotate(hits, hits.begin() + 1);
  io::ImportOptions options = files();
  options.threads = 4;
  options.block_bytes = 100;
  for (auto* paths : {&options.hits, &options.cells, &options.truth}) {
    BOOST_REQUIRE(mkfifo(paths->at(0).append(".pipe").c_str(), S_IRUSR | S_IWUSR) == 0);
  }
  const std::jthread writer([] {
    for (const std::string name : {"h.csv", "c.csv", "t.csv"}) write(name + ".pipe", read(name));
  });
  io::import_csv(description, options, "out.h5");
  BOOST_TEST((read("out.h5") == sorted));
}

// Each step adds a fault that comes before all earlier ones.
BOOST_AUTO_TEST_CASE(the_first_fault_in_the_order_of_files_and_lines_is_reported) {
  const auto check = [&](std::string& row, const char* text, const char* message) {
    row = text;
    check_contains(import(files()), message);
  };
  check(particles[1], "0,1,1,1,0", "p.csv:3: particle_id 1 is repeated");
  check(truth[200], "0,99,1", "t.csv:202: hit_id 99 is not among");
  check(truth[150], "7,10,x", "t.csv:152: particle_id is 'x'");
  check(truth[100], "11,77,x", "t.csv:102: hit_id 77 is not among");
  check(truth[50], "12.0,1,1", "t.csv:52: event is '12.0', but no hit has that event");
  cells[10] = "0,5,3.0";
  check(cells[400], "10,0,\"3,0\"", "c.csv:402: ch1 is '3,0', but earlier numbers have '.'");
  check(cells[300], "7,10,1e2", "c.csv:302: ch1 is '1e2', not a whole number from 0 to 99");
  check(hits[25], "9,3,10,0,0", "h.csv:185: hit_id 3 is repeated in event 9; it first comes at h.csv:27");
  check(hits[230], "2,3,10,0,0", "h.csv:232: hit_id 3 is repeated in event 2");
  hits[239] = std::string(70000, '1');
  check_contains(import(files()), "h.csv:241: the line is longer than");
  check(hits[238], "11,18,10,0", "h.csv:240: the row has 4 fields");
  check(hits[120], "6,0,10,0,\"1,5\"", "h.csv:122: z is '1,5', but earlier numbers have '.'");
}

BOOST_AUTO_TEST_CASE(files_of_one_event_are_judged_event_by_event) {
  const std::string good = write("a.csv", "x,y,z\n10,0,0\n20,0,0\n"), bad = write("b.csv", "x,y,z\n10,0\n");
  const std::string one = write("t.csv", "event,particle_id\n5,1\n5,2\n");
  BOOST_TEST(import({{good, good, good}, {one, one, one}}) == "");
  check_contains(import({{good, bad}, {write("u.csv", "particle_id\n1\n1\n1\n"), one}}), "u.csv:4: hit_id 2 is not");
  check_contains(import({{good}, {write("u.csv", "event,particle_id\n5,1\n6,1\n")}}),
                 "u.csv:3: event is '6', a second");
  check_contains(import({{good, write("i.csv", "hit_id,x,y,z\n"), bad}, {one, one, one}}),
                 "t.csv:1: the column 'hit_id' is missing");
  check_contains(import({{write("cm.csv", "x,y,z\n1,0,0\n2,0,0\n"), bad}}), "try --unit cm");
}

// Work that is not shared never gets through the gate.
BOOST_AUTO_TEST_CASE(all_threads_parse_one_file_and_open_several) {
  const std::string path = files().hits[0];
  for (const std::size_t count : {1, 4}) {
    std::promise<void> all_arrived;
    const std::shared_future<void> gate = all_arrived.get_future();
    std::atomic<int> arrived = 0, rows = 0;
    const auto meet = [&] {
      if (++arrived == 4) all_arrived.set_value();
      if (gate.wait_for(std::chrono::minutes(1)) != std::future_status::ready) throw std::logic_error("left alone");
    };
    const auto open = [&](std::size_t) {
      if (count > 1) meet();
      return std::make_unique<io::CsvReader>(path, Rows{"x"});
    };
    const auto parse = [&](std::size_t, std::uint32_t, io::CsvBlock& csv) {
      meet();
      while (csv.next_row()) ++rows;
    };
    io::FirstFault faults(count);
    io::read_blocks({0, count, [](std::size_t) { return false; }, open, parse, [](std::size_t) {}},
                    {.threads = 4, .block_bytes = 100}, faults);
    BOOST_CHECK_NO_THROW(faults.rethrow());
    BOOST_TEST(rows.load() == static_cast<int>(count * hits.size()));
  }
}

// The sanitizers' allocators keep no such statistics.
BOOST_AUTO_TEST_CASE(memory_does_not_grow_with_the_rows, *boost::unit_test::precondition([](auto) {
                       const std::vector<char> block(1000);
                       return mallinfo2().uordblks > block.size();
                     })) {
  constexpr int kHitsPerEvent = 2000;
  const auto most_bytes_held = [&](int events) {
    hits.clear();
    for (int i = 0; i < events * kHitsPerEvent; ++i) hits.push_back(fmt::format("{},10,0,0,1", i / kHitsPerEvent));
    const std::string path = table("h.csv", "event,x,y,z,particle_id", hits);
    const auto held = [] { return static_cast<std::int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); };
    const std::int64_t before = held();
    std::int64_t most = 0, hit_count = 0;
    const auto measure = [&](std::uint64_t) { most = std::max(most, held() - before); };
    const io::ImportOptions options{
        .hits = {path}, .truth = {path}, .count_bytes = measure, .threads = 2, .block_bytes = 1U << 14U};
    io::RowStore store("out.h5");
    io::FirstFault faults(2);
    const io::ParsedFiles parsed(description.detector, options, store, faults);
    io::assemble_events(parsed, store, description.detector, options, faults, [&](io::AssembledEvent& event) {
      hit_count += std::ssize(event.truth.hit_particle);
      measure(0);
    });
    BOOST_TEST(hit_count == events * kHitsPerEvent);
    return most;
  };
  // A hit with its truth takes 34 bytes in the output.
  BOOST_TEST(most_bytes_held(220) - most_bytes_held(20) < 200 * kHitsPerEvent * 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
