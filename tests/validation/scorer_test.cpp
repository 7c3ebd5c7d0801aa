// The scorer on small events whose figures can be counted by eye.
#include "validation/scoring/scorer.hpp"

#include <bit>

#include "shared/core/types.hpp"
#include "tests/validation/helpers.hpp"
#include "validation/scoring/perigee.hpp"
#include "validation/scoring/pulls.hpp"
#include "validation/simulation/helix.hpp"
#include "validation/simulation/random.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

using namespace scoring;
using boost::test_tools::tolerance;

/// Builds events, truth and results together.
struct Scene {
  simulation::Sample sample;
  Results results{{{"tracks",
                    {0},
                    {{"first_hit", ValueType::kUint32, 1, {}},
                     {"hit_count", ValueType::kUint32, 1, {}},
                     {"inner_state", ValueType::kFloat32, 7, {}},
                     {"inner_covariance", ValueType::kFloat32, 15, {}},
                     {"outer_state", ValueType::kFloat32, 7, {}},
                     {"outer_covariance", ValueType::kFloat32, 15, {}},
                     {"vertex", ValueType::kUint32, 1, {}}}},
                   {"track_hits", {0}, {{"hit_index", ValueType::kUint32, 1, {}}}},
                   {"vertices", {0}, {{"z", ValueType::kFloat32, 1, {}}, {"frame", ValueType::kUint32, 1, {}}}}}};

  Scene() { start_event(); }

  void start_event() {
    sample.events.info.emplace_back();
    sample.events.offsets.push_back(sample.events.offsets.back());
    sample.truth.particle_offsets.push_back(sample.truth.particles.size());
    for (Table& table : results.tables) table.offsets.push_back(table.offsets.back());
  }

  /// Returns the hits' indices within the event.
  std::vector<Index> add_hits(std::uint64_t particle, std::uint16_t layers, std::uint32_t frame = 0) {
    Events& events = sample.events;
    std::vector<Index> hits;
    for (std::uint16_t layer = 0; layer < layers; ++layer) {
      hits.push_back(events.offsets.back()++ - events.offsets[events.size() - 1]);
      events.layer.push_back(layer);
      events.x.push_back(0);
      events.z.push_back(0);
      events.y.push_back(20.0F + layer);
      events.frame.push_back(frame);
      sample.truth.hit_particle.push_back(particle);
    }
    return hits;
  }

  std::vector<Index> add_particle(Particle particle, std::uint16_t layers = 7, std::uint32_t frame = 0) {
    particle.id = 100 + sample.truth.particles.size();
    sample.truth.particles.push_back(particle);
    ++sample.truth.particle_offsets.back();
    return add_hits(particle.id, layers, frame);
  }

  /// Both ends have the same state, at alpha = pi/2 and x = 20, with variances of 0.25.
  void add_track(const std::vector<Index>& hits, float q_over_pt = 0, Index vertex = kNone) {
    std::vector<Column>& columns = results.tables[0].columns;
    Table& track_hits = results.tables[1];
    columns[0].words.push_back(track_hits.rows() - track_hits.offsets[sample.events.size() - 1]);
    columns[1].words.push_back(hits.size());
    columns[6].words.push_back(vertex);
    for (const int end : {2, 4}) {
      for (const float value : {1.5707964F, 20.0F, 0.0F, 0.0F, 0.0F, 0.0F, q_over_pt}) {
        columns[end].words.push_back(std::bit_cast<Index>(value));
      }
      columns[end + 1].words.resize(columns[end + 1].words.size() + 15, std::bit_cast<Index>(0.25F));
    }
    ++results.tables[0].offsets.back();
    track_hits.columns[0].words.insert(track_hits.columns[0].words.end(), hits.begin(), hits.end());
    track_hits.offsets.back() += hits.size();
  }

  void add_vertex(float z, Index frame) {
    results.tables[2].columns[0].words.push_back(std::bit_cast<Index>(z));
    results.tables[2].columns[1].words.push_back(frame);
    ++results.tables[2].offsets.back();
  }

  Score score(const char* name = "its", Rule rule = Rule::kAlice) const {
    Profile profile = find_profile(name);
    profile.rule = rule;
    Scorer scorer(profile);
    scorer.add(sample.events, sample.truth, results);
    return scorer.score();
  }
};

