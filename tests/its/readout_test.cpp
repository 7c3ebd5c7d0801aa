// Staggered readout, frame masks and the ultra-peripheral pass.
#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

#include "shared/core/errors.hpp"
#include "shared/finding/its/vertexer/frame_masks.hpp"
#include "tests/its/samples.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(readout)

struct TimedScore {
  scoring::Score score;
  scoring::Moments width;   ///< of the matched tracks' intervals
  scoring::Share contains;  ///< their particle's time
};

TimedScore score_times(const Job& job, const simulation::Settings& settings) {
  const Sample sample = simulate(settings, 2, job.detector);
  const Results results = track_everywhere(job, sample.events);
  TimedScore timed{score_its(sample, results), {}, {}};
  for (std::size_t event = 0; event < 2; ++event) {
    const auto matching =
        match_event({sample.events, 0, 2}, event, sample.truth, results, scoring::find_profile("its"));
    for (const scoring::TrackMatch& match : matching.tracks) {
      if (match.fate == kNone) continue;
      const float start = results["tracks"]["time_begin"].at<float>(match.row),
                  end = results["tracks"]["time_end"].at<float>(match.row);
      const float time = matching.fates[match.fate].particle->time;
      timed.width.add(end - start);
      timed.contains.add(time >= start && time < end);
    }
  }
  BOOST_TEST_MESSAGE(to_text(timed.score) << "mean width " << *timed.width.mean());
  return timed;
}

BOOST_AUTO_TEST_CASE(staggering_keeps_the_efficiency_and_narrows_the_intervals) {
  simulation::Settings settings;
  settings.dndeta = 40;
  settings.frames = 20;
  Job job = its_job();
  const float length = job.detector.frame_length;
  const TimedScore aligned = score_times(job, settings);
  BOOST_TEST(*aligned.width.mean() == length);
  BOOST_TEST(*aligned.contains.value() == 1);

  for (const bool other_lengths : {false, true}) {
    for (std::size_t layer = 0; layer < 7; ++layer) {
      job.detector.layers[layer].readout = {0, -length * static_cast<float>(layer) / 7, 0};
      if (other_lengths)
        job.detector.layers[layer].readout = {layer < 3 ? length / 3 : 2 * length, -700.0F * layer, 150};
    }
    const TimedScore staggered = score_times(job, settings);
    BOOST_TEST(staggered.score.efficiency.total > 1000U);
    BOOST_TEST(*staggered.score.efficiency.value() > *aligned.score.efficiency.value() - 0.01);
    BOOST_TEST(*staggered.score.fake.value() < 0.01);
    BOOST_TEST(*staggered.score.clone.mean() < 0.002);
    BOOST_TEST(*staggered.width.mean() < length / 3);
    BOOST_TEST(*staggered.contains.value() == 1);
  }
}

BOOST_AUTO_TEST_CASE(hits_without_a_common_time_make_no_track) {
  Job job = its_job({"passes=[{}]"});
  const float length = job.detector.frame_length;
  for (std::size_t layer = 0; layer < 7; ++layer)
    job.detector.layers[layer].readout.delay = -length * static_cast<float>(layer) / 7;
  simulation::Settings settings = collisions(0, 3);
  settings.effects = simulation::Effects::none();
  Sample sample;
  const std::vector<Shot> shots{pion(1, 0.1, 0.2, {}, 1)};
  simulation::Simulator(job.detector, settings).append_gun_event(0, shots, sample);
  BOOST_TEST(track_everywhere(job, sample.events)["tracks"].rows() == 1U);
  // The last layer's frame still overlaps those of layers 1, 4 and 5, but no longer that of layer 0.
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
    const std::uint16_t layer = sample.events.layer[i];
    sample.events.frame[i] = layer == 0 ? 0 : layer == 6 ? 2 : 1;
  }
  BOOST_TEST(track_everywhere(job, sample.events)["tracks"].rows() == 0U);
}

BOOST_AUTO_TEST_CASE(triggered_frames_stay_apart_and_have_no_times) {
  Job job = its_job();
  const Sample sample = simulate(collisions(20, 3));
  const Results timed = track(job, sample.events);
  job.detector.frame_length = 0;
  const Results triggered = track_everywhere(job, sample.events);
  BOOST_CHECK(triggered["track_hits"] == timed["track_hits"]);
  BOOST_TEST(triggered["tracks"]["time_end"].words == std::vector<Index>(timed["tracks"].rows(), 0));
}

std::set<Index> frames_of(const Table& table) { return {table["frame"].words.begin(), table["frame"].words.end()}; }

