// Noise, close collisions, coarse or missing layers and a wrong beam must not cost tracks unnoticed.
#include "tests/its/samples.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(robustness)

BOOST_AUTO_TEST_CASE(noisy_chips_cost_no_track_even_of_those_that_cross_them) {
  const Job job = its_job();
  // The last case has too few hits to be masked.
  const std::vector<std::pair<std::vector<std::uint16_t>, Index>> cases{
      {{0}, 10'000}, {{1}, 10'000}, {{3}, 10'000}, {{6}, 30'000}, {{1, 2}, 3000}, {{5, 6}, 3000}, {{1}, 450}};
  for (const auto& [layers, hits] : cases) {
    BOOST_TEST_INFO_SCOPE(hits << " hits from layer " << layers[0] << " on");
    Dice dice;
    std::vector<Shot> shots = spray(dice, 10);
    shots.push_back(pion(20, 0, 0.3));
    Sample sample = fire(shots);
    for (const std::uint16_t layer : layers) {
      const double radius = job.detector.layers[layer].radius;
      for (Index i = 0; i < hits; ++i) {
        const double phi = dice.between(-7, 7) / radius, z = 0.3 * radius + dice.between(-15, 15);
        add_hit(sample, {radius * std::cos(phi), radius * std::sin(phi), z}, layer);
      }
    }
    const Results results = layers.size() > 1 ? track_everywhere(job, sample.events) : track(job, sample.events);
    const Yield yield = yield_of(sample, results);
    BOOST_TEST(yield.found == 1);
    BOOST_TEST(yield.fakes == 0U);
    BOOST_TEST_REQUIRE(results["omissions"].rows() == 1U);
    const bool is_masked = hits > 500;
    BOOST_TEST((results["omissions"]["noisy_hits"].words[0] > 0.95 * hits * layers.size()) == is_masked);
    BOOST_TEST(results["omissions"]["noisy_layer"].words[0] == (is_masked ? layers[0] : kNone));
  }
}

BOOST_AUTO_TEST_CASE(particles_that_crowd_every_layer_are_no_noise) {
  Dice dice;
  std::vector<Shot> shots(600);
  for (Shot& shot : shots) {
    const double phi = dice.between(0, 0.3);
    shot = pion(5, phi, dice.between(0, 0.3));
  }
  const Sample sample = fire(shots);
  const Results results = track(its_job(), sample.events);
  BOOST_TEST(results["omissions"]["noisy_hits"].words == std::vector<Index>{0});
  BOOST_TEST(yield_of(sample, results).found > 0.9);
}

BOOST_AUTO_TEST_CASE(a_collision_beside_a_larger_one_keeps_its_tracks_and_its_vertex) {
  for (const auto& [size, apart] : {std::pair<std::size_t, double>{100, 0.4}, {100, 0.7}, {100, 1.0}, {2500, 0.9}}) {
    BOOST_TEST_INFO_SCOPE(apart << " mm from " << size << " tracks");
    Dice dice;
    std::vector<Shot> shots = spray(dice, size);
    for (const Shot& shot : spray(dice, 50, {0, 0, apart})) shots.push_back(shot);
    const Sample sample = fire(shots);
    const Results results = track(its_job(), sample.events);
    BOOST_TEST(yield_of(sample, results, size).found > 0.95);
    BOOST_TEST_REQUIRE(results["vertices"].rows() == 2U);
    BOOST_TEST(std::abs(results["vertices"]["z"].at<float>(1) - apart) < 0.04);
  }
}

BOOST_AUTO_TEST_CASE(the_vertexer_follows_the_errors_of_the_description_and_of_the_hits) {
  constexpr std::uint32_t kFrames = 50;
  Detector coarse = its_job().detector;
  for (Layer& layer : coarse.layers) layer.sigma_u = 0.03F, layer.sigma_v = 0.12F;
  Dice dice;
  std::vector<Shot> shots;
  for (std::uint32_t frame = 0; frame < kFrames; ++frame) {
    for (const Shot& shot : spray(dice, frame % 10 == 0 ? 60 : 2, {0, 0, dice.between(-50, 50)}, frame))
      shots.push_back(shot);
  }
  Sample sample = fire(shots, clean(kFrames), coarse);
  BOOST_TEST(yield_of(sample, track_everywhere({coarse, automaton_job().settings}, sample.events)).found > 0.97);
  BOOST_TEST(yield_of(sample, track(automaton_job(), sample.events)).found < 0.3);
  sample.events.sigma_u.assign(sample.events.hit_count(), 0.03F);
  sample.events.sigma_v.assign(sample.events.hit_count(), 0.12F);
  BOOST_TEST(yield_of(sample, track(automaton_job(), sample.events)).found > 0.97);
}

