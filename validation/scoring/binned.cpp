#include "validation/scoring/binned.hpp"

#include <algorithm>
#include <numbers>

namespace twintrack::scoring {
namespace {

Axis axis_with(const char* name, double Coordinates::* coordinate, const std::vector<double>& edges) {
  return {name, coordinate, edges, std::vector<Bin>(edges.size())};
}

std::vector<double> edges_around_zero(double limit, int bins_each_side) {
  std::vector<double> edges;
  for (int i = -bins_each_side; i <= bins_each_side; ++i) edges.push_back(limit * i / bins_each_side);
  return edges;
}

}  // namespace

Bin& Axis::bin_of(const Coordinates& place) {
  const double value = place.*coordinate;
  if (!(value >= edges.front() && value < edges.back())) return bins.back();
  return bins[std::upper_bound(edges.begin(), edges.end(), value) - edges.begin() - 1];
}

std::array<Axis, 4> make_axes() {
  std::vector<double> hits;
  for (int decade = 1; decade < 1'000'000'000; decade *= 10)
    hits.insert(hits.end(), {1.0 * decade, 2.0 * decade, 5.0 * decade});
  return {axis_with("pt", &Coordinates::pt, {0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20, 100}),
          axis_with("eta", &Coordinates::eta, edges_around_zero(4.5, 15)),
          axis_with("phi", &Coordinates::phi, edges_around_zero(std::numbers::pi, 9)),
          axis_with("occupancy", &Coordinates::occupancy, hits)};
}

Axis make_radius_axis() {
  return axis_with("radius", &Coordinates::radius, {0, 1, 2, 5, 10, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000});
}

}  // namespace twintrack::scoring
