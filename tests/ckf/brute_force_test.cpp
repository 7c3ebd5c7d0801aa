// The search on a layer against a test of every hit by the fit's own update.
#include <boost/test/unit_test.hpp>

#include "shared/finding/ckf/hit_search.hpp"
#include "tests/ckf/fixture.hpp"
#include "tests/track/fixture.hpp"

namespace twintrack::test {
namespace {

/// At a particle's true crossing, with errors of about this size [mm].
TrackState state_at(const simulation::Crossing& crossing, float charge, float size, simulation::Random& random) {
  const auto pt = static_cast<float>(transverse(crossing.arriving));
  const Vector2 axis{static_cast<float>(crossing.arriving.x / pt), static_cast<float>(crossing.arriving.y / pt)};
  const Vector2 place{static_cast<float>(crossing.position.x), static_cast<float>(crossing.position.y)};
  const auto slope = static_cast<float>(crossing.arriving.z / pt);
  const auto variance = [&](float scale) {
    return math::square(scale * size * static_cast<float>(random.uniform(0.3, 1)));
  };
  return {{axis.x, axis.y},
          axis.dot(place),
          axis.cross(place),
          static_cast<float>(crossing.position.z),
          0,
          slope,
          charge / pt,
          Covariance::diagonal(variance(1), variance(math::hypot(1, slope)), variance(0.005F), variance(0.005F),
                               variance(0.01F))};
}

/// kAnyChi2 if the track does not get to the sensor.
float exact_chi2(TrackState state, const ckf::SensorHit& hit, float field) {
  for (int step = 0; step < 3; ++step) {
    const Vector3f normal = hit.plane.normal();
    const float path = normal.dot(hit.plane.centre - state.position()) / normal.dot(state.tangent());
    if (!propagate(state, state.x + path * cos_from_sin(state.sin_phi), field)) return kAnyChi2;
  }
  // The sensor's plane has no edges, and a track that curls towards it ends with errors of any size.
  if (std::abs(state.sin_phi) > 0.2F) return kAnyChi2;
  const SensorFrame frame(state, hit.plane);
  return Innovation(state, {0, 0, hit.errors.u, hit.errors.v}).chi2();
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_window_holds_every_hit_that_suits_the_track) {
  constexpr float kMaxChi2 = 30;
  const Bench bench(ckf_job().detector);
  const Detector& detector = bench.detector();
  simulation::Settings settings = light_pileup(0.5);
  settings.record_crossings = true;
  const Sample sample = simulate(settings, 1, detector);
  const Events& events = sample.events;
  std::vector<std::vector<ckf::SensorHit>> hits(detector.layers.size());
  for (std::size_t i = 0; i < events.hit_count(); ++i) {
    const SiliconHit hit{
        {events.x[i], events.y[i], events.z[i]}, events.layer[i], OwnSensor::of(detector.layers[events.layer[i]])};
    hits[hit.layer].push_back({hit.sensor(bench.model, hit.plane().normal), hit.own.errors, hit.layer});
  }

  simulation::Random random(1);
  std::size_t suited = 0, missed = 0, tracks = 0;
  float worst = 0;
  for (std::size_t i = 0; i < events.hit_count(); i += 60) {
    const simulation::Crossing& truth = sample.crossings[i];
    // The search does not follow a track that is about to turn back.
    if (transverse(truth.arriving) < 0.15 || truth.arriving.x * truth.position.x + truth.arriving.y * truth.position.y <
                                                 0.5 * transverse(truth.arriving) * transverse(truth.position))
      continue;
    ++tracks;
    const auto radius = static_cast<float>(transverse(truth.position));
    const TrackState state =
        state_at(truth, static_cast<float>(random.sign()), radius * (i % 120 == 0 ? 0.01F : 0.001F), random);
    const float curvature = curvature_of(state.q_over_pt, detector.field);
    const seeding::LayerModel layer = seeding::model_of_layer(detector, events.layer[i], {}, {-200, 200}, 0.14F);
    const GridWindow window = ckf::Crossing(state, curvature, layer, layer.errors, {0, 0}).window(std::sqrt(kMaxChi2));
    const ckf::LocalTrack track(state, curvature);
    for (const ckf::SensorHit& hit : hits[events.layer[i]]) {
      const Vector2 place = hit.plane.centre.transverse();
      if (place.dot(state.position().transverse()) < 0.7F * radius * place.length()) continue;
      const float chi2 = exact_chi2(state, hit, detector.field);
      if (!(chi2 < kMaxChi2)) continue;
      ++suited;
      missed +=
          window.holds({std::atan2(place.y, place.x), layer.is_disc ? place.length() : hit.plane.centre.z}) ? 0 : 1;
      worst = std::max(worst, std::abs(track.match(0, hit).chi2 - chi2) / (1 + chi2));
    }
  }
  BOOST_TEST_MESSAGE(tracks << " tracks, " << suited << " hits, chi2 differs by " << worst);
  BOOST_TEST(tracks > 300U);
  BOOST_TEST(suited > 3 * tracks / 2);
  BOOST_TEST(missed == 0U);
  BOOST_TEST(worst < 0.15F);
}

}  // namespace twintrack::test
