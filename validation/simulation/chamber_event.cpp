#include "validation/simulation/chamber_event.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/material.hpp"
#include "validation/simulation/portable_math.hpp"
#include "validation/simulation/secondaries.hpp"

namespace twintrack::simulation {
namespace {

constexpr double kClusterEfficiency = 0.97;
/// Noise clusters per area of a row, in y and z [1/mm^2].
constexpr double kClusterNoise = 3e-6;
/// A particle with less pT curls within a pad or two at 0.5 T [GeV].
constexpr double kLeastChamberPt = 2e-3;
/// A looper is followed for this angle, unless it leaves the chamber or stops.
constexpr double kLongestLoop = 10 * 2 * std::numbers::pi;
/// Each step goes this far beyond its surface, so that the next one starts clear of it [mm].
constexpr double kOvershoot = 1e-4;
constexpr double kSiliconDensity = 2.33;  // [g/cm^3]

Vector3 horizontal_unit(double angle) {
  const auto [sin, cos] = portable::sincos(angle);
  return {cos, sin, 0};
}

double cluster_sigma(const ClusterError& error, double pitch, double slope2, double drift_share) {
  const double h = pitch / ClusterError::kReferencePitch;
  const double constant = error.constant, angular = error.angular, diffusion = error.diffusion;
  return std::sqrt(constant * constant + angular * angular * h * slope2 + diffusion * diffusion * drift_share / h);
}

}  // namespace

double envelope_radius(const Chamber& chamber) {
  return (chamber.rows.back().x + chamber.rows.back().pitch) / horizontal_unit(chamber.sector_angle() / 2).x;
}

double clear_radius(const Chamber& chamber) {
  return chamber.walls.empty() ? chamber.rows.front().x : chamber.walls.front().radius;
}

ChamberEvent::ChamberEvent(const Chamber& chamber, std::optional<ContinuousReadout> continuous, const Effects& effects,
                           bool record_crossings, const EventInfo& info, FieldShape field_shape, Sample& sample)
    : EventBuilder(envelope_radius(chamber), effects, record_crossings, info, field_shape, sample),
      chamber_(chamber),
      continuous_(continuous) {
  const Vector3 edge = horizontal_unit(chamber.sector_angle() / 2);
  edge_slope_ = edge.y / edge.x;
  for (std::uint32_t sector = 0; sector < chamber.sectors; ++sector) {
    axes_.push_back(horizontal_unit(chamber.angle_of(sector)));
    edges_.push_back(left_of(horizontal_unit(chamber.angle_of(sector) - chamber.sector_angle() / 2)));
  }
  info_.frame_count = 1;  // a chamber's hits have times instead
}

std::uint32_t ChamberEvent::sector_at(const Vector3& position, std::uint32_t guess) const {
  const std::uint32_t count = chamber_.sectors;
  for (const std::uint32_t step : {1U, count - 1}) {
    while (dot(position, axes_[(guess + step) % count]) > dot(position, axes_[guess])) guess = (guess + step) % count;
  }
  return guess;
}

ChamberEvent::Stop ChamberEvent::next_stop(const Helix& helix, double limit, std::uint32_t sector) const {
  Stop stop{limit, {}};
  const auto consider = [&](const Stop& other) {
    if (other.reach < stop.reach) stop = other;
  };
  consider({helix.to_plane({}, edges_[sector])[0], {}});
  consider({helix.to_plane({}, edges_[(sector + 1) % chamber_.sectors])[0], {}});

  const std::vector<PadRow>& rows = chamber_.rows;
  const double local_x = dot(helix.start(), axes_[sector]);
  const auto above = static_cast<std::size_t>(
      std::partition_point(rows.begin(), rows.end(), [&](const PadRow& row) { return row.x < local_x; }) -
      rows.begin());
  for (std::size_t row = above == 0 ? 0 : above - 1; row <= above && row < rows.size(); ++row) {
    consider({helix.to_plane(rows[row].x * axes_[sector], axes_[sector])[0], static_cast<std::uint16_t>(row)});
  }
  if (above > 0) return stop;
  for (const Wall& wall : chamber_.walls) consider({helix.to_cylinder(wall.radius)[0], {}, &wall});
  return stop;
}

std::vector<Flight> ChamberEvent::transport(Flight flight, std::uint64_t id, double time, Random& random) {
  std::uint32_t sector = sector_at(flight.position, 0);
  double turned = 0;
  while (turned < kLongestLoop && transverse(flight.momentum) > kLeastChamberPt) {
    const double start_x = dot(flight.position, axes_[sector]);
    if (start_x > chamber_.rows.back().x) break;  // the outer field cage ends every track
    Stop stop{};
    const auto [length, turn] = field_.advance(flight, [&](const Helix& helix, double limit) {
      stop = next_stop(helix, limit, sector);
      return stop.reach < limit ? stop.reach + kOvershoot : limit;
    });
    if (length == kNever) break;
    turned += turn;
    if (std::abs(flight.position.z) >= chamber_.drift_length) break;

    if (stop.row && flight.species.charge != 0) add_cluster(flight, sector, *stop.row, id, time, random);
    std::vector<Flight> products;
    if (stop.wall != nullptr) products = cross_wall(flight, *stop.wall, random);
    if (start_x > chamber_.rows.front().x && products.empty()) products = cross_gas(flight, length, random);
    if (!products.empty()) return products;
    sector = sector_at(flight.position, sector);
  }
  return {};
}

std::vector<Flight> ChamberEvent::cross_gas(Flight& flight, double path, Random& random) const {
  const double thickness = path / chamber_.gas_radiation_length;
  std::vector<Flight> products;
  if (effects_.secondaries) products = interact(flight, thickness, random);
  const double momentum = norm(flight.momentum);
  if (flight.species.charge == 0 || !products.empty() || momentum == 0) return products;
  if (effects_.scattering) {
    // Highland's logarithm belongs to the whole gas; the variance then grows in proportion to the path.
    const double whole = chamber_.gas_thickness();
    const double width = scattering_width(momentum, flight.species.mass, whole) * std::sqrt(thickness / whole);
    const auto [sideways, upwards] = random.normal_pair();
    flight.momentum = momentum * tilted(unit(flight.momentum), width * sideways, width * upwards);
  }
  // As in silicon of the same mass.
  if (effects_.energy_loss)
    slow_down(flight, path * chamber_.gas_density / kSiliconDensity / kSiliconRadiationLength, random);
  return products;
}

std::vector<Flight> ChamberEvent::cross_wall(Flight& flight, const Wall& wall, Random& random) const {
  constexpr double kFlattest = 0.05;  // cosine of the incidence, below which a wall's curvature limits the path
  const Vector3 normal = (1 / wall.radius) * Vector3{flight.position.x, flight.position.y, 0};
  const double thickness = wall.x_over_x0 / std::max(std::abs(dot(normal, unit(flight.momentum))), kFlattest);
  std::vector<Flight> products;
  if (effects_.secondaries) products = interact(flight, thickness, random);
  if (flight.species.charge == 0 || !products.empty()) return products;
  if (effects_.scattering) scatter(flight, thickness, random);
  if (effects_.energy_loss) slow_down(flight, thickness, random);
  return products;
}

void ChamberEvent::add_cluster(const Flight& flight, std::uint32_t sector, std::uint16_t row, std::uint64_t id,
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
  open_frame_.push_back({chamber_.rows[row].x * axis + y * across + Vector3{0, 0, z},
                         row,
                         id,
                         {flight.position, flight.momentum, flight.momentum},
                         static_cast<std::uint16_t>(side < 0 ? sector + chamber_.sectors : sector),
                         time + (length - side * z) / chamber_.drift_velocity});
}

void ChamberEvent::add_noise(std::uint32_t frame, Random& random) {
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
      open_frame_.push_back(
          {chamber_.rows[row].x * axis + y * left_of(axis) + Vector3{0, 0, z}, row, 0, {}, sector, time});
    }
  }
}

void ChamberEvent::write_readout(const Hit& hit, Events& events) const {
  events.frame.push_back(0);
  events.sector.push_back(hit.sector);
  if (continuous_) {
    events.time.push_back(static_cast<float>(hit.time));
  } else {
    events.z.push_back(static_cast<float>(hit.position.z));
  }
}

}  // namespace twintrack::simulation
