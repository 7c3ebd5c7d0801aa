// The vertexing by itself, on made-up perigees whose errors are known exactly.
#include "shared/vertexing/stage.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <vector>

#include "reference_cpu/serial_executor.hpp"
#include "validation/scoring/statistics.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::test {
namespace {

using Point = std::array<double, 3>;
constexpr std::array<float, 2> kBeam{0.75F, -0.5F};
constexpr std::array kAxes{"x", "y", "z"};
constexpr std::array<Index, 3> kDiagonal{0, 2, 5};

/// The d0 and z0 of a straight track through a point, which counts from the beam.
std::array<double, 2> impact_from(const Point& point, double phi, double theta) {
  const double along = point[0] * std::cos(phi) + point[1] * std::sin(phi);
  return {point[1] * std::cos(phi) - point[0] * std::sin(phi), point[2] - along / std::tan(theta)};
}

struct DescribeRows {
  using Row = TrackRow;
  const TrackRow* rows;
  const Index* events;

  Index event(Index i) const { return events[i]; }
  Row operator()(Index i) const { return rows[i]; }
};

struct MadeUpTracks {
  /// Adds tracks to the last event, with errors of 20 to 100 um in d0, larger ones in z0, and a correlation.
  void add(const Point& origin, Index count) {
    for (Index i = 0; i < count; ++i) {
      const auto phi = static_cast<float>(random.uniform(-3.14, 3.14));
      const auto theta = static_cast<float>(random.uniform(0.5, 2.64));
      const double d = random.uniform(0.02, 0.1), z = d / std::sin(theta), correlation = random.uniform(-0.4, 0.4);
      const auto [first, second] = random.normal_pair();
      const auto [d0, z0] = impact_from(origin, phi, theta);
      const double z_pull = correlation * first + std::sqrt(1 - correlation * correlation) * second;
      rows.emplace_back().perigee = {
          {static_cast<float>(d0 + d * first), static_cast<float>(z0 + z * z_pull), phi, theta, 1},
          {static_cast<float>(d * d), static_cast<float>(correlation * d * z), static_cast<float>(z * z)},
          kBeam};
      event_of_row.push_back(events - 1);
    }
  }

  Point draw_collision() {
    const auto [x, y] = random.normal_pair();
    return {settings.beam_spread * x, settings.beam_spread * y, 55 * random.normal_pair()[0]};
  }

  Results run(const vertexing::Frames& frames = {}) const {
    MemoryBudget budget;
    HostMemory memory;
    reference::SerialExecutor executor(memory, budget);
    Output output;
    const vertexing::Request request{settings, events, false, frames.count > 0 ? frames : vertexing::Frames{events}};
    executor.run(rows.size(), output, [&] {
      vertexing::publish_tracks(executor, request, static_cast<Index>(rows.size()),
                                DescribeRows{rows.data(), event_of_row.data()});
    });
    return output.results();
  }

