// Fits two tracks to a common point, and tells which particle has decayed there.
#pragma once

#include <array>

#include "shared/event/decay_row.hpp"
#include "shared/fitting/stored_track.hpp"
#include "shared/vertexing/decay_pairs.hpp"

namespace twintrack::vertexing {

/// The least-squares point of some straight lines. Its errors along the lines may be thousands of times those across
/// them, so it needs double precision.
class CommonPoint {
 public:
  /// Adds the measurement that `row` times the point is `value`.
  void add(Vector3f row, float value, float variance) {
    const double x = row.x, y = row.y, z = row.z, weight = 1 / double{variance}, pull = weight * value;
    xx_ += weight * x * x, xy_ += weight * x * y, yy_ += weight * y * y;
    xz_ += weight * x * z, yz_ += weight * y * z, zz_ += weight * z * z;
    x_ += pull * x, y_ += pull * y, z_ += pull * z;
  }

  /// Adds the tangent of a track that passes near `origin`. The fitted point is measured from that origin.
  void add(const TrackState& state, Vector3f origin) {
    const Covariance& c = state.covariance;
    const Vector2 axis = state.axis();
    const float secant = 1 / cos_from_sin(state.sin_phi), share = c(kZ, kY) / c(kY, kY);
    const Vector2 side = axis.left() + axis * (-state.sin_phi * secant), dip = axis * (-state.tan_lambda * secant);
    const Vector3f to_y{side.x, side.y, 0}, to_z = Vector3f{dip.x, dip.y, 1} - to_y * share;
    const Vector3f place = state.position() - origin;
    add(to_y, to_y.dot(place), c(kY, kY));
    add(to_z, to_z.dot(place), math::fma(-share, c(kZ, kY), c(kZ, kZ)));
  }

  /// Solves for the point, and returns false if the lines do not determine it. `covariance` is xx, xy, yy, xz, yz, zz.
  bool solve(Vector3f& point, std::array<float, 6>& covariance) const {
    const double xx = yy_ * zz_ - yz_ * yz_, xy = xz_ * yz_ - xy_ * zz_, yy = xx_ * zz_ - xz_ * xz_;
    const double xz = xy_ * yz_ - xz_ * yy_, yz = xy_ * xz_ - xx_ * yz_, zz = xx_ * yy_ - xy_ * xy_;
    const double determinant = xx_ * xx + xy_ * xy + xz_ * xz;
    const auto scaled = [&](double value) { return static_cast<float>(value / determinant); };
    point = {scaled(xx * x_ + xy * y_ + xz * z_), scaled(xy * x_ + yy * y_ + yz * z_),
             scaled(xz * x_ + yz * y_ + zz * z_)};
    covariance = {scaled(xx), scaled(xy), scaled(yy), scaled(xz), scaled(yz), scaled(zz)};
    return determinant > 0 && math::is_finite(point.length() + covariance[0] + covariance[2] + covariance[5]);
  }

 private:
  double xx_ = 0, xy_ = 0, yy_ = 0, xz_ = 0, yz_ = 0, zz_ = 0, x_ = 0, y_ = 0, z_ = 0;
};

inline Vector3f momentum_of(const TrackState& state) { return state.tangent() * (1 / math::abs(state.q_over_pt)); }

/// Returns the variance of the dot product of a track's momentum with a vector.
inline float momentum_variance(const TrackState& state, Vector3f direction) {
  const Vector3f momentum = momentum_of(state);
  const float s = momentum.transverse().cross(direction.transverse()) / cos_from_sin(state.sin_phi);
  const float t = direction.z / math::abs(state.q_over_pt), q = -direction.dot(momentum) / state.q_over_pt;
  const Covariance& c = state.covariance;
  return s * (s * c(kSinPhi, kSinPhi) + 2 * (t * c(kTanLambda, kSinPhi) + q * c(kQOverPt, kSinPhi))) +
         t * (t * c(kTanLambda, kTanLambda) + 2 * q * c(kQOverPt, kTanLambda)) + q * q * c(kQOverPt, kQOverPt);
}

/// Fits each seed, and writes a row for it. A row whose `pdg` is 0 has failed the cuts. The rows index tracks and
/// vertices through the whole batch.
struct FitDecays {
  static constexpr Effort kEffort = Effort::kLong;

  DecayInput input;
  const Daughter* daughters;
  const DecaySeed* seeds;
  FitModel model;
  DecaySettings settings;
  DecayRow* rows;

