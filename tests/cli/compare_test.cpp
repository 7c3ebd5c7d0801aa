// The command `compare`, on two programs' CSV files whose differences are planted.
#include <nlohmann/json.hpp>

#include "tests/cli/shell.hpp"

namespace twintrack::test {

struct WithPrograms : InShell {
  static constexpr int kEvents = 2, kTracks = 500, kHits = 8;  // tracks in an event, and hits on a track

  struct Program {
    bool is_reversed = false;  ///< in its order and its IDs
    int lost_from = kTracks;   ///< tracks of each event, whose phi rises with their number
    int changed = 0;           ///< tracks of each event that have one other hit
    double shift = 0;          ///< of d0, in sigmas
  };

  static void write_program(const std::string& name, const Program& program) {
    std::string hits = "event,track_id,hit_id\n", fits = "event,track_id,d0,z0,phi,theta,qop,sigma_d0,sigma_qop\n";
    for (int row = 0; row < kEvents * kTracks; ++row) {
      const int number = program.is_reversed ? kEvents * kTracks - 1 - row : row, track = number % kTracks;
      if (track >= program.lost_from) continue;
      for (int hit = 0; hit < kHits; ++hit) {
        hits += fmt::format("{},{},{}\n", number / kTracks, row,
                            10 * track + (hit == 0 && track < program.changed ? 9
                                          : program.is_reversed               ? kHits - 1 - hit
                                                                              : hit));
      }
      fits += fmt::format("{},{},{},1,{},1.5,0.5,0.02,0.005\n", number / kTracks, row, 0.01 + 0.02 * program.shift,
                          -3 + 6.0 * track / kTracks);
    }
    write(name + ".csv", hits);
    write(name + "-fits.csv", fits);
  }

