#include <zlib.h>

#include "tests/io/imported.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_SUITE(csv_import, Imported)

BOOST_AUTO_TEST_CASE(interleaved_events_are_sorted_by_event_and_hit_id) {
  import({.hits = {write("h.csv", "event,hit_id,x,y,z,time\n9,5,1,0,0.5,250\n-3,8,0,2,0,0\n9,4,0,-2,1,99.9\n")},
          .field = -0.5F,
          .beam_y = 1,
          .mm_per_unit = 10});
  check_values(events.offsets, {0, 1, 3});
  check_values(events.hit_id, {8, 4, 5});
  check_values(events.y, {20, -20, 0});
  check_values(events.z, {0, 10, 5});
  check_values(events.layer, {1, 1, 0});
  check_values(events.frame, {0, 0, 2});
  BOOST_TEST(events.info.at(0).id == -3);
  BOOST_TEST(events.info.at(1).frame_count == 3U);
  BOOST_TEST(events.info.at(1).field == -0.5F);
  BOOST_TEST(events.info.at(1).beam_y == 1.0F);
  BOOST_TEST(notes.empty());
}

BOOST_AUTO_TEST_CASE(files_as_people_save_them_give_the_same_bytes) {
  import_hits(kCleanHits);
  const std::string expected = read("out.h5");
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string(kCleanHits)) utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "event,hit_id,x,y,z\n7,1,10.5,0,-1.5\n7,2,0,-20.5,3.25",
           "\xEF\xBB\xBF\"Event\",Hit ID,X [mm],Y,Z\r\n\r\n7,2,0,-20.5,\"3.25\"\r\n,,,,\r\n7.0,1,+10.5,0,-1.5,\r\n",
           "event,hit_id,x,y,z\r7,2,0,-20.5,3.25\r7,1,10.5,0,-1.5\r",
           "Hits with x y z of run 5\n# saved today\nz;y;x;hit_id;event\n3,25;-20,5;0;2;7\n-1,5;0;10,5;1;7\n",
           "event_id\thit_id\ttx\tty\ttz\n7\t2\t0\t-20.5\t3.25\n# a remark\n7\t1\t1.05e1\t0\t-1.5\n",
           "# format: event, hit_id, x, y, z, (trackId)+\n7, 2, 0, -20.5, 3.25, 1, 2\n7, 1, 10.5, 0, -1.5, 1\n",
           "  event hit_id   x  y  z\n 7 2 0   -20.5 3.25\n 7 1 10.5 0 -1.5 \n",
           "event,hit_id,note,x,y,z\n7,2,\"a, \"\"b\"\"\",0,-20.5,3.25\n7,1,,10.5,0,-1.5\n", utf16}) {
    import_hits(text);
    BOOST_CHECK_MESSAGE(read("out.h5") == expected, text);
  }
}

BOOST_AUTO_TEST_CASE(a_long_gzipped_file_is_read_whole_or_refused) {
  gzFile file = gzopen("h.csv.gz", "wb1");
  gzputs(file, "x,y,z\n");
  for (int i = 0; i < 50000; ++i) gzprintf(file, "10.0,0.0,%d\n", i % 50);
  gzclose(file);
  import({{"h.csv.gz"}});
  BOOST_TEST(events.hit_count() == 50000U);
  BOOST_TEST(events.hit_id.back() == 49999U);
  BOOST_TEST(events.z.back() == 49.0F);
  write("cut.gz", read("h.csv.gz").substr(0, 300));
  check_refused([&] { import({{"cut.gz"}}); }, "cut.gz: the gzip data is cut short");
}

BOOST_AUTO_TEST_CASE(each_file_without_event_numbers_is_one_event) {
  import({{write("a.csv", "x,y,z\n"), write("b.csv", "x,y,z\n10,0,0\n")},
          {write("ta.csv", "particle_id\n"), write("tb.csv", "particle_id\n5\n")}});
  check_values(events.offsets, {0, 0, 1});
  check_values(truth.hit_particle, {5});
  check_refused([&] { import({{"a.csv", "b.csv"}, {"tb.csv"}}); }, "2 hits files came with 1 file");
  import_hits("event,x,y,z\n");
  check_values(events.offsets, {0, 0});
}

