// Turns the caller's columns into a batch that the methods read, and events in memory into such columns.
#pragma once

#include <string>
#include <vector>

#include "shared/event/batch_view.hpp"
#include "shared/geometry/detector.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::api {

/// Returns why the columns z, time, sector and deposit of an Event or of Hits do not suit the detector; empty if they
/// do.
template <class Columns>
std::string fault_of_chamber_columns(const Columns& hits, const Detector& detector) {
  if (!detector.chamber.exists() && (!hits.time.empty() || !hits.sector.empty())) {
    return "sector and time belong to a chamber, and " + detector.name + " has none";
  }
  if (!detector.chamber.exists() && !hits.deposit.empty()) {
    return "deposit belongs to a chamber, and " + detector.name + " has none";
  }
  return detector.layers.empty() && !hits.time.empty() && !hits.z.empty() ? "a chamber's hits have z or time, not both"
                                                                          : "";
}

/// The caller's Hits as a batch. It copies the event headers, but only points to the columns.
class GivenBatch {
 public:
  /// Throws InputError if the columns do not suit the headers or the detector. It reads none of their values.
  GivenBatch(const v1::Hits& hits, const Detector& detector);

  BatchView view() const { return {info_, offsets_, vertices_, columns_}; }

 private:
  std::vector<EventInfo> info_;
  std::vector<std::uint64_t> offsets_{0};
  std::vector<std::vector<GivenVertex>> vertices_;
  HitColumns columns_;
};

/// Returns public Hits that view the batch's columns.
v1::Hits public_hits(const BatchView& batch);

/// Converts between the public GivenVertex and the internal one.
template <class To, class From>
std::vector<To> converted_vertices(const From& vertices) {
  std::vector<To> converted;
  converted.reserve(vertices.size());
  for (const auto& v : vertices) converted.push_back({v.x, v.y, v.z, v.sigma_x, v.sigma_y, v.sigma_z, v.frame});
  return converted;
}

}  // namespace twintrack::api
