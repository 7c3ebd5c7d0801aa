// The tpc method against simulated truth. With --log_level=message it prints its figures.
#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "tests/io/helpers.hpp"
#include "tests/support/golden.hpp"
#include "tests/tpc/fixture.hpp"
#include "validation/scoring/matching.hpp"
#include "validation/scoring/pulls.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(physics)

/// Particles that cannot curl up in ALICE's chamber, and so have one true track each.
constexpr scoring::Profile kStiff{"stiff", 0.9, 10, 70, 0.3, 0.9};

void check_finding(const Sample& sample, const Results& results, const scoring::Profile& profile) {
  const scoring::Score score = score_tpc(sample, results, profile);
  BOOST_TEST_MESSAGE(to_text(score));
  BOOST_TEST(score.efficiency.total > 300U);
  BOOST_TEST(*score.efficiency.value() >= 0.99);
  BOOST_TEST(*score.fake.value() <= 0.01);
  BOOST_TEST(*score.completeness.mean() >= 0.95);
  scoring::Profile stiff = profile;
  stiff.min_pt = kStiff.min_pt;
  BOOST_TEST(score_tpc(sample, results, stiff).clone.mean().value_or(1) <= 0.01);
}

/// Calls `visit(row, particle)` for each matched track of a particle of kStiff.
template <class Visit>
void for_each_match(const Sample& sample, const Results& results, Visit visit) {
  for (std::size_t event = 0; event < sample.events.size(); ++event) {
    const scoring::Matching matching =
        match_event({sample.events, 0, sample.events.size()}, event, sample.truth, results, kStiff);
    for (const scoring::TrackMatch& match : matching.tracks) {
      if (match.fate != kNone && matching.fates[match.fate].findable)
        visit(match.row, *matching.fates[match.fate].particle);
    }
  }
}

/// The size that 68% of the values do not exceed.
double core_width(std::vector<double> values) {
  BOOST_REQUIRE(values.size() > 50U);
  for (double& value : values) value = std::abs(value);
  std::sort(values.begin(), values.end());
  return values[values.size() * 683 / 1000];
}

BOOST_AUTO_TEST_CASE(triggered_collisions_have_right_momenta_and_errors) {
  simulation::Settings settings = collisions(700, 1);
  settings.record_crossings = true;
  const Job job = tpc_job();
  const Sample sample = simulate(settings, 3, job.detector);
  const Results results = track(job, sample.events);
  check_finding(sample, results, scoring::find_profile("tpc"));

  const scoring::Pulls pulls = compute_pulls(sample, results, kStiff);
  for (const auto& end : {pulls.inner, pulls.outer}) {
    for (const scoring::Moments& pull : end) {
      BOOST_TEST_MESSAGE("pull " << *pull.mean() << " width " << *pull.width() << " of " << pull.count());
      BOOST_TEST(pull.count() > 2000U);
      BOOST_TEST(std::abs(*pull.mean()) < 0.1);
      BOOST_TEST(std::abs(*pull.width() - 1) < 0.15);
    }
  }

  constexpr std::array kPtEdges{0.3, 0.5, 1.0, 2.0};
  std::array<std::vector<double>, kPtEdges.size()> residuals;
  for_each_match(sample, results, [&](std::size_t row, const Particle& particle) {
    const double pt = std::hypot(particle.px, particle.py);
    const double fitted = particle.charge / results["tracks"]["inner_state"].at<float>(row, 6);
    residuals.at(std::upper_bound(kPtEdges.begin() + 1, kPtEdges.end(), pt) - kPtEdges.begin() - 1)
        .push_back(fitted / pt - 1);
  });
  for (std::size_t bin = 0; bin < residuals.size(); ++bin) {
    const double resolution = core_width(residuals[bin]);
    BOOST_TEST_MESSAGE("pT from " << kPtEdges[bin] << ": " << resolution << " of " << residuals[bin].size());
    BOOST_TEST(resolution < 0.025);
  }
}

BOOST_AUTO_TEST_CASE(a_continuous_frame_gives_each_track_its_collisions_time) {
  const Job job = tpc_job();
  const Sample sample = simulate(continuous_readout(collisions(400, 1), 4), 1, job.detector);
  const Results results = track(job, sample.events);
  check_finding(sample, results, scoring::find_profile("tpc"));

  const Table& times = results["tpc_tracks"];
  std::vector<double> errors;
  scoring::Share in_range;
  for_each_match(sample, results, [&](std::size_t row, const Particle& particle) {
    constexpr float kAllowance = 200;  // 5 mm of drift [ns]
    const float earliest = times["time_min"].at<float>(row), latest = times["time_max"].at<float>(row);
    errors.push_back(times["time"].at<float>(row) - particle.time);
    in_range.add(particle.time > earliest - kAllowance && particle.time < latest + kAllowance);
  });
  const double resolution = core_width(errors);
  BOOST_TEST_MESSAGE("time " << resolution << " ns; in range " << *in_range.value());
  BOOST_TEST(resolution < 5000);  // a vertex 130 mm from z = 0
  BOOST_TEST(*in_range.value() > 0.995);
}

BOOST_AUTO_TEST_CASE(other_chambers_need_no_other_code) {
  for (const char* name : {"alice-tpc-run2", "mpd-tpc"}) {
    const Job job = tpc_job({"isolation.y=0", "isolation.z=0"}, name);
    const Sample sample = simulate(collisions(300, 1), 1, job.detector);
    check_finding(sample, track(job, sample.events), {name, 0.9, 10, 40, 0.3, 0.9});
  }
}

BOOST_AUTO_TEST_CASE(golden_checksums_hold_on_every_backend) {
  const auto check = [](const std::string& name, const char* detector, const simulation::Settings& settings) {
    Job job = tpc_job({}, detector);
    simulation::Settings quiet = settings;
    quiet.effects.noise = job.detector.chamber.rows.size() < 100;  // ALICE's would outnumber the other hits
    const Sample sample = simulate(quiet, 2, job.detector);
    BOOST_TEST(track_everywhere(job, sample.events)["tracks"].rows() > 100U);
    job.dump_stages = true;
    check_golden(name, track(job, sample.events));
  };
  check("tpc-triggered", "mpd-tpc", collisions(40, 1));
  check("tpc-continuous", "alice-tpc", continuous_readout(collisions(12, 1), 2));
}

BOOST_AUTO_TEST_CASE(settings_that_cannot_work_are_refused) {
  const auto check = [](const std::string& assignment, const std::string& message) {
    check_refused([&] { track(tpc_job({assignment}), {}); }, message);
  };
  check("min_hits=153", "must not exceed the 152 rows");
  check("passes=[]", "tpc.passes must have 1 to 32");
  check("passes.1.rows_to=0.16", "tpc.passes.1 links 1 of the 152 rows");
  check("isolation.y=5", "must both be 0");
  check_refused([] { track(tpc_job({}, "alice-its"), {}); }, "needs a time projection chamber");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
