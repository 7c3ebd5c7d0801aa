// What a run from file to file keeps, on disk and in memory.
#include "io/tracks/reader.hpp"
#include "tests/jobs/fixture.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_SUITE(streaming, InShell)

BOOST_AUTO_TEST_CASE(a_lean_file_is_small_and_has_the_full_ones_values) {
  for (const auto& [method, collisions] :
       {std::pair("its", "alice-its --frames 1 --dndeta 500 --events 8 --one-collision-per-frame"),
        {"tpc", "alice-tpc --dndeta 100 --events 4"},
        {"gbts", "trackml --dndeta 2 --events 4"},
        {"triplets", "trackml --dndeta 2 --events 4"}}) {
    const std::string run = fmt::format("twintrack run {} e.h5 -o ", method);
    shell(fmt::format(
        "twintrack simulate --detector {0} -o e.h5 && {1} full.h5 --backend reference && {1} lean.h5 --lean",
        collisions, run));
    BOOST_TEST(read("lean.h5").size() < 0.6 * static_cast<double>(read("full.h5").size()), method);

    const io::TracksReader reader("lean.h5");
    const io::TracksPart lean = reader.read(0, 4), full = io::TracksReader("full.h5").read(0, 4);
    BOOST_TEST(lean.hit_ids.empty());
    const bool has_covariance = find_named(full.results["tracks"].columns, "inner_covariance") != nullptr;
    BOOST_TEST(lean.results["tracks"].columns.size() == (has_covariance ? 9U : 8U));
    BOOST_TEST(lean.results["tracks"].rows() > 100U);
    for (const Table& table : lean.results.tables) {
      for (const Column& column : table.columns)
        BOOST_TEST((column == full.results[table.name][column.name]), column.name);
    }
    // A lean file has no figures of the perigee, whose table comes last.
    const std::string score = shell("twintrack score e.h5 lean.h5 | grep -v '^[dz]0_'");
    check_contains(score, "efficiency");
    BOOST_TEST(shell("twintrack score e.h5 full.h5 | grep -v '^[dz]0_'").starts_with(score));
    shell("twintrack export lean.h5 --hits hits.csv --tracks tracks.csv && twintrack report e.h5 lean.h5 -o page.html");
    BOOST_TEST(read("hits.csv").starts_with("event,track_id,hit_index\n0,0,"));
    check_contains(shell("twintrack diff full.h5 lean.h5", 1), "hit_id");
  }
}

BOOST_AUTO_TEST_CASE(the_memory_does_not_grow_with_the_file) {
  const auto run_on = [](int events) {
    // Hits along one line make no track, and so take little time.
    shell(fmt::format(
        R"(awk 'BEGIN {{ print "event,x,y,z"; for (i = 0; i < {} * 10000; ++i) print int(i / 1e4) ",393,0," i % 700 }}' )"
        "| twintrack import --detector alice-its /dev/stdin -o e.h5 && "
        "ASAN_OPTIONS=quarantine_size_mb=0 twintrack run its e.h5 -o t.h5 --backend reference",
        events));
    const std::string timing = io::TracksReader("t.h5").provenance("timing");
    return std::pair(nlohmann::json::parse(timing)["peak_resident_bytes"].get<double>(),
                     static_cast<double>(std::filesystem::file_size("e.h5")));
  };
  const auto [small_peak, small_file] = run_on(40);
  const auto [large_peak, large_file] = run_on(240);
  BOOST_TEST(large_peak - small_peak < 0.25 * (large_file - small_file));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
