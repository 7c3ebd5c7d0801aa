// A track's silicon hits as the fit meets them: measurements of one or two coordinates, on sensors at any angle.
#pragma once

#include "shared/event/own_sensor.hpp"
#include "shared/fitting/fit_model.hpp"
#include "shared/fitting/kalman.hpp"
#include "shared/fitting/propagator.hpp"
#include "shared/fitting/seed.hpp"
#include "shared/fitting/sensor_frame.hpp"

namespace twintrack {

struct SiliconHit {
  Vector3f position;
  Index layer;
  OwnSensor own;
  float kink = 0;  ///< the variance of the projected angle of a hard scatter in this sensor

  /// The plane on which the state lies: the sensor's if `alpha` gives it, or else the one that faces the z axis.
  Plane plane() const {
    const bool is_given = own.normal.x != 0 || own.normal.y != 0;
    return {position, is_given ? own.normal : position.transverse() * (1 / position.transverse().length())};
  }

  /// Returns the hit's sensor. Its orientation comes from the hit's own `alpha`, or else from its module or stave, or
  /// else from the ideal cylinder or disc.
  SensorPlane sensor(const FitModel& model, Vector2 facing) const {
    const Layer& described = model.layers[layer];
    SensorPlane plane{
        position, {-facing.y, facing.x, 0}, described.is_disc() ? Vector3f{facing.x, facing.y, 0} : Vector3f{0, 0, 1}};
    const SensorPlane* const listed =
        own.normal.x != 0 || own.normal.y != 0 ? nullptr : model.sensors.under(position, layer);
    if (listed != nullptr) plane = {position, listed->u, listed->v};
    if (described.stereo == 0) return plane;
    const auto [sin, cos] = math::sincos(described.stereo);
    return {position, plane.u * cos + plane.v * sin, plane.v * cos - plane.u * sin};
  }
};

/// With kSearch, each barrel hit is taken as measured on the state's plane, which is cheaper and nearly right. With
/// kExact, it is measured on its sensor.
enum class SensorDetail { kSearch, kExact };

/// The `Path` of TrackFit for silicon hits. `Hits` has a member `size`, and gives a SiliconHit for each index. The hits
/// run from the inside out, over at least three layers.
template <class Hits, SensorDetail kDetail = SensorDetail::kExact>
class SiliconPath {
 public:
  using Filter = Propagator;
  static constexpr bool kHasManyHits = false;

  /// `field` is the event's nominal Bz [T].
  SiliconPath(const Hits& hits, const FitModel& model, float field, float usual_pt)
      : hits_(hits),
        model_(model),
        field_(field),
        seed_(make_seed(hits.size, usual_pt)),
        momentum_(best_momentum(usual_pt)) {}

  Index size() const { return hits_.size; }
  /// Returns the number of fitted parameters. Without a field there is no curvature to fit.
  std::int32_t parameters() const { return field_ == 0 ? 4 : 5; }
  float momentum() const { return momentum_; }

  Propagator start(Direction direction) const {
    const SiliconHit hit = hits_[direction == Direction::kOutwards ? 0 : size() - 1];
    const Vector2 normal = hit.plane().normal, place = hit.position.transverse();
    Propagator filter(model_.field_shape, field_, model_.scatterers);
    filter.state = {{normal.x, normal.y}, normal.dot(place), normal.cross(place), hit.position.z, 0, 0, 0, {}};
    seed_.aim(filter.state, direction);
    filter.rates = {model_.medium, momentum_, model_.mass};
    filter.layer = hit.layer;
    return filter;
  }

  void restart(Propagator& filter, Direction direction) const {
    constexpr float kLooseness = 10;  // scales the seed's errors, so that the start has 1% of its hits' weight
    // The least starting error, so that a wrong first hit cannot confirm itself [mm].
    constexpr float kLeastPosition = 3;
    TrackState& state = filter.state;
    const Covariance fitted = state.covariance;
    seed_.loosen(state, kLooseness);
    // An earlier pass knows more than the seed. Its scaled errors cap the starting ones, which keeps a fit that starts
    // among strips from wandering off.
    for (unsigned i = 0; i < kParameterCount && fitted(kY, kY) > 0; ++i) {
      const float least = i > kZ ? 0 : math::square(kLeastPosition) * (i == kZ ? state.secant2() : 1);
      state.covariance(i, i) =
          math::min(state.covariance(i, i), math::fma(math::square(kLooseness), fitted(i, i), least));
    }
    filter.head(direction);
  }

