// What tells particles apart: dE/dx, kinks, and the direction of a looper.
#include "shared/finding/tpc/merger/ionisation.hpp"
#include "tests/tpc/gun.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::test {
namespace {

/// Every effect but those that add particles or clusters.
simulation::Settings clean_readout() {
  simulation::Settings settings;
  settings.effects.secondaries = settings.effects.noise = false;
  return settings;
}

/// Particles of one kind and pT, of both charges, that keep clear of each other.
std::vector<Shot> spray(std::int32_t pdg, double pt, int count) {
  std::vector<Shot> shots(count);
  for (int i = 0; i < count; ++i) {
    shots[i] = pion(pt, 2.4 * i, 1.2 * (i + 0.5) / count - 0.6);
    shots[i].pdg = i % 2 == 0 ? pdg : -pdg;
  }
  return shots;
}

std::vector<float> sorted_values(const Column& column) {
  std::vector<float> values(column.words.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = column.at<float>(i);
  std::ranges::sort(values);
  return values;
}

/// The median of the pT at the perigee over the true one, less 1.
double perigee_bias(const Results& results, double pt) {
  const Column& perigee = results["tracks"]["perigee"];
  std::vector<double> errors(results["tracks"].rows());
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = std::sin(perigee.at<float>(i, 3)) / std::abs(perigee.at<float>(i, 4)) / pt - 1;
  }
  std::ranges::sort(errors);
  return errors.at(errors.size() / 2);
}

float q_over_pt(const Results& results, std::size_t row) { return results["tracks"]["inner_state"].at<float>(row, 6); }

}  // namespace

BOOST_AUTO_TEST_SUITE(particles)

BOOST_AUTO_TEST_CASE(the_truncated_mean_is_that_of_a_sort) {
  simulation::Random random(1);
  for (Index count = 4; count <= 160; count += 4) {
    std::vector<float> values(count);
    for (float& value : values)
      value = static_cast<float>(count % 8 == 0 ? 1e-3 / random.uniform() : 5 + random.below(2));
    values[count / 2] = count % 3 == 0 ? 1e12F : values[0];
    const float mean = tpc::truncated_mean(values.data(), count, 0.75F);
    std::ranges::sort(values);
    const Index kept = 3 * count / 4;
    BOOST_TEST(mean == std::accumulate(values.begin(), values.begin() + kept, 0.0F) / kept,
               boost::test_tools::tolerance(0.01F));
  }
}

BOOST_AUTO_TEST_CASE(dedx_is_per_path_at_any_angle_and_skips_unknown_deposits) {
  simulation::Settings settings = perfect_readout();
  settings.record_crossings = true;
  Sample sample = shoot(fan(), settings);
  BOOST_TEST(total(track(tpc_job(), sample.events)["tpc_tracks"]["dedx"]) == 0U);
  const Chamber chamber = tpc_job().detector.chamber;
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
    const simulation::Vector3 momentum = sample.crossings[i].arriving;
    const double across = dot(unit(momentum), simulation::at_azimuth(chamber.angle_of(sample.events.sector[i])));
    const double path = chamber.rows[sample.events.layer[i]].pitch / across;
    sample.events.deposit.push_back(i % 3 == 0 ? 0 : static_cast<float>(7 * path * (1 + 0.1 * std::log(path / 10))));
  }
  const Table table = check_found(sample, 8)["tpc_tracks"];
  for (const float dedx : sorted_values(table["dedx"])) BOOST_TEST(dedx == 7.0F, boost::test_tools::tolerance(0.005F));
  // No particle ionises so much, so the unit is not the description's.
  BOOST_TEST(sorted_values(table["mass"]) == std::vector<float>(8, 0.13957F));
}

