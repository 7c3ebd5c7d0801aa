// Each method ends with the vertexing when asked to, with the same bits on every backend.
#include <boost/test/unit_test.hpp>

#include "reference_cpu/backend.hpp"
#include "shared/core/errors.hpp"
#include "tests/support/its_fixture.hpp"

namespace twintrack::test {
namespace {

Job job_with_vertexing(const char* method, const char* detector, std::vector<std::string> assignments = {}) {
  const io::Description description = io::load_description(detector);
  assignments.emplace_back("vertexing.enabled=true");
  return {description.detector, io::load_settings(method, description, {"", assignments})};
}

/// A vertex counts exactly the tracks that name it, and only those have a weight.
void check_links(const Results& results) {
  const Table &tracks = results["tracks"], &vertices = results["vertices"];
  std::vector<Index> counts(vertices.rows());
  for (std::size_t event = 0; event + 1 < tracks.offsets.size(); ++event) {
    for (Index row = tracks.offsets[event]; row < tracks.offsets[event + 1]; ++row) {
      const auto vertex = tracks["vertex"].at<Index>(row);
      BOOST_REQUIRE((vertex != kNone) == (tracks["vertex_weight"].at<float>(row) > 0));
      if (vertex != kNone) ++counts.at(vertices.offsets[event] + vertex);
    }
  }
  BOOST_TEST(counts == vertices["contributors"].words);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(methods)

BOOST_AUTO_TEST_CASE(every_method_finds_each_collision_on_every_backend_and_in_any_batch) {
  struct Case {
    const char *method, *detector, *profile;
    Index frames;
    double z_resolution;  // [mm]
    double dndeta = 25;
  };
  constexpr Index kEvents = 3;
  for (const Case& c : {Case{"its", "alice-its", "its", 4, 0.02}, Case{"tpc", "alice-tpc", "tpc", 1, 0.8, 60},
                        Case{"gbts", "trackml", "pixel", 1, 0.04}, Case{"triplets", "trackml", "pixel", 1, 0.04}}) {
    BOOST_TEST_INFO_SCOPE(c.method);
    const Job job = job_with_vertexing(c.method, c.detector);
    simulation::Settings settings = collisions(c.dndeta, c.frames);
    settings.beam_x = 0.8F, settings.beam_y = -0.5F;
    const Sample sample = simulate(settings, kEvents, job.detector);
    const Results results = track_everywhere(job, sample.events);
    Tracker singly(job, reference::open_backend(), {.batch_events = 1});
    check_identical(results, track(singly, sample.events).results);
    check_links(results);

    scoring::Scorer scorer(scoring::find_profile(c.profile), job.detector);
    scorer.add(sample.events, sample.truth, results);
    BOOST_TEST(scorer.score().vertices == kEvents * c.frames);
    BOOST_TEST(scorer.score().vertex_z_residual.count() == kEvents * c.frames);
    BOOST_TEST(scorer.score().vertex_z_residual.width().value() < c.z_resolution);
    BOOST_TEST(std::abs(results["vertices"]["x"].at<float>(0) - settings.beam_x) < 0.2F);
  }
}

BOOST_AUTO_TEST_CASE(most_collisions_in_pile_up_are_found) {
  const Job job = job_with_vertexing("gbts", "trackml", {"min_pt=0.5"});
  const Sample sample = simulate({}, 1, job.detector);
  const Results results = track(job, sample.events);
  check_links(results);
  scoring::Scorer scorer(scoring::find_profile("pixel"), job.detector);
  scorer.add(sample.events, sample.truth, results);
  const scoring::Score& score = scorer.score();
  BOOST_TEST(score.vertex_efficiency.total > 80U);
  BOOST_TEST(score.vertex_z_residual.count() > 0.8 * score.vertex_efficiency.total);
  BOOST_TEST(score.vertices < 170U);
}

BOOST_AUTO_TEST_CASE(the_stage_changes_nothing_of_a_track_but_its_vertex) {
  const Sample sample = simulate(collisions(20, 2));
  const Table before = track(its_job({"vertexing.enabled=false"}), sample.events)["tracks"];
  const Results after = track(its_job({"vertexing.enabled=true"}), sample.events);
  for (const Column& column : before.columns) {
    BOOST_CHECK_MESSAGE(column.name == "vertex" || column == after["tracks"][column.name], column.name);
  }
  BOOST_TEST(after["vertices"]["source"].words == (std::vector<Index>{3, 3}));
  BOOST_TEST(after["vertices"]["frame"].words == (std::vector<Index>{0, 1}));
}

BOOST_AUTO_TEST_CASE(an_event_without_hits_has_no_vertices_on_any_backend) {
  Events empty;
  empty.info.emplace_back();
  empty.offsets.push_back(0);
  BOOST_TEST(track_everywhere(its_job({"vertexing.enabled=true"}), empty)["vertices"].rows() == 0U);
}

BOOST_AUTO_TEST_CASE(the_stage_is_refused_without_tracks_or_without_their_z) {
  const auto names_it = [](const InputError& error) {
    return std::string_view(error.what()).find("vertexing") != std::string_view::npos;
  };
  const Job graph = job_with_vertexing("gbts", "trackml", {"graph_only=true"});
  BOOST_CHECK_EXCEPTION(std::get<gbts::Settings>(graph.settings).check(graph.detector), InputError, names_it);

  const Job chamber = job_with_vertexing("tpc", "alice-tpc");
  simulation::Settings settings = collisions(2, 1);
  settings.continuous = true;
  BOOST_CHECK_EXCEPTION(track(chamber, simulate(settings, 1, chamber.detector).events), InputError, names_it);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