  void operator()(Index i) const {
    rows[i].pdg = 0;
    const DecaySeed seed = seeds[i];
    const Daughter &positive = daughters[seed.positive], &negative = daughters[seed.negative];
    const EventInfo event = input.events[positive.event];
    const Vector2 beam{event.beam_x, event.beam_y};
    std::array<TrackState, 2> tracks;
    std::array<float, 2> fields{};
    for (Index k = 0; k < 2; ++k) {
      if (!follow_back(k == 0 ? positive.track : negative.track, k == 0 ? seed.positive_shift : seed.negative_shift,
                       seed.place + beam, tracks[k], fields[k]))
        return;
    }

    DecayRow row{};
    row.positive_track = positive.track, row.negative_track = negative.track;
    const Vector3f origin{seed.place.x + beam.x, seed.place.y + beam.y, tracks[0].z};
    const Vector2 flight = (momentum_of(tracks[0]) + momentum_of(tracks[1])).transverse();
    const Vector2 forwards = flight * (1 / flight.length());
    CommonPoint common;
    common.add(tracks[0], origin);
    common.add(tracks[1], origin);
    // Parallel tangents do not fix the point along the flight, so this adds a loose constraint there. Its variance is
    // the squared distance over which the tracks bend apart by their errors.
    const float across = math::sqrt(tracks[0].covariance(kY, kY) + tracks[1].covariance(kY, kY));
    common.add({forwards.x, forwards.y, 0}, 0, 2 * across / math::abs(1 / positive.radius - 1 / negative.radius));
    Vector3f step{};
    if (!common.solve(step, row.covariance)) return;
    const Vector3f place = origin + step;
    row.x = place.x, row.y = place.y, row.z = place.z;

    const Vector2 from_beam = chord_between(beam, place);
    const std::array<float, 6>& c = row.covariance;
    const float flight_sigma =
        math::sqrt(forwards.x * (forwards.x * c[0] + 2 * forwards.y * c[1]) + forwards.y * forwards.y * c[2]);
    const float late = math::max(positive.path_to(from_beam) - positive.latest_path,
                                 negative.path_to(from_beam) - negative.latest_path);
    const bool is_displaced =
        from_beam.dot(forwards) > settings.min_flight * flight_sigma && !(positive.has_vertex && negative.has_vertex);
    if (!(is_displaced || look_like_conversion(positive, negative)) ||
        late > math::sqrt(settings.max_vertex_chi2) * flight_sigma + slack_of(positive.track, negative.track))
      return;

    // The parent's errors are taken from the tracks before the vertex constraint, as only then are they independent.
    const std::array<TrackState, 2> unbound = tracks;
    for (Index k = 0; k < 2; ++k) {
      if (!bind(tracks[k], fields[k], place, row.chi2)) return;
    }
    if (!(row.chi2 <= settings.max_vertex_chi2)) return;
    const Vector3f parent = momentum_of(tracks[0]) + momentum_of(tracks[1]);
    row.px = parent.x, row.py = parent.y, row.pz = parent.z;
    row.pointing_chi2 =
        math::square(positive.moment + negative.moment) / (positive.moment_variance + negative.moment_variance);
    if (!point_along_z(unbound, from_beam.length(), row)) return;
    weigh_channels(tracks, unbound, row);
    if (is_displaced || row.pdg == Channel::of(kPhoton, settings).pdg) rows[i] = row;
  }

 private:
  /// Takes a track from its first hit through the material to its closest approach to a place.
  bool follow_back(Index track, float shift, Vector2 place, TrackState& state, float& field) const {
    const TrackFacts& facts = input.facts[track];
    Propagator propagator(model.field_shape, input.events[facts.event].field, model.scatterers);
    propagator.state = restored(input.rows[track].inner);
    propagator.state.z += shift;
    propagator.rates = {model.medium, momentum_of(propagator.state).length(), facts.mass};
    propagator.layer = facts.layer;
    propagator.head(Direction::kInwards);
    if (!propagator.approach(place)) return false;
    state = propagator.state, field = propagator.local_field();
    return is_sound(state);
  }

  /// Returns the thickness of the sensor with the pair's first hits, anywhere in which a conversion may lie [mm].
  float slack_of(Index positive, Index negative) const {
    const Index layer = math::min(input.facts[positive].layer, input.facts[negative].layer);
    return layer == kNone ? 0 : model.layers[layer].x_over_x0 * model.medium.radiation_length;
  }

  /// Constrains the track to pass through `place` within the tolerance, and adds the constraint's chi2 to `chi2`.
  bool bind(TrackState& state, float field, Vector3f place, float& chi2) const {
    const Vector2 axis = state.axis();
    if (!propagate(state, axis.dot(place.transverse()), field)) return false;
    const Measurement point{axis.cross(place.transverse()), place.z, math::square(settings.tolerance),
                            math::square(settings.tolerance)};
    const Innovation innovation(state, point);
    chi2 += innovation.chi2();
    return update(state, point, innovation);
  }

