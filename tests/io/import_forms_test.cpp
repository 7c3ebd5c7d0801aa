// Units, other programs' names and joined files give what the clean file gives, or a message with the cause.
#include <numbers>

#include "tests/io/imported.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_SUITE(import_forms, Imported)

BOOST_AUTO_TEST_CASE(every_column_takes_its_unit_from_the_header) {
  const auto import_all = [&](const std::vector<std::string>& texts, double mm_per_unit) {
    return import({.hits = {write("h.csv", texts[0])},
                   .truth = {write("t.csv", texts[1])},
                   .particles = {write("p.csv", texts[2])},
                   .mm_per_unit = mm_per_unit,
                   .conditions = write("c.csv", texts[3]),
                   .vertices = write("v.csv", texts[4])});
  };
  const std::string clean =
      import_all({"x,y,z,time,width,alpha,sigma_u,sigma_v\n10,2.5,-15,250,0.5,0.25,0.05,0.125\n",
                  "particle_id,weight\n4,0.5\n", "particle_id,vx,vy,vz,px,py,pz,time,q\n4,2.5,0.5,-5,0.5,2,-4,2,-1\n",
                  "event,field,beam_x,beam_y\n0,-0.5,2.5,0.5\n",
                  "x,y,z,sigma_x,sigma_y,sigma_z,time\n0.5,1,-25,0.05,0.5,2.5,250\n"},
                 1);
  // NOLINTBEGIN(bugprone-suspicious-missing-comma): a header and its row are one text
  const std::vector<std::string> with_units{
      "x [m],y [mm],z (cm),time [us],width_um,alpha/mrad,sigma_u [\xC2\xB5m],sigma_v[cm]\n"
      "0.01,2.5,-1.5,0.25,500,250,50,0.0125\n",
      "particle_id [-],weight [a.u.]\n4,0.5\n",
      "particle_id,vx [cm],vy [um],vz/m,px [MeV],py [GeV/c],pz (MeV / c),time [ps],q [e]\n"
      "4,0.25,500,-0.005,500,2,-4000,2000,-1\n",
      "event,Bz [kG],beam_x [cm],beam_y mm\n0,-5,0.25,0.5\n",
      "x[cm] y [mm] z [cm] sigma_x [um] sigma_y_cm sigma_z [cm] time [us]\n0.05 1 -2.5 50 0.05 0.25 0.25\n"};
  // NOLINTEND(bugprone-suspicious-missing-comma)
  BOOST_TEST((import_all(with_units, 1) == clean));
  BOOST_TEST(notes.empty());
  BOOST_TEST((import_all(with_units, 1000) == clean));

  write("p.csv", "particle_id,primary,pt [MeV/c],eta,phi [deg]\n4,1,2000,0,45\n");
  import({{write("h.csv", "x,y,z [cm]\n10,0,1\n")}, {"t.csv"}, {"p.csv"}});
  BOOST_TEST(truth.particles.at(0).py == std::numbers::sqrt2, boost::test_tools::tolerance(1e-12));
  import({.hits = {write("h.csv", "x,y,z [mm]\n1,0,5\n")}, .mm_per_unit = 10});
  BOOST_TEST((events.x.at(0) == 10 && events.z.at(0) == 5));
}

BOOST_AUTO_TEST_CASE(a_unit_that_does_not_suit_is_refused) {
  check_hits_refused("x,y,z [inch]\n", "h.csv:1: the column 'z' has the unit 'inch', but takes mm, cm, m or um");
  check_hits_refused("x,y,z,time [mm]\n", "the column 'time' has the unit 'mm', but takes ps, ns");
  check_hits_refused("x,y,z,layer (from 1)\n", "the column 'layer' has the unit 'from1', but takes none");
  check_hits_refused("x [mm],y [mm],z [mm]\n1,0,0\n2,0,0\n", "the header should name cm");
  check_hits_refused("x,y,z [mm]\n1,0,40\n2,0,40\n", "try --unit cm");
}

BOOST_AUTO_TEST_CASE(events_go_by_many_names) {
  const std::string rows = ",x,y,z\n3,10,0,0\n5,20,0,0\n3,0,10,0\n", clean = import_hits("event" + rows);
  for (const std::string name :
       {"evt", "event_number", "event_nr", "entry", "EventNumber", "iEvent", "Event #", "evtID"}) {
    BOOST_CHECK_MESSAGE(import_hits(name + rows) == clean, name);
  }
  BOOST_TEST((import_hits("entry,event_nr,x,y,z\n0,3,10,0,0\n1,5,20,0,0\n2,3,0,10,0\n") == clean));
  check_contains(notes, "columns not used: 'entry'");
  import_hits("mc_event" + rows);
  check_contains(notes, "all its rows are one event");
  check_refused([&] { import_hits("entry,x,y,z\n0,10,0,0\n1,20,0,0\n"); }, "'entry' is taken for the event, but");
  check_refused([&] { import_hits("evt,event_nr,x,y,z\n"); }, "two columns stand for 'event': 'evt' and 'event_nr'");
}

