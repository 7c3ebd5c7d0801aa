// What the TrackML challenge needs of the files: weights, the hits that an import left out, and submissions.
#include "io/tracks/submission.hpp"

#include "io/events/writer.hpp"
#include "io/import/import.hpp"
#include "io/tracks/export.hpp"
#include "shared/event/track_row.hpp"
#include "tests/io/helpers.hpp"
#include "tests/io/tracks_writing.hpp"

namespace twintrack::test {

/// The hits 3 and 7 of event 5 lie outside kTwoLayers.
constexpr const char* kSubmittedHits =
    "event,hit_id,x,y,z\n5,7,90,0,4\n5,1,10,0,0\n5,2,20,0,0\n5,3,0,15,0\n5,4,0,10,0\n5,5,0,20,0\n5,6,-10,0,0\n"
    "8,1,10,0,1\n";
constexpr const char* kWeightedTruth = "event,hit_id,particle_id,weight\n5,7,9,0.5\n5,2,9,0.25\n8,1,4,1\n";

struct Submitted : InScratchFolder {
  void import(const std::string& hits, const std::vector<std::string>& truth = {}) const {
    io::import_csv(description, {.hits = {write("h.csv", hits)}, .truth = truth}, "e.h5");
  }

  /// Event 5 has a track of the hits 1, 2 and 4, and a shorter one of 4 and 5. Event 8 has none.
  static void track(const io::Provenance& provenance) {
    Table tracks{"tracks", {0, 2, 2}, {}};
    for (const ColumnSpec& spec : kRequiredTrackColumns) {
      tracks.columns.push_back({spec.name, spec.type, spec.width, std::vector<Index>(std::size_t{2} * spec.width)});
    }
    tracks.columns[0].words = {0, 3};
    tracks.columns[1].words = {3, 2};
    const Table hits{"track_hits", {0, 5, 5}, {{"hit_index", ValueType::kUint32, 1, {0, 1, 2, 2, 3}}}};
    write_tracks("t.h5", {{{5, 8}, {{tracks, hits}}, {1, 2, 4, 4, 5}}}, 4096, provenance);
  }

  static std::vector<std::string> submit() {
    return io::export_csv(io::TracksReader("t.h5"), {"", "", "", "s.csv", "e.h5"});
  }

  io::Description description = io::parse_description(kTwoLayers, "two.toml");
};

BOOST_FIXTURE_TEST_SUITE(submission, Submitted)

BOOST_AUTO_TEST_CASE(every_hit_of_the_input_comes_once) {
  import(kSubmittedHits);
  track({{"input_checksum", io::checksum_of_file("e.h5").text()}});
  BOOST_TEST(submit().empty());
  BOOST_TEST(read("s.csv") == "event_id,hit_id,track_id\n5,1,1\n5,2,1\n5,3,0\n5,4,1\n5,5,2\n5,6,0\n5,7,0\n8,1,0\n");
  import(replaced(kSubmittedHits, "5,3,0,15,0\n", ""));
  check_contains(submit().at(0), "have gaps");
}

BOOST_AUTO_TEST_CASE(other_events_are_refused) {
  import(kSubmittedHits);
  track({{"input_checksum", io::checksum_of_file("e.h5").text()}});
  for (const std::string& hits :
       {replaced(kSubmittedHits, "8,1,10,0,1", "8,1,10,0,2"), replaced(kSubmittedHits, "8,1,10,0,1", "9,1,10,0,1"),
        replaced(kSubmittedHits, "5,5,0,20,0\n5,6,-10,0,0\n", "")}) {
    import(hits);
    check_refused(submit, "were not made from the events in e.h5");
  }
  BOOST_TEST(listing() == "e.h5 h.csv t.h5");
}

BOOST_AUTO_TEST_CASE(weights_and_left_out_hits_are_kept) {
  import(kSubmittedHits, {write("w.csv", kWeightedTruth)});
  Events events;
  Truth truth;
  io::EventsReader("e.h5").read(events, &truth);
  check_values<float>(truth.hit_weight, {0, 0.25F, 0, 0, 0, 1});
  BOOST_REQUIRE(truth.left_out_of(0).size() == 2U);
  BOOST_TEST(truth.left_out_of(1).empty());
  const LeftOutHit hit = truth.left_out_of(0)[1];
  BOOST_TEST((hit.id == 7U && hit.x == 90 && hit.z == 4 && hit.particle == 9U && hit.weight == 0.5F));

  truth.left_out[0][0].id = 2;
  check_refused([&] { io::EventsWriter("bad.h5", description).append(events, truth); }, "is in /hits too");
  truth.hit_weight[0] = -1;
  check_refused([&] { io::EventsWriter("bad.h5", description).append(events, truth); }, "hit_id 1: weight is -1");
}

BOOST_AUTO_TEST_CASE(faulty_weights_are_refused) {
  const std::string plain = write("p.csv", "event,hit_id,particle_id\n5,1,9\n");
  check_refused([&] { import(kSubmittedHits, {write("w.csv", kWeightedTruth), plain}); },
                "w.csv and p.csv: only one of them has a column 'weight'");
  check_refused([&] { import(kSubmittedHits, {write("w.csv", replaced(kWeightedTruth, "0.25", "-1"))}); }, "w.csv:3");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
