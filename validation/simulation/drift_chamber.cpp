#include "validation/simulation/drift_chamber.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

constexpr double kClusterEfficiency = 0.97;
/// Noise clusters per area of a row, in y and z [1/mm^2].
constexpr double kClusterNoise = 3e-6;
/// A noise cluster's mean deposit is Landau's xi over this path, which is about a track's deposit on one row [mm].
constexpr double kNoisePath = 100;

double cluster_sigma(const ClusterError& error, double pitch, double slope2, double drift_share) {
  const double h = pitch / ClusterError::kReferencePitch;
  const double constant = error.constant, angular = error.angular, diffusion = error.diffusion;
  return std::sqrt(constant * constant + angular * angular * h * slope2 + diffusion * diffusion * drift_share / h);
}

/// Landau's xi over a path through the gas at the speed of light, for Z / A = 1/2 [keV].
double landau_scale(const Chamber& chamber, double path) { return 7.677 * chamber.gas_density * path; }

/// Draws the energy deposited along a path, from Landau's distribution for a gas like neon [keV].
double draw_ionisation(const Chamber& chamber, const Flight& flight, double path, Random random) {
  constexpr double kElectronMass = 511, kExcitation = 0.137;  // [keV]
  constexpr double kHardest = 100;                            // a harder delta electron escapes from its cluster [keV]
  if (chamber.gas_density == 0) return 0;
  const double beta_gamma2 = dot(flight.momentum, flight.momentum) / (flight.species.mass * flight.species.mass);
  const double z2 = flight.species.charge * flight.species.charge;
  const double beta2 = beta_gamma2 / (1 + beta_gamma2), xi = z2 * landau_scale(chamber, path) / beta2;
  // The density effect ends the rise where beta gamma is about the excitation energy over the plasma energy.
  const double plasma2 = 0.415e-3 * chamber.gas_density;  // [keV^2]
  const double screened = 1 / (1 / beta_gamma2 + plasma2 / (std::numbers::e * kExcitation * kExcitation));
  // Landau's variable, by the method of Chambers, Mallows and Stuck.
  const double angle = random.uniform(0, std::numbers::pi);
  const Vector3 turn = at_azimuth(angle);
  const double lambda = portable::log(angle / (random.exponential() * turn.y)) - angle * turn.x / turn.y;
  const double usual = portable::log(2 * kElectronMass * screened * xi / (kExcitation * kExcitation)) + 0.423 - beta2;
  return xi * std::max(usual, 1.0) + std::clamp(xi * lambda, -xi * std::max(usual - 1, 0.0), kHardest);
}

}  // namespace

double outer_radius(const Chamber& chamber) {
  return (chamber.rows.back().x + chamber.rows.back().pitch) / at_azimuth(chamber.sector_angle() / 2).x;
}

DriftChamber::DriftChamber(const Detector& detector, std::optional<ContinuousReadout> continuous,
                           const Effects& effects, std::vector<Hit>& hits)
    : chamber_(detector.chamber),
      silicon_layers_(detector.layers.size()),
      continuous_(continuous),
      effects_(effects),
      hits_(hits) {
  const Chamber& chamber = detector.chamber;
  const Vector3 edge = at_azimuth(chamber.sector_angle() / 2);
  edge_slope_ = edge.y / edge.x;
  for (std::uint32_t sector = 0; sector < chamber.sectors; ++sector) {
    axes_.push_back(at_azimuth(chamber.angle_of(sector)));
    edges_.push_back(left_of(at_azimuth(chamber.angle_of(sector) - chamber.sector_angle() / 2)));
  }
}

std::uint32_t DriftChamber::sector_at(const Vector3& position, std::uint32_t guess) const {
  const std::uint32_t count = chamber_.sectors;
  for (const std::uint32_t step : {1U, count - 1}) {
    while (dot(position, axes_[(guess + step) % count]) > dot(position, axes_[guess])) guess = (guess + step) % count;
  }
  return guess;
}

DriftChamber::Stop DriftChamber::next_stop(const Helix& helix, std::uint32_t sector) const {
  Stop stop;
  const auto consider = [&](const Stop& other) {
    if (other.reach < stop.reach) stop = other;
  };
  consider({helix.to_plane({}, edges_[sector])[0], {}});
  consider({helix.to_plane({}, edges_[(sector + 1) % chamber_.sectors])[0], {}});

  const std::vector<PadRow>& rows = chamber_.rows;
  const double start_x = local_x(helix.start(), sector);
  const auto above = static_cast<std::size_t>(
      std::partition_point(rows.begin(), rows.end(), [&](const PadRow& row) { return row.x < start_x; }) -
      rows.begin());
  for (std::size_t row = above == 0 ? 0 : above - 1; row <= above && row < rows.size(); ++row) {
    consider({helix.to_plane(rows[row].x * axes_[sector], axes_[sector])[0], static_cast<std::uint16_t>(row)});
  }
  return stop;
}