BOOST_AUTO_TEST_CASE(our_own_name_wins_and_messages_have_the_files) {
  write("h.csv", "tx,hit_id,x,y,z,ty,tz,x (true),particle_id\n20,1,10,0,2,1,3,0,5\n");
  import({{"h.csv"}, {write("t.csv", "hit_id,particle_id,tx,ty,tz\n1,5,20,1,3\n")}});
  BOOST_TEST((events.x.at(0) == 10 && events.y.at(0) == 0 && events.z.at(0) == 2));
  check_contains(notes, "h.csv: columns not used: 'tx', 'ty', 'tz', 'x (true)', 'particle_id'\n");
  check_contains(notes, "t.csv: columns not used: 'tx', 'ty', 'tz'\n");
  check_refused([&] { import_hits("tx,ty,TZ\n10,0,a\n"); }, "h.csv:2: TZ is 'a'");
}

BOOST_AUTO_TEST_CASE(joined_files_and_roots_headers_give_the_same_bytes) {
  const std::string clean = import_hits(kCleanHits), first = "7,2,0,-20.5,3.25", second = "7,1,10.5,0,-1.5";
  const auto joined = [&](const std::string& head, const char* end) {
    return head + first + end + head + second + end;
  };
  for (const std::string& text :
       {joined("event,hit_id,x,y,z\n", "\n"), joined("event,hit_id,x,y,z\n", ""),
        joined("\xEF\xBB\xBF"
               "event,hit_id,x,y,z\r\n",
               "\r\n"),
        joined("Our hits\n# event,hit_id,x,y,z\n", "\n"), replaced(kCleanHits, "7,1,", "Event,HitID,x,y,z\n7,1,"),
        replaced(kCleanHits, "event,hit_id,x,y,z", "event/I:hit_id/l:x/F:y/F:z/D"),
        replaced(kCleanHits, "event,hit_id,x,y,z", "event/I,hit_id/l,x/F,y/F,z/D"),
        std::string("evt/I:hit_id:x[cm]/F:y:z\n7 2 0 -20.5 3.25\nevt/I:hit_id:x[cm]/F:y:z\n7\t1\t1.05\t0\t-1.5\n")}) {
    BOOST_CHECK_MESSAGE(import_hits(text) == clean && notes.empty(), text);
  }
  import_hits("hit_id,x,y,z\n1,10,0,0\nhit_id,x,y,z\n2,20,0,0\n");
  check_contains(notes, "the header comes again, but without a column 'event' all its rows are one event");
  check_refused([&] { import_hits("x,y,z\n10,0,0\nx,y,z\n20,0,0\n"); }, "h.csv:3: the header comes again");
  for (const char* other : {"event,hit_id,y,x,z\n7,1,", "event,hit_id,x,y,z [cm]\n7,1,"}) {
    check_refused([&] { import_hits(replaced(kCleanHits, "7,1,", other)); }, "differs from the first");
  }
  check_refused([&] { import_hits("# event,x,y,z\n1,10,0,0\n# event,y,x,z\n2,10,0,0\n"); }, "differs from the first");
}

BOOST_AUTO_TEST_CASE(noise_may_be_minus_one_and_then_zero_a_particle) {
  io::ImportOptions options{{write("h.csv", "x,y,z\n10,0,0\n20,0,0\n0,10,0\n")},
                            {write("t.csv", "particle_id\n0\n0\n4\n")}};
  const std::string clean = import(options);
  write("t.csv", "particle_id\n-1\n-1.0\n4\n");
  BOOST_TEST((import(options) == clean));

  write("t.csv", "particle_id\n-1\n0\n4\n");
  import(options);
  check_values(truth.hit_particle, {0, INT64_MAX, 4});
  check_contains(notes, "1 hit of particle 0");
  options.particles = {write("p.csv", "particle_id,primary,pt,eta\n4,1,1,0\n")};
  import(options);
  check_values(truth.hit_particle, {0, 0, 4});
  write("p.csv", "particle_id,primary,pt,eta\n0,1,2,0\n4,1,1,0\n");
  import(options);
  BOOST_TEST((truth.hit_particle.at(1) == truth.particles.at(1).id && truth.particles[1].px == 2));

  write("t.csv", "particle_id\n0\n0\n4\n");
  check_refused([&] { import(options); }, "p.csv:2: particle_id is 0, which stands for noise");
  write("t.csv", "particle_id\n-2\n");
  check_refused([&] { import(options); }, "t.csv:2: particle_id is '-2', not a whole number from -1");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
