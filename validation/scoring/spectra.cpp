#include "validation/scoring/spectra.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace twintrack::scoring {
namespace {

std::vector<double> log_edges(int first_power, int last_power, int bins_per_decade) {
  std::vector<double> edges = even_edges(first_power, last_power, (last_power - first_power) * bins_per_decade);
  for (double& edge : edges) edge = std::pow(10, edge);
  return edges;
}

/// Returns bin edges for whole numbers, with one number in each bin up to 20 and wider bins beyond.
std::vector<double> count_edges(int most) {
  std::vector<double> edges;
  for (int count = 0; count < most; count += count < 20 ? 1 : count < 200 ? 5 : count / 4) edges.push_back(count - 0.5);
  return edges;
}

}  // namespace

std::vector<double> even_edges(double first, double last, int bins) {
  std::vector<double> edges(bins + 1);
  for (int i = 0; i <= bins; ++i) edges[i] = (first * (bins - i) + last * i) / bins;
  return edges;
}

void Spectrum::add(double value) {
  if (value >= edges.front() && value < edges.back())
    ++counts[std::ranges::upper_bound(edges, value) - edges.begin() - 1];
}

Spectra::Spectra()
    : all_{{"pt", log_edges(-2, 2, 8)},
           {"eta", even_edges(-5, 5, 50)},
           {"phi", even_edges(-std::numbers::pi, std::numbers::pi, 18)},
           {"hits", count_edges(1000)},
           {"chi2_per_ndf", even_edges(0, 6, 30)},
           {"abs_d0", log_edges(-3, 3, 5)},
           {"z0", even_edges(-300, 300, 30)},
           {"dedx", log_edges(-2, 4, 30)},
           {"vertex_z", even_edges(-300, 300, 30)},
           {"vertex_tracks", count_edges(20000)},
           {"k0s_mass", even_edges(0.45, 0.55, 50)},
           {"lambda_mass", even_edges(1.09, 1.14, 50)}} {}

void Spectra::add(std::string_view name, double value) { std::ranges::find(all_, name, &Spectrum::name)->add(value); }

void Spectra::add_track(const io::TrackValues& values, std::size_t hits) {
  using namespace io::value;
  add("pt", values[kPt]);
  add("eta", values[kEta]);
  add("phi", std::remainder(values[kPhi], 2 * std::numbers::pi));
  add("hits", static_cast<double>(hits));
  if (values[kNdf] > 0) add("chi2_per_ndf", values[kChi2] / values[kNdf]);
  add("abs_d0", std::abs(values[kD0]));
  add("z0", values[kZ0]);
  add("dedx", values[kDedx]);
}

void Spectra::add_vertices_and_decays(const Results& results, std::size_t event) {
  if (const Table* const vertices = find_named(results.tables, "vertices")) {
    const Column* const contributors = find_named(vertices->columns, "contributors");
    for (std::size_t row = vertices->offsets[event]; row < vertices->offsets[event + 1]; ++row) {
      add("vertex_z", (*vertices)["z"].at<float>(row));
      if (contributors != nullptr) add("vertex_tracks", contributors->words[row]);
    }
  }
  if (const Table* const decays = find_named(results.tables, "decays")) {
    for (std::size_t row = decays->offsets[event]; row < decays->offsets[event + 1]; ++row) {
      add("k0s_mass", (*decays)["mass_k0s"].at<float>(row));
      for (const char* mass : {"mass_lambda", "mass_antilambda"}) add("lambda_mass", (*decays)[mass].at<float>(row));
    }
  }
}

}  // namespace twintrack::scoring
