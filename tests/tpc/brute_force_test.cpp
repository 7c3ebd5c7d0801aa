// The grid searches against loops over all hits, in double precision.
#include <boost/test/unit_test.hpp>
#include <map>

#include "io/events/pad_planes.hpp"
#include "tests/tpc/fixture.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(brute_force)

/// One triggered event by azimuthal sector and row, in its sectors' frames.
struct RowLists {
  struct Point {
    Index index;
    double y, z;
  };

  RowLists(const Chamber& description, const Events& source) : chamber(description), events(source) {
    const io::PadPlanes planes(chamber);
    for (Index i = 0; i < events.hit_count(); ++i) {
      points.push_back({i, planes.local(events.sector[i], events.x[i], events.y[i]).y, events.z[i]});
      lists[{events.sector[i] % chamber.sectors, events.layer[i]}].push_back(points.back());
    }
  }

  const std::vector<Point>& beside(Index hit, int rows) {
    return lists[{events.sector[hit] % chamber.sectors, events.layer[hit] + rows}];
  }

  /// The least chi2 of a hit's kink, over all pairs or over those with the given hits. A link may use `margin` of its
  /// window.
  double least_kink(Index hit, const tpc::PassSettings& pass, double margin, Index down = kNone, Index up = kNone) {
    const int row = events.layer[hit], step = static_cast<int>(pass.row_step);
    const Point middle = points[hit];
    const double x = chamber.rows[row].x, above = chamber.rows[row + step].x - x;
    const double ratio = (x - chamber.rows[row - step].x) / above, h = chamber.rows[row].pitch / 10;
    const auto variance = [&](const ClusterError& error, double slope) {
      return std::pow(error.constant, 2) + std::pow(error.angular * slope, 2) * h +
             std::pow(error.diffusion, 2) * (1 - std::abs(middle.z) / chamber.drift_length) / h;
    };
    double least = 1e9;
    for (const Point& top : beside(hit, step)) {
      const double dy = top.y - middle.y, dz = top.z - middle.z;
      if (std::abs(dy - middle.y * above / x) >
              margin * (pass.max_tan_phi * above + 3 * std::sqrt(variance(chamber.sigma_y, 0))) ||
          std::abs(dz) > margin * (pass.max_tan_lambda * above + 3 * std::sqrt(variance(chamber.sigma_z, 0)))) {
        continue;
      }
      for (const Point& bottom : beside(hit, -step)) {
        if (up != kNone && (top.index != up || bottom.index != down)) continue;
        const double chi2 = std::pow(bottom.y - middle.y + ratio * dy, 2) / variance(chamber.sigma_y, dy / above) +
                            std::pow(bottom.z - middle.z + ratio * dz, 2) / variance(chamber.sigma_z, dz / above);
        least = std::min(least, chi2 / (1 + std::pow(1 + ratio, 2) + ratio * ratio));
      }
    }
    return least;
  }

  const Chamber& chamber;
  const Events& events;
  std::vector<Point> points;
  std::map<std::pair<Index, int>, std::vector<Point>> lists;
};

BOOST_AUTO_TEST_CASE(links_are_the_straightest_and_the_cleaner_keeps_the_mutual_ones) {
  constexpr double kPacking = 0.1;  // what rounding y to 16 bits can do to a chi2
  Job job = tpc_job({"passes=[{rows_from=0.3, rows_to=0.5}]"});
  job.dump_stages = true;
  const tpc::PassSettings pass = std::get<tpc::Settings>(job.settings).passes[0];
  const Events events = simulate(collisions(400, 1), 1, job.detector).events;
  const Results results = track(job, events);
  RowLists rows(job.detector.chamber, events);

  const Table &links = stage_table(results, "pass0_links"), &cleaned = stage_table(results, "pass0_cleaned_links");
  std::vector<Index> down(events.hit_count(), kNone), up = down;
  std::size_t linked = 0, wrong = 0;
  for (std::size_t i = 0; i < links.rows(); ++i) {
    const Index hit = links["hit_index"].words[i];
    down[hit] = links["down"].words[i];
    up[hit] = links["up"].words[i];
    const double best = std::min<double>(rows.least_kink(hit, pass, 0.999), pass.max_kink_chi2);
    const double chosen = up[hit] == kNone ? pass.max_kink_chi2 : rows.least_kink(hit, pass, 1.001, down[hit], up[hit]);
    linked += up[hit] != kNone;
    wrong += chosen > best + kPacking;
  }
  BOOST_TEST(linked > 10'000U);
  BOOST_TEST(wrong == 0U);

  std::size_t erased = 0;
  for (std::size_t i = 0; i < cleaned.rows(); ++i) {
    const Index hit = cleaned["hit_index"].words[i];
    const Index mutual_up = up[hit] != kNone && down[up[hit]] == hit ? up[hit] : kNone;
    const Index mutual_down = down[hit] != kNone && up[down[hit]] == hit ? down[hit] : kNone;
    erased += mutual_up != up[hit];
    wrong += cleaned["up"].words[i] != mutual_up || cleaned["down"].words[i] != mutual_down;
  }
  BOOST_TEST(erased > 1000U);
  BOOST_TEST(wrong == 0U);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
