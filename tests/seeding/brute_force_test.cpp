// The binned searches against loops over every pair and triple of hits.
#include <boost/test/unit_test.hpp>
#include <complex>
#include <map>

#include "reference_cpu/serial_executor.hpp"
#include "shared/finding/seeding/connections.hpp"
#include "shared/finding/seeding/match_edges.hpp"
#include "shared/finding/seeding/stages.hpp"
#include "tests/seeding/fixture.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(brute_force)

using namespace seeding;

/// An event with its edges, none of which is dropped as a duplicate.
struct LinkedEvent {
  LinkedEvent(Assignments assignments, const simulation::Settings& conditions, bool with_widths = false)
      : events(simulate(conditions, 1, trackml()).events) {
    assignments.emplace_back("duplicate_window=0");
    job = seeding_job("gbts", assignments);
    for (std::size_t i = 0; with_widths && i < events.hit_count(); ++i) events.width.push_back(0.06F * (i % 9));
    const gbts::Settings& chosen = std::get<gbts::Settings>(job.settings);
    const SearchSettings& settings = chosen.search;
    const BatchView whole = view_of(events);
    const Model model = Model(job.detector, settings, chosen.mass, connected_layers(job.detector, settings), {})
                            .for_batch(settings, whole);
    batch = link_batch(executor, job, settings, chosen, model, whole, "edges");
    for (Index i = 0; i < batch->node_count; ++i) nodes_on[batch->search.nodes[i].layer].push_back(i);
  }

  void check_edges() {
    const FindEdges<Form::kGeneral> find{batch->search};
    const Nodes& nodes = find.nodes;
    for (Index outer = 0; outer < batch->node_count; ++outer) {
      std::multiset<Index> expected, found;
      const Range open = nodes.layers[nodes[outer].layer].open_links, own = batch->edges.of(outer);
      for (Index l = open.first; l < open.last; ++l) {
        const Link& link = nodes.links[l];
        const PartnerCuts of_node = find.node_cuts(outer, nodes.events[0]);
        for (const Index inner : nodes_on[link.inner_layer]) {
          const NodeErrors errors = nodes.errors(outer) + nodes.errors(inner);
          if (!find.link_cuts(of_node, link, nodes.events[0], errors).pass(nodes[inner])) continue;
          const Slope slope = Slope::between(nodes[inner], nodes[outer], Arc(nodes[inner], nodes[outer]), errors);
          if (find.widths_allow(inner, outer, slope.tau)) expected.insert(inner);
        }
      }
      for (Index i = own.first; i < own.last; ++i) found.insert(batch->edges[i].inner);
      BOOST_REQUIRE(found == expected);
    }
    BOOST_TEST(batch->edges.count.value() > 200U);
  }

  void check_listed_matches() {
    const Search& search = batch->search;
    const List<Edge>& edges = batch->edges;
    Unmetered unlimited;
    std::size_t total = 0;
    for (Index outer = 0; outer < edges.count.value(); ++outer) {
      const Junction junction(search, edges[outer]);
      std::vector<Index> expected, found;
      const Range listed = edges.of(edges[outer].inner);
      for (Index i = listed.first; i < listed.last; ++i) {
        const Node& inner = search.nodes[edges[i].inner];
        Match match{};
        if (junction.matches(edges[i].inner, Arc(inner, junction.middle()), edges[i].slope, match))
          expected.push_back(i);
      }
      for_each_listed_match(search, edges, outer, unlimited, [&](Index i, const Match&) { found.push_back(i); });
      BOOST_REQUIRE(found == expected);
      total += found.size();
    }
    BOOST_TEST(total > 20U);
  }

  void check_closing_matches() {
    const Search& search = batch->search;
    Unmetered unlimited;
    std::size_t total = 0;
    for (const Edge& edge : std::span(batch->edges.items, batch->edges.count.value())) {
      const Junction junction(search, edge);
      const Node& middle = junction.middle();
      std::multiset<Index> expected, found;
      const Range closing = search.nodes.layers[middle.layer].closing_links;
      for (Index l = closing.first; l < closing.last; ++l) {
        if (!junction.clears_guard(search.nodes.links[l])) continue;
        for (const Index node : nodes_on[search.nodes.links[l].inner_layer]) {
          const Node& inner = search.nodes[node];
          if (!search.nodes.links[l].step.holds(middle.r - inner.r)) continue;
          const Arc arc(inner, middle);
          const Slope slope = junction.slope_from(node, arc);
          Match match{};
          if (junction.matches(node, arc, slope, match) && search.widths_allow(node, edge.inner, slope.tau))
            expected.insert(node);
        }
      }
      for_each_closing_match<Form::kGeneral>(search, edge, unlimited,
                                             [&](Index node, const Match&) { found.insert(node); });
      BOOST_REQUIRE(found == expected);
      total += found.size();
    }
    BOOST_TEST(total > 20U);
  }