namespace {

Particle primary(double pt, double pz = 0, float vz = 0) {
  return {.vz = vz, .px = pt, .pz = pz, .charge = 1, .primary = true};
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(scorer, Scene)

BOOST_AUTO_TEST_CASE(counts_found_lost_cloned_and_fake_tracks) {
  add_track(add_particle(primary(2)), 0.4F);
  add_particle(primary(1));  // lost
  start_event();
  const std::vector<Index> split = add_particle(primary(0.3), 10);
  add_track({split.begin(), split.begin() + 6}, -3);
  add_track({split.begin() + 6, split.end()}, 3);
  std::vector<Index> impure = add_particle(primary(0.3));
  impure.back() = add_hits(0, 1)[0];
  add_track(impure);
  add_track({split.begin(), split.begin() + 3});  // too short
  add_track(add_hits(0, 5));                      // noise
  add_track(add_hits(55, 5));                     // of a particle that the truth does not list

  const Score result = score();
  BOOST_TEST(result.events == 2U);
  BOOST_TEST(result.hits_per_track.count() == 7U);
  BOOST_TEST(result.efficiency.total == 4U);
  BOOST_TEST(result.efficiency.passed == 2U);
  BOOST_TEST(*result.efficiency_above_1gev.value() == 0.5);
  BOOST_TEST(*result.fake.value() == 3.0 / 6);
  BOOST_TEST(*result.clone.mean() == 0.5);
  BOOST_TEST(*result.completeness.mean() == 0.8, tolerance(1e-12));
  BOOST_TEST(*result.right_charge.value() == 2.0 / 3);
  BOOST_TEST(*result.pt_residual.mean() == 0.25, tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(findable_particles_pass_every_cut) {
  add_particle(primary(0.2));
  add_particle(primary(1, -1.02));
  add_particle(primary(0.19));
  add_particle(primary(1, -1.03));
  add_particle(primary(0, 1));
  add_particle({.px = 1});
  add_particle(primary(1), 6);
  add_hits(sample.truth.particles.back().id, 1);  // a seventh hit, but no seventh layer
  BOOST_TEST(score().efficiency.total == 2U);
}

BOOST_AUTO_TEST_CASE(purity_is_inclusive_and_a_repeated_hit_counts_once) {
  std::vector<Index> hits = add_particle(primary(1), 20);
  hits[0] = hits[1] = hits[2];
  add_track(hits);
  hits[3] = hits[2];
  add_track(hits);
  const Score result = score("mpd");
  BOOST_TEST(*result.fake.value() == 0.5);
  BOOST_TEST(*result.completeness.mean() == 0.9);
}

BOOST_AUTO_TEST_CASE(a_double_majority_also_counts_the_particles_hits) {
  const auto add_part = [&](std::ptrdiff_t own, std::uint16_t foreign) {
    std::vector<Index> hits = add_particle(primary(1), 8);
    hits.resize(own);
    for (const Index hit : add_hits(0, foreign)) hits.push_back(hit);
    add_track(hits);
  };
  add_part(3, 0);
  add_part(4, 0);
  add_part(5, 5);
  add_part(5, 4);
  add_part(8, 0);
  BOOST_TEST(score("pixel").efficiency.passed == 3U);
  BOOST_TEST(score("pixel", Rule::kActs).efficiency.passed == 4U);
  BOOST_TEST(score("pixel", Rule::kTrackml).efficiency.passed == 2U);
}

BOOST_AUTO_TEST_CASE(the_trackml_score_weighs_hits_by_their_order_and_pt) {
  std::vector<Index> hits = add_particle(primary(3), 9);
  hits.erase(hits.begin());  // 10 of the 49 parts of its weight
  add_track(hits);
  add_track(hits);
  add_particle(primary(0.5), 9);           // lost, with a fifth of the weight
  add_track(add_particle(primary(3), 3));  // too short for any weight
  BOOST_TEST(*score("pixel", Rule::kTrackml).trackml_score.mean() == 39.0 / 49 / 1.2, tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(the_trackml_score_counts_secondaries_and_hits_that_were_left_out) {
  Particle secondary = primary(3);
  secondary.primary = false;
  add_track(add_particle(secondary, 8));
  sample.truth.left_out = {{{.id = 1, .y = 500, .particle = sample.truth.particles[0].id}}};  // 6 of 49 parts
  add_particle(primary(0.04), 9);                                                             // too soft for any weight
  BOOST_TEST(*score("whole", Rule::kTrackml).trackml_score.mean() == 43.0 / 49, tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(the_trackml_score_takes_given_weights_and_gives_a_hit_to_its_longest_track) {
  const std::vector<Index> a = add_particle(primary(1), 5), b = add_particle(primary(1), 4);
  sample.truth.hit_weight = {1, 1, 1, 1, 2, 1, 1, 1, 1};
  add_track({a[0], a[1], a[2], a[4], b[0]});
  add_track({b[0], b[1], b[2]});  // keeps only half of its particle's hits
  BOOST_TEST(*score("whole", Rule::kTrackml).trackml_score.mean() == 0.5, tolerance(1e-12));
  BOOST_TEST(default_profile("ckf").name == "whole");
}

BOOST_AUTO_TEST_CASE(bins_hold_particles_at_their_true_place_and_tracks_at_their_own) {
  const std::vector<Index> hits = add_particle(primary(0.25));
  add_track(hits, 4);
  add_track(hits, 4);
  add_particle(primary(0.25));
  add_track(add_hits(0, 5), 0.4F);
  add_track(add_hits(0, 5));  // without a momentum
  Score result = score();
  const Bin &soft = result.axes[0].bin_of({.pt = 0.25}), &hard = result.axes[0].bin_of({.pt = 2.5});
  BOOST_TEST((soft.tracks == 2U && soft.fake.total == 1U && soft.fake.passed == 0U));
  BOOST_TEST((*soft.efficiency.value() == 0.5 && *soft.cloned.value() == 1.0));
  BOOST_TEST((hard.efficiency.total == 0U && hard.fake.passed == 1U));
  BOOST_TEST(result.axes[0].bins.back().fake.passed == 1U);
  BOOST_TEST(result.axes[2].bin_of({.phi = 1.57}).tracks == 4U);
  BOOST_TEST(result.axes[3].bin_of({.occupancy = 24}).efficiency.total == 2U);
}

BOOST_AUTO_TEST_CASE(intervals_match_their_closed_forms) {
  BOOST_TEST((Share{0, 9}.interval()->high) == 0.1, tolerance(1e-12));
  BOOST_TEST((Share{9, 9}.interval()->low) == 0.9, tolerance(1e-12));
  BOOST_TEST((Share{12, 24}.interval()->low) == 0.4, tolerance(1e-12));
  Moments tailed;  // its width is 1.5, and its kurtosis 4.5
  for (const double value : {10.0, 10.0, 13.0, 10.0, 10.0, 7.0, 10.0, 10.0, 10.0}) tailed.add(value);
  BOOST_TEST(tailed.mean_interval()->high == 10.5, tolerance(1e-12));
  BOOST_TEST(tailed.width_interval()->high == 1.5 * (1 + std::sqrt(3.5 / 36)), tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(batches_add_up) {
  add_particle(primary(1));
  Scorer total(default_profile("its"));
  total.add(sample.events, sample.truth, results);
  start_event();
  add_track(add_particle(primary(1)));
  Results second = results;
  for (Table& table : second.tables) table.offsets.erase(table.offsets.begin());
  total.add({sample.events, 1, 2}, sample.truth, second);
  BOOST_TEST(*total.score().efficiency.value() == 0.5);
  BOOST_TEST(to_json(total.score()) == to_json(score()));
}

BOOST_AUTO_TEST_CASE(a_vertex_matches_one_collision_of_its_frame) {
  for (int i = 0; i < 3; ++i) {
    add_particle(primary(1, 0, 10));
    add_particle(primary(1, 0, 10.5F));
    add_particle(primary(1, 0, -30), 7, 1);
  }
  add_particle(primary(1, 0, 80));
  add_vertex(10.375F, 0);
  add_vertex(-30, 0);
  add_vertex(-31.5F, 1);
  const Score result = score();
  BOOST_TEST(result.vertices == 3U);
  BOOST_TEST(*result.vertex_efficiency.value() == 1.0 / 3);
  BOOST_TEST(*result.vertex_z_residual.mean() == -0.125);
}

BOOST_AUTO_TEST_CASE(vertices_are_false_split_or_merged_by_their_tracks) {
  const auto add_collision = [&](float z, std::initializer_list<Index> vertices) {
    for (const Index vertex : vertices) add_track(add_particle(primary(1, 0, z)), 0, vertex);
  };
  add_collision(10, {0, 0, 0, 1, 1});
  add_collision(50, {2, 2, 2, 2});
  add_collision(50.2F, {2, 2, 2});
  add_collision(90, {3, 3, 3, 4});
  for (const float z : {10.0F, 10.1F, 50.0F, 90.0F, 95.0F}) add_vertex(z, 0);
  const Score result = score();
  BOOST_TEST(result.split_vertices.passed == 1U);
  BOOST_TEST(result.merged_vertices.passed == 1U);
  BOOST_TEST(result.false_vertices.passed == 1U);
  BOOST_TEST(result.false_vertices.total == 5U);
}

BOOST_AUTO_TEST_CASE(secondaries_go_by_radius_and_primaries_by_species) {
  Particle kaon = primary(1), daughter = primary(1);
  kaon.pdg = -321;
  daughter.primary = false;
  daughter.vx = 25;
  add_track(add_particle(kaon));
  add_particle(primary(0.12));
  add_track(add_particle(daughter, 4));
  add_particle(daughter, 5);
  add_particle(daughter, 3);
  Score result = score();
  BOOST_TEST(result.species.at(321).efficiency.passed == 1U);
  BOOST_TEST(*result.secondaries.bin_of({.radius = 25}).efficiency.value() == 0.5);
  BOOST_TEST(result.axes[0].bin_of({.pt = 0.12}).turn_on.total == 1U);
  BOOST_TEST(result.efficiency.total == 1U);
}

BOOST_AUTO_TEST_CASE(the_default_profile_follows_the_detector) {
  Detector detector = toy_barrel();
  BOOST_TEST(default_profile("", detector).min_layers == 7U);
  detector.layers.resize(5);
  BOOST_TEST(default_profile("its", detector).min_layers == 5U);
  detector.layers.back().shape = Shape::kDisc;
  BOOST_TEST(default_profile("", detector).name == "pixel");
}

BOOST_AUTO_TEST_CASE(a_figure_without_entries_is_null) {
  results.tables.pop_back();
  const std::string json = to_json(score());
  BOOST_TEST(json.find("\"efficiency\": null") != std::string::npos);
  BOOST_TEST(json.find("\"fake\": 0.0") != std::string::npos);
  BOOST_TEST(json.find("vertex") == std::string::npos);
  BOOST_TEST(to_text(score()).find("efficiency              -\n") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(pulls_compare_each_end_with_its_crossing) {
  sample.events.info[0].field = 0.5F;
  add_track(add_particle(primary(1)), 1.5F);
  check_refused([&] { compute_pulls(sample, results, find_profile("its")); }, "record_crossings");
  sample.crossings.resize(7, {{1, 20, -2}, {-1.2, 1.6, 1}, {}});
  sample.crossings.back() = {{0, 19, 0}, {0, 1, 3}, {0, 1, 1}};
  const Pulls pulls = compute_pulls(sample, results, find_profile("its"));
  const std::array expected{2.0, 4.0, -1.2, -1.0, 2.0};
  for (unsigned i = 0; i < kParameterCount; ++i) BOOST_TEST(*pulls.inner[i].mean() == expected[i], tolerance(1e-5));
  BOOST_TEST(*pulls.outer[kZ].mean() == -2.0, tolerance(1e-5));
}

BOOST_AUTO_TEST_CASE(the_true_perigee_is_the_same_from_any_point_of_the_helix) {
  // It passes 2 mm to the left of the beam at (1, -1), heading along y.
  const simulation::Flight closest{simulation::find_species(-211), {-1, -1, 7}, {0, 0.3, 0.4}};
  const std::array expected{2.0, 7.0, std::atan2(1, 0), std::atan2(3, 4), -2.0};
  for (const double field : {2.0, -2.0, 0.0}) {
    for (const double reach : {-90.0, 0.0, 200.0}) {
      const simulation::Helix helix(closest, field);
      const simulation::Vector3 at = helix.position(reach), momentum = helix.momentum(reach);
      const Particle particle{1,
                              static_cast<float>(at.x),
                              static_cast<float>(at.y),
                              static_cast<float>(at.z),
                              momentum.x,
                              momentum.y,
                              momentum.z,
                              0,
                              -1};
      const auto perigee = true_perigee(particle, {.beam_x = 1, .beam_y = -1}, field);
      for (unsigned i = 0; i < kParameterCount; ++i) BOOST_TEST(perigee[i] == expected[i], tolerance(1e-5));
    }
  }
}

BOOST_AUTO_TEST_CASE(perigee_pulls_use_the_diagonal_and_skip_tracks_without_a_perigee) {
  sample.events.info[0].field = 2;
  Column flags{"flags", ValueType::kUint32, 1, {0, 2, 1, 4, 0}}, perigee{"perigee", ValueType::kFloat32, 5, {}};
  Column covariance{"perigee_covariance", ValueType::kFloat32, 15, {}};
  for (std::size_t row = 0; row < flags.words.size(); ++row) {
    add_track(add_particle({.vz = 3, .px = -2, .charge = -1, .primary = true}));
    for (const float value : {0.5F, 2.0F, -3.0415927F, 1.3707963F, -0.4F})
      perigee.words.push_back(std::bit_cast<Index>(value));
    for (const float value : {0.25F, 0.F, 4.F, 0.F, 0.F, 0.01F, 0.F, 0.F, 0.F, 0.01F, 0.F, 0.F, 0.F, 0.F, 0.0025F})
      covariance.words.push_back(std::bit_cast<Index>(value));
  }
  sample.events.z.assign(sample.events.hit_count(), 3);
  sample.events.z[4 * 7] = 100;  // the last track starts on a later turn
  results.tables[0].columns.insert(results.tables[0].columns.end(), {flags, perigee, covariance});
  const Score result = score();
  const std::array expected{1.0, -0.5, 1.0, -2.0, 2.0};
  for (unsigned i = 0; i < kParameterCount; ++i) {
    BOOST_TEST(result.perigee[i].pull().count() == 2U);
    BOOST_TEST(*result.perigee[i].pull().mean() == expected[i], tolerance(1e-4));
  }
  BOOST_TEST(to_text(result).find("\nz0_mm                   -1 ") != std::string::npos);
  BOOST_TEST(to_json(result).find("\"q_over_p\"") != std::string::npos);
}

// The tracks are the true crossings of the first layer, so all that is left of a pull is the scattering before it.
BOOST_AUTO_TEST_CASE(the_innermost_truth_follows_the_field_map_and_the_passive_material) {
  Detector detector{"shielded", 2, 0, {20, 0.002F}, {{300, 299, 301, 900, 0.01F, 0.01F, 0.01F, 0, 0, {}}}};
  detector.passive = {{Shape::kBarrel, 90, -50, 400, 0.02F}, {Shape::kDisc, -150, 0, 280, 0.03F}};
  detector.field_map = {{{2, 0, 1 / 300.0F}, {}, {2, -500, 0.001F}},
                        {{0, 0, 1}, {0, 0, 1}, {-0.2F, 0, 0.8F}, {0.2F, 0, 0.7F}}};
  simulation::Settings settings;
  settings.frames = 1;
  settings.effects = simulation::Effects::none();
  settings.effects.scattering = settings.effects.energy_loss = settings.record_crossings = true;
  std::vector<simulation::Shot> shots(1500);
  for (int i = 0; i < 1500; ++i) shots[i] = {{}, {0.3 * std::cos(i + 1), 0.3 * std::sin(i + 1), i % 2 - 0.6}, 321};
  sample = {};
  simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
  std::vector<Column>& columns = results.tables[0].columns;
  for (Index hit = 0; hit < sample.events.hit_count(); ++hit) {
    add_track({hit});
    const simulation::Vector3 at = sample.crossings[hit].position, momentum = sample.crossings[hit].arriving;
    const double pt = transverse(momentum);
    const std::array state{std::atan2(at.y, at.x),          300.0,           0.0,   at.z,
                           dot(momentum, left_of(at)) / pt, momentum.z / pt, 1 / pt};
    for (unsigned i = 0; i < state.size(); ++i)
      columns[2].words[7 * hit + i] = std::bit_cast<Index>(static_cast<float>(state[i]));
  }
  std::ranges::fill(columns[3].words, 0);
  Scorer scorer({"any", 1, 1, 1, 0, 9}, detector);
  scorer.add(sample.events, sample.truth, results);
  for (const ParameterErrors& errors : scorer.score().parameters) {
    BOOST_TEST(errors.pull().count() == shots.size());
    check_moments(errors.pull(), 0, 1);
  }
}

BOOST_AUTO_TEST_CASE(with_silicon_in_a_chamber_a_profile_judges_its_own_part) {
  Detector detector;
  detector.layers.resize(7);
  detector.chamber.rows.resize(80);
  // The first particle crosses everything, and the second ends three rows short of being findable in the chamber.
  const std::vector<Index> whole = add_particle(primary(1), 87);
  add_particle(primary(1), 74);
  // The third has a hit on every row, but misses a silicon layer.
  sample.truth.hit_particle[add_particle(primary(1), 87).front()] = 0;
  add_track({whole.begin() + 3, whole.begin() + 47});
  for (const auto& [name, completeness] : {std::pair("its", 4.0 / 7), {"tpc", 0.5}}) {
    Scorer scorer(find_profile(name), detector);
    scorer.add(sample.events, sample.truth, results);
    BOOST_TEST(scorer.score().efficiency.total == 2U);
    BOOST_TEST(scorer.score().efficiency.passed == 1U);
    BOOST_TEST(*scorer.score().completeness.mean() == completeness, tolerance(1e-12));
  }
}

BOOST_AUTO_TEST_CASE(a_joined_track_needs_both_parts_from_one_particle) {
  Detector detector;
  detector.layers.resize(7);
  detector.chamber.rows.resize(80);
  std::vector<std::vector<Index>> hits(5);
  for (std::vector<Index>& own : hits) own = add_particle(primary(1), 87);
  add_particle(primary(1), 76);       // a row short of being findable
  std::swap(hits[0][0], hits[1][0]);  // one wrong silicon hit of seven is allowed, and two are not
  std::swap(hits[1][1], hits[4][1]);
  std::swap_ranges(hits[2].begin(), hits[2].begin() + 7, hits[3].begin());
  hits[4].erase(hits[4].begin(), hits[4].begin() + 4);  // too few silicon hits to count
  for (const std::vector<Index>& own : hits) add_track(own);
  Scorer scorer(default_profile("its-tpc"), detector);
  scorer.add(sample.events, sample.truth, results);
  BOOST_TEST(scorer.score().efficiency.total == 5U);
  BOOST_TEST(scorer.score().efficiency.passed == 1U);
  BOOST_TEST(*scorer.score().fake.value() == 0.75);
}

BOOST_AUTO_TEST_CASE(the_core_width_of_pulls_ignores_their_tails) {
  simulation::Random random(1);
  ParameterErrors errors, too_wide;
  for (int i = 0; i < 40000; ++i) {
    const double normal = random.normal_pair()[0];
    errors.add(i % 200 == 0 ? 100 * normal : 1 + 1.6 * normal, 4);
    too_wide.add(normal, 0.01);
  }
  BOOST_TEST(*errors.pull_core_width() == 0.8, tolerance(0.02));
  BOOST_TEST(*errors.pull().width() > 3);
  BOOST_TEST(*too_wide.pull_core_width() == 10, tolerance(0.02));
  BOOST_TEST(*errors.residual().median() == 1, tolerance(0.03));
  // A Gaussian has 0.27% beyond three sigma, and nearly all of the 0.5% of outliers lie there.
  BOOST_TEST(*errors.residual().tails().value() == 0.0074, tolerance(0.15));
  BOOST_TEST(*too_wide.pull_tails().value() == 0.764, tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(input_that_does_not_fit_is_refused) {
  check_refused([] { find_profile("strip"); }, "unknown scoring profile 'strip'");
  check_refused([] { default_profile("hough"); }, "hough");
  add_particle(primary(1));
  add_track({0, 7});
  check_refused([&] { score(); }, "a hit that the event lacks");
  results.tables[0].columns[1].words[0] = 3;
  check_refused([&] { score(); }, "past the end");
  results.tables[0].offsets.push_back(1);
  check_refused([&] { score(); }, "does not cover");
  sample.truth = {};
  check_refused([&] { score(); }, "truth is missing");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
