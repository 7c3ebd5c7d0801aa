// The grid, the resolver and the overlap step that the methods share, against brute force and exact helices.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numeric>
#include <random>
#include <tuple>

#include "reference_cpu/serial_executor.hpp"
#include "shared/finding/overlaps.hpp"
#include "shared/finding/resolver.hpp"

namespace twintrack::test {
namespace {

struct Random {
  std::mt19937 engine{1};

  float between(float low, float high) { return std::uniform_real_distribution(low, high)(engine); }
  float normal(float sigma) { return std::normal_distribution(0.0F, sigma)(engine); }
  Index below(Index end) { return static_cast<Index>(engine() % end); }
};

/// Each wants three items.
struct Triples {
  const Index* wanted;
  const Rank* ranks;
  Outcome* outcomes;
  Index* taken;

  static Origin origin(Index i) { return {0, i}; }
  bool is_open(Index i) const { return outcomes[i] == Outcome::kBidding || outcomes[i] == Outcome::kOutbid; }
  Rank rank(Index i) const { return ranks[i]; }
  IndexSpan items(Index i) const { return {wanted + 3 * i, 3}; }
  bool is_taken(Index item) const { return taken[item] != 0; }
  void settle(Index i, Outcome outcome) const {
    outcomes[i] = outcome;
    for (const Index item : items(i)) taken[item] |= outcome == Outcome::kAccepted ? 1 : 0;
  }
};

/// A helix from the origin, and a layer that it crosses at the depth `own`.
struct Helix {
  static constexpr HitErrors kErrors{0.015F * 0.015F, 0.1F * 0.1F};
  bool on_disc;
  double phi, curvature, tan_lambda;
  float own;

  /// On the cylinder of this radius, or on the disc at this z; moved on it by (u, v).
  LayerHit at(double depth, double u = 0, double v = 0) const {
    const double path = on_disc ? depth / tan_lambda : 2 * std::asin(curvature * depth / 2) / curvature;
    const double radius = 2 * std::sin(curvature * path / 2) / curvature + (on_disc ? v : 0);
    const double azimuth = phi + curvature * path / 2 + u / radius;
    return {{static_cast<float>(radius * std::cos(azimuth)), static_cast<float>(radius * std::sin(azimuth)),
             static_cast<float>(path * tan_lambda + (on_disc ? 0 : v))},
            kErrors};
  }
  GridPoint point_of(const LayerHit& hit) const {
    return {math::atan2(hit.position.y, hit.position.x), on_disc ? hit.position.transverse().length() : hit.position.z};
  }
  OverlapSearch search(const LayerHit& hit, const LayerHit& inner, float max_chi2) const {
    return {{hit,
             point_of(hit),
             {0, 0},
             on_disc,
             own - 5,
             own + 5,
             kErrors,
             inner,
             on_disc,
             true,
             static_cast<float>(curvature),
             0},
            max_chi2};
  }
  std::vector<Index> partners(const std::vector<LayerHit>& hits, float max_chi2) const {
    std::vector<Index> found;
    search(at(own), at(0.7 * own), max_chi2)
        .for_each_partner<3>(
            [&](const GridWindow& window, auto consider) {
              for (Index i = 0; i < hits.size(); ++i) {
                if (window.holds(point_of(hits[i]))) consider(i, hits[i]);
              }
            },
            [&](Index hit, float /*chi2*/) { found.push_back(hit); });
    return found;
  }
};

}  // namespace

BOOST_AUTO_TEST_SUITE(shared_pieces)

BOOST_FIXTURE_TEST_CASE(a_search_finds_each_hit_inside_its_window_once_and_no_other, Random) {
  std::size_t total = 0;
  for (const std::uint16_t rows : {1, 2, 7, 64}) {
    const HitGrid grid{VAxis::over(-400, 400, rows == 7 ? 400 : 30, 28), rows, 28};
    std::vector<GridPoint> points{{math::kPi, 0}, {-math::kPi, 0}};
    while (points.size() < 2000) points.push_back({between(-math::kPi, math::kPi), between(-450, 450)});
    std::ranges::sort(points, {}, [&](GridPoint point) { return grid.bin(point); });
    std::vector<Index> offsets;
    for (Index bin = 0; bin <= grid.size(); ++bin)
      offsets.push_back(partition_point({0, 2000}, [&](Index i) { return grid.bin(points[i]) < bin; }));
    for (Index trial = 0; trial < 200; ++trial) {
      const float v = between(-500, 500), height = between(0, 200);
      const GridWindow window{between(-math::kPi, math::kPi), between(0, 2) * between(0, 2), v - height, v + height};
      std::vector<Index> found, by_fours, expected;
      for (Index i = 0; i < points.size(); ++i) {
        if (window.holds(points[i])) expected.push_back(i);
      }
      Unmetered work;
      const BinnedHits hits{grid, offsets.data()};
      hits.search(window, work, [&](Index i) { return points[i]; }, [&](Index i) { found.push_back(i); });
      hits.search_region<4>(
          window, work, [&](Index i) { return window.holds(points[i]); }, [&](Index i) { by_fours.push_back(i); });
      BOOST_REQUIRE(by_fours == found);
      std::ranges::sort(found);
      BOOST_REQUIRE(found == expected);
      total += found.size();
    }
  }
  BOOST_TEST(total > 10'000U);
}

BOOST_FIXTURE_TEST_CASE(ordering_a_bin_is_a_stable_sort_by_position, Random) {
  for (Index size = 1; size < 40; ++size) {
    std::vector<Vector3f> hits(size);
    const auto coordinate = [&] { return static_cast<float>(below(3)); };
    for (Vector3f& hit : hits) hit = {coordinate(), coordinate(), coordinate()};
    std::vector<Index> order(size, kNone), expected(size);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(expected, {}, [&](Index i) { return std::tuple(hits[i].z, hits[i].x, hits[i].y, i); });
    Unmetered work;
    for (Index own = 0; own < size; ++own) {
      order_in_bin(
          {0, size}, own, work, [&](Index i) { return hits[i]; },
          [&](Index from, Index to, Range twins) {
            BOOST_REQUIRE(order[to] == kNone && twins.size() == std::ranges::count(hits, hits[from]));
            order[to] = from;
          });
    }
    BOOST_REQUIRE(order == expected);
  }
}

BOOST_FIXTURE_TEST_CASE(rounds_of_bids_accept_what_taking_candidates_in_order_of_rank_does, Random) {
  constexpr Index kCount = 3000, kItems = 2000;
  std::vector<Index> wanted(3 * kCount), order(kCount);
  std::vector<Rank> ranks(kCount);
  for (Index& item : wanted) item = below(kItems);
  for (Rank& rank : ranks) rank = greatest_first(static_cast<float>(below(200)) - 100);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(ranks[i], i); });
  std::vector<Outcome> expected(kCount);
  std::vector<Index> used(kItems);
  const Triples serial{wanted.data(), ranks.data(), expected.data(), used.data()};
  for (const Index i : order) {
    const bool is_late = std::ranges::any_of(serial.items(i), [&](Index item) { return serial.is_taken(item); });
    serial.settle(i, is_late ? Outcome::kRejected : Outcome::kAccepted);
  }

