// Tracks in the files of ACTS's CSV writers.
#include "io/tracks/track_csv.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

struct ActsTracks : InScratchFolder {
  ActsTracks() { std::filesystem::create_directory("out"); }

  /// Such as "0:4,17 3:5".
  static std::string hits_in(const std::vector<io::ListedTrack>& tracks) {
    std::ostringstream text;
    for (const io::ListedTrack& track : tracks) {
      text << (&track == tracks.data() ? "" : " ") << track.id;
      for (const std::uint64_t& hit : track.hits) text << (&hit == track.hits.data() ? ':' : ',') << hit;
    }
    return text.str();
  }
  static std::string hits_in(const std::string& path, std::int64_t event) {
    return hits_in(io::TrackCsv({path}).take(event));
  }

  static constexpr const char* kProtoTracks = "trackId,measurementId,x,y,z\n0,4,1,2,3\n0,17,4,5,6\n1,5,7,8,9\n";
  static constexpr const char* kSummary =
      "track_id,seed_id,particleId,nMeasurements,chi2,ndf,chi2/ndf,pT,eta,phi,good/duplicate/fake,Measurements_ID\n"
      "3,1,vp=1|vs=0|p=2|g=0|sp=0,2,6,4,1.5,2,0,0.5,good,\"[8,9,]\"\n"
      "0,0,1|0|5|0|0,3,7,2,3.5,1.25,0,-1,fake,\"[4,17,23,]\"\n";
};

BOOST_FIXTURE_TEST_SUITE(acts_tracks, ActsTracks)

BOOST_AUTO_TEST_CASE(prototracks_take_their_events_from_the_files_names) {
  write("out/event000000007-prototracks.csv", kProtoTracks);
  write("out/event000000002-prototracks.csv", "trackId,measurementId,x,y,z\n");
  write("out/event000000002-measurements.csv", "");
  io::TrackCsv folder({"out"});
  check_values(folder.event_ids(), {2, 7});
  BOOST_TEST((folder.has_event_column() && folder.given().none()));
  BOOST_TEST(hits_in(folder.take(7)) == "0:4,17 1:5");
  check_refused([&] { folder.require_all_taken("e.h5"); }, "out/event000000002-prototracks.csv: e.h5 has no event 2");
  BOOST_TEST(folder.take(2).empty());
  folder.require_all_taken("e.h5");
  check_refused([&] { folder.take(3); }, "out: has no file for event 3");

  BOOST_TEST(hits_in("out/event000000007-prototracks.csv", 7) == "0:4,17 1:5");
  BOOST_TEST(hits_in(write("renamed.csv", kProtoTracks), 0) == "0:4,17 1:5");
  check_refused([&] { hits_in(write("joined.csv", read("renamed.csv") + kProtoTracks), 0); }, "the header comes again");
}

BOOST_AUTO_TEST_CASE(a_summary_has_hits_and_values_and_parameters_add_the_perigee) {
  using namespace io::value;
  for (const std::string name : {"Hits_ID", "Measurements_ID"}) {
    write("out/event000000001-tracks_ckf.csv", replaced(kSummary, "Measurements_ID", name));
    const auto tracks = io::TrackCsv({"out"}).take(1);
    BOOST_TEST(hits_in(tracks) == "0:4,17,23 3:8,9");
    BOOST_TEST((tracks.at(0).values[kPt] == 1.25 && tracks.at(1).values[kChi2] == 6 && tracks[1].values[kPhi] == 0.5));
  }
  const std::string parameters =
      "trackId,d0,z0,phi,theta,qop,var_d0\n0,0.5,1,-1,1.5,-0.8,0.25\n2,0,0,0,1,1,1\n3,0,1,0.5,1.5,0.5,1\n";
  write("out/event000000001-track_parameters_ckf.csv", parameters);
  write("out/event000000001-track_parameters_ambi.csv", "");
  const io::TrackValues values = io::TrackCsv({"out", "out"}).take(1).at(0).values;
  BOOST_TEST((values[kD0] == 0.5 && values[io::sigma_of(kD0)] == 0.5 && values[kCharge] == -1 && values[kNdf] == 2));

  const auto check = [&](const char* from, const char* to, const char* message) {
    check_refused([&] { hits_in(write("t.csv", replaced(kSummary, from, to)), 0); }, message);
  };
  check("[8,9,]", "[8,-9,]", "t.csv:2: Measurements_ID is '[8,-9,]', not a list of IDs");
  check("[8,9,]", "[]", "but a track needs hits");
  check("\n3,", "\n0,", "t.csv:3: track 0 of event 0 is listed twice");
}

BOOST_AUTO_TEST_CASE(a_folder_gives_the_last_stage_or_the_one_that_is_named) {
  check_refused([&] { hits_in("out", 0); }, "out: the folder has no files of tracks");
  write("out/event000000000-prototracks.csv", kProtoTracks);
  write("out/event000000000-tracks_ckf.csv", kSummary);
  BOOST_TEST(hits_in("out", 0) == "0:4,17,23 3:8,9");
  write("out/event000000000-tracks_gsf.csv", kSummary);
  check_refused([&] { hits_in("out", 0); }, "name one, as in out/");
  write("out/event000000000-tracks_ambi.csv", replaced(kSummary, "8,9,", "8,"));
  BOOST_TEST(hits_in("out", 0) == "0:4,17,23 3:8");
  BOOST_TEST(hits_in("out/prototracks", 0) == "0:4,17 1:5");
  check_refused([&] { hits_in("out/absent", 0); }, "out/absent: cannot open");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