BOOST_AUTO_TEST_CASE(what_is_left_out_is_reported) {
  import_hits("x,y,z,volume_id,layer_id,adc\n20,0,0,8,4,0\n20,0,0,9,4,0\n10,0,0,8,2,0\n10,0,70,8,2,0\n");
  check_values(events.layer, {1, 0});
  check_contains(notes, "2 hits left out, outside the layers of two; the first is h.csv:3");
  check_contains(notes, "h.csv: columns not used: 'adc'");
}

BOOST_AUTO_TEST_CASE(bad_hits_are_refused_with_line_and_cause) {
  check_hits_refused("x,y,z\n10,0,0\n\n10,nan,0\n", "h.csv:4: y is 'nan', not a finite number");
  check_hits_refused("x,y,z\n10,0,-inf\n", "h.csv:2: z is '-inf', not a finite number");
  check_hits_refused("x,y,z\n10,0,1e39\n", "h.csv:2: z is '1e39', outside its range");
  check_hits_refused("x,y,z\n#DIV/0!,0,0\n", "h.csv:2: x is '#DIV/0!', not a number");
  check_hits_refused("x,y,z\n10,,0\n", "h.csv:2: y is empty");
  check_hits_refused("x,y,z\n10,0\n", "h.csv:2: the row has 2 fields, but the header has 3");
  check_hits_refused("x,y\n10,0\n", "h.csv:1: the column 'z' is missing");
  check_hits_refused("x,y,z,X\n", "h.csv:1: two columns stand for 'x'");
  check_hits_refused("10,0,0\n", "h.csv:1: numbers come before any header");
  check_hits_refused("", "h.csv: the file is empty");
  check_hits_refused("x;y;z\n10,0;0;1.000\n", "h.csv:2: z is '1.000', but earlier numbers have ','");
  check_hits_refused("x,y,z,layer\n10,0,0,2\n", "h.csv:2: layer is '2', not a whole number from 0 to 1");
  check_hits_refused("x,y,z,time\n10,0,0,-1\n", "h.csv:2: time is '-1', outside the frames of layer 0, 0 to");
  check_hits_refused("x,y,z,hit_id\n10,0,0,4.50367E+15\n", "may have lost digits");
  check_hits_refused("x,y,z,hit_id\n10,0,0,4\n10,0,0,1\n20,0,0,4\n",
                     "h.csv:4: hit_id 4 is repeated in event 0; it first comes at h.csv:2");
  check_hits_refused("x,y,z\n1,0,0\n2,0,0\n", "try --unit cm");
  check_hits_refused("x,y,z\n0.01,0,0\n0.02,0,0\n", "try --unit m");
  check_hits_refused("x,y,z\n1e4,0,0\n2e4,0,0\n", "try --unit um");
  check_refused([&] { import({.hits = {write("h.csv", kCleanHits)}, .mm_per_unit = 10}); }, "try --unit mm");
  check_hits_refused("x,y,z\n15,0,0\n", "no hit lies in its layer");
  check_hits_refused("x,y,z\n" + std::string(70000, '1'), "h.csv:2: the line is longer than");
}

BOOST_AUTO_TEST_CASE(truth_and_particles_follow_their_hits) {
  io::ImportOptions options{{write("h.csv", kCleanHits)},
                            {write("t.csv", "hit_id,particle_id\n2,18446744073709551615\n")},
                            {write("p.csv", "particle_id,vx,vy,px,py,pz,q\n9,1.5,1.5,1,2,3,-1.0\n4,1,1,0,0,1,1\n")}};
  import(options);
  check_values(truth.hit_particle, {0, UINT64_MAX});
  BOOST_TEST(truth.particles.at(0).primary);
  BOOST_TEST(!truth.particles.at(1).primary);
  BOOST_TEST(truth.particles.at(1).charge == -1);
  BOOST_TEST(truth.particles.at(1).pz == 3.0);
  check_contains(notes, "1 hit without a row of truth");
  check_contains(notes, "1 hit from particles that --particles does not list");

  write("p.csv", "event,particle_id,primary,pt,eta\n7,1,True,2,0.881373587019543\n8,1,0,1,0\n");
  import(options);
  BOOST_TEST(truth.particles.at(0).pz == 2.0, boost::test_tools::tolerance(1e-12));
  check_contains(notes, "1 particle left out");

  write("t.csv", "hit_id,particle_id\n2,1\n3,1\n");
  check_refused([&] { import(options); }, "t.csv:3: hit_id 3 is not among its event's hits");
  write("t.csv", "hit_id,particle_id\n2,1\n2,4\n");
  check_refused([&] { import(options); }, "t.csv:3: hit_id 2 is repeated");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