BOOST_AUTO_TEST_CASE(dedx_chooses_the_mass_in_any_unit) {
  struct Kind {
    std::int32_t pdg;
    double pt;
    float mass;
  };
  Job job = tpc_job();
  for (const float min_dedx : {0.0F, 50.0F}) {
    job.detector.chamber.min_dedx = min_dedx;
    for (const Kind& kind :
         {Kind{211, 0.45, 0.13957F}, {321, 0.33, 0.493677F}, {2212, 0.55, 0.938272F}, {11, 0.25, 0.51099895e-3F}}) {
      const Results results = track(job, shoot(spray(kind.pdg, kind.pt, 60), clean_readout(), job.detector).events);
      const std::vector<float> masses = sorted_values(results["tpc_tracks"]["mass"]);
      BOOST_TEST(std::ranges::count(masses, kind.mass) >= 50,
                 kind.pdg << ": " << std::ranges::count(masses, kind.mass));
      if (kind.pdg != 211) continue;
      const std::vector<float> dedx = sorted_values(results["tpc_tracks"]["dedx"]);
      BOOST_TEST((dedx.at(50) - dedx.at(9)) / (2 * dedx.at(30)) < 0.06);
    }
  }
}

BOOST_AUTO_TEST_CASE(the_chosen_mass_and_the_walls_loss_give_the_momentum_at_the_beam) {
  const Events protons = shoot(spray(2212, 0.5, 100), clean_readout()).events;
  BOOST_TEST(std::abs(perigee_bias(track_everywhere(tpc_job(), protons), 0.5)) < 0.005);
  BOOST_TEST(perigee_bias(track(tpc_job({"dedx.chooses_mass=false"}), protons), 0.5) < -0.02);
  Job as_silicon = tpc_job();
  as_silicon.detector.chamber.walls.back().loss_ratio = 1;
  BOOST_TEST(perigee_bias(track(as_silicon, protons), 0.5) < -0.005);
}

BOOST_AUTO_TEST_CASE(a_pion_and_its_muon_become_two_tracks) {
  constexpr int kDecays = 24;
  simulation::Settings settings = clean_readout();
  settings.effects.scattering = settings.effects.straggling = settings.effects.inefficiency = false;
  settings.record_crossings = true;
  std::vector<Shot> shots = spray(211, 0.8, kDecays);
  const Sample pions = shoot(shots, settings);
  std::vector<std::uint16_t> last_rows;
  for (int k = 0; k < kDecays; ++k) {
    // The muon gets 20 MeV across the pion's path, in turning directions, and 90% of its momentum.
    std::size_t at = 0;
    const auto miss = [&](std::size_t i) {
      return std::abs(pions.events.layer[i] - (40 + 3 * k)) + 1000 * (pions.truth.hit_particle[i] != k + 1U);
    };
    for (std::size_t i = 0; i < pions.events.hit_count(); ++i) at = miss(i) < miss(at) ? i : at;
    const simulation::Crossing& crossing = pions.crossings[at];
    const simulation::Vector3 along = unit(crossing.arriving);
    const simulation::Vector3 heading = tilted(along, 0.025 * std::cos(k), 0.025 * std::sin(k));
    shots.push_back({crossing.position + 0.1 * along, 0.9 * norm(crossing.arriving) * heading, k % 2 == 0 ? -13 : 13});
    last_rows.push_back(pions.events.layer[at]);
  }
  const Sample both = shoot(shots, settings);
  const Sample sample = with_hits(both, [&](std::size_t i) {
    const std::uint64_t id = both.truth.hit_particle[i];
    return id > kDecays || both.events.layer[i] <= last_rows[id - 1];
  });
  const auto count_pure = [&](const Results& results) {
    int pure = 0;
    for (std::size_t row = 0; row < results["tracks"].rows(); ++row) {
      const std::vector<std::uint64_t> owners = owners_of(sample, results, row);
      pure += 10 * std::ranges::count(owners, owners[owners.size() / 2]) >= 9 * std::ssize(owners);
    }
    return pure;
  };
  BOOST_TEST(count_pure(track_everywhere(tpc_job(), sample.events)) >= 2 * kDecays - 2);
  BOOST_TEST(count_pure(track(tpc_job({"kinks.enabled=false"}), sample.events)) < kDecays);
  BOOST_TEST(track(tpc_job(), pions.events)["tracks"].rows() == std::size_t{kDecays});
}

