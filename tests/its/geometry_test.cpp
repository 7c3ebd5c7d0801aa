// The searches in field maps, on inclined modules and stereo strips, and through passive material.
#include <boost/test/unit_test.hpp>

#include "tests/io/helpers.hpp"
#include "tests/support/its_fixture.hpp"
#include "tests/support/variations.hpp"

namespace twintrack::test {
namespace {

/// The first pass alone and for pions alone, whose windows are too narrow to hide a wrong model of the detector.
Job strict_job(const Detector& detector) {
  return {detector, its_job({"passes=[{min_pt=0.2}]", "kaon_share=0", "proton_share=0"}).settings};
}

double efficiency(const Sample& sample, const Results& results) {
  scoring::Scorer scorer({"stiff", 1.0, 4, 7, 0.4, 0.9});
  scorer.add(sample.events, sample.truth, results);
  BOOST_TEST(scorer.score().efficiency.total > 300U);
  BOOST_TEST_MESSAGE("efficiency " << *scorer.score().efficiency.value() << ", fake " << *scorer.score().fake.value());
  return *scorer.score().efficiency.value();
}

/// Checks that the tracks are found with the true description, and returns the efficiency with the plain one.
double efficiency_without_knowing(Detector detector, double least) {
  index_sensors(detector);
  const Sample sample = simulate(collisions(100, 6), 1, detector);
  BOOST_TEST(efficiency(sample, track_everywhere(strict_job(detector), sample.events)) > least);
  Detector plain = its_job().detector;
  for (std::size_t i = 0; i < plain.layers.size(); ++i) {
    plain.layers[i].min_radius = detector.layers[i].min_radius;
    plain.layers[i].max_radius = detector.layers[i].max_radius;
    plain.layers[i].sigma_v = detector.layers[i].sigma_v;
  }
  return efficiency(sample, track(strict_job(plain), sample.events));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(geometry)

BOOST_AUTO_TEST_CASE(the_search_follows_a_field_that_triples) {
  Detector detector = its_job().detector;
  detector.field_map = varying_solenoid(4, 400, 700);
  BOOST_TEST(efficiency_without_knowing(detector, 0.95) < 0.8);
}

BOOST_AUTO_TEST_CASE(the_search_follows_a_field_at_an_angle_to_the_beam) {
  Detector detector = its_job().detector;
  detector.field_map = slanted_field(0.5F);
  BOOST_TEST(efficiency_without_knowing(detector, 0.95) < 0.5);
}

BOOST_AUTO_TEST_CASE(the_windows_allow_for_passive_material) {
  Detector detector = its_job().detector;
  detector.passive = {{Shape::kBarrel, 120, -400, 400, 0.2F}, {Shape::kDisc, 150, 260, 330, 0.1F}};
  BOOST_TEST(efficiency_without_knowing(detector, 0.93) < 0.8);
}

BOOST_AUTO_TEST_CASE(outer_layers_may_have_stereo_strips) {
  Detector detector = its_job().detector;
  for (std::size_t i = 3; i < 7; ++i) {
    Layer& layer = detector.layers[i];
    layer.coordinates = 1, layer.sigma_u = 0.02F, layer.sigma_v = 20 / std::sqrt(12.0F);
    layer.stereo = i % 2 == 0 ? 0.1F : -0.1F;
  }
  BOOST_TEST(efficiency_without_knowing(detector, 0.9) < 0.8);
}

BOOST_AUTO_TEST_CASE(modules_may_be_tilted_and_inclined) {
  Detector detector = its_job().detector;
  for (const std::uint32_t index : {3, 4}) {
    Layer& layer = detector.layers[index];
    layer.staves = {};
    layer.min_radius = layer.radius - 20, layer.max_radius = layer.radius + 20;
    for (std::uint32_t i = 0; i < 60 * 15; ++i) {
      const float azimuth = math::kTwoPi * static_cast<float>(i % 60) / 60, row = std::floor(i / 60.0F) - 7;
      const Vector3f normal{std::cos(azimuth + 0.2F), std::sin(azimuth + 0.2F), 0};
      const Vector3f v = Vector3f{0, 0, std::cos(0.08F * row)} - normal * std::sin(0.08F * row);
      const Vector3f centre{layer.radius * std::cos(azimuth), layer.radius * std::sin(azimuth), 52 * row};
      detector.modules.push_back({index, i, {centre, {-normal.y, normal.x, 0}, v}, 14, 14, 27});
    }
  }
  index_sensors(detector);
  const Sample sample = simulate(collisions(100, 6), 1, detector);
  const scoring::Score score = score_its(sample, track_everywhere({detector, its_job().settings}, sample.events));
  BOOST_TEST_MESSAGE(to_text(score));
  BOOST_TEST(*score.efficiency.value() > 0.99);
  BOOST_TEST(*score.completeness.mean() > 0.98);
  BOOST_TEST(*score.clone.mean() < 0.005);
}

BOOST_AUTO_TEST_CASE(discs_are_refused_and_so_are_strips_under_the_vertexer) {
  Job job = its_job();
  job.detector.layers[5].shape = Shape::kDisc;
  check_refused([&] { track(job, {}); }, "has a disc as layer 5");
  job = its_job();
  job.detector.layers[2].coordinates = 1;
  check_refused([&] { track(job, {}); }, "layer 2 of detector 'alice-its' has strips");
  job.settings = its_job({"mode=no_vertex"}).settings;
  BOOST_CHECK_NO_THROW(track(job, {}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
