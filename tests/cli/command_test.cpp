// Drives the real command, as a user would.
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/csv/reader.hpp"
#include "shared/fitting/state.hpp"
#include "tests/cli/shell.hpp"

namespace twintrack::test {

struct Shell : InShell {
  static nlohmann::json read_json(const std::string& path) { return nlohmann::json::parse(read(path)); }

  static void simulate(const std::string& path = "e.h5", int seed = 1) {
    shell(
        fmt::format("twintrack simulate --detector alice-its --events 3 --frames 2 --dndeta 20 "
                    "--one-collision-per-frame --seed {} -o {}",
                    seed, path));
  }

  /// Rows of event,hit_id,x,y,z for positive 1 GeV particles from the origin, at eta = asinh(0.5) in Bz = -0.5 T.
  /// Particle p starts at an azimuth of 2 pi p / particles, and leaves the hits 100 p, ..., 100 p + 6.
  static std::string helix_rows(int event, int particles) {
    const double curvature = 0.5 * kCurvaturePerTesla;
    std::string rows;
    for (int particle = 0; particle < particles; ++particle) {
      int id = 100 * particle;
      for (const double radius : {23.4, 31.4, 39.2, 196.2, 245.6, 343.9, 393.3}) {
        const double half_turn = std::asin(radius * curvature / 2);
        const double phi = 2 * M_PI * particle / particles + half_turn;
        rows += fmt::format("{},{},{},{},{}\n", event, id++, radius * std::cos(phi), radius * std::sin(phi),
                            half_turn / curvature);
      }
    }
    return rows;
  }

