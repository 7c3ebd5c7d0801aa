// What the searches know of one layer: its extent, errors, material and field. tau is the slope dz/dr.
#pragma once

#include <array>
#include <span>

#include "shared/core/types.hpp"
#include "shared/finding/hit_grid.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::seeding {

/// The number of bins along v. With 18 layers and 128 phi bins, an event's bin numbers then fit 16 bits, which a GPU
/// sorts in two passes.
inline constexpr Index kEtaBins = 28;

struct Interval {
  float low, high;

  bool empty() const { return !(low <= high); }
  bool holds(float value) const { return value >= low && value <= high; }
  Interval within(Interval other) const { return {math::max(low, other.low), math::min(high, other.high)}; }
  Interval widened(float margin) const { return {low - margin, high + margin}; }
  float middle() const { return 0.5F * (low + high); }
  float half_width() const { return 0.5F * (high - low); }
  /// Returns the largest absolute value in the interval.
  float reach() const { return math::max(-low, high); }
};

/// The variances of a hit's position along r phi (u), z and r [mm^2].
struct NodeErrors {
  float u, z, r;

  NodeErrors operator+(NodeErrors other) const { return {u + other.u, z + other.z, r + other.r}; }
  /// The variance of the hit's distance in z from a track of this slope.
  float in_z(float tau) const { return math::fma(tau * tau, r, z); }
  /// Returns the variances along u and along the layer's v, for a track of this slope.
  HitErrors on_layer(bool is_disc, float tau) const { return {u, is_disc ? r : in_z(tau)}; }
};

/// A polynomial in the position along a layer's v, which is scaled to run from -1 to 1.
struct Profile {
  float c0 = 1, c1 = 0, c2 = 0, c3 = 0, c4 = 0;

  float at(float place) const { return math::polynomial(place, c0, c1, c2, c3, c4); }
};

/// The variances of the scattering angle that cylinders and discs give a 1 GeV track at normal incidence [rad^2].
struct Kinks {
  float cylinders, discs;
};

struct LayerModel {
  static constexpr Index kMaterialBins = 16;

  Interval radius, z;              ///< the ranges that contain every hit [mm]
  float position;                  ///< the nominal radius of a barrel, or the z of a disc [mm]
  Interval v;                      ///< the nominal extent: in z for a barrel, and in radius for a disc [mm]
  float v_middle, v_inverse_half;  ///< the middle of `v` and the inverse of its half width; see place()
  NodeErrors errors;               ///< the variances of a hit that has no errors of its own
  float tilt2, lean2;  ///< the squared sines of the largest angles by which a sensor's u and v leave the ideal surface
  float scattering;    ///< the scattering angle's variance in one sensor at 1 GeV and normal incidence [rad^2]
  /// 1.1 times the squared mass [GeV^2]. Highland's variance has the factor 1 / beta^2 = 1 + (m / p)^2, and the extra
  /// tenth stands in for the 1 / beta^2 inside his logarithm.
  float mass2;
  VAxis eta_axis;
  Range open_links, closing_links;  ///< the links that lead inwards, the nearest layer first
  Range dead_areas;
  /// `bending` is the share of the nominal field that bends a track from the origin at this layer. `turning` is its
  /// mean on the way here, weighted by the radius, which sets how fast the azimuth of the track's position turns.
  Profile bending, turning;
  Interval turning_range;  ///< the range of `turning` over the layer, at any azimuth
  float most_turning;      ///< the largest `turning` on this layer and on those that its links lead to
  Pixels pixels;
  bool is_disc, is_strip;
  /// The scattering in bins along v: that of the layer itself, and its share of the material between it and its
  /// neighbours.
  std::array<Kinks, kMaterialBins> material;

  /// Returns the grid coordinates of a point that has the members `phi`, `r` and `z`.
  template <class Point>
  GridPoint point_of(const Point& point) const {
    return {point.phi, is_disc ? point.r : point.z};
  }

  /// Where a point with the members `r` and `z` lies along v, from -1 to 1.
  template <class Point>
  float place(const Point& point) const {
    return ((is_disc ? point.r : point.z) - v_middle) * v_inverse_half;
  }

  /// Returns `turning` at a position along v. A lower limit keeps divisions by it finite where the field ends.
  float turning_at(float at_place) const {
    constexpr float kLeastShare = 0.01F;
    return math::max(turning.at(at_place), kLeastShare);
  }

  /// Returns the variance of the scattering angle in one sensor at normal incidence, given 1 / p^2.
  float sensor_kink(float inverse_p2) const { return scattering * inverse_p2 * math::fma(mass2, inverse_p2, 1); }

  /// Returns the variance of the scattering kink in azimuth. That of the kink in tau is 1 + tau^2 times as large.
  float kink_variance(float at_place, float tau, float inverse_pt) const {
    constexpr float kGrazing = 0.1F;  // |tau| below which a path through a disc grows no longer
    constexpr float kHalf = 0.5F * kMaterialBins;
    const Kinks met = material[math::clamped_bin(math::fma(at_place, kHalf, kHalf), kMaterialBins)];
    const float secant2 = math::fma(tau, tau, 1), slope = math::max(math::abs(tau), kGrazing);
    const float inverse_pt2 = inverse_pt * inverse_pt;
    return inverse_pt2 * math::fma(mass2, inverse_pt2, secant2) * math::fma(met.cylinders, slope, met.discs) /
           (math::sqrt(secant2) * slope);
  }

  /// Converts a hit's variances along u and v into NodeErrors. `sensor_tilt2` is the squared sine of the angle between
  /// the sensor's normal and the radius. A tilt turns some of the error in u into an error in r.
  NodeErrors errors_of(HitErrors hit, float sensor_tilt2) const {
    // A trace of variance in z keeps the filter's divisions finite at tau = 0.
    constexpr float kTrace = 1e-4F;
    // A curved track meets even an untilted sensor at an angle, and this is the squared sine assumed for it.
    constexpr float kIncidence2 = math::square(0.25F);
    if (is_disc) return {hit.u, math::fma(tilt2, hit.u, (lean2 + kTrace) * hit.v), hit.v};
    return {hit.u * math::min(1 + kIncidence2 - sensor_tilt2, 1.0F), hit.v,
            math::fma(math::max(math::max(sensor_tilt2, tilt2), kIncidence2), hit.u, lean2 * hit.v)};
  }
};

/// Builds a layer's model, except for the members that depend on the links. `dead_areas` are sorted by layer, and
/// `origins` is the range of z in which tracks start on the beam line [mm].
LayerModel model_of_layer(const Detector& detector, Index layer, std::span<const DeadArea> dead_areas, Interval origins,
                          float mass);

}  // namespace twintrack::seeding
