// The distributions of tracks, vertices and decays that need no truth. The bins are fixed, so that any two overlay.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/tracks/track_values.hpp"

namespace twintrack::scoring {

struct Spectrum {
  std::string name;
  std::vector<double> edges;
  std::vector<std::uint64_t> counts = std::vector<std::uint64_t>(edges.size() - 1);

  /// What lies outside the bins, or is unknown, is left out.
  void add(double value);
};

/// `bins` + 1 edges, evenly spaced.
std::vector<double> even_edges(double first, double last, int bins);

class Spectra {
 public:
  Spectra();

  void add_track(const io::TrackValues& values, std::size_t hits);
  /// Adds one event's rows of the tables "vertices" and "decays", where the results have them.
  void add_vertices_and_decays(const Results& results, std::size_t event);

  const std::vector<Spectrum>& all() const { return all_; }

 private:
  void add(std::string_view name, double value);

  std::vector<Spectrum> all_;
};

}  // namespace twintrack::scoring