  /// Finds the primary vertex from which the parent comes. Returns false if the parent starts beyond max_z, or if its
  /// frame has vertices but it points to none of them.
  bool point_along_z(const std::array<TrackState, 2>& tracks, float radius, DecayRow& row) const {
    const float pt = math::hypot(row.px, row.py), slope = row.pz / pt, z = math::fma(-radius, slope, row.z);
    row.vertex = kNone;
    if (!(math::abs(z) <= settings.max_z)) return false;
    const Index event = input.facts[row.positive_track].event;
    const Index frame = math::min(input.frames[row.positive_track], input.frames[row.negative_track]);
    const FittedVertices& vertices = input.primary.vertices;
    const Index above = vertices.first_from({event, frame, z});
    const auto distance = [&](Index k) {
      return k < vertices.count.value() && vertices[k].place.frame == frame ? math::abs(vertices[k].place.z - z)
                                                                            : kMaxLength;
    };
    const Index nearest = distance(above - 1) < distance(above) ? above - 1 : above;
    if (distance(nearest) == kMaxLength) return true;

    // The errors of the decay point and of the direction mostly come from the same scattering, so they add linearly.
    const Vector3f normal{-slope * row.px / pt, -slope * row.py / pt, 1};
    const std::array<float, 6>& c = row.covariance;
    const float of_place =
        normal.x * (normal.x * c[0] + 2 * (normal.y * c[1] + c[3])) + normal.y * (normal.y * c[2] + 2 * c[4]) + c[5];
    const float of_direction = momentum_variance(tracks[0], normal) + momentum_variance(tracks[1], normal);
    const float sigma = math::sqrt(math::max(of_place, 0.0F)) + radius / pt * math::sqrt(of_direction);
    row.vertex = nearest;
    row.pointing_chi2 += math::square(distance(nearest)) /
                         (sigma * sigma + vertices[nearest].covariance[5] + math::square(settings.tolerance));
    return row.pointing_chi2 <= settings.max_pointing_chi2;
  }

  void weigh_channels(const std::array<TrackState, 2>& tracks, const std::array<TrackState, 2>& unbound,
                      DecayRow& row) const {
    constexpr float kOtherSpecies = 4;  // the chi2 penalty for a daughter whose dE/dx prefers another mass
    const Vector3f first = momentum_of(tracks[0]), second = momentum_of(tracks[1]);
    const auto disagreement = [&](Index track, float mass) {
      const TrackFacts& facts = input.facts[track];
      return facts.is_identified && math::abs(facts.mass - mass) > 0.3F * mass ? kOtherSpecies : 0;
    };
    // The opening angle's variance is a second-order term in the mass, which matters where that angle is 0.
    float of_angles = 0;
    for (const TrackState& track : unbound) {
      of_angles += track.covariance(kSinPhi, kSinPhi) / track.secant2() +
                   track.covariance(kTanLambda, kTanLambda) / math::square(track.secant2());
    }
    of_angles *= first.length() * second.length();
    float least = kAnyChi2;
    for (Index name = 0; name < kChannelCount; ++name) {
      const Channel channel = Channel::of(name, settings);
      const float mass = channel.invariant_mass(first, second);
      if (name == kK0s) row.mass_k0s = mass;
      if (name == kLambda) row.mass_lambda = mass;
      if (name == kAntilambda) row.mass_antilambda = mass;
      if (name == kPhoton) row.mass_photon = mass;
      if (!(math::abs(mass - channel.mass) < channel.window)) continue;
      const float energy_ratio =
          math::hypot(second.length(), channel.negative_mass) / math::hypot(first.length(), channel.positive_mass);
      const float sigma_of_square =
          math::sqrt(4 * (momentum_variance(unbound[0], first * energy_ratio - second) +
                          momentum_variance(unbound[1], second * (1 / energy_ratio) - first)) +
                     of_angles * of_angles);
      const float chi2 = math::square((mass - channel.mass) * (mass + channel.mass) / sigma_of_square) +
                         disagreement(row.positive_track, channel.positive_mass) +
                         disagreement(row.negative_track, channel.negative_mass);
      if (!(chi2 < least)) continue;
      least = chi2;
      row.pdg = channel.pdg, row.mass = mass;
      row.sigma_mass = sigma_of_square / (mass + math::sqrt(math::fma(mass, mass, sigma_of_square)));
    }
  }
};

}  // namespace twintrack::vertexing