BOOST_AUTO_TEST_CASE(a_few_hits_with_huge_errors_widen_no_window) {
  Sample sample = simulate(collisions(500, 1));
  const auto tracklets = [&] {
    Job job = its_job();
    job.dump_stages = true;
    return track(job, sample.events)["stages/004_pass0_tracklets"].rows();
  };
  const std::size_t before = tracklets();
  sample.events.sigma_u.resize(sample.events.hit_count());
  for (std::size_t i = 0; i < sample.events.hit_count(); i += 200) sample.events.sigma_u[i] = 5;
  sample.events.sigma_v = sample.events.sigma_u;
  BOOST_TEST(tracklets() == before);
  BOOST_TEST(*score_its(sample, track_everywhere(its_job(), sample.events)).efficiency.value() > 0.99);
}

BOOST_AUTO_TEST_CASE(layers_with_gaps_need_no_hit) {
  Detector open = its_job().detector;
  for (std::size_t i = 3; i < 7; ++i) open.layers[i].staves.width /= 2;
  index_sensors(open);
  Dice dice;
  const Sample sample = fire(spray(dice, 400), clean(), open);
  const Yield yield = yield_of(sample, track_everywhere({open, its_job().settings}, sample.events));
  BOOST_TEST(yield.whole > 0.98);
  BOOST_TEST(yield_of(sample, track(its_job(), sample.events)).whole < 0.8);
}

BOOST_AUTO_TEST_CASE(vertices_and_tracks_are_found_with_any_inner_layer_off) {
  const Sample all = simulate(collisions(300, 2));
  for (std::uint16_t off = 0; off < 3; ++off) {
    for (const bool is_described : {false, true}) {
      BOOST_TEST_INFO_SCOPE("layer " << off << (is_described ? ", described" : ""));
      // A layer that is described as dead may still have noise.
      Sample sample = all;
      drop_hits(sample, [&](std::size_t i) {
        return all.events.layer[i] == off && !(is_described && all.truth.hit_particle[i] == 0);
      });
      Job job = automaton_job();
      if (is_described) job.detector.dead_areas = {{.layer = off}};
      const Results results = is_described ? track(job, sample.events) : track_everywhere(job, sample.events);
      scoring::Scorer scorer({"six", 1.0, 4, 6, 0.2, 0.9});
      scorer.add(sample.events, sample.truth, results);
      BOOST_TEST_MESSAGE(to_text(scorer.score()));
      BOOST_TEST(*scorer.score().efficiency.value() > 0.97);
      BOOST_TEST(*scorer.score().fake.value() < 0.02);
      BOOST_TEST(results["vertices"].rows() == 2U);
    }
  }
}

BOOST_AUTO_TEST_CASE(without_vertices_the_time_beyond_the_frames_of_layer_1_is_tracked) {
  Job job = its_job({"mode=no_vertex", "passes=[{max_missing=1,max_holes=1}]"});
  Dice dice;
  std::vector<Shot> shots = spray(dice, 40);
  for (std::size_t i = 0; i < shots.size(); ++i) shots[i].frame = i % 4;
  Sample sample = fire(shots, clean(4));
  // The four frames of layer 1 end with the first of the others.
  drop_hits(sample, [&](std::size_t i) { return sample.events.layer[i] == 1 && sample.events.frame[i] > 0; });
  job.detector.layers[1].readout.frame_length = job.detector.frame_length / 4;
  BOOST_TEST(yield_of(sample, track_everywhere(job, sample.events)).whole == 1);
}

BOOST_AUTO_TEST_CASE(a_wrong_beam_is_measured_and_costs_no_track) {
  for (const float shift : {0.0F, 0.6F, 5.0F}) {
    BOOST_TEST_INFO_SCOPE("off by " << shift);
    Dice dice;
    const Sample sample = fire(spray(dice, 30, {0.8 * shift, -0.6 * shift, 10}));
    const Results results = track_everywhere(its_job(), sample.events);
    BOOST_TEST(yield_of(sample, results).found == 1);
    BOOST_TEST(results["beam"]["is_wrong"].words == std::vector<Index>{shift > 0 ? 1U : 0U});
    BOOST_TEST(std::abs(results["beam"]["shift_x"].at<float>(0) - 0.8F * shift) < 0.04F);
    BOOST_TEST_REQUIRE(results["vertices"].rows() == 1U);
    BOOST_TEST(std::abs(results["vertices"]["y"].at<float>(0) + 0.6F * shift) < 0.04F);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
