// What the fit does with wrong hits, coarse hits and hits that make no track.
#include <boost/test/unit_test.hpp>

#include "tests/track/fixture.hpp"
#include "validation/scoring/statistics.hpp"

namespace twintrack::test {
namespace {

Detector six_barrels(double sigma_v = 0.02) {
  std::string text = description_head(2);
  for (const double radius : {35, 70, 115, 170, 260, 360}) text += barrel(radius, sigma_v);
  return detector_of(text);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(fit)

BOOST_AUTO_TEST_CASE(a_wrong_hit_is_left_out_and_flagged) {
  Bench bench(six_barrels());
  for (std::size_t wrong = 0; wrong < 6; ++wrong) {
    BOOST_TEST_INFO_SCOPE("hit " << wrong);
    std::vector<SiliconHit> hits = bench.shoot(3, -1, 1).hits;
    hits[wrong].position.z += 3;
    const TrackRow row = bench.fit(hits, 1);
    hits.erase(hits.begin() + static_cast<std::ptrdiff_t>(wrong));
    const TrackRow without = bench.fit(hits, 1);
    BOOST_TEST(row.head.flags == Index{kHasOutliers});
    BOOST_TEST(row.head.hit_count == 6U);
    BOOST_TEST(row.head.ndf == 5);
    BOOST_TEST(without.head.flags == 0U);
    for (unsigned i = 0; i < kParameterCount; ++i) {
      const float sigma = std::sqrt(Covariance{without.perigee.covariance}(i, i));
      BOOST_TEST(std::abs(row.perigee.parameters[i] - without.perigee.parameters[i]) < 0.2F * sigma);
    }
  }
}

BOOST_AUTO_TEST_CASE(chi2_follows_its_law_however_coarse_z_is) {
  for (const double sigma_v : {0.02, 1.0, 10.0, 30.0}) {
    BOOST_TEST_INFO_SCOPE("sigma_v " << sigma_v);
    Bench bench(six_barrels(sigma_v));
    scoring::Moments chi2;
    for (int i = 0; i < 600; ++i) {
      const TrackRow row = bench.fit(bench.shoot(2, -1, 1).hits, 1);
      BOOST_REQUIRE((row.head.flags & kFitFailed) == 0U);
      chi2.add(row.head.chi2 / static_cast<float>(row.head.ndf));
    }
    BOOST_TEST(*chi2.mean() == 1.0, boost::test_tools::tolerance(0.08));
  }
}

BOOST_AUTO_TEST_CASE(hits_that_make_no_track_give_a_flag_and_finite_numbers) {
  Bench bench(six_barrels());
  std::vector<SiliconHit> hits = bench.shoot(2, -1, 1).hits;
  hits[2].position = hits[2].position * -1;
  hits[4].position = hits[4].position * -1;
  const TrackRow row = bench.fit(hits, 1);
  BOOST_TEST(row.head.flags == (kFitFailed | kNoPerigee));
  BOOST_TEST(row.head.chi2 == 0);
  BOOST_TEST(row.head.ndf == 0);
  for (const StoredState& end : {row.inner, row.outer}) {
    for (const float value : end.state) BOOST_TEST(std::isfinite(value));
    for (const float value : end.covariance) BOOST_TEST(std::isfinite(value));
  }
}

BOOST_AUTO_TEST_CASE(a_broken_covariance_is_refused) {
  TrackState state{{1, 0}, 20, 0, 0, 0, 0, 1, {}};
  const Measurement hit{1, 1, 1e-4F, 1e-4F};
  for (const float variance : {-1.0F, NAN}) {
    state.covariance(kY, kY) = state.covariance(kZ, kZ) = variance;
    BOOST_TEST(!update(state, hit, Innovation(state, hit)));
    BOOST_TEST(state.y == 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
