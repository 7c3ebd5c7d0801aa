// The indexed searches and the parallel sharing against the obvious slow ways.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>
#include <set>

#include "reference_cpu/serial_executor.hpp"
#include "shared/finding/its/pipeline.hpp"
#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

struct IndexedEvent {
  IndexedEvent()
      : sample(simulate(off_axis())), batch(its::build_index(executor, job.detector, view_of(sample.events))) {}

  static simulation::Settings off_axis() {
    simulation::Settings settings = collisions(60, 1);
    settings.beam_x = 0.7F;
    return settings;
  }

  Job job = its_job();
  MemoryBudget budget;
  HostMemory memory;
  reference::SerialExecutor executor{memory, budget};
  Sample sample;
  its::IndexedBatch batch;
};

BOOST_AUTO_TEST_SUITE(brute_force)

BOOST_FIXTURE_TEST_CASE(a_window_search_finds_each_cluster_inside_once, IndexedEvent) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit(0, 1);
  std::size_t total = 0;
  Unmetered unlimited;
  for (Index trial = 0; trial < 700; ++trial) {
    const float z = 1000 * (unit(random) - 0.5F), height = 400 * unit(random);
    const GridWindow window{math::kTwoPi * (unit(random) - 0.5F), 4 * unit(random) * unit(random), z - height,
                            z + height};
    std::vector<Index> found, expected;
    batch.clusters.search(trial % 7, window, unlimited, [&](Index i, const its::Cluster&) { found.push_back(i); });
    for (Index i = 0; i < batch.cluster_count; ++i) {
      const its::Cluster& point = batch.clusters.points[i];
      const bool inside = std::abs(math::wrap_angle(point.phi - window.phi)) <= window.half_width &&
                          point.z >= window.min_v && point.z <= window.max_v;
      if (inside && batch.clusters.layer[i] == trial % 7) expected.push_back(i);
    }
    std::sort(found.begin(), found.end());
    BOOST_REQUIRE(found == expected);
    total += found.size();
  }
  BOOST_TEST(total > 10'000U);
}

BOOST_FIXTURE_TEST_CASE(a_tracklet_window_holds_every_cluster_that_matches, IndexedEvent) {
  const auto& settings = std::get<its::Settings>(job.settings);
  const its::Clusters& clusters = batch.clusters;
  const its::Vertex vertex{0.5F, 0.2F, 20, {1e-4F, 0, 1e-4F, 0, 0, 1e-4F}, 1, 0, its::VertexSource::kVertexer};
  std::size_t matches = 0, missed = 0;
  Unmetered unlimited;
  std::vector<its::PassSettings> passes = settings.passes;
  passes.push_back({.min_pt = 0.01F});  // such a track curls up before the outer layers
  for (const its::PassSettings& pass : passes) {
    const std::vector<its::LayerScattering> table = layer_scattering(job.detector, pass, settings.mass);
    const its::PassCuts cuts{pass, table.data(), nullptr};
    for (Index inner = 0; inner < batch.cluster_count; ++inner) {
      for (Index layer = clusters.layer[inner] + 1; layer < std::min(clusters.layer[inner] + 3U, 7U); ++layer) {
        const its::HelixTrackletTest<false> search(clusters, cuts, inner, vertex, layer);
        its::Tracklet tracklet{};
        std::size_t found = 0, expected = 0;
        clusters.search(layer, search.window(), unlimited,
                        [&](Index, const its::Cluster& point) { found += search.matches(point, tracklet); });
        const Range all = clusters.of_slice(layer);
        for (Index i = all.first; i < all.last; ++i) expected += search.matches(clusters.points[i], tracklet);
        matches += expected;
        missed += expected - found;
      }
    }
  }
  BOOST_TEST(matches > 1000U);
  BOOST_TEST(missed == 0U);
}

BOOST_AUTO_TEST_CASE(sharing_by_rounds_equals_taking_roads_in_order_of_rank) {
  Job job = its_job({"passes.0.max_missing=3", "passes.0.max_holes=1"});
  job.dump_stages = true;
  const Results results = track(job, simulate(collisions(300, 1)).events);
  const auto stage = [&](const std::string& name) -> const Table& {
    return *std::find_if(results.tables.begin(), results.tables.end(),
                         [&](const Table& table) { return table.name.ends_with(name); });
  };
  const Column& hits = stage("pass0_roads")["hits"];
  const std::vector<Index>& ranks = stage("pass0_fit")["rank"].words;
  std::vector<Index> order(ranks.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return bid_of(ranks[a], a) < bid_of(ranks[b], b); });

  std::set<Index> expected, used;
  std::size_t losers = 0;
  for (const Index road : order) {
    if (ranks[road] == its::kRejected) break;
    const auto first = hits.words.begin() + std::ptrdiff_t{road} * hits.width;
    const auto last = std::find(first, first + hits.width, kNone);
    const bool taken = std::any_of(first, last, [&](Index hit) { return expected.contains(hit); });
    if (!taken) expected.insert(first, last);
    losers += taken ? 1 : 0;
  }
  const Table& after = stage("pass0_sharing");
  for (std::size_t i = 0; i < after.rows(); ++i) {
    if (after["use"].words[i] == static_cast<Index>(its::Use::kUsed)) used.insert(after["hit_index"].words[i]);
  }
  BOOST_TEST(losers > 1000U);
  BOOST_CHECK(used == expected);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
