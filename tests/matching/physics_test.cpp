// What each stage of its-tpc achieves on simulated events.
#include <set>

#include "tests/matching/fixture.hpp"
#include "tests/support/golden.hpp"
#include "tests/support/variations.hpp"

namespace twintrack::test {
namespace {

/// Of the pions' pT at the perigee, relative to the truth.
std::vector<double> pt_errors(const TracksOfEvent& tracks) {
  std::vector<double> errors;
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const Particle* const particle = tracks.particle(i);
    if (particle == nullptr || !particle->primary || std::abs(particle->pdg) != 211 || tracks.hits(i).size() < 100)
      continue;
    const auto perigee = tracks.results["tracks"]["perigee"].floats<5>(i);
    errors.push_back(std::sin(perigee[3]) / std::abs(perigee[4]) / std::hypot(particle->px, particle->py) - 1);
  }
  return errors;
}

std::vector<Shot> fan(std::size_t count, double pt, std::int32_t pdg, simulation::Vector3 vertex = {},
                      std::uint32_t frames = 1) {
  std::vector<Shot> shots;
  shots.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto step = static_cast<double>(i);
    shots.push_back(pion(pt, 2.4 * step, 0.7 * std::sin(step), vertex, i % frames));
    shots.back().pdg = pdg;
  }
  return shots;
}

/// The decays whose two tracks were made at one place, against the particles that were shot.
struct TrueDecays {
  std::vector<double> masses, mass_pulls, misses;
  std::size_t named = 0, with_vertex = 0, with_silicon = 0, others = 0, findable = 0;