  template <class Add>
  [[gnu::always_inline]] bool visit(Propagator& filter, Index i, Add add) const {
    const SiliconHit hit = hits_[i];
    const Layer& layer = model_.layers[hit.layer];
    const Plane plane = hit.plane();
    TrackState& state = filter.state;
    const bool is_there =
        state.axes.cos_alpha == plane.normal.x && state.x == plane.normal.dot(hit.position.transverse());
    if (!is_there && !filter.reach(kDetail == SensorDetail::kExact ? filter.facing_track(plane) : plane, hit.layer))
      return false;

    if constexpr (kDetail == SensorDetail::kSearch) {
      const HitErrors errors = layer.unturned(hit.own.errors);
      if (!add(state, {plane.normal.cross(hit.position.transverse()), hit.position.z, errors.u, errors.v}))
        return false;
      filter.cross(layer.x_over_x0, {plane.normal.x, plane.normal.y, 0});
    } else {
      const SensorPlane sensor = hit.sensor(model_, plane.normal);
      if (!slide_along_strip(filter, sensor, hit.own.errors.v)) return false;
      const SensorFrame frame(state, sensor);
      if (!add(state, {0, 0, hit.own.errors.u, layer.coordinates == 1 ? kUnmeasured : hit.own.errors.v})) return false;
      frame.leave(state);
      filter.cross(layer.x_over_x0, sensor.normal());
      if (hit.kink > 0) add_scattering(state, hit.kink);
    }
    return true;
  }

 private:
  /// Propagates to where the track really crosses a long strip. That can be so far from the strip's middle that the
  /// bending on the way matters.
  static bool slide_along_strip(Propagator& filter, const SensorPlane& sensor, float v_variance) {
    // A strip is long above the variance kLong [mm^2], and the state is moved only for a path beyond kFar [mm].
    constexpr float kLong = 1, kFar = 0.5F;
    if (v_variance < kLong) return true;
    TrackState& state = filter.state;
    const float path = sensor.normal().dot(sensor.centre - state.position()) / sensor.normal().dot(state.tangent());
    const float most = 3 * math::sqrt(v_variance);
    if (!(math::abs(path) > kFar)) return true;
    return propagate(state, math::fma(math::clamp(path, -most, most), cos_from_sin(state.sin_phi), state.x),
                     filter.local_field());
  }

  /// Returns the momentum from the better of two seeds: that of all hits, or that without the outer strips which
  /// measure only one coordinate, and so may spoil it.
  float best_momentum(float usual_pt) const {
    Index count = size();
    while (count > 0 && model_.layers[hits_[count - 1].layer].coordinates == 1) --count;
    if (count == size() || count < 3) return seed_.momentum();
    const Seed shorter = make_seed(count, usual_pt);
    return shorter.knows_more_than(seed_) ? shorter.momentum() : seed_.momentum();
  }

  /// Builds a seed from three of the first `count` hits.
  Seed make_seed(Index count, float usual_pt) const {
    const SiliconHit inner = hits_[0], outer = hits_[count - 1];
    // Overlapping sensors give a layer several hits, and the middle point needs a layer of its own.
    Index place = count / 2;
    while (place + 2 < count && hits_[place].layer == inner.layer) ++place;
    while (place > 1 && hits_[place].layer == outer.layer) --place;
    const SiliconHit middle = hits_[place];

    const auto point = [&](const SiliconHit& hit) {
      const Layer& layer = model_.layers[hit.layer];
      return SeedPoint{hit.position, layer.unturned(hit.own.errors), layer.is_disc()};
    };
    const float share = bending_through(model_.field_shape, inner.position, middle.position, outer.position);
    const float thickness = static_cast<float>(count - 2) * model_.layers[middle.layer].x_over_x0;
    return {point(inner), point(middle), point(outer), field_ * share, thickness, {model_.mass, usual_pt}};
  }

  const Hits& hits_;
  const FitModel& model_;
  float field_;
  Seed seed_;
  float momentum_;
};

}  // namespace twintrack
