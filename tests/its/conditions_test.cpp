// Dead areas, each event's own beam and field, each hit's own errors, and a field that varies.
#include <boost/test/unit_test.hpp>

#include "shared/fitting/helix.hpp"
#include "tests/support/its_fixture.hpp"
#include "validation/scoring/matching.hpp"
#include "validation/scoring/pulls.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(conditions)

constexpr DeadArea kFifthOfLayer3{.layer = 3, .phi = 3, .half_width = math::kPi / 5};

/// Of the primaries above 0.3 GeV that cross the dead area and hit the six other layers.
double efficiency_across_dead_area(const Sample& sample, const Results& results) {
  const auto fates = match_event({sample.events, 0, 1}, 0, sample.truth, results, scoring::find_profile("its")).fates;
  std::vector<unsigned> layers(fates.size() + 1);
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i)
    layers[sample.truth.hit_particle[i]] |= 1U << sample.events.layer[i];
  scoring::Share found;
  for (const scoring::Fate& fate : fates) {
    const Particle& p = *fate.particle;
    const double pt = scoring::transverse_momentum(p);
    if (!p.primary || pt <= 0.3 || layers[p.id] != 0b1110111U) continue;
    const double phi =
        std::atan2(p.py, p.px) + std::asin(196 * curvature_of(static_cast<float>(p.charge / pt), 0.5F) / 2);
    if (kFifthOfLayer3.touches(static_cast<float>(phi), 0, 0, 0)) found.add(fate.matches > 0);
  }
  BOOST_TEST(found.total > 250U);
  BOOST_TEST_MESSAGE("across the dead area " << *found.value() << " of " << found.total);
  return *found.value();
}

BOOST_AUTO_TEST_CASE(tracks_are_found_across_a_dead_fifth_of_layer_3) {
  Detector damaged = its_job().detector;
  damaged.dead_areas = {kFifthOfLayer3};
  const Sample sample = simulate(collisions(500, 2), 1, damaged);
  const auto efficiency = [&](const std::vector<std::string>& settings, const Detector& known) {
    return efficiency_across_dead_area(sample, track({known, its_job(settings).settings}, sample.events));
  };
  BOOST_TEST(efficiency_across_dead_area(sample, track_everywhere({damaged, its_job().settings}, sample.events)) >=
             0.95);
  // A described dead area needs no pass with holes. One that is not described does, on that layer.
  const Detector whole = its_job().detector;
  BOOST_TEST(efficiency({"passes=[{}]"}, damaged) > 0.85);
  BOOST_TEST(efficiency({"passes=[{}]"}, whole) == 0);
  BOOST_TEST(efficiency({"passes.2.hole_layers=[3]", "passes.3.max_missing=0", "passes.3.max_holes=0"}, whole) >= 0.95);
  BOOST_TEST(efficiency({"passes.2.hole_layers=[1,2,4,5]"}, whole) >= 0.9);
  BOOST_TEST(efficiency({"passes.2.hole_layers=[1,2,4,5]", "passes.3.hole_layers=[1,2,4,5]"}, whole) == 0);
}

BOOST_AUTO_TEST_CASE(each_event_has_its_own_beam_and_field) {
  Sample sample;
  std::vector<Sample> alone(3);
  for (std::size_t event = 0; event < alone.size(); ++event) {
    simulation::Settings settings = collisions(100, 2);
    settings.field = std::array{0.5F, -0.2F, 0.5F}[event];
    settings.beam_x = std::array{4.0F, -3.0F, 0.0F}[event];
    const simulation::Simulator simulator(its_job().detector, settings);
    simulator.append_event(static_cast<std::int64_t>(event), sample);
    simulator.append_event(static_cast<std::int64_t>(event), alone[event]);
  }
  const Results results = track_everywhere(its_job(), sample.events);
  const scoring::Score score = score_its(sample, results);
  BOOST_TEST(*score.efficiency.value() > 0.99);
  BOOST_TEST(*score.right_charge.value() > 0.999);
  BOOST_TEST(std::abs(*score.pt_residual.mean()) < 0.02);  // the weak field resolves pT to about 10%
  std::vector<Index> chi2;
  for (const Sample& one : alone) {
    const Results own = track(its_job(), one.events);
    chi2.insert(chi2.end(), own["tracks"]["chi2"].words.begin(), own["tracks"]["chi2"].words.end());
  }
  BOOST_CHECK(results["tracks"]["chi2"].words == chi2);
}