  for (const Index rounds : {Index{1}, Index{2}, Index{30}, kUntilSettled}) {
    MemoryBudget budget;
    HostMemory memory;
    reference::SerialExecutor ex(memory, budget);
    ex.stage("resolve");
    std::vector<Outcome> outcomes(kCount);
    const Triples triples{wanted.data(), ranks.data(), outcomes.data(), ex.filled(kItems, Index{0})};
    const Auction auction{ex.filled(kItems, kNoBid)};
    for (Index i = 0; i < kCount; ++i) auction.place<SerialAtomics>(bid_of(ranks[i], i), triples.items(i));
    resolve(ex, kCount, triples, auction, rounds == 1 ? nullptr : ex.filled(kItems, Bid{0}), rounds);
    BOOST_TEST((outcomes == expected) == (rounds > 2));
    for (Index i = 0; i < kCount; ++i) BOOST_REQUIRE(outcomes[i] == expected[i] || outcomes[i] == Outcome::kOutbid);
  }
}

BOOST_FIXTURE_TEST_CASE(a_true_partner_has_two_degrees_of_freedom_and_lies_in_the_window, Random) {
  for (const bool on_disc : {false, true}) {
    constexpr Index kTrials = 2000;
    float sum = 0;
    for (Index trial = 0; trial < kTrials; ++trial) {
      const float side = trial % 2 == 0 ? 1 : -1;
      const Helix helix{on_disc, between(-3.14F, 3.14F), between(0.1e-3F, 3e-3F) * (trial % 4 < 2 ? 1 : -1),
                        side * (on_disc ? between(3, 8) : between(0, 3)), on_disc ? side * 700 : 170};
      const auto measured = [&](float depth) { return helix.at(depth, normal(0.015F), normal(0.1F)); };
      const OverlapSearch search = helix.search(measured(helix.own), measured(0.7F * helix.own), 16);
      const LayerHit partner = measured(helix.own + between(-5, 5));
      sum += search.chi2_of(partner);
      BOOST_REQUIRE(search.chi2_of(partner) > 16 || search.window().holds(helix.point_of(partner)));
    }
    BOOST_TEST(sum / kTrials == 2, boost::test_tools::tolerance(0.1F));
  }
}

BOOST_AUTO_TEST_CASE(each_further_sensor_gives_its_best_hit) {
  for (const Helix& helix : {Helix{false, 3.0, 1e-3, 0.5, 170}, Helix{true, -1, -1e-3, -6, -700}}) {
    const float own = helix.own;
    const std::vector<LayerHit> hits{
        helix.at(own, 0.001),    helix.at(own + 0.5, 0.03), helix.at(own + 0.5, 0.01),   helix.at(own - 4, 0.02),
        helix.at(own - 4, 0.04), helix.at(own + 3, 0, 2),   helix.at(own + 4.5, 0, 0.3), helix.at(own)};
    BOOST_TEST(helix.partners(hits, 14) == (std::vector<Index>{2, 3, 6}), boost::test_tools::per_element());
  }
}

BOOST_AUTO_TEST_CASE(no_cut_is_loose_enough_to_take_a_hit_from_the_far_side) {
  const Helix helix{false, 0.3, 1e-7, 0, 30};
  BOOST_TEST(helix.partners({helix.at(-30), helix.at(32)}, 1e12F) == std::vector<Index>{1},
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