  TrueDecays(const TracksOfEvent& tracks, std::int32_t pdg, const char* column, double mass) {
    const Table& decays = tracks.results["decays"];
    for (std::size_t row = 0; row < decays.rows(); ++row) {
      const Particle *a = tracks.particle(decays["positive_track"].words[row]),
                     *b = tracks.particle(decays["negative_track"].words[row]);
      const auto real = [&](const char* name) { return double{decays[name].at<float>(row)}; };
      if (a == nullptr || b == nullptr || a->primary || a->vx != b->vx || a->charge <= b->charge) {
        others += decays["pdg"].at<std::int32_t>(row) == pdg;
        continue;
      }
      masses.push_back(real(column) - mass);
      mass_pulls.push_back(masses.back() / real("sigma_mass"));
      // Without a trigger, only the silicon tells a pair's z.
      const bool has_silicon = tracks.count("silicon_hits", decays["positive_track"].words[row]) +
                                   tracks.count("silicon_hits", decays["negative_track"].words[row]) >
                               0;
      misses.push_back(std::hypot(real("x") - a->vx, real("y") - a->vy, has_silicon ? real("z") - a->vz : 0));
      with_silicon += has_silicon;
      named += decays["pdg"].at<std::int32_t>(row) == pdg;
      with_vertex += decays["vertex"].words[row] != kNone;
    }
    const Truth& truth = tracks.sample.truth;
    const auto is_long = [&](const Particle& particle) {
      return std::ranges::count(truth.hit_particle, particle.id) > 80;
    };
    for (const Particle& a : truth.particles) {
      for (const Particle& b : truth.particles) {
        const bool is_pair = !a.primary && a.vx == b.vx && a.charge > b.charge;
        const bool is_own = (std::abs(a.pdg) == 11) == (pdg == 22);
        findable += is_pair && is_own && is_long(a) && is_long(b);
      }
    }
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(physics)

BOOST_AUTO_TEST_CASE(joined_tracks_are_right_and_more_precise_than_the_chambers) {
  const Job job = barrel_job();
  const Sample sample = simulate(triggered(300), 1, job.detector);
  const Results results = track(job, sample.events), alone = track(barrel_job({}, "tpc"), sample.events);
  const scoring::Score score = score_barrel(job, sample, results);
  BOOST_TEST(score.efficiency.total > 300U);
  BOOST_TEST(*score.efficiency.value() > 0.98);
  BOOST_TEST(*score.fake.value() < 0.02);
  BOOST_TEST(*score.vertex_efficiency.value() == 1);
  for (const scoring::ParameterErrors& errors : score.perigee)
    BOOST_TEST(std::abs(*errors.pull_core_width() - 1) < 0.15);

  const TracksOfEvent tracks{sample, results};
  BOOST_TEST(core_width(pt_errors(tracks)) < 0.8 * core_width(pt_errors({sample, alone})));
  std::vector<double> chi2, match_chi2;
  std::multiset<Index> silicon_hits;
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    silicon_hits.insert(tracks.hits(i).begin(), tracks.hits(i).begin() + tracks.count("silicon_hits", i));
    if (!tracks.is_joined(i) || tracks.count("flags", i) != 0) continue;
    const Index fitted = tracks.count("silicon_hits", i) + results["tpc_tracks"]["fitted_hits"].words[i];
    BOOST_TEST(tracks.count("ndf", i) == 2 * fitted - 5);
    chi2.push_back(results["tracks"]["chi2"].at<float>(i) / static_cast<float>(tracks.count("ndf", i)));
    if (tracks.count("silicon_hits", i) > 3) match_chi2.push_back(results["tracks"]["match_chi2"].at<float>(i));
  }
  BOOST_TEST(std::abs(quantile(chi2, 0.5) - 1) < 0.05);
  BOOST_TEST(std::abs(quantile(match_chi2, 0.5) - 4.35) < 0.7);  // the median for five degrees of freedom
  BOOST_CHECK(std::ranges::adjacent_find(silicon_hits) == silicon_hits.end());
}

BOOST_AUTO_TEST_CASE(the_outer_state_gains_from_the_silicon) {
  const Sample sample = shoot(triggered(0), fan(20, 3, 211));
  const Results joined = track(barrel_job(), sample.events), alone = track(barrel_job({}, "tpc"), sample.events);
  const auto errors = [](const Results& results) {
    std::vector<double> sigmas(results["tracks"].rows());
    for (std::size_t i = 0; i < sigmas.size(); ++i)
      sigmas[i] = std::sqrt(results["tracks"]["outer_covariance"].at<float>(i, 14));
    return quantile(sigmas, 0.5);
  };
  BOOST_TEST(errors(joined) < 0.7 * errors(alone));
}

BOOST_AUTO_TEST_CASE(the_refit_slows_a_proton_as_its_dedx_suggests) {
  const Sample sample = shoot(triggered(0), fan(40, 0.45, 2212));
  const Results results = track(barrel_job(), sample.events);
  std::vector<double> errors;
  for (std::size_t i = 0; i < results["tracks"].rows(); ++i) {
    const auto perigee = results["tracks"]["perigee"].floats<5>(i);
    if (TracksOfEvent{sample, results}.is_joined(i)) errors.push_back(std::sin(perigee[3]) / perigee[4] / 0.45 - 1);
  }
  BOOST_TEST(errors.size() > 33U);
  BOOST_TEST(std::abs(quantile(errors, 0.5)) < 0.006);  // with a pion's loss it would be 4% low
}

BOOST_AUTO_TEST_CASE(a_plastic_wall_takes_more_energy_than_silicon) {
  Job job = barrel_job();
  job.detector.passive.back().loss_ratio = 10;
  const Sample sample = shoot(triggered(0), fan(40, 0.6, 211), job.detector);
  BOOST_TEST(std::abs(quantile(pt_errors({sample, track(job, sample.events)}), 0.5)) < 0.004);
  job.detector.passive.back().loss_ratio = 1;
  BOOST_TEST(quantile(pt_errors({sample, track(job, sample.events)}), 0.5) < -0.006);
}

BOOST_AUTO_TEST_CASE(in_continuous_readout_the_silicon_fixes_a_tracks_time) {
  Job job = barrel_job();
  for (const bool staggered : {false, true}) {
    if (staggered) job.detector.layers[1].readout = {6000, 0, 300}, job.detector.layers[5].readout = {20000, 0, 0};
    const Sample sample = simulate(continuous(30, 8), 1, job.detector);
    const Results results = track(job, sample.events);
    const scoring::Score score = score_barrel(job, sample, results);
    BOOST_TEST(*score.efficiency.value() > 0.97);
    BOOST_TEST(*score.fake.value() < 0.02);
    BOOST_TEST(*score.vertex_efficiency.value() == 1);

    const TracksOfEvent tracks{sample, results};
    const Table& times = results["tpc_tracks"];
    std::vector<double> errors, pulls, outer_misses;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      if (tracks.count("silicon_hits", i) == 0) BOOST_TEST(tracks.count("vertex", i) == kNone);
      if (!tracks.is_joined(i) || tracks.particle(i) == nullptr) continue;
      errors.push_back(times["time"].at<float>(i) - tracks.particle(i)->time);
      pulls.push_back(6 * errors.back() / (times["time_max"].at<float>(i) - times["time_min"].at<float>(i)));
      const Index last = tracks.hits(i)[tracks.count("silicon_hits", i) + times["fitted_hits"].words[i] - 1];
      const Chamber& chamber = job.detector.chamber;
      const double z =
          chamber.drift_length - (sample.events.time[last] - tracks.particle(i)->time) * chamber.drift_velocity;
      outer_misses.push_back(std::abs(results["tracks"]["outer_state"].at<float>(i, 3)) - z);
    }
    BOOST_TEST(core_width(errors) < 100);  // the chamber alone is off by 2,000 ns
    BOOST_TEST(std::abs(core_width(pulls) - 1) < 0.2);
    BOOST_TEST(core_width(outer_misses) < 4);
  }
}

