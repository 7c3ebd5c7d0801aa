// Where tracks compete for hits, neither the hits' IDs nor the overlap step may spoil the choice.
#include <boost/test/unit_test.hpp>
#include <numbers>

#include "tests/support/its_fixture.hpp"
#include "tests/support/variations.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(close_tracks)

BOOST_AUTO_TEST_CASE(permuting_the_ids_changes_no_track) {
  const Events events = simulate(collisions(500, 1)).events;
  for (const char* mode : {"mode=time_frame", "mode=single_vertex"}) {
    const auto expected = tracks_with_permuted_ids(its_job({mode}), events, 0);
    BOOST_TEST(expected.size() > 1000U);
    BOOST_CHECK(tracks_with_permuted_ids(its_job({mode}), events, 1) == expected);
  }
}

BOOST_AUTO_TEST_CASE(overlaps_complete_the_tracks_of_a_pair_and_spoil_none) {
  for (const double opening : {std::numbers::pi, 0.02, 0.005}) {
    BOOST_TEST_INFO_SCOPE("opening angle " << opening);
    simulation::Settings settings;
    settings.frames = 1;
    settings.effects = simulation::Effects::none();
    settings.effects.scattering = settings.effects.smearing = true;
    const simulation::Simulator simulator(its_job().detector, settings);
    Sample sample;
    for (int event = 0; event < 150; ++event) {
      const double pt = 1 + 0.2 * event, phi = 2.39996 * event, slope = event % 3 == 0 ? 0 : 0.005 * event;
      const bool is_opposite = opening > 1;
      const std::array pair{pion(pt, phi, slope),
                            pion(is_opposite ? -pt : pt, phi + opening, is_opposite ? -slope : slope)};
      simulator.append_gun_event(event, pair, sample);
    }
    const scoring::Score without = score_its(sample, track(its_job({"max_overlap_chi2=0"}), sample.events));
    const scoring::Score with = score_its(sample, track(its_job(), sample.events));
    BOOST_TEST_MESSAGE(to_text(without) << to_text(with));
    BOOST_TEST(*without.efficiency.value() > 0.95);
    BOOST_TEST(with.efficiency.passed >= without.efficiency.passed);
    BOOST_TEST(with.fake.passed <= without.fake.passed);
    BOOST_TEST(*with.completeness.mean() > std::max(0.99, *without.completeness.mean()));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
