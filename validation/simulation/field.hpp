// Moves a particle through the magnetic field, from one surface to the next.
#pragma once

#include "shared/geometry/field_map.hpp"
#include "validation/simulation/helix.hpp"

namespace twintrack::simulation {

/// The part of a particle's path that one call of MagneticField::advance covers.
struct Leg {
  double length;  ///< [mm]; kNever if the particle flies straight and meets nothing
  double turn;    ///< the angle by which its transverse momentum turned, without a sign
};

class MagneticField {
 public:
  /// `nominal` is the event's Bz [T].
  MagneticField(double nominal, FieldShape shape) : nominal_(nominal), shape_(shape) {}

  double nominal() const { return nominal_; }
  /// The field at a position [T].
  Vector3 at(const Vector3& position) const;

  /// Moves a particle with a transverse momentum to its next stop, but by at most a quarter turn, or by one step of the
  /// integration in a field map. `next_stop(helix, limit)` gives the reach of the first stop on a helix, or else the
  /// limit. It may be asked several times, and its last answer holds.
  template <class NextStop>
  Leg advance(Flight& flight, const NextStop& next_stop) const {
    if (shape_.is_uniform() || nominal_ == 0 || flight.species.charge == 0) {
      const Helix helix(flight, nominal_);
      return follow(helix, next_stop(helix, helix.quarter_turn()), flight);
    }
    // The path and its helix meet only at their ends, so the step is cut until it ends at the stop.
    constexpr double kCloseEnough = 0.01, kOverlap = 1.1;  // [mm], and a ratio of reaches
    constexpr int kMostCuts = 4;
    Arc arc = longest_arc(flight);
    double reach = next_stop(arc.helix, arc.reach);
    for (int cut = 0; cut < kMostCuts && std::abs(reach - arc.reach) > kCloseEnough; ++cut) {
      arc = arc_of(flight, integrate(flight, arc.length_at(reach)));
      reach = next_stop(arc.helix, kOverlap * arc.reach);
      if (reach == kOverlap * arc.reach) reach = arc.reach;
    }
    return follow(arc, reach, flight);
  }

 private:
  /// One step of the Runge-Kutta-Nystrom method of fourth order.
  struct Step {
    double length;  ///< [mm]
    Vector3 shift, momentum;
    double error;  ///< a generous estimate of the position's error [mm]
  };
  /// A step, and the helix through its two ends, on which surfaces are sought.
  struct Arc {
    Step step;
    Helix helix;
    double reach;  ///< the helix's reach at the step's end

    double length_at(double other) const { return step.length * helix.path(other) / helix.path(reach); }
  };

  Step integrate(const Flight& flight, double length) const;
  static Arc arc_of(const Flight& flight, const Step& step);
  Arc longest_arc(const Flight& flight) const;
  static Leg follow(const Helix& helix, double reach, Flight& flight);
  Leg follow(const Arc& arc, double reach, Flight& flight) const;

  double nominal_;
  FieldShape shape_;
};

}  // namespace twintrack::simulation