BOOST_AUTO_TEST_CASE(tracks_that_differ_only_in_time_keep_their_own_parts) {
  // The same helices in every frame, from vertices that move as the chamber's clusters do.
  std::vector<Shot> shots;
  for (std::uint32_t frame = 0; frame < 4; ++frame) {
    for (int i = 0; i < 8; ++i) shots.push_back(pion(1.5, 0.2 + 0.7 * i, i % 2 == 0 ? 0.5 : -0.5, {0, 0, 20}, frame));
  }
  simulation::Settings settings = continuous(0, 4);
  settings.effects.secondaries = false;
  const Sample sample = shoot(settings, shots);
  const Results results = track(barrel_job(), sample.events);
  const TracksOfEvent tracks{sample, results};
  BOOST_REQUIRE_EQUAL(tracks.size(), shots.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) BOOST_TEST(tracks.own_silicon_hits(i) >= 6U);
}

BOOST_AUTO_TEST_CASE(a_track_that_starts_between_the_outer_layers_picks_up_their_hits) {
  std::vector<Shot> shots = fan(40, 0.7, 211);
  for (Shot& shot : shots) shot.vertex = (300 / 0.7) * shot.momentum;
  for (simulation::Settings settings : {triggered(0), continuous(0, 1)}) {
    settings.effects.secondaries = settings.effects.inefficiency = false;
    settings.effects.noise = !settings.continuous;
    const Sample sample = shoot(settings, shots);
    for (const bool follows : {true, false}) {
      const Results results =
          track(barrel_job({follows ? "follow.enabled=true" : "follow.enabled=false"}), sample.events);
      const TracksOfEvent tracks{sample, results};
      std::size_t complete = 0;
      for (std::size_t i = 0; i < tracks.size(); ++i) {
        complete += tracks.is_joined(i) && tracks.own_silicon_hits(i) == 2 && tracks.count("silicon_hits", i) == 2;
      }
      BOOST_TEST((follows ? complete >= 36 : complete == 0), complete << " tracks have both hits");
    }
  }
}

