// Spectra as JSON.
#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "validation/scoring/spectra.hpp"

namespace twintrack::scoring {

using Json = nlohmann::ordered_json;

/// Returns a spectrum from its first filled bin to its last, or null if it is empty.
inline Json spectrum_json(const Spectrum& spectrum) {
  const std::vector<std::uint64_t>& counts = spectrum.counts;
  std::size_t first = 0, last = counts.size();
  while (first < last && counts[first] == 0) ++first;
  while (first < last && counts[last - 1] == 0) --last;
  if (first == last) return {};
  Json json;
  json["edges"] = std::vector(spectrum.edges.data() + first, spectrum.edges.data() + last + 1);
  json["counts"] = std::vector(counts.data() + first, counts.data() + last);
  return json;
}

/// Returns the spectra that have entries, by name.
inline Json spectra_json(const Spectra& spectra) {
  Json json = Json::object();
  for (const Spectrum& spectrum : spectra.all()) {
    if (const Json own = spectrum_json(spectrum); !own.is_null()) json[spectrum.name] = own;
  }
  return json;
}

}  // namespace twintrack::scoring
