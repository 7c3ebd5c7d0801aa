// The indexed searches and the parallel choice of matches against the obvious slow ways.
#include <Eigen/Dense>
#include <map>
#include <numbers>
#include <numeric>
#include <random>
#include <set>

#include "reference_cpu/serial_executor.hpp"
#include "shared/matching/match.hpp"
#include "shared/vertexing/decay_pairs.hpp"
#include "tests/matching/fixture.hpp"

namespace twintrack::test {
namespace {

using Pairs = std::set<std::pair<Index, Index>>;
using Matrix = Eigen::Matrix<double, 5, 5>;
using Vector = Eigen::Matrix<double, 5, 1>;

struct RandomTracks {
  float uniform(float low, float high) { return std::uniform_real_distribution(low, high)(random); }

  /// With correlated errors of about `scale` times a usual track's.
  TrackState state_at(float phi, float scale) {
    const Vector usual{2, 2, 0.01, 0.01, 0.1};
    Matrix root = Matrix::NullaryExpr([&] { return uniform(-0.4F, 0.4F); }) + Matrix::Identity();
    root = scale * usual.asDiagonal() * root;
    TrackState state{{std::cos(phi), std::sin(phi)},
                     400,
                     uniform(-1, 1),
                     uniform(-30, 30),
                     uniform(-0.1F, 0.1F),
                     uniform(-0.1F, 0.1F),
                     uniform(-1, 1),
                     {}};
    for (unsigned i = 0; i < kParameterCount; ++i) {
      for (unsigned j = 0; j <= i; ++j) state.covariance(i, j) = static_cast<float>(root.row(i).dot(root.row(j)));
    }
    return state;
  }