BOOST_AUTO_TEST_CASE(cuts_switch_frames_off_and_the_output_says_which) {
  // Frame i has 5 * 4^i particles, and about 30 noise hits on each outer layer.
  std::vector<Shot> shots;
  for (std::uint32_t frame = 0, count = 5; frame < 3; ++frame, count *= 4) {
    for (std::uint32_t i = 0; i < count; ++i) shots.push_back(pion(0.7, 0.77 * i, 0.9 - 1.8 * i / count, {}, frame));
  }
  Sample sample;
  simulation::Simulator(its_job().detector, collisions(0, 3)).append_gun_event(0, shots, sample);
  const auto check = [&](const std::vector<std::string>& cuts, const std::set<Index>& kept) {
    const Results results = track_everywhere(its_job(cuts), sample.events);
    BOOST_CHECK(frames_of(results["tracks"]) == kept);
    for (Index frame = 0; frame < 3; ++frame) {
      BOOST_CHECK(results["frames"]["mask"].at<its::Mask>(frame) ==
                  (kept.contains(frame) ? its::Mask::kRegular : its::Mask::kOff));
    }
  };
  check({"frames.max_multiplicity=1000"}, {0, 1, 2});
  check({"frames.min_multiplicity=80"}, {2});
  check({"frames.max_multiplicity=80"}, {0, 1});
  check({"frames.min_contributors=10", "frames.max_contributors=40"}, {1});
  check({"frames.min_multiplicity=80", "mode=no_vertex"}, {2});
  BOOST_CHECK_THROW(track(its_job({"frames.min_multiplicity=9", "frames.max_multiplicity=8"}), {}), InputError);
  BOOST_CHECK_THROW(track(its_job({"mode=no_vertex", "upc.enabled=true"}), {}), InputError);
}

/// Frame 0 has a hadronic collision, and each other frame two pions back to back.
Sample photoproduction(double min_pt, double max_pt) {
  constexpr std::uint32_t kFrames = 200;
  std::mt19937 random(5);
  const auto between = [&](double low, double high) {
    return low + (high - low) * static_cast<double>(random()) / 0x1p32;
  };
  std::vector<Shot> shots;
  for (std::uint32_t frame = 1; frame < kFrames; ++frame) {
    const simulation::Vector3 vertex{between(-0.05, 0.05), between(-0.05, 0.05), between(-80, 80)};
    const double pt = between(min_pt, max_pt), phi = between(0, 6.28);
    for (const double side : {-1, 1})
      shots.push_back(pion(side * pt, phi + side * between(1.5, 1.64), between(-0.9, 0.9), vertex, frame));
  }
  while (shots.size() < 2 * kFrames + 40) shots.push_back(pion(between(0.3, 2), between(0, 6.28), between(-1, 1)));
  Sample sample;
  simulation::Simulator(its_job().detector, collisions(0, kFrames)).append_gun_event(0, shots, sample);
  return sample;
}

/// The share of all two-track events of which both tracks are found.
double pair_efficiency(const Sample& sample, const Results& results) {
  const auto fates = match_event({sample.events, 0, 1}, 0, sample.truth, results, scoring::find_profile("its")).fates;
  scoring::Share pairs;
  for (std::size_t frame = 1; frame < sample.events.info[0].frame_count; ++frame)
    pairs.add(fates[2 * frame - 2].matches > 0 && fates[2 * frame - 1].matches > 0);
  BOOST_TEST_MESSAGE("pair efficiency " << *pairs.value() << ", fake "
                                        << score_its(sample, results).fake.value().value_or(0));
  return *pairs.value();
}

BOOST_AUTO_TEST_CASE(the_upc_pass_finds_the_two_track_events_that_the_others_leave) {
  for (const auto& [min_pt, max_pt] : {std::pair(0.25, 0.5), std::pair(0.08, 0.12)}) {
    const Sample sample = photoproduction(min_pt, max_pt);
    const Results without = track(its_job({"frames.min_contributors=5"}), sample.events);
    const Results with = track_everywhere(its_job({"frames.min_contributors=5", "upc.enabled=true"}), sample.events);
    BOOST_TEST(pair_efficiency(sample, without) < 0.02);
    BOOST_TEST(pair_efficiency(sample, with) >= 0.8);
    BOOST_TEST(*score_its(sample, with).fake.value() < 0.02);

    const Table& vertices = with["vertices"];
    BOOST_CHECK(vertices["source"].at<its::VertexSource>(0) == its::VertexSource::kFittedTracks);
    BOOST_CHECK(vertices["source"].at<its::VertexSource>(vertices.rows() - 1) == its::VertexSource::kUpcRound);
    const std::vector<Index>& regular = without["tracks"]["chi2"].words;
    BOOST_TEST(regular.size() > 35U);
    BOOST_CHECK(std::equal(regular.begin(), regular.begin() + 35, with["tracks"]["chi2"].words.begin()));
  }
}

BOOST_AUTO_TEST_CASE(without_cuts_the_upc_pass_takes_pairs_too_soft_for_the_automaton) {
  const Sample sample = photoproduction(0.08, 0.09);
  BOOST_TEST(pair_efficiency(sample, track(automaton_job(), sample.events)) < 0.4);
  BOOST_TEST(pair_efficiency(sample, track(automaton_job({"upc.enabled=true"}), sample.events)) >= 0.8);
}

BOOST_AUTO_TEST_CASE(the_upc_pass_takes_the_frames_that_have_no_given_vertex) {
  Sample sample = photoproduction(0.25, 0.5);
  sample.events.vertices = {{GivenVertex{}}};
  const Results results = track_everywhere(its_job({"upc.enabled=true"}), sample.events);
  BOOST_TEST(pair_efficiency(sample, results) >= 0.8);
  BOOST_CHECK(results["vertices"]["source"].at<its::VertexSource>(0) == its::VertexSource::kGiven);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
