// Unusual events. Each must give the right answer, and the same bits on every backend.
#include <boost/test/unit_test.hpp>
#include <numbers>

#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(edge_cases)

constexpr double kPi = std::numbers::pi;

simulation::Settings perfect(std::uint32_t frames = 1) {
  simulation::Settings settings;
  settings.frames = frames;
  settings.effects = simulation::Effects::none();
  return settings;
}

Sample shoot(const std::vector<Shot>& shots, const simulation::Settings& settings = perfect()) {
  Sample sample;
  simulation::Simulator(its_job().detector, settings).append_gun_event(0, shots, sample);
  return sample;
}

std::vector<Shot> fan(simulation::Vector3 vertex = {}, std::uint32_t frame = 0) {
  std::vector<Shot> shots;
  shots.reserve(12);
  for (int i = 0; i < 12; ++i)
    shots.push_back(pion((i % 2 == 0 ? 1 : -1) * (0.35 + 0.3 * i), 0.53 * i, 0.13 * i - 0.7, vertex, frame));
  return shots;
}

/// Adds a hit to the last event.
void add_hit(Events& events, float x, float y, float z, std::uint16_t layer) {
  events.hit_id.push_back(events.hit_id.empty() ? 1 : events.hit_id.back() + 1);
  events.x.push_back(x);
  events.y.push_back(y);
  events.z.push_back(z);
  events.layer.push_back(layer);
  events.frame.push_back(0);
  ++events.offsets.back();
}

Events one_empty_event(float field = 0.5F) {
  Events events;
  events.info.push_back({0, field});
  events.offsets.push_back(0);
  return events;
}

void check_nothing_found(const Events& events, const Job& job = its_job()) {
  const Results results = track_everywhere(job, events);
  for (const char* table : {"vertices", "tracks", "track_hits"}) {
    BOOST_TEST(results[table].offsets == std::vector<std::uint32_t>(events.size() + 1, 0));
  }
}

/// Every particle gives one track with all its hits, the right charge and the right pT.
Results check_all_found(const Sample& sample, std::size_t particles) {
  Results results = track_everywhere(its_job({"energy_loss=false"}), sample.events);
  const scoring::Score score = score_its(sample, results);
  BOOST_TEST(results["tracks"].rows() == particles);
  BOOST_TEST(results["track_hits"].rows() == sample.events.hit_count());
  BOOST_TEST_REQUIRE(score.efficiency.passed == particles);
  if (sample.events.info[0].field == 0) return results;
  BOOST_TEST(score.right_charge.passed == score.right_charge.total);
  BOOST_TEST(std::abs(*score.pt_residual.mean()) < 1e-3);
  return results;
}

void check_vertex(const Results& results, float x, float y, float z) {
  const Table& vertices = results["vertices"];
  BOOST_TEST_REQUIRE(vertices.rows() == 1U);
  BOOST_TEST(std::abs(vertices["x"].at<float>(0) - x) < 0.02F);
  BOOST_TEST(std::abs(vertices["y"].at<float>(0) - y) < 0.02F);
  BOOST_TEST(std::abs(vertices["z"].at<float>(0) - z) < 0.02F);
}

BOOST_AUTO_TEST_CASE(no_events) { check_nothing_found(Events{}); }

BOOST_AUTO_TEST_CASE(no_hits) { check_nothing_found(one_empty_event()); }

BOOST_AUTO_TEST_CASE(one_hit) {
  Events events = one_empty_event();
  add_hit(events, 31.4F, 0, 0, 1);
  check_nothing_found(events);
}

BOOST_AUTO_TEST_CASE(empty_first_middle_or_last_frame) {
  for (std::uint32_t empty = 0; empty < 3; ++empty) {
    std::vector<Shot> shots;
    std::vector<std::uint32_t> frames;
    for (std::uint32_t frame = 0; frame < 3; ++frame) {
      if (frame == empty) continue;
      for (const Shot& shot : fan({0, 0, 5.0 * frame}, frame)) shots.push_back(shot);
      frames.push_back(frame);
    }
    const Results results = check_all_found(shoot(shots, perfect(3)), 24);
    BOOST_TEST(results["vertices"]["frame"].words == frames);
    for (std::size_t track = 0; track < 24; ++track) {
      BOOST_TEST(results["tracks"]["frame"].words[track] == frames[track / 12]);
      BOOST_TEST(results["tracks"]["vertex"].words[track] == track / 12);
    }
  }
}

BOOST_AUTO_TEST_CASE(tracks_across_phi_zero_and_pi) {
  // Each particle changes sides at another radius. The fan makes the index tables fine enough to have a seam.
  std::vector<Shot> shots = fan();
  double tan_lambda = -0.95;
  for (const double seam : {0.0, kPi}) {
    for (const double crossing_radius : {0, 27, 35, 100, 220, 300, 370}) {
      for (const double pt : {0.6, -0.6})
        shots.push_back(pion(pt, seam + 0.75e-4 * crossing_radius / pt, tan_lambda += 0.066));
    }
  }
  check_all_found(shoot(shots), shots.size());
}

BOOST_AUTO_TEST_CASE(negative_field) {
  simulation::Settings settings = perfect();
  settings.field = -0.5F;
  check_all_found(shoot(fan(), settings), 12);
}