  static nlohmann::json compare(const Program& second, int status, const std::string& options = "") {
    write_program("a", {});
    write_program("b", second);
    return nlohmann::json::parse(shell(
        fmt::format(
            "twintrack compare a.csv b.csv --tracks-a a-fits.csv --tracks-b b-fits.csv {} --json /dev/stdout 2>text",
            options),
        status));
  }
};

BOOST_FIXTURE_TEST_SUITE(comparing, WithPrograms)

BOOST_AUTO_TEST_CASE(another_order_and_rounding_pass) {
  const nlohmann::json reordered = compare({.is_reversed = true}, 0, "--require identical");
  BOOST_TEST(reordered["verdict"] == "identical");
  BOOST_TEST(reordered["paired"] == kEvents * kTracks);
  const nlohmann::json rounded = compare({.is_reversed = true, .shift = 1e-6}, 0);
  BOOST_TEST(rounded["verdict"] == "rounding");
  BOOST_TEST(std::abs(rounded["parameters"]["d0"]["largest_ulps"].get<int>() - 21) <= 1);  // 2e-8 in steps of 2^-30
  compare({.shift = 1e-6}, 1, "--require identical");
}

BOOST_AUTO_TEST_CASE(a_folder_of_acts_pairs_with_a_list_by_its_files_names) {
  std::filesystem::create_directory("acts");
  write("acts/event000000004-prototracks.csv", "trackId,measurementId,x,y,z\n0,1,0,0,0\n0,2,0,0,0\n");
  write("acts/event000000009-prototracks.csv", "trackId,measurementId,x,y,z\n0,7,0,0,0\n0,8,0,0,0\n");
  write("a.csv", "event,track_id,hit_id\n9,5,8\n9,5,7\n4,5,1\n4,5,2\n");
  check_contains(shell("twintrack compare a.csv acts --require identical"), "identical");
  check_contains(shell("twintrack compare a.csv acts/event000000009-prototracks.csv", 2), "has no file for event 4");
}

BOOST_AUTO_TEST_CASE(a_loss_of_one_percent_fails_and_is_located) {
  BOOST_TEST(compare({.lost_from = kTracks - 1}, 0)["verdict"] == "compatible");
  const nlohmann::json lost = compare({.lost_from = kTracks - 5}, 1, "--junit j.xml --markdown s.md --report r.html");
  BOOST_TEST(lost["only_a"] == 10);
  BOOST_TEST(lost["only_b"] == 0);
  check_contains(read("text"), "in phi: from 2.79 to 3.14, 10 of ");
  check_contains(read("j.xml"), R"(name="lost"><failure message="10 of 1000 in A)");
  check_contains(read("s.md"), "| **FAILED** | tracks | lost |");
  check_contains(read("r.html"), "<b>different</b>");
  compare({.lost_from = kTracks - 5}, 0, "--max-lost 0.01");
}

BOOST_AUTO_TEST_CASE(a_shift_of_half_a_sigma_fails_and_other_hits_are_counted) {
  const nlohmann::json shifted = compare({.shift = 0.5}, 1);
  BOOST_TEST(shifted["parameters"]["d0"]["mean_pull"].get<double>() == 0.5, boost::test_tools::tolerance(1e-6));
  BOOST_TEST(shifted["parameters"]["qop"]["unequal"] == 0);
  const nlohmann::json changed = compare({.changed = 10}, 1);
  BOOST_TEST(changed["changed"] == 20);
  BOOST_TEST(changed["paired"] == kEvents * kTracks);
}

BOOST_AUTO_TEST_CASE(fitted_values_take_units_and_the_names_of_acts) {
  write("h.csv", "track_id,hit_id\n4,1\n4,2\n4,3\n");
  write("ours.csv", "track_id,d0 [um],sigma_d0 [um],qop [1/MeV]\n4,250,10,0.002\n");
  write("acts.csv", "track_id,eLOC0_fit,err_eLOC0_fit,eQOP_fit\n4,0.25,0.01,2\n");
  const std::string line = "twintrack compare h.csv h.csv --tracks-a ours.csv ";
  check_contains(shell(line + "--tracks-b acts.csv --require rounding"), "value      qop");
  check_contains(shell(line, 2), "ours.csv has fitted values, but the other side has none");
  for (const auto& [rows, message] : std::vector<std::pair<std::string, std::string>>{
           {"track_id,d0\n5,1\n", "bad.csv:2: track 5 of event 0 has no hits"},
           {"track_id,d0\n4,1\n4,2\n", "bad.csv:3: track 4 of event 0 is listed twice"},
           {"track_id,d0\n", "h.csv:2: track 4 of event 0 has no row"},
           {"track_id,d0 [GeV]\n4,1\n", "has the unit"},
           {"track_id,quality\n4,1\n", "no fitted values"}}) {
    write("bad.csv", rows);
    check_contains(shell(line + "--tracks-b bad.csv", 2), message);
  }
}

BOOST_AUTO_TEST_CASE(ids_may_be_written_as_real_numbers) {
  write("a.csv", "event,track_id,hit_id\n1,4,1\n2,4,1\n");
  write("b.csv", "event,track_id,hit_id\n1.0,4.0,1.0\n2e0,4.0,1.0\n");
  check_contains(shell("twintrack compare a.csv b.csv --require identical"), "paired: 2 tracks in 2 events");
}

BOOST_AUTO_TEST_CASE(the_walk_through_of_the_manual_runs) {
  const std::string output = shell(
      fmt::format("sed -n '/^```sh/,/^```$/p' '{}/docs/comparing.md' | grep -v '```' | sh -e", TWINTRACK_SOURCE_DIR));
  check_contains(output, "\nrounding: ");
  check_contains(output, "physics.html: rounding");
  check_contains(output, "\nd0_mm ");
  // A tracks file, a lean one and a pipe can each be a side.
  shell("twintrack compare cpu.h5 cpu-hits.csv --tracks-b cpu-fits.csv --require identical");
  shell(
      "twintrack run its events.h5 -o lean.h5 --backend reference --lean && twintrack compare cpu.h5 lean.h5 --require "
      "identical");
  check_contains(shell("twintrack compare lean.h5 cpu-hits.csv", 2), "give --events");
  shell(
      "cat cpu-hits.csv | twintrack compare lean.h5 /dev/stdin --events events.h5 --report r.html --require identical");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
