// Turns crossings of silicon layers into hits, and adds their noise.
#pragma once

#include <cstdint>
#include <vector>

#include "validation/simulation/hit.hpp"
#include "validation/simulation/random.hpp"
#include "validation/simulation/settings.hpp"
#include "validation/simulation/surfaces.hpp"

namespace twintrack::simulation {

class SiliconReadout {
 public:
  /// `noise_density` is per frame [1/mm^2]. Hits are added to `hits`.
  SiliconReadout(const Detector& detector, const Surfaces& surfaces, const Settings& settings, double noise_density,
                 std::vector<Hit>& hits)
      : detector_(detector), surfaces_(surfaces), settings_(settings), noise_density_(noise_density), hits_(hits) {}

  /// Returns how many frames the fastest layer needs to cover `frames` of the detector's. Throws InputError if that is
  /// too many.
  std::uint32_t frames_to_cover(std::uint32_t frames) const;
  std::uint32_t frame_of(const Hit& hit) const;

  void add_crossing(const Surfaces::Stop& surface, const Crossing& crossing, std::uint64_t particle, double time,
                    Random& random);
  void add_noise(std::uint32_t frame, Random& random);

 private:
  /// Adds a hit, unless it is in a dead area, beyond its layer's limits or before its layer's first frame.
  void read_out(const Surfaces::Stop& surface, Hit hit, bool smear, Random& random);

  const Detector& detector_;
  const Surfaces& surfaces_;
  const Settings& settings_;
  double noise_density_;
  std::vector<Hit>& hits_;
};

}  // namespace twintrack::simulation
