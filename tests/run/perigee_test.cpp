// Every method's perigee has honest errors, on simulated collisions beside the z axis.
#include <boost/test/unit_test.hpp>

#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_CASE(perigee_pulls_have_unit_width_for_every_method) {
  struct Case {
    const char *method, *detector, *profile;
    double dndeta, min_pt, max_eta;
    int events;
  };
  // Farther forwards, the cuts on a seed's pT and d0 are tighter than its errors, and so narrow its pulls.
  for (const Case& c :
       {Case{"its", "alice-its", "its", 400, 0.2, 0.9, 4}, Case{"gbts", "alice-its", "its", 500, 0.9, 1.3, 6},
        Case{"gbts", "trackml", "pixel", 300, 0.9, 4, 8}, Case{"triplets", "trackml", "pixel", 400, 0.9, 2, 8},
        Case{"tpc", "alice-tpc", "tpc", 250, 0.2, 0.9, 5}}) {
    const io::Description description = io::load_description(c.detector);
    simulation::Settings settings = collisions(c.dndeta, 1);
    settings.preset = "pbpb";
    settings.beam_x = 0.8F, settings.beam_y = -0.5F;
    const Sample sample = simulate(settings, c.events, description.detector);
    scoring::Profile profile = scoring::find_profile(c.profile);
    profile.min_pt = c.min_pt, profile.max_eta = c.max_eta;
    scoring::Scorer scorer(profile, description.detector);
    scorer.add(sample.events, sample.truth,
               track({description.detector, io::load_settings(c.method, description, {})}, sample.events));
    for (unsigned i = 0; i < kParameterCount; ++i) {
      BOOST_TEST_INFO_SCOPE(c.method << " in " << c.detector << ", parameter " << i);
      const scoring::ParameterErrors& errors = scorer.score().perigee[i];
      const double width = errors.pull_core_width().value_or(0);
      BOOST_TEST_MESSAGE(errors.pull().count() << " tracks, width " << width);
      BOOST_TEST(errors.pull().count() > 1000U);
      BOOST_TEST(std::abs(width - 1) < 0.1);
    }
  }
}

}  // namespace twintrack::test
