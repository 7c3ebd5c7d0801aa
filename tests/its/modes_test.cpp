// The single-vertex mode, given vertices, and the mode without vertices.
#include <boost/test/unit_test.hpp>
#include <set>

#include "shared/finding/its/vertex.hpp"
#include "tests/its/samples.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(modes)

void give_true_vertices(Sample& sample, std::size_t event, float shift = 0) {
  std::set<float> seen;
  sample.events.vertices.resize(std::max(sample.events.vertices.size(), event + 1));
  for (auto i = sample.truth.particle_offsets[event]; i < sample.truth.particle_offsets[event + 1]; ++i) {
    const Particle& p = sample.truth.particles[i];
    if (!p.primary || !seen.insert(p.vz).second) continue;
    sample.events.vertices[event].push_back({.x = p.vx,
                                             .y = p.vy,
                                             .z = p.vz + shift,
                                             .frame = static_cast<Index>(p.time / its_job().detector.frame_length)});
  }
}

simulation::Settings piled_up() {
  simulation::Settings settings;
  settings.dndeta = 100;
  settings.frames = 8;
  return settings;
}

BOOST_AUTO_TEST_CASE(the_single_vertex_mode_works_from_found_and_from_given_vertices) {
  Sample sample = simulate(piled_up());
  for (const its::VertexSource source : {its::VertexSource::kFittedTracks, its::VertexSource::kGiven}) {
    if (source == its::VertexSource::kGiven) give_true_vertices(sample, 0);
    const Results results = track_everywhere(its_job({"mode=single_vertex"}), sample.events);
    const scoring::Score score = score_its(sample, results);
    BOOST_TEST_MESSAGE(to_text(score));
    BOOST_TEST(score.efficiency.total > 500U);
    BOOST_TEST(*score.efficiency.value() > 0.9);
    BOOST_TEST(*score.efficiency_above_1gev.value() > 0.98);
    BOOST_TEST(*score.fake.value() < 0.02);
    BOOST_TEST(*score.vertex_efficiency.value() == 1);
    BOOST_TEST(results["vertices"]["source"].words ==
               std::vector(results["vertices"].rows(), static_cast<Index>(source)));
  }
}

BOOST_AUTO_TEST_CASE(each_geometric_cut_acts) {
  const Sample sample = simulate(collisions(50, 1));
  const std::size_t all = track(automaton_job({"mode=single_vertex"}), sample.events)["tracks"].rows();
  for (const std::string cut :
       {"tracklet_phi=0.001", "tracklet_z=[0.01]", "cell_tan_lambda=1e-4", "cell_phi=0.001", "cell_z_miss=[0.003]",
        "cell_transverse_miss=[0.003]", "neighbour_curvature=[1e-6]", "neighbour_normal=[1e-8]"}) {
    BOOST_TEST(
        track(automaton_job({"mode=single_vertex", "single_vertex." + cut}), sample.events)["tracks"].rows() < all / 4,
        cut);
  }
}

BOOST_AUTO_TEST_CASE(given_vertices_serve_their_own_event_alone) {
  Sample sample = simulate(collisions(30, 2), 3);
  const Results found = track(automaton_job(), sample.events);
  give_true_vertices(sample, 1, 50);
  const Results mixed = track_everywhere(automaton_job(), sample.events);
  const auto tracks = [](const Results& results, std::size_t event) {
    return results["tracks"].offsets[event + 1] - results["tracks"].offsets[event];
  };
  BOOST_TEST(tracks(mixed, 0) == tracks(found, 0));
  BOOST_TEST(tracks(mixed, 1) < tracks(found, 1) / 20);
  BOOST_TEST(tracks(mixed, 2) == tracks(found, 2));
  check_identical(found, track(automaton_job({"given_vertices=false"}), sample.events));
}

BOOST_AUTO_TEST_CASE(without_vertices_tracks_come_from_the_z_window_alone) {
  const std::vector<Shot> shots{pion(1, 0, 0.1, {0, 0, -60}), pion(-1, 2, -0.4, {0, 0, 15}),
                                pion(2, 4, 0.3, {0, 0, 75})};
  Sample sample;
  simulation::Settings settings = collisions(0, 1);
  settings.effects = simulation::Effects::none();
  simulation::Simulator(its_job().detector, settings).append_gun_event(0, shots, sample);
  const Results all = track_everywhere(its_job({"mode=no_vertex"}), sample.events);
  BOOST_TEST(all["tracks"]["vertex"].words == std::vector<Index>(3, kNone));
  BOOST_TEST(all["vertices"].rows() == 0U);
  BOOST_TEST(
      track(its_job({"mode=no_vertex", "beam_line.min_z=10", "beam_line.max_z=80"}), sample.events)["tracks"].rows() ==
      2U);
}

BOOST_AUTO_TEST_CASE(two_hundred_overlaid_collisions_in_a_users_copy_of_ten_barrels) {
  const io::Description copy =
      io::parse_description(io::load_description("trackml-barrel").text + "\n# mine\n", "mine.toml");
  const Job job{copy.detector, io::load_settings("its", copy, {})};
  simulation::Settings settings;
  settings.dndeta = 0.3;
  track_everywhere(job, simulate(settings, 1, copy.detector).events);
  settings.dndeta = 2.5;  // as many hits as a real event has
  const Sample sample = simulate(settings, 1, copy.detector);
  scoring::Scorer scorer(scoring::find_profile("barrel"));
  scorer.add(sample.events, sample.truth, track(job, sample.events));
  BOOST_TEST_MESSAGE(to_text(scorer.score()));
  BOOST_TEST(scorer.score().efficiency.total > 100U);
  BOOST_TEST(*scorer.score().efficiency.value() >= 0.95);
  BOOST_TEST(*scorer.score().fake.value() <= 0.03);
  BOOST_TEST(*scorer.score().completeness.mean() >= 0.9);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
