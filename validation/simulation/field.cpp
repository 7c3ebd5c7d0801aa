#include "validation/simulation/field.hpp"

#include <algorithm>

namespace twintrack::simulation {

Vector3 MagneticField::at(const Vector3& position) const {
  const Vector3f share =
      shape_.at({static_cast<float>(position.x), static_cast<float>(position.y), static_cast<float>(position.z)});
  return nominal_ * in_double(share);
}

MagneticField::Step MagneticField::integrate(const Flight& flight, double length) const {
  const double momentum = norm(flight.momentum), half = length / 2;
  const double turn_per_tesla = kTurnPerTesla * flight.species.charge / momentum;
  const Vector3 direction = (1 / momentum) * flight.momentum;
  const auto bend = [&](const Vector3& along, const Vector3& field) { return turn_per_tesla * cross(along, field); };

  const Vector3 first = bend(direction, at(flight.position));
  const Vector3 halfway = at(flight.position + half * (direction + (half / 2) * first));
  const Vector3 second = bend(direction + half * first, halfway);
  const Vector3 third = bend(direction + half * second, halfway);
  const Vector3 fourth = bend(direction + length * third, at(flight.position + length * (direction + half * third)));
  return {length, length * (direction + (length / 6) * (first + second + third)),
          momentum * unit(direction + (length / 6) * (first + 2 * (second + third) + fourth)),
          length * length * norm(first - second - third + fourth)};
}

MagneticField::Arc MagneticField::arc_of(const Flight& flight, const Step& step) {
  const auto [helix, reach] = Helix::through(flight, step.shift);
  return {step, helix, reach};
}

MagneticField::Arc MagneticField::longest_arc(const Flight& flight) const {
  // A step samples the field at its ends and its middle, so a longer one could miss a feature of the map.
  constexpr double kLongestStep = 40, kShortestStep = 1e-3, kTolerance = 1e-4;  // [mm]
  Step step = integrate(flight, kLongestStep);
  while (step.error > kTolerance && step.length > kShortestStep) {
    // The estimate grows with the fourth power of the length.
    step = integrate(flight, step.length * std::max(0.8 * std::sqrt(std::sqrt(kTolerance / step.error)), 0.1));
  }
  return arc_of(flight, step);
}

Leg MagneticField::follow(const Helix& helix, double reach, Flight& flight) {
  if (reach == kNever) return {kNever, 0};
  const double path = helix.path(reach), length = path * norm(flight.momentum) / transverse(flight.momentum);
  flight.position = helix.position(reach, path);
  flight.momentum = helix.momentum(reach);
  return {length, std::abs(helix.curvature()) * path};
}

Leg MagneticField::follow(const Arc& arc, double reach, Flight& flight) const {
  const Step step = reach == arc.reach ? arc.step : integrate(flight, arc.length_at(reach));
  const double pt = std::max(transverse(flight.momentum), transverse(step.momentum));
  const Leg leg{step.length, norm(step.momentum - flight.momentum) / pt};
  flight.position = arc.helix.position(reach);
  flight.momentum = step.momentum;
  return leg;
}

}  // namespace twintrack::simulation
