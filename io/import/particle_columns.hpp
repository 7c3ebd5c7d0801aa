// Reads a particle's origin, momentum and kind from a row of a CSV file.
#pragma once

#include <array>
#include <cmath>

#include "io/csv/row.hpp"
#include "io/truth.hpp"

namespace twintrack::io {

/// The momentum comes from `px,py,pz`, or else from `pt,eta` and optionally `phi`.
class ParticleColumns {
 public:
  ParticleColumns(CsvRow& csv, double mm_per_unit) : csv_(csv), is_polar_(!csv.has("px") && csv.has("pt")) {
    using enum Quantity;
    constexpr std::string_view kHint = "; a momentum is given as px,py,pz or as pt,eta";
    momentum_[0] = csv.require(is_polar_ ? "pt" : "px", kMomentum, kHint);
    momentum_[1] = is_polar_ ? csv.require("eta", kHint) : csv.require("py", kMomentum, kHint);
    momentum_[2] = is_polar_ ? csv.find("phi", kAngle) : csv.require("pz", kMomentum, kHint);
    primary_ = csv.find("primary");
    const Measure length(kLength, mm_per_unit);
    const auto across = [&](std::string_view name) {
      return primary_ ? csv.find(name, length)
                      : csv.require(name, length, "; without 'primary', vx and vy tell the primary particles");
    };
    origin_ = {across("vx"), across("vy"), csv.find("vz", length)};
    time_ = csv.find("time", kTime);
    charge_ = csv.find("q", kCharge);
    pdg_ = csv.find("pdg");
  }

  /// Reads the particle in the current row.
  Particle read(std::uint64_t id) const {
    // Without a column `primary`, a particle is primary if it starts this close to the z axis [mm].
    constexpr double kMaxPrimaryRadius = 2;
    const auto origin = [&](std::size_t axis) { return origin_[axis] ? csv_.number(*origin_[axis], 1e30) : 0; };
    Particle particle{.id = id};
    const double x = origin(0), y = origin(1);
    particle.vx = static_cast<float>(x);
    particle.vy = static_cast<float>(y);
    particle.vz = static_cast<float>(origin(2));
    read_momentum(particle);
    particle.primary = primary_ ? csv_.flag(*primary_) : x * x + y * y < kMaxPrimaryRadius * kMaxPrimaryRadius;
    if (time_) particle.time = static_cast<float>(csv_.number(*time_));
    if (charge_ && !csv_.is_empty(*charge_)) particle.charge = csv_.integer<std::int32_t>(*charge_);
    if (pdg_) particle.pdg = csv_.integer<std::int32_t>(*pdg_);
    return particle;
  }

 private:
  void read_momentum(Particle& particle) const {
    constexpr double kMaxEta = 100;
    if (!is_polar_) {
      particle.px = csv_.number(*momentum_[0]);
      particle.py = csv_.number(*momentum_[1]);
      particle.pz = csv_.number(*momentum_[2]);
      return;
    }
    const double pt = csv_.number(*momentum_[0]);
    if (pt < 0) csv_.reject_value(*momentum_[0], "but must not be negative");
    const double phi = momentum_[2] ? csv_.number(*momentum_[2]) : 0;
    particle.px = pt * std::cos(phi);
    particle.py = pt * std::sin(phi);
    particle.pz = pt * std::sinh(csv_.number(*momentum_[1], kMaxEta));
  }

  CsvRow& csv_;
  bool is_polar_;
  std::array<std::optional<std::size_t>, 3> momentum_, origin_;
  std::optional<std::size_t> primary_, time_, charge_, pdg_;
};

}  // namespace twintrack::io
