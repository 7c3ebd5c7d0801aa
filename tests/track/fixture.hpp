// Pions from a gun in small detectors, as the shipped fit takes them.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "io/config/description.hpp"
#include "shared/fitting/silicon_fit.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

/// The start of a description, with a beam pipe.
inline std::string description_head(double field) {
  return fmt::format("name = 'test'\nfield = {}\nbeam_pipe = {{ radius = 20, x_over_x0 = 0.003 }}\n", field);
}

inline std::string barrel(double radius, double sigma_v = 0.02, const std::string& more = "") {
  const double depth = more.find("staves") == std::string::npos ? 1 : 0.2 * radius;
  return fmt::format(
      "[[layers]]\nradius = {}\nmin_radius = {}\nmax_radius = {}\nhalf_length = 2000\nx_over_x0 = 0.01\n"
      "sigma_u = 0.015\nsigma_v = {}\n{}\n",
      radius, radius - depth, radius + depth, sigma_v, more);
}

inline std::string disc(double z, double sigma_v = 0.02, const std::string& more = "") {
  return fmt::format(
      "[[layers]]\nshape = 'disc'\nz = {}\nmin_radius = 21\nmax_radius = 900\nhalf_length = 1\nx_over_x0 = 0.01\n"
      "sigma_u = 0.015\nsigma_v = {}\n{}\n",
      z, sigma_v, more);
}

inline Detector detector_of(const std::string& text) { return io::parse_description(text, "test").detector; }

/// One particle and its hits, from the inside out.
struct GunTrack {
  simulation::Shot shot;
  std::vector<SiliconHit> hits;
};

class Bench {
 public:
  static constexpr Vector2 kBeam{0.7F, -0.4F};

  /// Only pions are assumed, as only pions are shot.
  explicit Bench(const Detector& detector)
      : gun_(detector, settings()), model(upload_fit_model(*this, detector, {.kaon_share = 0, .proton_share = 0})) {}

  const Detector& detector() const { return gun_.detector(); }

  /// Of either charge and any azimuth, from near the beam.
  GunTrack shoot(double pt, double min_tan_lambda, double max_tan_lambda) {
    const simulation::Vector3 along{0, 0, random_.uniform(min_tan_lambda, max_tan_lambda)};
    const simulation::Vector3 vertex{random_.uniform(-1, 2), random_.uniform(-2, 1), random_.uniform(-20, 20)};
    GunTrack track{{vertex, pt * (random_.horizontal_direction() + along), random_.sign() * simulation::pdg::kPion},
                   {}};
    simulation::Sample sample;
    gun_.append_gun_event(shots_++, {&track.shot, 1}, sample);
    const Events& events = sample.events;
    std::vector<std::size_t> order(events.hit_count());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return norm(sample.crossings[i].position - vertex); });
    for (const std::size_t i : order) {
      track.hits.push_back({{events.x[i], events.y[i], events.z[i]},
                            events.layer[i],
                            OwnSensor::of(detector().layers[events.layer[i]])});
    }
    return track;
  }

  struct Hits {
    const SiliconHit* list;
    Index size;
    SiliconHit operator[](Index i) const { return list[i]; }
  };
  static Hits view(const std::vector<SiliconHit>& hits) { return {hits.data(), static_cast<Index>(hits.size())}; }

  TrackRow fit(const std::vector<SiliconHit>& hits, float usual_pt) const {
    std::vector<SiliconPrediction> seen(hits.size());
    return fit_silicon<FitPasses::kBoth>(view(hits), model, {detector().field, kBeam}, usual_pt, seen.data());
  }

  /// Stands in for an executor.
  template <class T>
  const T* upload(std::span<const T> values) {
    const auto copy = std::make_shared<std::vector<T>>(values.begin(), values.end());
    uploads_.push_back(copy);
    return copy->data();
  }

 private:
  static simulation::Settings settings() {
    simulation::Settings settings;
    settings.frames = 1;
    settings.effects = {.secondaries = false, .inefficiency = false, .noise = false};
    settings.record_crossings = true;
    return settings;
  }

  std::vector<std::shared_ptr<const void>> uploads_;
  simulation::Simulator gun_;
  simulation::Random random_{5};
  std::int64_t shots_ = 0;

 public:
  FitModel model;
};

}  // namespace twintrack::test