void DriftChamber::add_cluster(const Flight& flight, std::uint32_t sector, std::uint16_t row, std::uint64_t id,
                               double time, Random& random) {
  constexpr double kSteepest = 0.95;  // sin(phi) beyond which a track runs along the row, and leaves no cluster
  const Vector3 axis = axes_[sector], across = left_of(axis);
  const double pt = transverse(flight.momentum), sin = dot(flight.momentum, across) / pt, cos2 = 1 - sin * sin;
  if (std::abs(sin) > kSteepest || (effects_.inefficiency && !random.chance(kClusterEfficiency))) return;
  const double side = flight.position.z < 0 ? -1 : 1, length = chamber_.drift_length;
  double y = dot(flight.position, across), z = flight.position.z;
  if (effects_.smearing) {
    const double pitch = chamber_.rows[row].pitch, drift = 1 - std::abs(z) / length, dip = flight.momentum.z / pt;
    const auto [first, second] = random.normal_pair();
    y += first * cluster_sigma(chamber_.sigma_y, pitch, sin * sin / cos2, drift);
    z += second * cluster_sigma(chamber_.sigma_z, pitch, dip * dip / cos2, drift);
  }
  if (std::abs(y) > pad_half_width(row) || std::abs(z) > length) return;
  // The deposit has its own random stream, so that the other draws are the same without it.
  const double path = chamber_.rows[row].pitch * norm(flight.momentum) / (pt * std::sqrt(cos2));
  const double ionisation = effects_.deposits ? draw_ionisation(chamber_, flight, path, random.fork(hits_.size())) : 0;
  read_out({chamber_.rows[row].x * axis + y * across + Vector3{0, 0, z},
            layer_of(row),
            id,
            {flight.position, flight.momentum, flight.momentum},
            static_cast<std::uint16_t>(side < 0 ? sector + chamber_.sectors : sector),
            time + (length - side * z) / chamber_.drift_velocity},
           y, ionisation);
}

void DriftChamber::read_out(Hit hit, double y, double ionisation) {
  constexpr double kMinimumPerXi = 11;  // the truncated mean of a minimum-ionising particle, in units of xi
  for (const DeadPads& pads : chamber_.dead) {
    if (pads.sector == hit.sector && pads.touches(hit.layer - silicon_layers_, static_cast<float>(y), 0)) return;
  }
  const bool has_own_unit = chamber_.min_dedx > 0 && chamber_.gas_density > 0;
  hit.deposit = static_cast<float>(has_own_unit ? ionisation * chamber_.min_dedx / landau_scale(chamber_, kMinimumPerXi)
                                                : ionisation);
  hits_.push_back(hit);
}

void DriftChamber::add_noise(std::uint32_t frame, Random& random) {
  double start = 0, span = chamber_.drift_time();
  if (continuous_) {
    // The readout goes on until the last collision's electrons have arrived.
    start = frame * continuous_->frame_length;
    span = continuous_->frame_length + (frame + 1 == continuous_->frames ? span : 0);
  }
  for (std::size_t index = 0; index < chamber_.rows.size(); ++index) {
    const auto row = static_cast<std::uint16_t>(index);
    const double half_width = pad_half_width(row);
    const double area = 2 * chamber_.sectors * 2 * half_width * span * chamber_.drift_velocity;
    for (std::uint64_t left = random.poisson(kClusterNoise * area); left > 0; --left) {
      const auto sector = static_cast<std::uint16_t>(random.below(2 * chamber_.sectors));
      const Vector3 axis = axes_[sector % chamber_.sectors];
      const double y = random.uniform(-half_width, half_width);
      const double time = start + span * random.uniform();
      const double z = (sector < chamber_.sectors ? 1 : -1) * (chamber_.drift_length - time * chamber_.drift_velocity);
      const double ionisation = random.fork(hits_.size()).exponential() * landau_scale(chamber_, kNoisePath);
      read_out({chamber_.rows[row].x * axis + y * left_of(axis) + Vector3{0, 0, z}, layer_of(row), 0, {}, sector, time},
               y, ionisation);
    }
  }
}

}  // namespace twintrack::simulation