BOOST_AUTO_TEST_CASE(decays_are_found_with_their_masses_and_places) {
  struct Case {
    std::int32_t pdg;
    const char* column;
    double mass, pt;
    std::size_t count;
    double peak, width;
  };
  for (const Case& c : {Case{310, "mass_k0s", 0.497611, 1.5, 90, 0.001, 0.005},
                        Case{3122, "mass_lambda", 1.115683, 2.5, 80, 0.0005, 0.002},
                        Case{-3122, "mass_antilambda", 1.115683, 2.5, 80, 0.0005, 0.002},
                        Case{22, "mass_photon", 0, 1.5, 800, 0.015, 0.01}}) {
    for (const std::uint32_t frames : {1U, 3U}) {
      BOOST_TEST_INFO_SCOPE(c.pdg << " in " << frames << " frames");
      std::vector<Shot> shots = fan(c.count, c.pt, c.pdg, {0, 0, 40}, frames);
      for (const Shot& shot : fan(15, 1, -13, {0, 0, 40}, frames)) shots.push_back(shot);
      const Sample sample = shoot(frames == 1 ? triggered(0) : continuous(0, frames), shots);
      const Results results = track(barrel_job(), sample.events);
      const TrueDecays found({sample, results}, c.pdg, c.column, c.mass);
      const std::size_t count = found.masses.size();
      BOOST_TEST_REQUIRE(found.findable > 20U);
      BOOST_TEST(count >= (c.pdg == 22 ? 0.65 : 0.8) * found.findable);
      BOOST_TEST(found.others < count / 2);
      BOOST_TEST(found.named >= 0.8 * count);
      BOOST_TEST(found.with_vertex == (frames == 1 ? count : found.with_silicon));
      BOOST_TEST(std::abs(quantile(found.masses, 0.5)) < c.peak);
      BOOST_TEST(core_width(found.masses) < c.width);
      BOOST_TEST(quantile(found.misses, 0.5) < (c.pdg == 22 ? 25 : 2));
      if (c.pdg != 22) BOOST_TEST(std::abs(core_width(found.mass_pulls) - 1) < 0.35);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_pair_that_does_not_point_to_the_collision_is_no_decay) {
  for (const simulation::Vector3& origin : {simulation::Vector3{0, 0, 60}, {12, 0, 40}}) {
    std::vector<Shot> shots = fan(40, 1.5, 310, origin);
    for (const Shot& shot : fan(15, 1, -13, {0, 0, 40})) shots.push_back(shot);
    const Sample sample = shoot(triggered(0), shots);
    const auto count = [&](const char* setting) {
      return TrueDecays({sample, track(barrel_job({setting}), sample.events)}, 310, "mass_k0s", 0).masses.size();
    };
    BOOST_TEST(count("decays.tolerance=0.2") < 0.3 * count("decays.tolerance=10"));
  }
}

BOOST_AUTO_TEST_CASE(tracks_are_joined_in_a_field_map_without_a_field_and_without_deposits) {
  for (int variant = 0; variant < 4; ++variant) {
    BOOST_TEST_INFO_SCOPE("variant " << variant);
    Job job = barrel_job();
    simulation::Settings settings = variant == 0 ? continuous(50, 2) : triggered(100);
    if (variant == 0) job.detector.field_map = varying_solenoid(-0.1F, 2500, 2500);
    if (variant == 1) settings.field = 0;
    if (variant == 2) settings.effects.deposits = false;
    if (variant == 3) settings.field = -0.5F, settings.beam_x = 1, settings.beam_y = -2;
    const Sample sample = simulate(settings, 1, job.detector);
    const scoring::Score score = score_barrel(job, sample, track(job, sample.events));
    BOOST_TEST(*score.efficiency.value() > 0.94);
    BOOST_TEST(*score.fake.value() < 0.03);
  }
}

BOOST_AUTO_TEST_CASE(every_backend_gives_the_golden_bits) {
  const Job job = barrel_job();
  check_golden("its-tpc-triggered", track_everywhere(job, simulate(triggered(25), 2, job.detector).events));
  check_golden("its-tpc-continuous", track_everywhere(job, simulate(continuous(10, 3), 2, job.detector).events));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
