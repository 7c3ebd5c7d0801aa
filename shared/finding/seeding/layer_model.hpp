// What the searches know of one layer: its extent, errors, material and field. tau is the slope dz/dr.
#pragma once

#include <array>
#include <span>

#include "shared/core/types.hpp"
#include "shared/finding/hit_grid.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::seeding {

/// With 18 layers and 128 phi bins, an event's bins then fit 16 bits, and so two passes of a GPU's sort.
inline constexpr Index kEtaBins = 28;

struct Interval {
  float low, high;

  bool empty() const { return !(low <= high); }
  bool holds(float value) const { return value >= low && value <= high; }
  Interval within(Interval other) const { return {math::max(low, other.low), math::min(high, other.high)}; }
  Interval widened(float margin) const { return {low - margin, high + margin}; }
  float middle() const { return 0.5F * (low + high); }
  float half_width() const { return 0.5F * (high - low); }
  /// The largest absolute value.
  float reach() const { return math::max(-low, high); }
};

/// Variances of a hit's position around the beam, along it and away from it [mm^2].
struct NodeErrors {
  float u, z, r;

  NodeErrors operator+(NodeErrors other) const { return {u + other.u, z + other.z, r + other.r}; }
  /// The variance of the hit's distance in z from a track of this slope.
  float in_z(float tau) const { return math::fma(tau * tau, r, z); }
  /// Around the beam and along v, for a track of this slope.
  HitErrors on_layer(bool is_disc, float tau) const { return {u, is_disc ? r : in_z(tau)}; }
};

/// A polynomial in the place along a layer's v, which runs from -1 to 1.
struct Profile {
  float c0 = 1, c1 = 0, c2 = 0, c3 = 0, c4 = 0;

  float at(float place) const { return math::polynomial(place, c0, c1, c2, c3, c4); }
};

/// Variances of the kink that cylinders and discs give a track of 1 GeV that crosses them head-on.
struct Kinks {
  float cylinders, discs;
};

struct LayerModel {
  static constexpr Index kMaterialBins = 16;

  Interval radius, z;              ///< hold every hit [mm]
  float position;                  ///< the nominal radius of a barrel, or the z of a disc [mm]
  Interval v;                      ///< the nominal extent: in z for a barrel, and in radius for a disc [mm]
  float v_middle, v_inverse_half;  ///< see place
  NodeErrors errors;               ///< of a hit without errors of its own
  float tilt2, lean2;  ///< the squared sines of the largest angles by which a sensor's u and v leave the ideal surface
  float scattering;    ///< variance of the kink in one sensor at 1 GeV, head-on
  /// Highland's variance has 1 / beta^2 = 1 + (m / p)^2 as a factor, and the one in his logarithm acts as a tenth more
  /// of m^2. This is that sum [GeV^2].
  float mass2;
  VAxis eta_axis;
  Range open_links, closing_links;  ///< that lead inwards, the nearest layer first
  Range dead_areas;
  /// The share of the nominal field that bends a track from the origin here, and its mean on the way here, weighted by
  /// the radius. That mean sets how fast the azimuth of the track's position turns.
  Profile bending, turning;
  Interval turning_range;  ///< over the layer, at any azimuth
  float most_turning;      ///< on this layer and on those that its links lead to
  Pixels pixels;
  bool is_disc, is_strip;
  /// Along v: the layer itself, and its share of what lies between it and the layers before and after it.
  std::array<Kinks, kMaterialBins> material;

  /// For a point with the members `phi`, `r` and `z`.
  template <class Point>
  GridPoint point_of(const Point& point) const {
    return {point.phi, is_disc ? point.r : point.z};
  }

  /// Where a point with the members `r` and `z` lies along v, from -1 to 1.
  template <class Point>
  float place(const Point& point) const {
    return ((is_disc ? point.r : point.z) - v_middle) * v_inverse_half;
  }

  /// The floor keeps divisions by it finite where the field ends.
  float turning_at(float at_place) const {
    constexpr float kLeastShare = 0.01F;
    return math::max(turning.at(at_place), kLeastShare);
  }

  /// Variance of the kink in one sensor that is crossed head-on, given 1 / p^2.
  float sensor_kink(float inverse_p2) const { return scattering * inverse_p2 * math::fma(mass2, inverse_p2, 1); }

  /// Variance of the kink in azimuth. That of the kink in tau is 1 + tau^2 times as large.
  float kink_variance(float at_place, float tau, float inverse_pt) const {
    constexpr float kGrazing = 0.1F;  // |tau| below which a path through a disc grows no longer
    constexpr float kHalf = 0.5F * kMaterialBins;
    const Kinks met = material[math::clamped_bin(math::fma(at_place, kHalf, kHalf), kMaterialBins)];
    const float secant2 = math::fma(tau, tau, 1), slope = math::max(math::abs(tau), kGrazing);
    const float inverse_pt2 = inverse_pt * inverse_pt;
    return inverse_pt2 * math::fma(mass2, inverse_pt2, secant2) * math::fma(met.cylinders, slope, met.discs) /
           (math::sqrt(secant2) * slope);
  }

  /// For a hit with these variances around the beam and along v, on a sensor whose normal has this squared sine to the
  /// radius. A tilt turns some of the error in u into one in r.
  NodeErrors errors_of(HitErrors hit, float sensor_tilt2) const {
    // A trace of variance in z keeps the filter's divisions finite at tau = 0.
    constexpr float kTrace = 1e-4F;
    // A track may meet even an untilted sensor at this squared sine.
    constexpr float kIncidence2 = math::square(0.25F);
    if (is_disc) return {hit.u, math::fma(tilt2, hit.u, (lean2 + kTrace) * hit.v), hit.v};
    return {hit.u * math::min(1 + kIncidence2 - sensor_tilt2, 1.0F), hit.v,
            math::fma(math::max(math::max(sensor_tilt2, tilt2), kIncidence2), hit.u, lean2 * hit.v)};
  }
};

/// All but what follows from the links. `dead_areas` are in the order of their layers, and `origins` are where tracks
/// start on the beam line [mm].
LayerModel model_of_layer(const Detector& detector, Index layer, std::span<const DeadArea> dead_areas, Interval origins,
                          float mass);

}  // namespace twintrack::seeding
