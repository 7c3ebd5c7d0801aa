// Follows a track through a detector: along helices in the local field, and across the material on the way.
#pragma once

#include "shared/core/views.hpp"
#include "shared/fitting/helix.hpp"
#include "shared/fitting/material.hpp"
#include "shared/geometry/scatterers.hpp"

namespace twintrack {

/// The field during one step, taken halfway along it. The part that bends the track in the transverse plane gives the
/// step's helix. The part across the track changes its dip, in two half kicks before and after that helix.
struct StepField {
  float bending;        ///< [T]
  float half_kick = 0;  ///< the change in lambda in each half kick, per unit of q/pT [rad GeV]

  StepField(const FieldShape& shape, float nominal, const TrackState& state, Vector3f end) : bending(nominal) {
    if (shape.is_uniform()) return;
    const Vector3f start = state.position(), field = shape.at(start.towards(end, 0.5F)) * nominal;
    // The chord gives the direction halfway. Adding the unit heading keeps the hits' errors from turning that direction
    // on a very short step.
    const Vector2 chord = (end - start).transverse(), heading = state.heading();
    const Vector2 along = chord * math::copysign(1, chord.dot(heading)) + heading;
    bending = FieldShape::bending(field, along * (1 / along.length()), state.tan_lambda);
    half_kick = 0.5F * kCurvaturePerTesla * chord.cross(field.transverse());
  }

  void kick(TrackState& state) const {
    if (half_kick == 0) return;
    const float secant2 = state.secant2();
    state.tan_lambda = math::fma(half_kick * secant2, state.q_over_pt, state.tan_lambda);
    state.q_over_pt *= math::sqrt(state.secant2() / secant2);
    state.covariance.shear(kTanLambda, kQOverPt, half_kick * secant2);
  }
};

/// The plane through `point` that faces along `normal`, a transverse unit vector.
struct Plane {
  Vector3f point;
  Vector2 normal;
};

/// A propagation's state and position in the detector, which can be saved and resumed.
struct Progress {
  TrackState state{};
  MaterialRates rates;
  Index layer = kNone;  ///< the layer on which the state lies; the caller crosses that layer's sensors
  Direction direction = Direction::kInwards;
  bool z_rises = false;
  Index cylinder = kNone, disc = kNone;  ///< the next cylinder and the next disc in the list of scatterers

  void pass(bool is_disc) {
    disc += !is_disc ? 0 : z_rises ? 1 : kNone;  // kNone wraps round to -1
    cylinder += is_disc ? 0 : direction == Direction::kOutwards ? 1 : kNone;
  }
};

class Propagator : public Progress {
 public:
  /// `field` is the event's nominal Bz [T].
  Propagator(const FieldShape& shape, float field, const Scatterers& scatterers)
      : shape_(shape), scatterers_(scatterers), field_(field) {}

  void set_field(float field) { field_ = field; }

  /// Sets the direction, and finds the next cylinder and disc. Call it before the first move in a direction.
  void head(Direction way) {
    direction = way;
    z_rises = (state.tan_lambda >= 0) == (direction == Direction::kOutwards);
    const auto next = [&](Range range, float position, bool rises) {
      const auto is_below = [&](Index i) { return scatterers_.items[i].surface.position < position; };
      return partition_point(range, is_below) - (rises ? 0 : 1);
    };
    cylinder = next(scatterers_.cylinders, math::hypot(state.x, state.y), direction == Direction::kOutwards);
    disc = next(scatterers_.discs, state.z, z_rises);
  }

  /// Continues from a progress that this or another propagator has saved.
  void resume(const Progress& earlier) { static_cast<Progress&>(*this) = earlier; }

  /// Moves to a plane on the layer `target`. After a failure the state is invalid.
  [[nodiscard, gnu::always_inline]] bool reach(const Plane& plane, Index target) {
    const float sign = direction == Direction::kOutwards ? 1 : -1;
    return travel(plane, target,
                  [&] { return Leg{sign * chord_between(state.position(), plane.point).length(), true}; });
  }

  /// Returns the plane, turned towards the track if the track would meet it at a grazing angle, as it does near its
  /// largest radius.
  Plane facing_track(const Plane& plane) const {
    constexpr float kGrazing = 0.8F, kTurn = 0.7071F;  // the sines of the grazing angle and of the turn
    const float sin = sin_on_cylinder(state, curvature_of(state.q_over_pt, field_), plane.point.transverse().length());
    return math::abs(sin) > kGrazing ? Plane{plane.point, plane.normal.turned(math::copysign(kTurn, sin))} : plane;
  }

  /// Moves to the closest approach to a line along z, or to within a fraction of a millimetre of it.
  [[nodiscard, gnu::always_inline]] bool approach(Vector2 line) {
    constexpr float kNear = 0.3F;  // [mm]
    constexpr Index kMostTries = 4;
    for (Index tries = 0; tries < kMostTries; ++tries) {
      const float path = path_to_line(state, curvature(), line);
      if (tries > 0 && math::abs(path) < kNear) return true;
      const auto last_leg = [&] { return Leg{path_to_line(state, curvature(), line), false}; };
      if (!travel(ahead(path), kNone, last_leg)) break;
    }
    return false;
  }

  /// Crosses a thin layer where the state lies. `normal` is a unit vector.
  void cross(float x_over_x0, Vector3f normal, float loss_ratio = 1) {
    constexpr float kLeastCosine = 0.02F;  // limits a grazing path, as a real layer has a finite extent
    const float cosine = math::abs(normal.dot(state.tangent())) / math::sqrt(state.secant2());
    cross_material(state, rates, x_over_x0 / math::max(cosine, kLeastCosine), direction, loss_ratio);
  }

