// The pass that follows tracks without a vertex, and the choice among close hits.
#include "shared/event/track_row.hpp"
#include "shared/fitting/helix.hpp"
#include "tests/its/samples.hpp"

namespace twintrack::test {
namespace {

constexpr std::size_t kPrimaries = 40;

Detector with_ideal_cylinders() {
  Detector detector = its_job().detector;
  for (Layer& layer : detector.layers) layer.staves = {};
  index_sensors(detector);
  return detector;
}

/// Each of 60 pions goes on from a radius with another direction and a share of its momentum, as the same particle or
/// as its daughter.
Sample kinked(double radius, double angle, double share, bool is_daughter) {
  constexpr std::size_t kKinked = 60;
  const Detector detector = with_ideal_cylinders();
  Dice dice;
  const std::vector<Shot> shots = spray(dice, kPrimaries + kKinked);
  simulation::Settings exact = clean();
  exact.effects.scattering = false;
  Sample sample = fire(shots, exact, detector);
  const auto is_beyond = [&](std::uint16_t layer) { return detector.layers[layer].radius > radius + 1; };
  drop_hits(sample, [&](std::size_t i) {
    return sample.truth.hit_particle[i] > kPrimaries && is_beyond(sample.events.layer[i]);
  });

  std::vector<Shot> onwards;
  onwards.reserve(kKinked);
  for (const Shot& shot : std::span(shots).subspan(kPrimaries)) {
    const double pt = std::hypot(shot.momentum.x, shot.momentum.y), sign = shot.pdg > 0 ? 1 : -1;
    const double curvature = curvature_of(static_cast<float>(sign / pt), detector.field);
    const double phi = std::atan2(shot.momentum.y, shot.momentum.x), half_turn = std::asin(radius * curvature / 2);
    const double dip = std::atan(shot.momentum.z / pt), way = dice.between(0, 6.283);
    const double new_dip = dip + angle * std::sin(way);
    onwards.push_back(pion(sign * share * pt / std::cos(dip) * std::cos(new_dip),
                           phi + 2 * half_turn + angle * std::cos(way) / std::cos(dip), std::tan(new_dip),
                           {radius * std::cos(phi + half_turn), radius * std::sin(phi + half_turn),
                            2 * half_turn / curvature * std::tan(dip)}));
  }
  const Sample rest = fire(onwards, clean(), detector);
  for (std::size_t i = 0; i < rest.events.hit_count(); ++i) {
    if (!is_beyond(rest.events.layer[i])) continue;
    add_hit(sample, {rest.events.x[i], rest.events.y[i], rest.events.z[i]}, rest.events.layer[i],
            rest.truth.hit_particle[i] + kPrimaries + (is_daughter ? kKinked : 0));
  }
  return sample;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(follow)

BOOST_AUTO_TEST_CASE(displaced_tracks_are_found_and_have_no_vertex) {
  // They start so far out and miss the collision by so much [mm].
  for (const auto& [radius, impact] : {std::pair{3.0, 1.0}, {15.0, 5.0}, {28.0, 10.0}, {120.0, 40.0}}) {
    BOOST_TEST_INFO_SCOPE("from a radius of " << radius);
    Dice dice;
    std::vector<Shot> shots = spray(dice, 2 * kPrimaries);
    for (Shot& shot : std::span(shots).subspan(kPrimaries)) {
      const double phi = std::atan2(shot.momentum.y, shot.momentum.x) + dice.sign() * std::asin(impact / radius);
      shot.vertex = {radius * std::cos(phi), radius * std::sin(phi), dice.between(-0.4, 0.4) * radius};
    }
    const Sample sample = fire(shots);
    const Results results = track_everywhere(its_job(), sample.events);
    const Yield yield = yield_of(sample, results, kPrimaries);
    BOOST_TEST(yield.found > 0.94);
    BOOST_TEST(yield.whole > 0.85);
    BOOST_TEST(yield.fakes == 0U);
    // The automaton reaches about a millimetre from a vertex.
    if (impact > 1) BOOST_TEST(yield_of(sample, track(automaton_job(), sample.events), kPrimaries).found < 0.1);
    BOOST_TEST_REQUIRE(results["vertices"].rows() == 1U);
    BOOST_TEST(results["vertices"]["contributors"].words[0] <= kPrimaries);
    BOOST_TEST(results["vertices"]["contributors"].words[0] >= kPrimaries - 2);
  }
}

BOOST_AUTO_TEST_CASE(pions_of_60_to_80_mev_are_found) {
  Dice dice;
  std::vector<Shot> shots = spray(dice, 5 * kPrimaries);
  for (std::size_t i = 0; i < shots.size(); ++i) {
    const double sign = dice.sign(), pt = dice.between(0.06, 0.08), phi = dice.between(0, 6.283);
    if (i >= kPrimaries) shots[i] = pion(sign * pt, phi, dice.between(-0.9, 0.9));
    shots[i].frame = i % 20;
  }
  const Sample sample = fire(shots, clean(20));
  BOOST_TEST(yield_of(sample, track_everywhere(its_job(), sample.events), kPrimaries).found > 0.7);
  BOOST_TEST(yield_of(sample, track(automaton_job(), sample.events), kPrimaries).found < 0.1);
}

BOOST_AUTO_TEST_CASE(one_hard_scatter_is_bridged_and_fitted) {
  const Job job{with_ideal_cylinders(), its_job().settings};
  for (std::size_t layer = 0; layer < 5; ++layer) {
    BOOST_TEST_INFO_SCOPE("on layer " << layer);
    const Sample sample = kinked(job.detector.layers[layer].radius, 0.05, 1, false);
    const Results results = track_everywhere(job, sample.events);
    const Yield yield = yield_of(sample, results, kPrimaries);
    BOOST_TEST(yield.found > 0.97);
    BOOST_TEST(yield.whole > 0.8);
    if (layer > 0)
      BOOST_TEST(yield_of(sample, track({job.detector, automaton_job().settings}, sample.events), kPrimaries).whole <
                 0.25);
    // The fit takes the kink as one, and so drops no hit.
    BOOST_TEST(std::ranges::count(results["tracks"]["flags"].words, Index{kHasOutliers}) < 3);
  }
}

BOOST_AUTO_TEST_CASE(a_pion_is_seldom_joined_to_its_muon) {
  const Job job{with_ideal_cylinders(), its_job().settings};
  for (const double radius : {110, 290}) {
    const Sample sample = kinked(radius, 0.04, 0.8, true);
    const Yield yield = yield_of(sample, track(job, sample.events), kPrimaries);
    BOOST_TEST(yield.found > 0.85);
    BOOST_TEST(yield.fakes <= 8U);
  }
}

BOOST_AUTO_TEST_CASE(no_track_takes_a_delta_ray_for_its_own_hit) {
  Dice dice;
  std::vector<Shot> shots = spray(dice, 200);
  for (Shot& shot : shots) shot.momentum = 0.4 / std::hypot(shot.momentum.x, shot.momentum.y) * shot.momentum;
  const Job job{with_ideal_cylinders(), its_job().settings};
  Sample sample = fire(shots, clean(), job.detector);
  const Events hits = sample.events;
  for (std::size_t i = 0; i < hits.hit_count(); ++i) {
    if (hits.layer[i] == 3 + sample.truth.hit_particle[i] % 4)
      add_hit(sample, {hits.x[i], hits.y[i], hits.z[i] + dice.sign() * dice.between(0.15, 0.6)}, hits.layer[i]);
  }
  BOOST_TEST(yield_of(sample, track_everywhere(job, sample.events)).found > 0.98);
  BOOST_TEST(yield_of(sample, track({job.detector, its_job({"ambiguity_sigmas=0"}).settings}, sample.events)).found <
             0.9);
}

BOOST_AUTO_TEST_CASE(a_dense_jet_is_tracked_and_says_where_its_search_was_capped) {
  for (const auto& [count, width] : {std::pair<std::size_t, double>{30, 0.004}, {200, 0.03}}) {
    BOOST_TEST_INFO_SCOPE(count << " tracks");
    Dice dice;
    std::vector<Shot> shots = spray(dice, kPrimaries + count);
    for (Shot& shot : std::span(shots).subspan(kPrimaries)) {
      const double sign = dice.sign(), pt = dice.between(2, 30), phi = 1 + width * dice.between(-1, 1);
      shot = pion(sign * pt, phi, 0.3 + width * dice.between(-1, 1));
    }
    const Sample sample = fire(shots);
    const Results results = count < 200 ? track_everywhere(its_job(), sample.events) : track(its_job(), sample.events);
    scoring::Scorer scorer({"jet", 0.7, 4, 7, 0.2, 0.9});
    scorer.add(sample.events, sample.truth, results);
    BOOST_TEST_MESSAGE(to_text(scorer.score()));
    BOOST_TEST(*scorer.score().efficiency.value() > 0.9);
    BOOST_TEST(results["tracks"].rows() <= shots.size() + 2);
    const Results capped = count < 200 ? track(its_job({"passes.3.max_branches=4"}), sample.events) : results;
    BOOST_TEST(
        std::ranges::any_of(capped["tracks"]["flags"].words, [](Index flags) { return (flags & kSearchCapped) != 0; }));
  }
}

BOOST_AUTO_TEST_CASE(a_dense_frame_keeps_its_jet_and_short_tracks_and_says_that_it_was_not_followed) {
  constexpr std::size_t kJet = 40, kShort = 40, kDisplaced = 40, kOthers = 2200;
  Dice dice;
  std::vector<Shot> shots = spray(dice, kJet + kShort + kDisplaced + kOthers);
  for (Shot& shot : std::span(shots).first(kJet)) {
    const double sign = dice.sign(), pt = dice.between(5, 30), phi = dice.between(1, 1.015);
    shot = pion(sign * pt, phi, dice.between(0.3, 0.315));
  }
  for (Shot& shot : std::span(shots).subspan(kJet + kShort, kDisplaced)) {
    const double aside = 3 / std::hypot(shot.momentum.x, shot.momentum.y);
    shot.vertex = {aside * shot.momentum.y, -aside * shot.momentum.x, dice.between(2, 8)};
  }
  Sample sample = fire(shots);
  drop_hits(sample, [&](std::size_t i) {
    return sample.truth.hit_particle[i] - kJet - 1 < kShort && sample.events.layer[i] > 3;
  });

  const Results results = track(its_job(), sample.events);
  BOOST_TEST(results["omissions"]["is_unfollowed"].words == std::vector<Index>{1});
  BOOST_TEST(yield_of(sample, results, 0, kJet).found > 0.8);
  BOOST_TEST(yield_of(sample, results, kJet, kShort).found > 0.8);
  BOOST_TEST(yield_of(sample, results, kJet + kShort, kDisplaced).found < 0.1);
  const Results followed = track(its_job({"passes.3.max_contributors=10000"}), sample.events);
  BOOST_TEST(followed["omissions"]["is_unfollowed"].words == std::vector<Index>{0});
  BOOST_TEST(yield_of(sample, followed, kJet + kShort, kDisplaced).found > 0.9);
}

BOOST_AUTO_TEST_CASE(a_frame_is_as_dense_wherever_its_collisions_are_and_however_many) {
  for (const auto& [count, is_dense] : {std::pair<std::size_t, Index>{1500, 0}, {3500, 1}}) {
    for (const std::vector<double>& zs : {std::vector{0.0}, {170.0}, {-170.0}, {-40.0, 0.0, 40.0}}) {
      Dice dice;
      std::vector<Shot> shots;
      for (std::size_t i = 0; i < count; ++i) {
        const double phi = dice.between(0, 6.283), eta = dice.between(-3, 3);
        shots.push_back(pion(1, phi, std::sinh(eta), {0, 0, zs[i % zs.size()]}));
      }
      Sample sample = fire(shots);
      add_hit(sample, {its_job().detector.layers[6].radius, 0, 0}, 6);  // a free hit, from which a search could start
      const Results results = track(its_job(), sample.events);
      BOOST_TEST(results["omissions"]["is_unfollowed"].words == std::vector<Index>{is_dense}, count << " at " << zs[0]);
    }
  }
}

BOOST_AUTO_TEST_CASE(noise_alone_gives_no_track) {
  Dice dice;
  Sample sample = fire({pion(1, 0, 0)});
  const Detector detector = its_job().detector;
  for (std::uint16_t i = 0; i < 7000; ++i) {
    const Layer& layer = detector.layers[i % 7];
    const double phi = dice.between(0, 6.283), z = dice.between(-1, 1) * layer.half_length;
    add_hit(sample, {layer.radius * std::cos(phi), layer.radius * std::sin(phi), z}, i % 7);
  }
  BOOST_TEST(yield_of(sample, track(its_job(), sample.events)).fakes <= 1U);
  BOOST_TEST(yield_of(sample, track(its_job({"min_odds=-10"}), sample.events)).fakes > 5U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