BOOST_AUTO_TEST_CASE(a_primary_looper_is_followed_back_through_the_walls) {
  std::vector<Shot> shots(20);
  for (int i = 0; i < 20; ++i) {
    shots[i] = pion((i % 2 == 0 ? 1 : -1) * (0.13 + 0.003 * i), 2.4 * i, (i % 4 < 2 ? 1 : -1) * (0.15 + 0.005 * i));
  }
  const Sample sample = shoot(shots, clean_readout());
  const Results results = track_everywhere(tpc_job(), sample.events);
  BOOST_TEST(total(results["tpc_tracks"]["legs"]) > 60U);
  BOOST_TEST(results["tracks"].rows() <= 23U);
  int right = 0;
  for (std::size_t row = 0; row < results["tracks"].rows(); ++row) {
    const Particle& particle = sample.truth.particles[owners_of(sample, results, row)[0] - 1];
    right += q_over_pt(results, row) * particle.charge > 0 && results["tpc_tracks"]["legs"].words[row] >= 2;
  }
  BOOST_TEST(right >= 20);
}

BOOST_AUTO_TEST_CASE(two_primaries_back_to_back_are_not_one_looper) {
  // They share one helix, and the vertex is so far from the electrode that one of them flies towards it.
  const simulation::Vector3 vertex{0, 0, 100};
  const Sample sample = shoot({pion(0.15, 1, 0.5, vertex), pion(-0.15, 1 + 180 * kDegree, -0.5, vertex)});
  const Results results = track(tpc_job(), sample.events);
  BOOST_REQUIRE_EQUAL(results["tracks"].rows(), 2U);
  BOOST_TEST(q_over_pt(results, 0) * q_over_pt(results, 1) < 0);
}

BOOST_AUTO_TEST_CASE(a_loopers_charge_follows_from_its_energy_loss_however_it_starts) {
  simulation::Settings settings = perfect_readout();
  settings.effects.energy_loss = true;
  // It flies towards the electrode or away from it, or has no dip at all; and first outwards, or inwards.
  for (const double tan_lambda : {-0.3, 0.3, 0.02}) {
    for (const double phi : {0.3, 3.0}) {
      BOOST_TEST_INFO_SCOPE(tan_lambda << ", " << phi);
      const Sample all = shoot({pion(0.06, phi, tan_lambda, {1600, 60, tan_lambda < 0 ? 2400.0 : 100.0})}, settings);
      const Sample sample = with_hits(all, [&](std::size_t i) { return all.events.z[i] > 0; });
      const Results results = track_everywhere(tpc_job(), sample.events);
      const std::vector<Index>& counts = results["tracks"]["hit_count"].words;
      const auto longest = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
      BOOST_TEST(q_over_pt(results, longest) * 0.06 == 1.0, boost::test_tools::tolerance(0.05));
    }
  }
}

BOOST_AUTO_TEST_CASE(a_looper_without_dip_closes_into_a_ring_and_is_one_track) {
  // One turn alone: with neither dip nor loss, the later ones repeat its clusters.
  const Sample all = shoot({pion(0.06, 0.3, 1e-4, {1600, 0, 100})});
  const Sample sample = with_hits(all, [&](std::size_t i) { return all.events.z[i] < 100.2515; });
  const Results results = track_everywhere(tpc_job(), sample.events);
  BOOST_TEST(results["tpc_tracks"]["legs"].words == std::vector<Index>{2});
  BOOST_TEST(results["track_hits"].rows() > sample.events.hit_count() * 9 / 10);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
