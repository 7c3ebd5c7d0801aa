// The commands that judge a run: diff, score, report and regress.
#include "tests/cli/shell.hpp"

namespace twintrack::test {

/// Starts with simulated events in e.h5, and their tracks in t.h5.
struct WithTracks : InShell {
  WithTracks() {
    shell(
        "twintrack simulate --detector alice-its --events 3 --frames 2 --dndeta 40 --one-collision-per-frame -o e.h5 "
        "&& "
        "twintrack run its e.h5 -o t.h5 --backend reference");
  }

  /// The first line that starts with `word`.
  static std::string line_of(const std::string& text, const std::string& word) {
    const std::size_t start = text.find("\n" + word + " ") + 1;
    BOOST_REQUIRE_MESSAGE(start > 0, "no " << word << " in " << text);
    return text.substr(start, text.find('\n', start) - start);
  }
};

BOOST_FIXTURE_TEST_SUITE(harness, WithTracks)

BOOST_AUTO_TEST_CASE(another_programs_csv_scores_as_the_tracks_file_does) {
  shell("twintrack export t.h5 --hits h.csv && (head -n 1 h.csv; tail -n +2 h.csv | sort -r) > reversed.csv");
  for (const std::string rule : {"alice", "acts", "trackml"}) {
    const std::string ours = shell("twintrack score e.h5 t.h5 --matching " + rule);
    const std::string theirs = shell("twintrack score e.h5 reversed.csv --profile its --matching " + rule);
    check_contains(theirs, "profile its, matching " + rule);
    for (const char* figure : {"tracks", "efficiency", "fake", "clone", "completeness"}) {
      BOOST_TEST(line_of(ours, figure) == line_of(theirs, figure));
    }
  }
  check_contains(shell("twintrack score e.h5 h.csv"), "profile its,");
  const std::string fitted =
      shell("twintrack export t.h5 --tracks p.csv --at perigee && twintrack score e.h5 h.csv --tracks p.csv");
  for (const char* figure : {"d0_mm", "z0_core_width_mm", "right_charge"})
    BOOST_TEST(line_of(fitted, figure) == line_of(shell("twintrack score e.h5 t.h5"), figure));
  for (const auto& [rows, message] : std::vector<std::pair<std::string, std::string>>{
           {"event,track_id,hit_id\n0,0,1\n0,0,999999\n", "bad.csv:3: event 0 of e.h5 has no hit 999999"},
           {"event,track_id,hit_id\n0,0,1\n7,0,1\n", "bad.csv:3: e.h5 has no event 7"},
           {"track_id,hit_id\n0,1\n", "is missing, and the events file has several events"}}) {
    write("bad.csv", rows);
    check_contains(shell("twintrack score e.h5 bad.csv --profile its", 2), message);
  }
}

BOOST_AUTO_TEST_CASE(regress_judges_by_bits_or_by_physics) {
  const std::string regress = "twintrack regress its e.h5 --backend reference --baseline ";
  shell(regress + "b.json --record");
  check_contains(shell(regress + "b.json --batch 1"), "\npassed");

  const std::string harmless = regress + "b.json --set mass=0.1396";
  check_contains(shell(harmless + " --junit j.xml --markdown s.md", 1), "recorded with other settings");
  check_contains(read("j.xml"), R"(name="tracks"><failure message="differs first in event 0;)");
  check_contains(read("s.md"), "| **FAILED** | result | tracks |");
  check_contains(shell(harmless + " --by physics"), "NOT by bits");

  write("hard.toml", "[[passes]]\nmin_pt = 2\n");
  check_contains(shell(regress + "b.json --by physics --config hard.toml", 1), "first efficiency (physics)");
  shell(regress + "hard.json --record --config hard.toml");
  check_contains(line_of(shell(regress + "hard.json --by physics --sigma 6"), "ok       physics    efficiency"),
                 "better");

  check_contains(shell(regress + "b.json --memory-limit 100K --junit j.xml", 3), "did not fit");
  check_contains(read("j.xml"), R"(failures="1")");
  shell("twintrack regress its e.h5 --baseline b.json --device 99", 3);

  write("newer.json", replaced(read("b.json"), "\"format_version\": 1", "\"format_version\": 2"));
  write("cut.json", read("b.json").substr(0, 500));
  check_contains(shell(regress + "newer.json", 2), "use a newer twintrack");
  check_contains(shell(regress + "cut.json", 2), "cut.json: not a readable baseline");
  write("negative.json", replaced(read("b.json"), "\"min_hits\": 4", "\"min_hits\": -4"));
  check_contains(shell(regress + "negative.json", 2), "'min_hits' must be a whole number from 0, not '-4'");
  check_contains(shell(regress + write("deep.json", std::string(100000, '[')), 2), "nested deeper than the limit");
  check_contains(shell(regress + "b.json --min-pt 1", 2), "only with --record");
  shell("twintrack simulate --detector alice-its --frames 1 --dndeta 40 --one-collision-per-frame -o e.h5");
  check_contains(shell(regress + "b.json", 2), "recorded from other events");
}

BOOST_AUTO_TEST_CASE(regress_sees_a_loss_below_the_cut_of_findable_particles) {
  const std::string regress = "twintrack regress its e.h5 --backend reference --baseline b.json ";
  shell(regress + "--record --min-pt 0.6");
  const std::string output = shell(regress + "--by physics --set 'passes=[{min_pt=0.4}]'", 1);
  check_contains(output, "FAILED   paired     others_found");
  check_contains(output, "FAILED   bins       efficiency");
  // A baseline of release 0.1.0 has none of those keys.
  write("b.json", replaced(replaced(read("b.json"), "\"paired\"", "\"a\""), "\"bins\"", "\"b\""));
  check_contains(shell(regress + "--by physics --set 'passes=[{min_pt=0.4}]'", 1),
                 "FAILED   physics    found_per_event");
}

BOOST_AUTO_TEST_CASE(score_names_each_tracks_particle_and_the_stage_that_lost_one) {
  const auto lost_in = [](const std::string& method, const std::string& settings) {
    shell(
        fmt::format("twintrack run {} e.h5 -o d.h5 --backend reference --dump-stages {} && "
                    "twintrack score e.h5 d.h5 --missed m.csv",
                    method, settings));
    return shell("cut -d, -f3 m.csv | sort | uniq -c | sort -n | tail -n 1");
  };
  check_contains(lost_in("its", "--set 'passes=[{min_pt=0.1,max_chi2_per_ndf=0.1}]'"), "pass0_fit");
  check_contains(shell("twintrack score e.h5 t.h5 --matches m.csv"),
                 fmt::format("\ntracks                  {}",
                             shell("twintrack export t.h5 --tracks /dev/stdout | tail -n +2 | wc -l")));
  BOOST_TEST(shell("cut -d, -f1,2 m.csv") == shell("twintrack export t.h5 --tracks /dev/stdout | cut -d, -f1,2"));
  shell("twintrack simulate --detector trackml --dndeta 0.3 -o e.h5");
  check_contains(lost_in("gbts", "--set paths.min_quality=1e5"), "paths");
  shell("twintrack run gbts e.h5 -o d.h5 --backend reference --set min_pt=5");
  check_contains(shell("twintrack score e.h5 d.h5 --missed m.csv"), "run --dump-stages");
}

BOOST_AUTO_TEST_CASE(without_findable_particles_regress_counts_tracks) {
  const std::string regress = "twintrack regress its e.h5 --backend reference --baseline b.json ";
  shell(regress + "--record --min-layers 8");
  check_contains(shell(regress + "--by physics --set 'passes=[{min_pt=5}]'", 1), "first tracks_per_event");
}

BOOST_AUTO_TEST_CASE(a_few_nearly_straight_fits_do_not_swamp_the_pt_resolution) {
  shell(
      "twintrack simulate --detector trackml --dndeta 1 -o p.h5 && twintrack run triplets p.h5 -o s.h5 --backend "
      "reference");
  check_contains(shell("twintrack score p.h5 s.h5"), "pt_resolution           0.");
}

BOOST_AUTO_TEST_CASE(standard_output_may_be_a_file_that_others_write_too) {
  const std::string text =
      shell("(echo BEFORE; twintrack diff e.h5 e.h5 --json /dev/stdout; echo AFTER) >o.txt 2>verdict; cat o.txt");
  BOOST_TEST(text.starts_with("BEFORE\n{"));
  BOOST_TEST(text.ends_with("}\nAFTER\n"));
  BOOST_TEST(read("verdict").starts_with("identical"));
}

BOOST_AUTO_TEST_CASE(a_report_compares_with_a_file_or_a_csv) {
  shell("twintrack run its e.h5 -o other.h5 --backend reference --set mass=0.9 && twintrack export t.h5 --hits h.csv");
  BOOST_TEST(shell("twintrack report e.h5 other.h5 --baseline t.h5 -o r.html --event 2") == "r.html: different\n");
  check_contains(read("r.html"), "event&quot;:&quot;2&quot;");
  BOOST_TEST(shell("twintrack report e.h5 t.h5 --baseline h.csv -o r.html") == "r.html: identical\n");
  check_contains(read("r.html"), "differing&quot;:{&quot;total&quot;:0,");
  check_contains(shell("twintrack report e.h5 t.h5 -o r.html --event 9", 2), "e.h5 has no event 9");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