BOOST_AUTO_TEST_CASE(the_fit_takes_each_hits_own_sensor_angle_and_errors) {
  simulation::Settings settings = collisions(100, 12);
  settings.error_spread = 5;
  settings.record_crossings = true;
  Sample sample = simulate(settings);
  // A normal may as well point inwards.
  for (std::size_t i = 0; i < sample.events.hit_count(); i += 3) sample.events.alpha[i] += math::kPi;
  const Results results = track_everywhere(its_job(), sample.events);
  BOOST_TEST(*score_its(sample, results).efficiency.value() > 0.99);
  for (const scoring::Moments& pull : compute_pulls(sample, results, scoring::find_profile("its")).inner) {
    BOOST_TEST_MESSAGE("pull " << *pull.mean() << " width " << *pull.width() << " of " << pull.count());
    BOOST_TEST(std::abs(*pull.mean()) < 0.1);
    BOOST_TEST(std::abs(*pull.width() - 1) < 0.1);
  }
  const Index first = results["track_hits"]["hit_index"].words[0];
  BOOST_TEST(std::abs(std::sin(results["tracks"]["inner_state"].at<float>(0) - sample.events.alpha[first])) < 1e-5);

  sample.events.sigma_u.clear(), sample.events.sigma_v.clear();
  BOOST_TEST(*compute_pulls(sample, track(its_job(), sample.events), scoring::find_profile("its")).inner[kY].width() >
             2);
}

BOOST_AUTO_TEST_CASE(noise_hits_with_huge_errors_cost_the_tracks_nothing) {
  simulation::Settings settings = collisions(10, 1);
  settings.error_spread = 1;
  Sample sample = simulate(settings);
  const std::size_t hits = track(its_job(), sample.events)["track_hits"].rows();
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
    if (sample.truth.hit_particle[i] == 0) sample.events.sigma_u[i] = 5;
  }
  BOOST_TEST(track(its_job(), sample.events)["track_hits"].rows() >= hits - hits / 50);
}

BOOST_AUTO_TEST_CASE(a_residual_field_gives_the_errors_of_none) {
  const auto slope_error = [](float field) {
    simulation::Settings settings = collisions(10, 1);
    settings.field = field;
    const Results results = track_everywhere(its_job(), simulate(settings).events);
    std::vector<float> variances(results["tracks"].rows());
    for (std::size_t row = 0; row < variances.size(); ++row) {
      variances[row] =
          results["tracks"]["inner_covariance"].at<float>(row, Covariance::position(kTanLambda, kTanLambda));
    }
    std::sort(variances.begin(), variances.end());
    return std::sqrt(variances.at(variances.size() / 2));
  };
  BOOST_TEST(slope_error(0.001F) == slope_error(0), boost::test_tools::tolerance(0.2F));
}

BOOST_AUTO_TEST_CASE(pt_stays_unbiased_in_a_field_that_sags_by_a_tenth) {
  Job job = its_job();
  // The field falls with r^2 to 90% at the last layer, and by as much again at the ends of it.
  job.detector.field_map.grid = {{9, 0, 1 / 50.0F}, {}, {17, -800, 1 / 100.0F}};
  for (int r = 0; r <= 400; r += 50) {
    for (int z = -800; z <= 800; z += 100)
      job.detector.field_map.shares.push_back({0, 0, 1 - 0.1F * (math::square(r / 400.0F) + math::square(z / 750.0F))});
  }
  const Sample sample = simulate(collisions(200, 10), 1, job.detector);
  const scoring::Score score = score_its(sample, track_everywhere(job, sample.events));
  const double uniform_bias = *score_its(sample, track(its_job(), sample.events)).pt_residual.mean();
  BOOST_TEST_MESSAGE(to_text(score) << "bias without the map " << uniform_bias);
  BOOST_TEST(*score.efficiency.value() > 0.99);
  BOOST_TEST(std::abs(*score.pt_residual.mean()) < 0.005);
  BOOST_TEST(uniform_bias > 0.02);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