  std::mt19937 random{1};
  MemoryBudget budget;
  HostMemory memory;
  reference::SerialExecutor executor{memory, budget};
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(brute_force, RandomTracks)

BOOST_AUTO_TEST_CASE(the_difference_of_two_states_is_that_of_the_inverted_matrix) {
  for (int trial = 0; trial < 100; ++trial) {
    const TrackState a = state_at(0, 1), b = state_at(0, 3);
    const Matrix sum =
        Matrix::NullaryExpr([&](unsigned i, unsigned j) { return a.covariance(i, j) + b.covariance(i, j); });
    const float shift = uniform(-20, 20);
    const Vector residual{a.y - b.y, a.z - b.z - shift, a.sin_phi - b.sin_phi, a.tan_lambda - b.tan_lambda,
                          a.q_over_pt - b.q_over_pt};
    Difference difference;
    BOOST_REQUIRE(difference.measure(a, b, 0.5F));
    BOOST_CHECK_SMALL(difference.chi2_after(shift) / residual.dot(sum.inverse() * residual) - 1, 1e-3);
    BOOST_CHECK_SMALL(difference.log_determinant + std::log(difference.z_variance) - std::log(sum.determinant()), 1e-3);
  }
}

BOOST_AUTO_TEST_CASE(the_search_finds_every_pair_that_matches) {
  constexpr Index kTracks = 900, kFrames = 5;
  constexpr float kPi = std::numbers::pi_v<float>, kFrameLength = 1000;
  // Two events, each with frames.
  const std::vector<EventInfo> events(2, {0, 0.5F, 0, 0, kFrames});
  const std::vector<Index> first_frame{0, kFrames, 2 * kFrames};
  std::vector<its::ReadoutFrame> frames(std::size_t{2} * kFrames);
  for (Index frame = 0; frame < frames.size(); ++frame) frames[frame].number = frame % kFrames;
  std::vector<Layer> layers(its::kVertexLayer + 1);
  layers.back().readout.frame_length = kFrameLength;
  its::IndexedBatch batch{};
  batch.first_frame = first_frame.data(), batch.frame_count = 2 * kFrames;
  batch.clusters.frames = frames.data(), batch.clusters.layers = layers.data();

  std::vector<matching::ChamberEnd> outer;
  std::vector<matching::SiliconEnd> inner;
  std::vector<Index> in_frame(frames.size());
  for (Index i = 0; i < kTracks; ++i) {
    const Index event = 2 * i / kTracks, frame = event * kFrames + random() % kFrames;
    // Half of the tracks crowd around phi = pi, and a few have windows of more than a turn.
    const auto phi = [&] { return i % 2 == 0 ? uniform(-kPi, kPi) : kPi + uniform(-0.2F, 0.2F); };
    const float time = uniform(0, kFrames * kFrameLength);
    const matching::TrackTime drifting{
        i % 4 < 2 ? 0.02F : -0.02F, time, {time - uniform(0, 1500), time + uniform(0, 1500)}};
    outer.push_back({{state_at(phi(), i % 50 == 0 ? 60 : uniform(0.5F, 3)), i % 17 != 0, event},
                     {},
                     i % 3 == 0 ? matching::TrackTime::any() : drifting});
    inner.push_back(
        {{state_at(phi(), 0.3F), i % 19 != 0, event}, {batch.clusters.interval(frame, its::kVertexLayer), frame}});
    ++in_frame[frame];
  }
  const matching::MatchTest test{events.data(), {}, {.min_score = -12}, 1e6F};
  const List<matching::Match> found =
      find_matches(executor, batch, {outer.data(), inner.data(), kTracks, kTracks}, test, 0);

  Pairs expected, listed;
  for (Index i = 0; i < kTracks; ++i) {
    for (Index k = 0; k < kTracks; ++k) {
      matching::Match match{};
      if (!outer[i].is_there || !inner[k].is_there || outer[i].event != inner[k].event) continue;
      const Index others = in_frame[inner[k].time.frame];
      if (test.passes(outer[i], inner[k], others, test.most_chi2(outer[i], others), match))
        expected.emplace(i, kTracks + k);
    }
  }
  for (Index i = 0; i < found.count.bound; ++i) listed.emplace(found[i].tracks[0], found[i].tracks[1]);
  BOOST_TEST(expected.size() > 3000U);
  BOOST_TEST(listed.size() == found.count.bound);
  BOOST_CHECK(listed == expected);
}

BOOST_AUTO_TEST_CASE(matches_are_taken_as_if_one_by_one_in_order_of_their_scores) {
  Job job = barrel_job({"match.min_score=-25"});
  job.dump_stages = true;
  const Results results = track(job, simulate(triggered(150), 1, job.detector).events);
  const Table& matches =
      *std::ranges::find_if(results.tables, [](const Table& table) { return table.name.ends_with("_matches"); });
  std::vector<std::size_t> order(matches.rows());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t row) { return -matches["score"].at<float>(row); });
  std::set<Index> outer, inner;
  std::vector<Index> expected(order.size());
  for (const std::size_t row : order) {
    const Index a = matches["chamber_track"].words[row], b = matches["silicon_track"].words[row];
    if (outer.contains(a) || inner.contains(b)) continue;
    outer.insert(a), inner.insert(b), expected[row] = 1;
  }
  BOOST_TEST(order.size() > outer.size() + 10);
  BOOST_CHECK(matches["accepted"].words == expected);
}

BOOST_AUTO_TEST_CASE(the_search_finds_every_pair_that_may_be_a_decay) {
  constexpr Index kTracks = 1200;
  constexpr float kReach = 5000;
  std::vector<vertexing::Daughter> daughters;
  for (Index i = 0; i < kTracks; ++i) {
    const float q_over_pt = uniform(1, 5) * (i % 2 == 0 ? 1.0F : -1.0F), radius = 1 / curvature_of(q_over_pt, 0.5F);
    const float phi = uniform(-1, 1), d0 = uniform(-40, 40), time = uniform(0, 4 * kReach);
    const Vector2 left{-std::sin(phi), std::cos(phi)};
    // Some errors are equal, which must not list a pair twice.
    const float variance = i % 5 == 0 ? 1 : std::pow(10.0F, uniform(-3, 1));
    daughters.push_back({i,
                         2 * i / kTracks,
                         left * (d0 + radius),
                         left * -radius,
                         radius,
                         uniform(-20, 20),
                         uniform(-0.3F, 0.3F),
                         q_over_pt,
                         800,
                         i % 7 == 0,
                         i % 3 != 0,
                         i % 11 < 5,
                         -d0 / std::abs(q_over_pt),
                         variance,
                         4,
                         4,
                         1e-4F,
                         {i % 3 == 0 ? 0 : 0.02F, time, {time - 4000, time + 4000}}});
  }
  const vertexing::PairTest test{{}, kReach};
  const List<vertexing::DecaySeed> found = find_decay_seeds(executor, {daughters.data(), nullptr, kTracks}, 2, test);

  Pairs expected, listed;
  for (Index i = 0; i < kTracks; i += 2) {
    for (Index k = 1; k < kTracks; k += 2) {
      const vertexing::Daughter &a = daughters[i], &b = daughters[k];
      vertexing::DecaySeed seed{};
      if (a.event == b.event && test.may_be_siblings(a, b) && test.passes(a, b, seed)) expected.emplace(i, k);
    }
  }
  for (Index i = 0; i < found.count.bound; ++i) listed.emplace(found[i].positive, found[i].negative);
  BOOST_TEST(expected.size() > 500U);
  BOOST_TEST(listed.size() == found.count.bound);
  BOOST_CHECK(listed == expected);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
