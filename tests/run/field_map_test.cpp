// Every method's fit follows a field map. The its method has its own case, with all effects.
#include <boost/test/unit_test.hpp>

#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

/// The mean of pT(fit) / pT(true) - 1 over the tracks of pions of 1.5 GeV.
double mean_pt_bias(const Results& results) {
  scoring::Moments bias;
  const Column& state = results["tracks"]["inner_state"];
  for (std::size_t row = 0; row < results["tracks"].rows(); ++row)
    bias.add(1 / (1.5 * std::abs(state.at<float>(row, 6))) - 1);
  BOOST_REQUIRE(bias.count() >= 40U);
  return *bias.mean();
}

BOOST_AUTO_TEST_CASE(pt_stays_unbiased_in_a_field_that_sags_by_a_tenth) {
  struct Case {
    const char *method, *detector;
    std::vector<std::string> settings;
    float outer_radius;
  };
  for (const Case& c : {Case{"tpc", "alice-tpc", {"energy_loss=false"}, 2500}, Case{"gbts", "trackml", {}, 175},
                        Case{"gbts", "trackml", {"extract_on_host=true"}, 175}, Case{"triplets", "trackml", {}, 175}}) {
    BOOST_TEST_CONTEXT(c.method) {
      const io::Description description = io::load_description(c.detector);
      const Job uniform{description.detector, io::load_settings(c.method, description, {"", c.settings})};
      Job job = uniform;
      job.detector.field_map = {{{2, 0, 1 / c.outer_radius}, {}, {2, 0, 1}},
                                {{0, 0, 1}, {0, 0, 1}, {0, 0, 0.9F}, {0, 0, 0.9F}}};
      simulation::Settings settings;
      settings.effects = simulation::Effects::none();
      std::vector<Shot> shots(40);
      for (std::size_t i = 0; i < shots.size(); ++i)
        shots[i] = pion(i % 2 == 0 ? 1.5 : -1.5, 0.157 * i, 0.02 * i - 0.41);
      Sample sample;
      simulation::Simulator(job.detector, settings).append_gun_event(0, shots, sample);
      const double bias = mean_pt_bias(track_everywhere(job, sample.events)),
                   without = mean_pt_bias(track(uniform, sample.events));
      BOOST_TEST_MESSAGE(c.method << " bias " << bias << ", without the map " << without);
      BOOST_TEST(std::abs(bias) < 0.005);
      BOOST_TEST(without > 0.03);
    }
  }
}

}  // namespace twintrack::test