  /// Crosses a cylinder or a disc on which the state lies.
  void cross(const MaterialSurface& surface) {
    const Vector2 radial = state.position().transverse() * (1 / math::hypot(state.x, state.y));
    cross(surface.x_over_x0, surface.shape == Shape::kDisc ? Vector3f{0, 0, 1} : Vector3f{radial.x, radial.y, 0},
          surface.loss_ratio);
  }

  /// Moves by a transverse path without crossing material, and ends on a plane perpendicular to the track.
  [[nodiscard]] bool advance(float path) { return move({path, false}, {}); }

  /// The field that bends the track where the state lies [T].
  float local_field() const {
    if (shape_.is_uniform()) return field_;
    return field_ * FieldShape::bending(shape_.at(state.position()), state.heading(), state.tan_lambda);
  }
  float curvature() const { return curvature_of(state.q_over_pt, local_field()); }

  /// Returns the plane perpendicular to the track's transverse direction after this transverse path [mm].
  Plane ahead(float path) const {
    const float half_turn = 0.5F * path * curvature();
    const auto [sin, cos] = math::sincos(half_turn);
    const auto turned = [turn = Vector2{cos, sin}](Vector2 v) { return v * turn.x + v.left() * turn.y; };
    const Vector2 along = turned(state.heading()), chord = along * (half_turn == 0 ? path : path * (sin / half_turn));
    return {state.position() + Vector3f{chord.x, chord.y, path * state.tan_lambda}, turned(along)};
  }

 private:
  struct Leg {
    float path;  ///< the transverse path, negative inwards [mm]
    bool ends_on_plane;
  };

  /// Returns the next scatterer on the straight line between two points (r, z), or null. It skips the layers at both
  /// ends.
  const MaterialSurface* next_surface(Vector2 from, Vector2 to, Index target) {
    constexpr float kBeyond = 2;
    const auto share = [&](bool is_disc, float start, float end, bool rises) {
      const Range range = is_disc ? scatterers_.discs : scatterers_.cylinders;
      for (const Index& i = is_disc ? disc : cylinder; i - range.first < range.size(); pass(is_disc)) {
        const Scatterer& next = scatterers_.items[i];
        if ((next.surface.position < end) != rises) break;
        if (next.layer == kNone || (next.layer != layer && next.layer != target))
          return math::min((next.surface.position - start) / (end - start), 1.0F);
      }
      return kBeyond;
    };
    for (const bool outwards = direction == Direction::kOutwards;;) {
      const float to_cylinder = share(false, from.x, to.x, outwards), to_disc = share(true, from.y, to.y, z_rises);
      if (to_cylinder == kBeyond && to_disc == kBeyond) return nullptr;
      const bool is_disc = to_disc < to_cylinder;
      const Scatterer& next = scatterers_.items[is_disc ? disc : cylinder];
      pass(is_disc);
      const float v =
          is_disc ? math::fma(to_disc, to.x - from.x, from.x) : math::fma(to_cylinder, to.y - from.y, from.y);
      if (v >= next.surface.min_v && v <= next.surface.max_v) return &next.surface;
    }
  }

  template <class LastLeg>
  [[gnu::always_inline]] bool travel(const Plane& end, Index target, LastLeg last_leg) {
    const Vector2 from{math::hypot(state.x, state.y), state.z}, to{end.point.transverse().length(), end.point.z};
    for (;;) {
      const MaterialSurface* const surface = next_surface(from, to, target);
      if (!move(surface != nullptr ? Leg{path_to(*surface, end.point), false} : last_leg(), end)) return false;
      if (surface == nullptr) break;
      cross(*surface);
    }
    layer = target;
    return true;
  }

  /// Returns the transverse path to a surface, limited to the path to `end`. So a track that only grazes the surface
  /// still crosses it on its way.
  float path_to(const MaterialSurface& surface, Vector3f end) const {
    const float own_curvature = curvature();
    const float most = arc_length(chord_between(state.position(), end).length(), own_curvature);
    const float path = surface.shape == Shape::kDisc ? (surface.position - state.z) / state.tan_lambda
                                                     : path_to_cylinder(state, own_curvature, surface.position);
    return math::clamp(path, -most, most);
  }

  /// Takes steps that are short enough for one set of axes and, in a field map, for one value of the field.
  [[gnu::always_inline]] bool move(Leg leg, const Plane& end) {
    // One step turns by at most kLongestTurn [rad] and, in a field map, covers at most kLongestStep [mm].
    constexpr float kLongestTurn = 0.5F, kLongestStep = 150;
    constexpr Index kMostSteps = 64;
    float steps_per_mm = math::abs(curvature_of(state.q_over_pt, field_)) * (1 / kLongestTurn);
    if (!shape_.is_uniform()) steps_per_mm = math::max(steps_per_mm, math::sqrt(state.secant2()) * (1 / kLongestStep));
    const Index steps = math::clamped_bin(math::abs(leg.path) * steps_per_mm, kMostSteps) + 1;
    for (Index left = steps; left > 0; --left) {
      const Plane next = left == 1 && leg.ends_on_plane ? end : ahead(leg.path / static_cast<float>(steps));
      const StepField field(shape_, field_, state, next.point);
      field.kick(state);
      if (!transport(state, {next.normal.x, next.normal.y}, next.normal.dot(next.point.transverse()), field.bending))
        return false;
      field.kick(state);
    }
    return true;
  }

  const FieldShape& shape_;
  const Scatterers& scatterers_;
  float field_;
};

}  // namespace twintrack
