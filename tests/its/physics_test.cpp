// The its method against simulated truth.
#include <boost/test/unit_test.hpp>

#include "shared/core/errors.hpp"
#include "tests/support/golden.hpp"
#include "tests/support/its_fixture.hpp"
#include "validation/scoring/pulls.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(physics)

void check_physics(const Sample& sample, double least_efficiency, double most_fake) {
  const scoring::Score score = score_its(sample, track(its_job(), sample.events));
  BOOST_TEST_MESSAGE(to_text(score));
  BOOST_TEST(score.efficiency.total > 1000U);
  BOOST_TEST(*score.efficiency.value() >= least_efficiency);
  BOOST_TEST(*score.fake.value() <= most_fake);
  BOOST_TEST(*score.clone.mean() <= 0.002);
  BOOST_TEST(*score.completeness.mean() >= 0.99);
  BOOST_TEST(*score.right_charge.value() >= 0.999);
  BOOST_TEST(std::abs(*score.pt_residual.mean()) < 0.01);
  BOOST_TEST(*score.vertex_efficiency.value() >= 0.95);
}

BOOST_AUTO_TEST_CASE(a_central_collision) { check_physics(simulate(collisions(2000, 1)), 0.99, 0.035); }

BOOST_AUTO_TEST_CASE(proton_collisions_with_pile_up) {
  simulation::Settings settings;
  settings.preset = "pp";
  settings.frames = 60;
  check_physics(simulate(settings), 0.99, 0.01);
}

BOOST_AUTO_TEST_CASE(a_dense_frame_finds_a_beam_that_was_not_given) {
  simulation::Settings settings = collisions(1000, 1);
  settings.beam_y = 1;
  Sample sample = simulate(settings);
  sample.events.info[0].beam_y = 0;
  check_physics(sample, 0.99, 0.025);
}

BOOST_AUTO_TEST_CASE(pulls_are_standard_normal) {
  simulation::Settings settings = collisions(150, 30);
  settings.record_crossings = true;
  const Sample sample = simulate(settings);
  const scoring::Pulls pulls = compute_pulls(sample, track(its_job(), sample.events), scoring::find_profile("its"));
  for (const auto& end : {pulls.inner, pulls.outer}) {
    for (const scoring::Moments& pull : end) {
      BOOST_TEST_MESSAGE("pull " << *pull.mean() << " width " << *pull.width() << " of " << pull.count());
      BOOST_TEST(pull.count() > 4000U);
      BOOST_TEST(std::abs(*pull.mean()) < 0.1);
      BOOST_TEST(std::abs(*pull.width() - 1) < 0.1);
    }
  }
}

BOOST_AUTO_TEST_CASE(golden_checksums_hold_on_every_backend) {
  Job job = its_job();
  const Sample sample = simulate(collisions(150, 3), 2);
  track_everywhere(job, sample.events);
  job.dump_stages = true;
  check_golden("its", track(job, sample.events));
}

BOOST_AUTO_TEST_CASE(settings_that_cannot_work_are_refused) {
  BOOST_CHECK_THROW(track(its_job({"passes.0.max_holes=1"}), {}), InputError);
  BOOST_CHECK_NO_THROW(track(its_job({"passes.2.max_holes=2"}), {}));
  BOOST_CHECK_THROW(track(its_job({"passes.2.hole_layers=[7]"}), {}), InputError);
  Job job = its_job();
  job.detector.layers.resize(3);
  BOOST_CHECK_THROW(track(job, {}), InputError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