  static void import_rows(const std::string& rows) {
    write("h.csv", "event,hit_id,x,y,z\n" + rows);
    shell("twintrack import --detector alice-its h.csv --field -0.5 -o e.h5");
  }
};

BOOST_FIXTURE_TEST_SUITE(command, Shell)

BOOST_AUTO_TEST_CASE(a_submission_finds_its_events_file_or_asks_for_it) {
  import_rows(helix_rows(3, 12));
  shell("twintrack run its e.h5 -o t.h5 --backend reference && twintrack export t.h5 --submission full.csv");
  BOOST_TEST(std::ranges::count(read("full.csv"), '\n') == 1 + 12 * 7);
  shell("twintrack run its e.h5 -o t.h5 --backend reference --lean && mv e.h5 moved.h5");
  check_contains(shell("twintrack export t.h5 --submission lean.csv", 2), "name it with --events");
  shell("twintrack export t.h5 --submission moved.h5 --events moved.h5", 2);
  shell("twintrack export t.h5 --submission lean.csv --events moved.h5");
  BOOST_TEST(read("lean.csv") == read("full.csv"));
}

BOOST_AUTO_TEST_CASE(a_continuous_chambers_track_is_exported_with_its_time) {
  // A straight track from the origin with dz/dx = 0.5, made at 7000 ns, along the middle of MPD's sector 0.
  std::string rows = "x,y,sector,time\n";
  for (int x = 413; x <= 725; x += 12) rows += fmt::format("{},0,0,{}\n", x, 7000 + (1640 - 0.5 * x) / 0.055);
  write("h.csv", rows);
  shell("twintrack import --detector mpd-tpc h.csv --field 0 -o e.h5");
  check_contains(shell("twintrack run tpc e.h5 -o t.h5"), "1 track from 27 hits");
  shell("twintrack export t.h5 --tracks t.csv");
  io::CsvReader tracks("t.csv", {"pt"});
  BOOST_REQUIRE(tracks.next_row());
  BOOST_TEST(std::abs(tracks.number(tracks.require("time")) - 7000) < 1);
  BOOST_TEST(std::abs(tracks.number(tracks.require("z")) - 206.5) < 0.1);
}

BOOST_AUTO_TEST_CASE(a_discharge_is_named_and_its_frame_keeps_its_track_and_dedx) {
  std::string rows = "event,x,y,sector,time,deposit\n";
  for (int x = 413; x <= 725; x += 12) rows += fmt::format("4,{},0,0,7000,24\n", x);
  for (int i = 0; i < 20'000; ++i)
    rows += fmt::format("4,{},{},0,{},90\n", 413 + 12 * (i % 9), i % 41, 20'000 + i % 307);
  write("h.csv", rows);
  shell("twintrack import --detector mpd-tpc h.csv --field 0 -o e.h5");
  const std::string output = shell("twintrack run tpc e.h5 -o t.h5");
  check_contains(output, "1 track from");
  check_contains(output, "event 4: dropped 20000 clusters");
  shell("twintrack export t.h5 --tracks t.csv");
  io::CsvReader tracks("t.csv", {"dedx"});
  BOOST_REQUIRE(tracks.next_row());
  BOOST_TEST(std::abs(tracks.number(tracks.require("dedx")) - 2) < 0.05);
}

BOOST_AUTO_TEST_CASE(a_noisy_chip_and_a_wrong_beam_are_named) {
  std::string rows = "event,layer,x,y,z\n";
  const std::array radii{23.4, 31.4, 39.2, 196.2, 245.6, 343.9, 393.3};
  for (int track = 0; track < 12; ++track) {
    const double cos = std::cos(0.5 * track), sin = std::sin(0.5 * track);
    for (std::size_t layer = 0; layer < radii.size(); ++layer) {
      const double path = radii[layer] - cos;
      rows += fmt::format("4,{},{},{},{}\n", layer, 1 + path * cos, path * sin, 0.05 * track * path);
    }
  }
  for (int i = 0; i < 2000; ++i) rows += fmt::format("4,1,31.4,{},{}\n", 0.01 * (i % 50), -100 + 0.01 * (i % 41));
  write("h.csv", rows);
  shell("twintrack import --detector alice-its h.csv -o e.h5");
  const std::string output = shell("twintrack run its e.h5 -o t.h5");
  check_contains(output, "12 tracks from");
  check_contains(output, "event 4 has 2000, with a spot on layer 1");
  check_contains(output, "beam position is wrong in 1 of 1 event: in event 4, the tracks come from (+1.00, ");
}

BOOST_AUTO_TEST_CASE(the_perigee_is_measured_from_the_events_beam) {
  shell("twintrack simulate --detector trackml --dndeta 0.1 --beam 1.5,-2 -o e.h5 && twintrack run gbts e.h5 -o t.h5");
  shell("twintrack export t.h5 --tracks t.csv --at perigee");
  io::CsvReader tracks("t.csv", {"pt"});
  int prompt = 0;
  while (tracks.next_row()) {
    const auto value = [&](const char* name) { return tracks.number(tracks.require(name)); };
    BOOST_TEST(std::abs(value("x") - 1.5 + value("d0") * std::sin(value("phi"))) < 1e-4);
    BOOST_TEST(std::abs(value("y") + 2 - value("d0") * std::cos(value("phi"))) < 1e-4);
    prompt += std::abs(value("d0")) < 3 * value("sigma_d0") ? 1 : 0;
  }
  BOOST_TEST(prompt > 20);
  BOOST_TEST(prompt > 0.8 * static_cast<double>(tracks.line_number()));
  check_contains(shell("twintrack export t.h5 --hits h.csv --at perigee", 2), "--at needs --tracks");
  check_contains(
      shell("twintrack run gbts e.h5 -o t.h5 --lean && twintrack export t.h5 --tracks t.csv --at perigee", 2),
      "it is lean");
}

BOOST_AUTO_TEST_CASE(imported_helices_come_back_as_tracks) {
  import_rows(helix_rows(12, 8));
  check_contains(shell("twintrack run its e.h5 -o t.h5 --set energy_loss=false"), "8 tracks from 56 hits in 1 event");
  shell("twintrack export t.h5 --hits th.csv --tracks t.csv --vertices v.csv");
  check_contains(read("th.csv"), ",706\n");
  io::CsvReader tracks("t.csv", {"pt"});
  while (tracks.next_row()) {
    const auto value = [&](const char* name) { return tracks.number(tracks.require(name)); };
    BOOST_TEST(value("event") == 12);
    BOOST_TEST(value("q") == 1);
    BOOST_TEST(std::abs(value("pt") - 1) < 0.002);
    BOOST_TEST(std::abs(value("eta") - std::asinh(0.5)) < 1e-3);
    BOOST_TEST(std::abs(std::hypot(value("x"), value("y")) - 23.4) < 0.01);
  }
  BOOST_TEST(tracks.line_number() == 9U);
  io::CsvReader vertices("v.csv", {"z"});
  BOOST_REQUIRE(vertices.next_row());
  BOOST_TEST(std::abs(vertices.number(vertices.require("z"))) < 0.01);
}

BOOST_AUTO_TEST_CASE(a_seed_fixes_the_bytes_and_score_checks_its_inputs) {
  simulate();
  simulate("same.h5");
  simulate("other.h5", 2);
  BOOST_CHECK(read("e.h5") == read("same.h5"));
  check_contains(shell("twintrack diff e.h5 other.h5", 1), "different");
  shell("twintrack run its e.h5 -o t.h5 && twintrack score e.h5 t.h5 --json s.json");
  BOOST_TEST(read_json("s.json").at("efficiency").get<double>() > 0.7);
  shell("twintrack score other.h5 t.h5", 2);
}

BOOST_AUTO_TEST_CASE(only_settings_change_the_tracks) {
  simulate();
  shell("twintrack run its e.h5 -o a.h5 --backend reference --dump-stages");
  shell(
      "twintrack run its e.h5 -o b.h5 --batch 1 --streams 2 --memory-limit 1.5G --repeat 2 --timing t.json "
      "--dump-stages");
  check_contains(shell("twintrack diff a.h5 b.h5"), "identical");
  const auto timing = read_json("t.json");
  BOOST_TEST(timing.at("pass_seconds").size() == 2U);
  BOOST_TEST(timing.at("events_per_second").get<double>() * timing.at("seconds").get<double>() == 3.0,
             boost::test_tools::tolerance(1e-9));
  BOOST_TEST(timing.at("stage_seconds").size() > 3U);
  BOOST_TEST(timing.at("peak_memory_bytes").get<double>() > 0);

  shell("twintrack run its --set mass=0.9 e.h5 -o b.h5 --dump-stages");
  check_contains(shell("twintrack diff a.h5 b.h5 --json d.json", 1), "first in stage ");
  BOOST_TEST(read_json("d.json").at("verdict") == "different");
}

BOOST_AUTO_TEST_CASE(validate_names_the_device_and_leaves_nothing_behind) {
  simulate();
  const std::string output = shell("twintrack validate its e.h5 --device host", TWINTRACK_HAS_OFFLOAD ? 0 : 3);
  if (TWINTRACK_HAS_OFFLOAD) {
    check_contains(output, "\nidentical");
    check_contains(output, "offload on OpenMP host device");
  }
  check_contains(shell("twintrack devices"), TWINTRACK_HAS_OFFLOAD ? "host" : "no offload backend");
  shell("twintrack run its e.h5 -o t.h5 --device 99", 3);
  BOOST_TEST(listing() == "e.h5");
}

BOOST_AUTO_TEST_CASE(an_event_that_does_not_fit_is_named_and_the_others_are_kept) {
  import_rows(helix_rows(1, 8) + helix_rows(2, 1500) + helix_rows(3, 8));
  const std::string output = shell("twintrack run its e.h5 -o t.h5 --backend reference --memory-limit 1M", 3);
  check_contains(output, "event 2 (10500 hits) does not fit");
  check_contains(output, "16 tracks");
  check_contains(shell("twintrack diff t.h5 t.h5", 1), "t.h5 is incomplete: it lacks 1 event (2)");
  check_contains(shell("twintrack export t.h5 --hits /dev/stdout", 3), "\n3,7,");
  check_contains(output, "it needs at least 1.");
  shell("twintrack run its e.h5 -o t.h5 --backend reference --memory-limit 100M");
}

BOOST_AUTO_TEST_CASE(an_event_without_hits_has_no_tracks) {
  import_rows("");
  check_contains(shell("twintrack run its e.h5 -o t.h5"), "0 tracks from 0 hits in 1 event");
  BOOST_TEST(shell("twintrack export t.h5 --hits /dev/stdout") == "event,track_id,hit_id\n");
}

BOOST_AUTO_TEST_CASE(bad_usage_and_bad_input_give_exit_2_and_no_output) {
  import_rows(helix_rows(0, 2));
  write("h.csv", "x,y,z\n23.4,0,0\n23.4,inf,0\n");
  for (const auto& [arguments, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "[OPTIONS] SUBCOMMAND"},
           {"valdate", "did you mean 'validate'?"},
           {"import --detector alice-its h.csv -o o.h5", "h.csv:3: y is 'inf', not a finite number"},
           {"import --detector alice-its h.csv -o o.h5 --field nan", "--field takes a number from -20 to 20"},
           {"import --detector alice-its h.csv -o o.h5 --beam 1", "--beam takes X,Y"},
           {"import --detector alice-its -o o.h5", "hits are required"},
           {"import --detector alice-its h.csv --acts . -o o.h5", "excludes"},
           {"import --detector alice-its --acts . -o o.h5", "has no event*-measurements.csv"},
           {"import --detector alice-its h.csv -o o.h5 --unit km", "{cm,m,mm,um}"},
           {"import --detector alice-its h.csv -o ./h.csv", "this output is also an input"},
           {"run its e.h5", "--output is required"},
           {"run its e.h5 -o e.h5", "this output is also an input"},
           {"run its e.h5 -o absent/o.h5", "absent/o.h5: cannot write: No such file"},
           {"run its h.csv -o o.h5", "h.csv: not a readable HDF5 file"},
           {"run its e.h5 -o o.h5 --set mas=1", "did you mean 'mass'?"},
           {"run its e.h5 -o o.h5 --batch -1", "--batch takes a whole number"},
           {"run its e.h5 -o o.h5 --memory-limit lots", "--memory-limit takes a size"},
           {"run its e.h5 -o o.h5 --backend reference --device gpu", "needs --backend offload"},
           {"export e.h5 --hits o.csv", "a twintrack-tracks file is needed"}}) {
    check_contains(shell("twintrack " + arguments, 2), message);
  }
  BOOST_TEST(listing() == "e.h5 h.csv");
}

BOOST_AUTO_TEST_CASE(a_signal_or_a_full_disk_leaves_the_earlier_output) {
  write("o.h5", "earlier");
  // Opening the pipe for writing returns once the import, whose output is then open, waits for its hits.
  shell("mkfifo pipe; twintrack import --detector alice-its pipe -o o.h5 & exec 3>pipe; kill -TERM $!; wait $!",
        128 + SIGTERM);
  check_contains(shell("ulimit -f 16; twintrack simulate --detector alice-its --frames 1 --dndeta 200 "
                       "--one-collision-per-frame -o o.h5",
                       2),
                 "o.h5: cannot write: File too large");
  BOOST_TEST(listing() == "o.h5 pipe");
  BOOST_TEST(read("o.h5") == "earlier");
}

// The stored files were written by the first release of each format version. Never write them again.
BOOST_AUTO_TEST_CASE(files_of_format_version_1_still_open) {
  shell("cp '" TWINTRACK_SOURCE_DIR "'/tests/cli/stored/*-v1.h5 .");
  check_contains(shell("twintrack run its events-v1.h5 -o t.h5"), "from 56 hits in 1 event");
  shell("twintrack score events-v1.h5 tracks-v1.h5 --json s.json");
  BOOST_TEST(read_json("s.json").at("findable") == 8);
  BOOST_TEST(read_json("s.json").at("efficiency") == 1.0);
  check_contains(shell("twintrack export tracks-v1.h5 --hits /dev/stdout"), ",706\n");
  check_contains(shell("twintrack export tracks-v1.h5 --tracks /dev/stdout --at outer"), ",-393.1291,-11.59");
  check_contains(shell("twintrack export tracks-v1.h5 --tracks t.csv --at perigee", 2), "0.1.0 stored none");
}

BOOST_AUTO_TEST_CASE(settings_from_a_pipe_give_the_tracks_of_their_file) {
  const std::string run = "twintrack run its e.h5 --backend reference --checksum-stages ";
  shell("twintrack simulate --detector alice-its --preset pp --frames 3 -o e.h5");
  shell("printf '[its]\\nmode = \"single_vertex\"\\n' >c.toml");
  shell(run + "-o default.h5");
  shell(run + "-o file.h5 --config c.toml");
  shell("twintrack diff default.h5 file.h5", 1);
  shell(fmt::format("cat c.toml | {} -o piped.h5 --config /dev/stdin && twintrack diff piped.h5 file.h5", run));
#if TWINTRACK_HAS_OFFLOAD
  shell("cat c.toml | twintrack validate its e.h5 -o both.h5 --config /dev/stdin && twintrack diff both.h5 file.h5");
#endif
}

BOOST_AUTO_TEST_CASE(learnt_links_serve_both_pixel_methods) {
  shell("twintrack simulate --detector trackml --dndeta 0.2 -o e.h5");
  check_contains(shell("twintrack train-links e.h5 -o links.toml --mirror"), "links.toml: ");
  check_contains(read("links.toml"), "{ inner = 0, outer = 1 },");
  for (const char* method : {"gbts", "triplets"}) {
    shell(fmt::format("twintrack run {} e.h5 -o t.h5 --backend reference --config links.toml", method));
    shell("twintrack score e.h5 t.h5 --json s.json && twintrack export t.h5 --hits h.csv --tracks t.csv");
    BOOST_TEST(read_json("s.json")["efficiency"].get<double>() > 0.95);
  }
  check_contains(shell("twintrack train-links e.h5 -o links.toml --min-pt 900", 2), "lower --min-pt");
  import_rows(helix_rows(0, 1));
  check_contains(shell("twintrack train-links e.h5 -o links.toml", 2), "has no truth to learn from");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
