// `twintrack simulate --hepmc`.
#include "tests/sources/fixture.hpp"

namespace twintrack::test {
namespace {

struct WithHepmc : Simulating {
  const std::string version3 = read(TWINTRACK_SOURCE_DIR "/tests/sources/decays.hepmc3");
  const std::string version2 = read(TWINTRACK_SOURCE_DIR "/tests/sources/decays.hepmc2");

  static simulation::Sample from(const std::string& text, const std::string& options = "") {
    return simulate(fmt::format("--hepmc {} {}", write("in.hepmc", text), options));
  }

  /// The first of its kind.
  static Particle find(const simulation::Sample& sample, std::int32_t code) {
    const auto found = std::ranges::find(sample.truth.particles, code, &Particle::pdg);
    BOOST_REQUIRE_MESSAGE(found != sample.truth.particles.end(), code << " is missing");
    return *found;
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(hepmc, WithHepmc)

#if TWINTRACK_HAS_HEPMC3

BOOST_AUTO_TEST_CASE(statuses_and_decay_vertices_are_honoured) {
  const simulation::Sample sample = from(version3, "--events 1 --origin 0,0,0");
  std::vector<std::int32_t> codes;
  for (const Particle& particle : primaries(sample)) codes.push_back(particle.pdg);
  check_values(codes, {3312, -13, 1000822080});
  BOOST_TEST(find(sample, 1000822080).charge == 82);
  BOOST_TEST(find(sample, -321).vy == -0.25F);
  const Particle pion = find(sample, -211);
  BOOST_TEST((!pion.primary && pion.vx == 100 && pion.py == 0.125));
  // The Xi leaves hits up to its decay, and its pion from there on.
  BOOST_CHECK(layers_of(sample, find(sample, 3312).id) == std::set({0, 1, 2}));
  BOOST_CHECK(layers_of(sample, pion.id) == std::set({3, 4, 5, 6}));
}

BOOST_AUTO_TEST_CASE(units_are_converted_and_only_a_collision_at_the_origin_is_moved) {
  const simulation::Sample sample = from(version3);
  BOOST_TEST(sample.events.size() == 2U);
  const Particle moved = find(sample, -13), kept = find(sample, 13);
  BOOST_TEST(std::abs(moved.vz) > 1);
  BOOST_TEST((find(sample, -211).vz == moved.vz && std::abs(find(sample, -211).vx - moved.vx - 100) < 1e-4));
  BOOST_TEST((kept.vx == 0 && kept.vz == 15 && kept.px == 1.5 && kept.pz == 0.25));

  const simulation::Sample old = from(version2);
  BOOST_TEST((find(old, 310).primary && find(old, 310).vz == 20 && find(old, 310).px == 2));
  BOOST_TEST((!find(old, 211).primary && find(old, 211).vx == 30 && find(old, 211).px == 1));
  BOOST_TEST(old.truth.particles.size() == 3U);  // the K0s does not decay a second time
}

BOOST_AUTO_TEST_CASE(a_guns_vertex_needs_no_incoming_particle) {
  const simulation::Sample sample = from(R"(HepMC::Asciiv3-START_EVENT_LISTING
E 0 2 2
V -1 0 [] @ 1 2 3 0
P 1 -1 13 1 0 0 1 0.1 1
V -2 0 [] @ 1 2 4 0
P 2 -2 -13 1 0 0 1 0.1 1
E 1 0 0
HepMC::IO_GenEvent-START_EVENT_LISTING
E 2 -1 -1 -1 -1 0 0 1 0 0 0 0
V -1 0 1 2 5 0 0 1 0
P 1 11 1 0 0 1 0 1 0 0 0 0
HepMC::IO_GenEvent-END_EVENT_LISTING)");
  BOOST_TEST(sample.events.size() == 3U);
  std::vector<float> places;
  for (const Particle& particle : primaries(sample)) places.push_back(particle.vz);
  check_values(places, {3.0F, 4.0F, 5.0F});
}

BOOST_AUTO_TEST_CASE(collisions_fill_frames_and_none_is_left_over) {
  const simulation::Sample sample = from(version3 + version2 + version3, "--frames 2 --collisions 2");
  BOOST_TEST(sample.events.size() == 2U);
  BOOST_TEST(primaries(sample).size() == 9U);
  check_refusal("--hepmc in.hepmc --events 6", "in.hepmc ends after 5 simulated events");
}

BOOST_AUTO_TEST_CASE(other_ways_to_save_a_file_give_the_same_events) {
  const std::vector<float> expected = from(version3).events.x;
  std::string loose = "\xEF\xBB\xBF";
  for (const char c : version3) loose += c == '\n' ? " \r\n\r\n" : c == ' ' ? " \t" : std::string(1, c);
  BOOST_CHECK(from(loose).events.x == expected);
  shell("gzip in.hepmc");
  BOOST_CHECK(simulate("--hepmc in.hepmc.gz").events.x == expected);
  write("open.hepmc", version3.substr(0, version3.rfind("HepMC")));
  check_contains(shell("twintrack simulate --detector alice-its --hepmc open.hepmc -o e.h5"), "may be cut short");
}

BOOST_AUTO_TEST_CASE(what_cannot_be_used_is_refused_with_its_line) {
  const auto refused = [](const std::string& text, const char* cause) {
    check_refusal("--hepmc " + write("bad", text), cause);
  };
  refused("event,x,y,z\n", "bad: not a HepMC text file");
  refused(version3.substr(0, version3.find("E 7")), "bad: has no events");
  refused(version3.substr(0, version3.find("P 12")), "bad:4: the event announces 14 particles and has 11");
  refused(replaced(version3, "U GEV MM", "U GEV M"), "bad:5: the units");
  refused(replaced(version3, "0.125", "0,125"), "bad:18: '0,125' is not a finite number");
  refused(replaced(version3, "0.125", "nan"), "bad:18: 'nan' is not a finite number");
  refused(replaced(version3, "0.125", "1e12"), "check the units");
  refused(replaced(version3, "[4]", "[40]"), "has no particle 40");
  refused(replaced(version3, "P 9 -3", "P 9 -9"), "the parent -9");
  refused(replaced(version3, "[4]", "[9]"), "descend only from each other");
  refused(replaced(version3, "E 7 4", "E 7 5"), "do not fit together");
  refused(replaced(version3, "-1 14", "-1 21"), "let the generator hadronise");
  refused(replaced(version3, "-1 14", "-1 511"), "bad:4: cannot use this event: a final particle has the PDG code 511");
  refused(replaced(version3, "105.7 1", "105.7 3"), "status 1");
  refused(replaced(version3, "@ 0 0 1.5", "@ 90 0 1.5"), "(900, 0, 15) mm lies outside the detector");
  refused(version2.substr(0, version2.find("P 5")), "announces 5 particles and has 4");
  check_refusal("--hepmc absent", "absent: cannot open");
  check_contains(shell("twintrack simulate --detector alice-its --hepmc bad -o bad", 2), "also an input");
}

#else

BOOST_AUTO_TEST_CASE(without_the_library_the_option_is_refused) {
  check_refusal("--hepmc " + write("in.hepmc", version3), "needs the HepMC3 library");
}

#endif

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
