// Detectors and hits unlike TrackML's: discs among the collisions, dead areas, own errors, uneven fields, passive
// material, and tracks that come close.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "shared/finding/seeding/connections.hpp"
#include "tests/seeding/fixture.hpp"
#include "validation/training/link_training.hpp"

namespace twintrack::test {
namespace {

Layer barrel(float radius, float half_length = 600) {
  return {radius, radius - 1, radius + 1, half_length, 0.006F, 0.01F, 0.01F, 0, 0, {}};
}

Layer disc(float z, float min_radius, float max_radius) {
  return {(min_radius + max_radius) / 2, min_radius, max_radius, 0.5F, 0.006F, 0.01F, 0.01F, 0, 0, {}, Shape::kDisc, z};
}

Detector detector_of(float field, std::vector<Layer> layers, std::vector<DeadArea> dead = {}) {
  Detector detector{"test", field, 0, {}, std::move(layers), "pileup"};
  detector.dead_areas = std::move(dead);
  index_sensors(detector);
  return detector;
}

std::vector<Layer> barrels(int count) {
  std::vector<Layer> layers;
  layers.reserve(count);
  for (int i = 0; i < count; ++i) layers.push_back(barrel(35.0F + 45.0F * static_cast<float>(i)));
  return layers;
}

/// Pions of 1 to 1.6 GeV at all azimuths, with slopes and origins between the given limits.
std::vector<Shot> fan(double min_tau, double max_tau, double min_z = -50, double max_z = 50, int count = 100) {
  std::vector<Shot> shots;
  for (int i = 0; i < count; ++i) {
    const double tau = std::lerp(min_tau, max_tau, (i * 37 % count) / (count - 1.0));
    const double z = std::lerp(min_z, max_z, (i * 11 % count) / (count - 1.0));
    shots.push_back(pion((i % 2 == 0 ? 1 : -1) * (1 + 0.1 * (i % 7)), 6.283 * i / count, tau, {0, 0, z}));
  }
  return shots;
}

/// With scattering and errors, but every hit is a shot's.
Sample shoot(const Detector& detector, const std::vector<Shot>& shots, simulation::Settings settings = {}) {
  settings.effects.secondaries = settings.effects.inefficiency = settings.effects.noise = false;
  Sample sample;
  simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
  return sample;
}

Job job_in(const Detector& detector, const char* method, const Assignments& assignments = {}) {
  return {detector, seeding_job(method, assignments).settings};
}

/// The share of the particles that have a track of all their hits and no others, or a seed of three of them.
double found(const Detector& detector, const char* method, const Sample& sample, const Assignments& assignments = {}) {
  const std::vector<std::uint64_t>& owner = sample.truth.hit_particle;
  std::set<std::uint64_t> particles;
  for (const HitList& hits : hit_lists(track(job_in(detector, method, assignments), sample.events))) {
    const std::uint64_t particle = owner[hits[0]];
    const bool is_whole =
        std::string_view(method) == "triplets" || std::ranges::count(owner, particle) == std::ssize(hits);
    if (is_whole && std::ranges::all_of(hits, [&](Index hit) { return owner[hit] == particle; }))
      particles.insert(particle);
  }
  return static_cast<double>(particles.size()) / static_cast<double>(sample.truth.particles.size());
}

void check_both_find(const Detector& detector, const Sample& sample, double share = 0.97) {
  BOOST_TEST(found(detector, "gbts", sample) >= share);
  BOOST_TEST(found(detector, "triplets", sample) >= share);
}

void check_everywhere(const Detector& detector, const Sample& sample) {
  check_identical(track_everywhere(job_in(detector, "gbts"), sample.events),
                  track_everywhere(job_in(detector, "gbts", {"extract_on_host=true"}), sample.events));
  track_everywhere(job_in(detector, "triplets"), sample.events);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(conditions)

BOOST_AUTO_TEST_CASE(discs_among_the_collisions_are_crossed_either_way) {
  std::vector<Layer> layers;
  for (int i = -10; i <= 10; ++i) layers.push_back(disc(30.0F * static_cast<float>(i), 6, 50));
  std::vector<Shot> shots = fan(4, 20, -150, 20);
  for (const Shot& shot : fan(-20, -4, -20, 150)) shots.push_back(shot);
  for (const float field : {0.0F, 0.01F, 2.0F}) {
    BOOST_TEST_INFO_SCOPE(field << " T");
    const Detector detector = detector_of(field, layers);
    check_both_find(detector, shoot(detector, shots));
  }

  const Detector detector = detector_of(0, layers);
  const Sample sample = shoot(detector, shots);
  check_everywhere(detector, sample);
  // A track from one end of the region, at |z| = 230 mm, has 18 discs before it.
  BOOST_TEST(seeding::longest_chain(seeding::connected_layers(detector, {}), detector) == 17U);
  training::LinkTrainer trainer(detector, {});
  trainer.add(sample.events, sample.truth);
  BOOST_TEST(trainer.table().looping == 0U);
  BOOST_TEST(found(detector, "gbts", sample, {to_toml(trainer.table())}) >= 0.97);
}

BOOST_AUTO_TEST_CASE(discs_on_one_side_beside_a_short_barrel) {
  const Detector detector = detector_of(1, {barrel(20, 60), barrel(35, 60), disc(-90, 15, 200), disc(-130, 15, 200),
                                            disc(-190, 15, 200), disc(-280, 15, 200), disc(-400, 15, 200)});
  check_both_find(detector, shoot(detector, fan(-8, -2, -30, 30)));
}

BOOST_AUTO_TEST_CASE(far_and_thick_layers_without_a_field) {
  std::vector<Layer> layers{barrel(100), barrel(500), barrel(900), barrel(1300)};
  for (Layer& layer : layers) layer.x_over_x0 = 0.04F;
  const Detector detector = detector_of(0, layers);
  check_both_find(detector, shoot(detector, fan(-0.3, 0.3)));
}

BOOST_AUTO_TEST_CASE(dead_barrels_cost_no_track) {
  struct Case {
    int barrels;
    std::vector<DeadArea> dead;
  };
  for (const Case& c :
       {Case{4, {{0}}}, Case{4, {{1, 3, 1}}}, Case{4, {{2, 0, math::kPi, 0, 600}}}, Case{4, {{3, -1, 2}}},
        Case{5, {{1, 0, 2}, {2, 1, 2}}}, Case{5, {{0}, {4}}}, Case{7, {{2}, {3}, {4}}}}) {
    BOOST_TEST_INFO_SCOPE(c.barrels << " barrels, dead from " << c.dead[0].layer);
    const Detector detector = detector_of(2, barrels(c.barrels), c.dead);
    const Sample sample = shoot(detector, fan(-1, 1));
    check_both_find(detector, sample);
    BOOST_TEST(found(detector, "triplets", sample, {"confirm.trusted_score=0"}) >= 0.97);
    BOOST_TEST(found(detector_of(2, barrels(c.barrels)), "gbts", sample) < 0.8);
  }
}

BOOST_AUTO_TEST_CASE(dead_discs_and_a_dead_barrel_before_them_cost_no_track) {
  std::vector<Layer> layers{barrel(30, 400), barrel(60, 400)};
  for (const float z : {450.0F, 520.0F, 600.0F, 700.0F, 820.0F}) layers.push_back(disc(z, 25, 260));
  const Detector detector = detector_of(2, layers, {{1, 0, 2}, {3, 1, 2}, {4, 1, 2, 0, 150}});
  const Sample sample = shoot(detector, fan(3.5, 9));
  check_both_find(detector, sample);
  check_everywhere(detector, sample);
  BOOST_TEST(found(detector_of(2, layers), "gbts", sample) < 0.8);
}

BOOST_AUTO_TEST_CASE(only_a_dead_area_excuses_a_missing_hit) {
  const Sample sample = shoot(detector_of(2, barrels(5), {{2}}), fan(-1, 1));
  const Detector half_dead = detector_of(2, barrels(5), {{2, 0, math::kHalfPi}});
  BOOST_TEST(std::abs(found(half_dead, "gbts", sample) - 0.5) < 0.03);
  BOOST_TEST(std::abs(found(half_dead, "triplets", sample) - 0.5) < 0.03);

  // A hole costs its penalty, and a dead area nothing.
  const Sample lone = shoot(half_dead, {pion(2, 0, 0)});
  const auto quality = [&](const Detector& detector, const char* penalty) {
    return track(job_in(detector, "gbts", {"max_barrel_holes=1", penalty}), lone.events)["tracks"]["quality"].at<float>(
        0);
  };
  const Detector alive = detector_of(2, barrels(5));
  BOOST_TEST(quality(half_dead, "paths.hole_penalty=3") == quality(half_dead, "paths.hole_penalty=0"));
  BOOST_TEST(std::abs(quality(alive, "paths.hole_penalty=0") - quality(alive, "paths.hole_penalty=3") - 3) < 1e-4);
}

BOOST_AUTO_TEST_CASE(gaps_between_staves_are_dead_areas) {
  std::vector<Layer> layers = barrels(5);
  layers[2] = {125, 124, 128, 600, 0.006F, 0.01F, 0.01F, 0, 0, {10, 40, 0.05F}};
  const Detector detector = detector_of(2, layers);
  check_both_find(detector, shoot(detector, fan(-1, 1)));
}

BOOST_AUTO_TEST_CASE(discs_that_each_cover_half_the_azimuth) {
  std::vector<Layer> layers;
  std::vector<DeadArea> dead;
  for (Index i = 0; i < 24; ++i) {
    layers.push_back(disc(15.0F * static_cast<float>(i) - 60, 6, 50));
    dead.push_back({i, i % 2 == 0 ? 0 : math::kPi, math::kHalfPi});
  }
  const Detector detector = detector_of(0, layers, dead);
  check_both_find(detector, shoot(detector, fan(4, 12, -100, 0)));
}

BOOST_AUTO_TEST_CASE(dead_areas_excuse_no_path_that_misses_the_live_inner_layers) {
  const Detector detector = detector_of(2, barrels(5), {{3}});
  const Sample late = shoot(detector_of(2, barrels(5), {{0}, {3}}), fan(-1, 1));
  BOOST_TEST(track(job_in(detector, "gbts"), late.events)["tracks"].rows() == 0U);
}

BOOST_AUTO_TEST_CASE(each_hit_has_its_own_errors) {
  simulation::Settings settings;
  settings.error_spread = 25;
  Sample sample = shoot(trackml(), fan(-12, 12, -50, 50, 200), settings);
  check_both_find(trackml(), sample, 0.93);
  check_everywhere(trackml(), sample);

  // A vague hit elsewhere on a layer widens the search, and changes no edge of the others.
  const Job job = seeding_job("triplets");
  const std::set<HitList> before = hit_rows(stage_table(job, sample.events, "doublets"));
  const auto vague = static_cast<Index>(std::ranges::find(sample.events.layer, 1) - sample.events.layer.begin());
  sample.events.sigma_u[vague] = sample.events.sigma_v[vague] = 20;
  const auto without_it = [&](std::set<HitList> edges) {
    std::erase_if(edges, [&](const HitList& hits) { return hits[0] == vague || hits[1] == vague; });
    return edges;
  };
  const std::set<HitList> after = hit_rows(stage_table(job, sample.events, "doublets"));
  BOOST_TEST(after.size() > before.size());
  BOOST_CHECK(without_it(after) == without_it(before));

  sample.events.sigma_u.clear();
  sample.events.sigma_v.clear();
  BOOST_TEST(found(trackml(), "gbts", sample) < 0.3);
}

BOOST_AUTO_TEST_CASE(long_strips_at_a_stereo_angle) {
  std::vector<Layer> layers = barrels(5);
  for (const int i : {3, 4}) {
    layers[i].sigma_v = 15;
    layers[i].stereo = i == 3 ? 0.05F : -0.05F;
  }
  const Detector detector = detector_of(2, layers);
  BOOST_TEST(found(detector, "gbts", shoot(detector, fan(-1, 1, 100, 200))) >= 0.95);
}

BOOST_AUTO_TEST_CASE(the_search_follows_the_field) {
  std::vector<Layer> layers = barrels(3);
  for (const float z : {650.0F, 800.0F, 1000.0F, 1250.0F}) layers.push_back(disc(z, 30, 500));
  for (Layer& layer : layers) layer.x_over_x0 = 0.001F;
  const Detector uniform = detector_of(2, layers);
  const auto along_z = [](float first, float last) {
    const Vector3f near{0, 0, first}, far{0, 0, last};
    return FieldMap{{{2, 0, 1e-3F}, {}, {2, 0, 1 / 1300.0F}}, {near, far, near, far}};
  };
  const FieldMap tilted{{{2, 0, 1}, {2, 0, 1}, {2, 0, 1}}, std::vector(8, Vector3f{0.1F, 0, 1})};
  for (const FieldMap& map : {along_z(1, 0.2F), along_z(1.6F, 1.6F), tilted}) {
    BOOST_TEST_INFO_SCOPE("from " << map.shares.front().z << " to " << map.shares.back().z);
    Detector detector = uniform;
    detector.field_map = map;
    const Sample sample = shoot(detector, fan(2.8, 4.5));
    check_both_find(detector, sample);
    BOOST_TEST(found(uniform, "gbts", sample) < 0.7);
  }
}

BOOST_AUTO_TEST_CASE(passive_material_widens_the_kinks) {
  std::vector<Layer> layers = barrels(4);
  for (Layer& layer : layers) layer.x_over_x0 = 0.0005F;
  const Detector bare = detector_of(2, layers);
  Detector detector = bare;
  detector.passive = {{Shape::kBarrel, 110, -600, 600, 0.15F}};
  const Sample sample = shoot(detector, fan(-1, 1));
  check_both_find(detector, sample);
  BOOST_TEST(found(bare, "gbts", sample) < 0.5);
}

BOOST_AUTO_TEST_CASE(slow_heavy_particles_scatter_more) {
  std::vector<Shot> shots = fan(-0.3, 0.3);
  for (Shot& shot : shots) shot = {shot.vertex, 0.25 * shot.momentum, 2212};
  simulation::Settings settings;
  settings.effects.energy_loss = false;
  const Detector detector = detector_of(1, barrels(4));
  const Sample sample = shoot(detector, shots, settings);
  BOOST_TEST(found(detector, "gbts", sample, {"min_pt=0.2", "mass=0.938"}) >= 0.97);
  BOOST_TEST(found(detector, "gbts", sample, {"min_pt=0.2"}) < 0.8);
}

BOOST_AUTO_TEST_CASE(lone_pairs_back_to_back_keep_their_hits) {
  for (int i = 0; i < 12; ++i) {
    const double tau = i % 2 == 0 ? 0.01 * i : 0;
    const Sample sample = shoot(trackml(), {pion(20, 0.53 * i, tau), pion(-20, 0.53 * i + math::kPi, -tau)});
    BOOST_TEST(found(trackml(), "gbts", sample) == 1);
  }
}

BOOST_AUTO_TEST_CASE(close_neighbours_keep_their_hits) {
  // Each pair runs 0.08 mm apart, which is within the window for overlaps.
  std::vector<Shot> shots;
  for (Shot shot : fan(-1.5, 1.5)) {
    shot.momentum = 100.0 * shot.momentum;
    shots.push_back(shot);
    shot.vertex.z += 0.08;
    shots.push_back(shot);
  }
  simulation::Settings settings;
  settings.effects = simulation::Effects::none();
  Sample sample = shoot(trackml(), shots, settings);
  BOOST_TEST(found(trackml(), "gbts", sample) == 1);

  // A track that lacks its second hit in a layer does not take its neighbour's.
  std::set<std::pair<std::uint64_t, Index>> seen;
  std::size_t moved = 0;
  for (std::size_t hit = 0; hit < sample.events.hit_count(); ++hit) {
    std::uint64_t& particle = sample.truth.hit_particle[hit];
    if (particle % 2 == 0 || seen.emplace(particle, sample.events.layer[hit]).second) continue;
    sample.events.z[hit] += 7;
    particle = 0;
    ++moved;
  }
  BOOST_TEST(moved > 50U);
  BOOST_TEST(found(trackml(), "gbts", sample) == 1);
}

BOOST_AUTO_TEST_CASE(overlaps_and_dropped_edges_cost_a_jet_next_to_no_tracks) {
  constexpr double kWidth = 0.003;  // of a jet of five pions of 20 GeV [rad]
  for (const double tau : {0.5, 4.0, 10.0}) {
    BOOST_TEST_INFO_SCOPE("tau " << tau);
    std::mt19937 random(3);
    const auto uniform = [&] { return static_cast<double>(random() % 2001) / 1000 - 1; };
    std::vector<Shot> shots;
    for (int jet = 0; jet < 40; ++jet) {
      for (int i = 0; i < 5; ++i) {
        const double phi = 0.157 * jet + kWidth * uniform(), slope = tau + kWidth * uniform() * std::hypot(1, tau);
        shots.push_back(pion(jet % 2 == 0 ? 20 : -20, phi, slope));
      }
    }
    const Sample sample = shoot(trackml(), shots);
    const auto efficiency = [&](const Assignments& assignments) {
      return *score_pixel(sample, track(seeding_job("gbts", assignments), sample.events)).efficiency.value();
    };
    BOOST_TEST(efficiency({}) >= 0.85);
    BOOST_TEST(efficiency({}) >= efficiency({"max_overlap_chi2=0", "duplicate_window=0"}) - 0.04);
  }
}

BOOST_AUTO_TEST_CASE(no_hit_is_on_two_tracks) {
  const Job job = seeding_job("gbts", {"min_pt=0.3"}, "trackml-barrel");
  const Results results = track(job, simulate(light_pileup(0.15), 1, job.detector).events);
  const std::vector<Index>& hits = results["track_hits"]["hit_index"].words;
  BOOST_TEST(hits.size() > 2000U);
  BOOST_TEST(std::set(hits.begin(), hits.end()).size() == hits.size());
}

BOOST_AUTO_TEST_CASE(the_order_of_the_hits_changes_no_track) {
  const Events events = simulate(light_pileup(0.3), 1, trackml()).events;
  std::vector<Index> order(events.hit_count());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(5));
  Events shuffled = events;
  const auto shuffle = [&](const char*, auto& to, const auto& from) {
    for (std::size_t i = 0; i < from.size(); ++i) to[i] = from[order[i]];
  };
  for_each_column(shuffle, shuffled, events);
  for (const Job& job : {seeding_job("gbts", {"min_pt=0.4"}), seeding_job("triplets", {"duplicate_window=3"})}) {
    const Results expected = track(job, events), actual = track(job, shuffled);
    std::vector<HitList> lists = hit_lists(actual);
    for (HitList& hits : lists) std::ranges::transform(hits, hits.begin(), [&](Index hit) { return order[hit]; });
    BOOST_TEST(lists.size() > 1000U);
    BOOST_CHECK(lists == hit_lists(expected));
    BOOST_CHECK(actual["tracks"].columns == expected["tracks"].columns);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