  void check_all() {
    check_edges();
    check_listed_matches();
    check_closing_matches();
  }

  Events events;
  Job job;
  MemoryBudget budget;
  HostMemory memory;
  reference::SerialExecutor executor{memory, budget};
  std::optional<LinkedBatch> batch;
  std::map<Index, std::vector<Index>> nodes_on;
};

BOOST_AUTO_TEST_CASE(with_default_cuts) { LinkedEvent({}, light_pileup(0.2)).check_all(); }

BOOST_AUTO_TEST_CASE(with_a_low_threshold_holes_and_a_displaced_beam) {
  simulation::Settings conditions = light_pileup(0.06);
  conditions.beam_x = 1.5F;
  conditions.beam_y = -0.7F;
  LinkedEvent({"min_pt=0.15", "max_barrel_holes=1", "max_impact=2"}, conditions).check_all();
}

BOOST_AUTO_TEST_CASE(with_cluster_widths_and_a_region_across_pi) {
  LinkedEvent({"min_pt=0.3", "region.min_phi=1.5", "region.max_phi=-1", "region.min_eta=-1", "region.max_z=90"},
              light_pileup(0.2), true)
      .check_all();
}

BOOST_AUTO_TEST_CASE(with_errors_of_each_hit) {
  simulation::Settings conditions = light_pileup(0.08);
  conditions.error_spread = 30;
  LinkedEvent({}, conditions).check_all();
}

BOOST_AUTO_TEST_CASE(without_a_field) {
  simulation::Settings conditions = light_pileup(0.1);
  conditions.field = 0;
  LinkedEvent({}, conditions).check_all();
}

// This one shares no formula with the kernels.
BOOST_AUTO_TEST_CASE(doublets_are_the_pairs_that_a_track_from_the_beam_can_join) {
  constexpr double kMaxCurvature = 2 * 0.299792458e-3 / 0.9, kMaxZ0 = 230, kMaxImpact = 0.4, kHitErrors = 0.11;
  const Events events = simulate(light_pileup(0.15), 1, trackml()).events;
  const std::set<HitList> found = hit_rows(stage_table(seeding_job("triplets"), events, "doublets"));
  std::map<Index, std::vector<Index>> hits_on;
  for (Index hit = 0; hit < events.hit_count(); ++hit) hits_on[events.layer[hit]].push_back(hit);

  std::size_t required = 0;
  for (const Index layer : {1U, 2U}) {
    for (const Index inner : hits_on[layer]) {
      for (const Index outer : hits_on[layer + 1]) {
        const std::complex<double> a(events.x[inner], events.y[inner]), b(events.x[outer], events.y[outer]);
        const double r1 = std::abs(a), r2 = std::abs(b), turn = std::abs(std::arg(b / a));
        const double z0 = std::abs(events.z[inner] - r1 * (events.z[outer] - events.z[inner]) / (r2 - r1));
        const double most_turn = std::asin(kMaxCurvature * r2 / 2) - std::asin(kMaxCurvature * r1 / 2) +
                                 std::asin(kMaxImpact / r1) - std::asin(kMaxImpact / r2);
        if (turn < most_turn && z0 < kMaxZ0 - 0.1) {
          BOOST_REQUIRE(found.contains({inner, outer}));
          ++required;
        } else if (turn > 1.01 * most_turn + kHitErrors / r1 || z0 > kMaxZ0 + 0.1) {
          if (found.contains({inner, outer})) BOOST_FAIL("no track joins hits " << inner << " and " << outer);
        }
      }
    }
  }
  BOOST_TEST(required > 1000U);
}

BOOST_AUTO_TEST_CASE(selection_keeps_the_lowest_scores_of_each_middle_hit) {
  const Events events = simulate(light_pileup(0.15), 1, trackml()).events;
  const Job job = seeding_job("triplets", {"per_middle_hit=2", "min_pt=0.5"});
  const auto scores_by_middle = [&](const char* stage) {
    const Table table = stage_table(job, events, stage);
    std::map<Index, std::vector<float>> scores;
    for (std::size_t row = 0; row < table.rows(); ++row) {
      scores[table["hits"].at<Index>(row, 1)].push_back(table["score"].at<float>(row));
    }
    return scores;
  };
  auto expected = scores_by_middle("matching");
  std::size_t crowded = 0;
  for (auto& [middle, scores] : expected) {
    std::sort(scores.begin(), scores.end());
    crowded += scores.size() > 2 ? 1 : 0;
    scores.resize(std::min<std::size_t>(scores.size(), 2));
  }
  BOOST_TEST(crowded > 50U);
  BOOST_CHECK(scores_by_middle("selection") == expected);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
