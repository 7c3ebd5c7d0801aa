// The ckf method against simulated truth.
#include <fmt/format.h>

#include <boost/test/unit_test.hpp>

#include "tests/ckf/fixture.hpp"
#include "tests/support/golden.hpp"
#include "tests/support/variations.hpp"

namespace twintrack::test {
namespace {

std::string barrel_layer(double radius, double half_length, const std::string& sensors) {
  return fmt::format("[[layers]]\nradius = {}\nmin_radius = {}\nmax_radius = {}\nhalf_length = {}\n{}\n", radius,
                     radius - 1, radius + 1, half_length, sensors);
}

constexpr const char* kPixels = "x_over_x0 = 0.015\nsigma_u = 0.01\nsigma_v = 0.02";

}  // namespace

BOOST_AUTO_TEST_SUITE(physics)

BOOST_AUTO_TEST_CASE(whole_tracks_are_found_in_pile_up_in_a_real_field) {
  const Job job = ckf_job({}, "trackml-full");
  simulation::Settings settings;
  settings.dndeta = 1.5;
  const Sample sample = simulate(settings, 1, job.detector);
  const Results results = track(job, sample.events);
  const scoring::Score stiff = score_whole(sample, results, 1), all = score_whole(sample, results, 0.2);
  BOOST_TEST(stiff.efficiency.total > 150U);
  BOOST_TEST(*stiff.efficiency.value() >= 0.99);
  BOOST_TEST(*stiff.completeness.mean() >= 0.99);
  BOOST_TEST(*all.efficiency.value() >= 0.987);
  BOOST_TEST(*all.fake.value() <= 0.01);
  BOOST_TEST(*stiff.clone.mean() <= 0.002);
  BOOST_TEST(results["vertices"].rows() > 50U);
  for (const scoring::ParameterErrors& errors : all.perigee) BOOST_TEST(std::abs(*errors.pull_core_width() - 1) < 0.1);

  const std::vector<Index>& hits = results["track_hits"]["hit_index"].words;
  BOOST_TEST(std::set(hits.begin(), hits.end()).size() == hits.size());
  const std::vector<Index>& flags = results["tracks"]["flags"].words;
  BOOST_TEST(std::ranges::count_if(flags, [](Index own) { return (own & kFitFailed) != 0; }) < flags.size() / 500);
}

BOOST_AUTO_TEST_CASE(a_small_pixel_detector_in_a_strong_field_needs_only_its_description) {
  std::string text =
      "name = 'pixels'\nfield = 3.8\npreset = 'pileup'\nbeam_pipe = { radius = 22, x_over_x0 = 0.002 }\n";
  for (const double radius : {29, 68, 109, 160}) text += barrel_layer(radius, 270, kPixels);
  for (const double z : {-516, -396, -291, 291, 396, 516}) {
    text += fmt::format("[[layers]]\nshape = 'disc'\nz = {}\nmin_radius = 45\nmax_radius = 161\nhalf_length = 1\n{}\n",
                        z, kPixels);
  }
  const Job job = ckf_job_in(text);
  const Sample sample = simulate(light_pileup(0.3), 1, job.detector);
  const scoring::Score score = score_whole(sample, track(job, sample.events), 0.3, 4);
  BOOST_TEST(score.efficiency.total > 500U);
  BOOST_TEST(*score.efficiency.value() >= 0.97);
  BOOST_TEST(*score.fake.value() <= 0.02);
}

BOOST_AUTO_TEST_CASE(a_barrel_with_stereo_strips_needs_only_its_description) {
  std::string text = "name = 'stereo'\nfield = 2\npreset = 'pileup'\n";
  for (const double radius : {35, 70, 120}) text += barrel_layer(radius, 400, kPixels);
  for (const double radius : {300, 370, 440, 510}) {
    for (const int side : {0, 1}) {
      text += barrel_layer(
          radius + 3 * side, 750,
          fmt::format("x_over_x0 = 0.012\nsigma_u = 0.02\nsigma_v = 18\nsensor = 'strip'\ncoordinates = 1\n"
                      "stereo = {}",
                      side == 0 ? -0.02 : 0.02));
    }
  }
  const Job job = ckf_job_in(text);
  const Sample sample = simulate(light_pileup(0.2), 1, job.detector);
  const scoring::Score score = score_whole(sample, track(job, sample.events), 0.4);
  BOOST_TEST(score.efficiency.total > 150U);
  BOOST_TEST(*score.efficiency.value() >= 0.97);
  BOOST_TEST(*score.completeness.mean() >= 0.97);
  BOOST_TEST(*score.fake.value() <= 0.03);
}

BOOST_AUTO_TEST_CASE(golden_checksums_hold_on_every_backend) {
  Job job = ckf_job({}, "trackml-full");
  const Sample sample = simulate(light_pileup(0.04), 2, job.detector);
  track_everywhere(job, sample.events);
  job.dump_stages = true;
  check_golden("ckf", track(job, sample.events));
}

BOOST_AUTO_TEST_CASE(the_hits_ids_do_not_change_the_tracks) {
  const Job job = ckf_job();
  const Sample sample = simulate(light_pileup(0.05), 1, job.detector);
  const auto tracks = tracks_with_permuted_ids(job, sample.events, 0);
  BOOST_TEST(tracks.size() > 200U);
  BOOST_TEST((tracks == tracks_with_permuted_ids(job, sample.events, 1)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