  simulation::Random random{7};
  vertexing::Settings settings{.enabled = true};
  Index events = 1;
  std::vector<TrackRow> rows;
  std::vector<Index> event_of_row;
};

/// From the beam.
Point position_of(const Table& vertices, std::size_t row) {
  const auto at = [&](const char* axis) { return double{vertices[axis].at<float>(row)}; };
  return {at("x") - kBeam[0], at("y") - kBeam[1], at("z")};
}

double sigma_of(const Table& vertices, std::size_t row, Index axis) {
  return std::sqrt(vertices["covariance"].at<float>(row, kDiagonal[axis]));
}

double chi2_at(const Point& point, const MadeUpTracks& made) {
  const double spread = made.settings.beam_spread;
  double sum = made.settings.beam_constraint ? (point[0] * point[0] + point[1] * point[1]) / (spread * spread) : 0;
  for (const TrackRow& row : made.rows) {
    const auto& [p, c, beam] = row.perigee;
    const auto [d0, z0] = impact_from(point, p[2], p[3]);
    const double d = p[0] - d0, z = p[1] - z0;
    sum += (c[2] * d * d - 2 * c[1] * d * z + c[0] * z * z) / (double{c[0]} * c[2] - double{c[1]} * c[1]);
  }
  return sum;
}

/// Tries steps along each axis but `fixed`, and halves them when none helps.
Point minimise_chi2(Point point, const MadeUpTracks& made, Index fixed = kNone) {
  for (double step = 0.1; step > 1e-7;) {
    const Point before = point;
    for (Index move = 0; move < 6; ++move) {
      Point trial = point;
      trial[move / 2] += move % 2 == 0 ? step : -step;
      if (move / 2 != fixed && chi2_at(trial, made) < chi2_at(point, made)) point = trial;
    }
    if (point == before) step /= 2;
  }
  return point;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(stage, MadeUpTracks)

BOOST_AUTO_TEST_CASE(without_outliers_the_fit_finds_the_least_chi2_and_its_errors) {
  settings.max_chi2 = 100;
  for (const bool constrained : {true, false}) {
    settings.beam_constraint = constrained;
    settings.beam_spread = constrained ? 0.015F : 0.3F;
    rows.clear();
    event_of_row.clear();
    const Point truth = draw_collision();
    add(truth, 12);
    const Table vertices = run()["vertices"];
    BOOST_TEST_REQUIRE(vertices.rows() == 1U);
    const Point best = minimise_chi2(truth, *this);
    for (Index axis = 0; axis < 3; ++axis) {
      BOOST_TEST_INFO_SCOPE(kAxes[axis] << (constrained ? " with" : " without") << " the beam");
      const double sigma = sigma_of(vertices, 0, axis);
      BOOST_TEST(std::abs(position_of(vertices, 0)[axis] - best[axis]) < 0.01 * sigma);
      Point shifted = best;
      shifted[axis] += sigma;
      const double rise = chi2_at(minimise_chi2(shifted, *this, axis), *this) - chi2_at(best, *this);
      BOOST_TEST(std::abs(rise - 1) < 0.01);
    }
  }
}

BOOST_AUTO_TEST_CASE(pulls_have_unit_width_with_and_without_the_beam) {
  for (const bool constrained : {true, false}) {
    MadeUpTracks made;
    made.settings.beam_constraint = constrained;
    made.settings.beam_spread = constrained ? 0.015F : 0.5F;
    std::vector<Point> truth;
    for (Index event = 0; event < 600; ++event) {
      made.events = event + 1;
      made.add(truth.emplace_back(made.draw_collision()), 15 + event % 30);
    }
    const Table vertices = made.run()["vertices"];
    // The finding looks along the beam line, and so may split a collision that lies many track errors beside it.
    const Index most_split = constrained ? 3 : 18;
    BOOST_TEST(vertices.rows() <= truth.size() + most_split);
    for (Index axis = 0; axis < 3; ++axis) {
      BOOST_TEST_INFO_SCOPE(kAxes[axis] << (constrained ? " with" : " without") << " the beam");
      scoring::Moments pulls;
      for (Index event = 0; event < truth.size(); ++event) {
        const Index row = vertices.offsets[event];
        if (vertices.offsets[event + 1] != row + 1) continue;
        pulls.add((position_of(vertices, row)[axis] - truth[event][axis]) / sigma_of(vertices, row, axis));
      }
      BOOST_TEST(pulls.count() >= truth.size() - most_split);
      BOOST_TEST(std::abs(pulls.mean().value()) < 0.12);
      BOOST_TEST(std::abs(pulls.width().value() - 1) < 0.1);
    }
  }
}

BOOST_AUTO_TEST_CASE(vertices_three_track_errors_apart_are_told_apart) {
  constexpr Index kEvents = 50, kTracks = 30;
  for (Index event = 0; event < kEvents; ++event) {
    events = event + 1;
    add({0, 0, 10}, kTracks);
    add({0, 0, 10.2}, kTracks);
  }
  const Results results = run();
  const Table& vertices = results["vertices"];
  BOOST_TEST_REQUIRE(vertices.rows() == 2 * kEvents);
  for (Index row = 0; row < 2 * kEvents; ++row) {
    BOOST_TEST(std::abs(position_of(vertices, row)[2] - (row % 2 == 0 ? 10 : 10.2)) < 0.05);
  }
  // A weight is the probability that the track is rightly placed.
  double right = 0, weights = 0;
  for (Index track = 0; track < rows.size(); ++track) {
    right += results["tracks"]["vertex"].at<Index>(track) == track / kTracks % 2 ? 1 : 0;
    weights += results["tracks"]["vertex_weight"].at<float>(track);
  }
  BOOST_TEST(right > 0.85 * rows.size());
  BOOST_TEST(std::abs(weights / right - 1) < 0.04);
}

BOOST_AUTO_TEST_CASE(tracks_that_fit_no_vertex_have_none_and_move_none) {
  add({0, 0, 3}, 20);
  const Table alone = run()["vertices"];
  add({0, 0, 3}, 4);
  rows[20].perigee.parameters[0] += 1;
  rows[21].perigee.parameters[1] += 20;
  rows[22].head.flags = kNoPerigee;
  rows[23].perigee.covariance = {};
  const Results results = run();
  BOOST_CHECK(results["vertices"] == alone);
  BOOST_TEST(alone["contributors"].words == std::vector<Index>{20});
  for (Index track = 0; track < rows.size(); ++track) {
    const auto weight = results["tracks"]["vertex_weight"].at<float>(track);
    BOOST_TEST(results["tracks"]["vertex"].at<Index>(track) == (track < 20 ? 0 : kNone));
    BOOST_TEST((track < 20 ? weight > 0.5F && weight <= 1 : weight == 0));
  }
}

BOOST_AUTO_TEST_CASE(a_vertex_needs_min_tracks) {
  add({0, 0, -5}, 4);
  add({0, 0, 5}, 10);
  BOOST_TEST(run()["vertices"].rows() == 2U);
  settings.min_tracks = 5;
  const Results results = run();
  BOOST_TEST(results["vertices"]["contributors"].words == std::vector<Index>{10});
  BOOST_TEST(std::ranges::count(results["tracks"]["vertex"].words, kNone) == 4);
}

BOOST_AUTO_TEST_CASE(tracks_of_different_frames_share_no_vertex) {
  add({0, 0, 1}, 20);
  std::vector<Index> frames(20);
  for (Index track = 0; track < 20; ++track) frames[track] = 2 * (track % 2);
  const Index first_frame = 0;
  const Results results = run({3, frames.data(), &first_frame});
  BOOST_TEST(results["vertices"]["frame"].words == (std::vector<Index>{0, 2}));
  for (Index track = 0; track < 20; ++track) BOOST_TEST(results["tracks"]["vertex"].at<Index>(track) == track % 2);
}

BOOST_AUTO_TEST_CASE(empty_events_and_single_tracks_give_no_vertex) {
  BOOST_TEST(run()["vertices"].offsets == (std::vector<Index>{0, 0}));
  events = 2;
  add({0, 0, 0}, 1);
  events = 3;
  add({0, 0, 0}, 8);
  events = 4;
  BOOST_TEST(run()["vertices"].offsets == (std::vector<Index>{0, 0, 0, 1, 1}));
}

BOOST_AUTO_TEST_CASE(parallel_tracks_leave_an_unconstrained_vertex_finite) {
  settings.beam_constraint = false;
  add({0, 0, 0}, 1);
  rows.resize(5, TrackRow(rows[0]));
  event_of_row.resize(5);
  const Table vertices = run()["vertices"];
  BOOST_TEST_REQUIRE(vertices.rows() == 1U);
  for (Index axis = 0; axis < 3; ++axis) {
    BOOST_TEST(std::abs(position_of(vertices, 0)[axis]) < 1);
    BOOST_TEST(std::isfinite(sigma_of(vertices, 0, axis)));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