BOOST_AUTO_TEST_CASE(zero_field_measures_no_momentum) {
  simulation::Settings settings = perfect();
  settings.field = 0.0F;
  const Results results = check_all_found(shoot(fan(), settings), 12);
  const Table& tracks = results["tracks"];
  for (std::size_t track = 0; track < tracks.rows(); ++track) {
    BOOST_TEST(tracks["inner_state"].at<std::uint32_t>(track, 6) == 0U);
    BOOST_TEST(tracks["ndf"].words[track] == 2 * tracks["hit_count"].words[track] - 4);
  }
}

BOOST_AUTO_TEST_CASE(collinear_hits_on_each_axis_are_a_straight_track) {
  for (const auto& [dx, dy] : {std::pair{1.0F, 0.0F}, {-1.0F, 0.0F}, {-1.0F, -0.0F}, {0.0F, 1.0F}}) {
    Events events = one_empty_event();
    const Job job = its_job();
    for (std::uint16_t layer = 0; layer < 7; ++layer) {
      add_hit(events, dx * job.detector.layers[layer].radius, dy * job.detector.layers[layer].radius, 0, layer);
    }
    const Results results = track_everywhere(job, events);
    BOOST_TEST_REQUIRE(results["track_hits"]["hit_index"].words == (std::vector<std::uint32_t>{0, 1, 2, 3, 4, 5, 6}));
    BOOST_TEST(std::abs(results["tracks"]["inner_state"].at<float>(0, 6)) < 1e-5F);
    BOOST_TEST(results["tracks"]["chi2"].at<float>(0) < 1e-3F);
  }
}

BOOST_AUTO_TEST_CASE(hits_along_a_line_parallel_to_the_beam_are_no_track) {
  Events events = one_empty_event();
  for (int i = 0; i < 50; ++i) add_hit(events, 31.4F, 0, static_cast<float>(i), 1);
  check_nothing_found(events);
}

BOOST_AUTO_TEST_CASE(coincident_hits_are_no_track) {
  Events events = one_empty_event();
  // The layers' volumes of a user's description may overlap, so one spot can be on all of them.
  for (int i = 0; i < 700; ++i) add_hit(events, 20, 20, 1, static_cast<std::uint16_t>(i % 7));
  Job job = its_job();
  for (Layer& layer : job.detector.layers) layer.min_radius = 20, layer.max_radius = std::max(layer.max_radius, 30.0F);
  check_nothing_found(events, job);
}

BOOST_AUTO_TEST_CASE(duplicated_hits_give_no_clone_and_do_not_change_the_fit) {
  const Sample single = shoot(fan());
  Sample doubled = single;
  const Events& hits = single.events;
  for (std::size_t i = 0; i < hits.hit_count(); ++i) {
    add_hit(doubled.events, hits.x[i], hits.y[i], hits.z[i], hits.layer[i]);
    doubled.truth.hit_particle.push_back(single.truth.hit_particle[i]);
  }
  const Results results = track_everywhere(its_job(), doubled.events);
  const scoring::Score score = score_its(doubled, results);
  BOOST_TEST(results["tracks"].rows() == 12U);
  BOOST_TEST(score.efficiency.passed == 12U);
  BOOST_TEST(*score.completeness.mean() == 1);
  const Results expected = track(its_job(), single.events);
  BOOST_TEST(score.pt_residual.mean().value() == score_its(single, expected).pt_residual.mean().value(),
             boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(a_hit_with_a_close_rival_is_left_off_its_track) {
  Sample sample = shoot({pion(1, 0.05, 0.2)});
  Events& events = sample.events;
  const std::size_t hits = events.hit_count();
  const auto last =
      static_cast<std::size_t>(std::find(events.layer.begin(), events.layer.end(), 6) - events.layer.begin());
  add_hit(events, events.x[last], events.y[last], events.z[last] + 0.02F, 6);
  const std::vector<std::uint32_t> found = track_everywhere(its_job(), events)["track_hits"]["hit_index"].words;
  BOOST_TEST(found.size() == hits - 1);
  for (const std::uint32_t hit : found) BOOST_TEST((hit != last && hit != hits));
}

BOOST_AUTO_TEST_CASE(beam_one_millimetre_off_axis_whether_given_or_not) {
  simulation::Settings settings = perfect();
  settings.beam_x = 0.8F;
  settings.beam_y = -0.6F;
  Sample sample = shoot(fan({0.8, -0.6, 3}), settings);
  check_vertex(check_all_found(sample, 12), 0.8F, -0.6F, 3);
  sample.events.info[0].beam_x = sample.events.info[0].beam_y = 0;
  check_vertex(check_all_found(sample, 12), 0.8F, -0.6F, 3);
}

BOOST_AUTO_TEST_CASE(vertex_far_from_the_centre) {
  for (const float z : {150.0F, -150.0F}) {
    std::vector<Shot> shots = fan({0, 0, z});
    for (Shot& shot : shots) shot.momentum.z = 0.4 * shot.momentum.z - std::copysign(0.1, z);
    check_vertex(check_all_found(shoot(shots), 12), 0, 0, z);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
