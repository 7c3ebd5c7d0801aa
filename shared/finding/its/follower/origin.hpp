// How likely a track is to pass the beam where it does: as a primary, or as the product of a decay or an interaction.
#pragma once

#include "shared/finding/its/follower/surroundings.hpp"
#include "shared/fitting/track_fit.hpp"

namespace twintrack::its {

/// A track at its closest approach to the beam.
struct Approach {
  Vector2 heading;
  float tan_lambda;
  float d0, z0;                    ///< [mm]
  float d0_variance, z0_variance;  ///< [mm^2]

  /// Extrapolates a helix from one of its points. `path` receives the transverse path from that point, which is
  /// negative for an outgoing track [mm]. The variances are left at 0.
  static Approach from(Vector3f point, Vector2 heading, float curvature, float tan_lambda, Vector2 beam, float& path) {
    const Vector2 place = chord_between(beam, point);
    const float along = heading.dot(place), aside = heading.cross(place);
    // This is the direction at the closest approach, in axes along the present direction. Its length is 1 + curvature
    // d0.
    const Vector2 turn{math::fma(curvature, aside, 1), -curvature * along};
    const float size = turn.length();
    path = math::abs(curvature) > 1e-9F ? math::atan2(turn.y, turn.x) / curvature : -along;
    return {(heading * turn.x + heading.left() * turn.y) * (1 / size),
            tan_lambda,
            math::fma(curvature, place.dot(place), 2 * aside) / (size + 1),
            math::fma(path, tan_lambda, point.z),
            0,
            0};
  }
};

/// The probability density of tracks in d0 and z0, smeared with one track's errors and evaluated at that track
/// [1/mm^2].
class TrackOrigin {
 public:
  /// The track's first hit lies at `radius` [mm].
  TrackOrigin(const Surroundings& around, Range vertices, Vector2 beam, const Approach& track, float radius) {
    // Decays spread ln(d0) evenly over kFolds e-folds, starting from the share kLeastShare of the first hit's radius.
    constexpr float kFolds = 5, kLeastShare = 0.02F;
    // In a frame with seed vertices, this share of the remaining tracks comes from a collision that has none.
    constexpr float kWithoutVertex = 0.1F;
    const float least = kLeastShare * radius;
    const float of_beam = (vertices.empty() ? 1 : kWithoutVertex) / (around.beam_line.max_z - around.beam_line.min_z);
    const float across = track.d0_variance + math::square(around.beam_line.spread);
    prompt_ = of_beam * 0.38F * cube(1 / (1 + track.d0 * track.d0 / (5 * across))) / math::sqrt(across);
    displaced_ = of_beam / (2 * kFolds * math::sqrt(track.d0 * track.d0 + least * least + across));

    const float of_each = (1 - kWithoutVertex) / (math::kTwoPi * static_cast<float>(math::max(vertices.size(), 1U)));
    chi2_ = vertices.empty() ? track.d0 * track.d0 / across : kAnyChi2;
    for (Index i = vertices.first; i < vertices.last; ++i) {
      const Vertex& known = around.vertices[i];
      const Vector2 offset = chord_between(beam, known);
      const float d2 = math::square(track.d0 - track.heading.cross(offset));
      const float z2 = math::square(math::fma(track.tan_lambda, track.heading.dot(offset), track.z0 - known.z));
      const float d_variance = track.d0_variance + math::max(known.covariance[0], known.covariance[2]);
      const float z_variance = track.z0_variance + known.covariance[5];
      const float chi2 = d2 / d_variance + z2 / z_variance;
      prompt_ += of_each * cube(1 / (1 + chi2 / 4)) / math::sqrt(d_variance * z_variance);
      displaced_ += of_each / (kFolds * (d2 + z2 + least * least + d_variance + z_variance));
      if (chi2 < chi2_) chi2_ = chi2, vertex_ = i;
    }
  }

  /// Returns the logarithm of the density, for a track that has `missed` layers inside its first hit. A primary has
  /// holes there, whereas a secondary may have been produced beyond them.
  float log_density(Index missed) const {
    constexpr float kPrompt = 0.7F, kDisplaced = 0.3F, kBornLate = 0.1F;  // prior shares of the tracks
    if (missed == 0) return math::log(kPrompt * prompt_ + kDisplaced * displaced_);
    return math::log(kPrompt * prompt_ * math::exp(-kHoleCost * static_cast<float>(missed)) + kBornLate * displaced_);
  }

  /// Returns the seed vertex that the track fits best, or kNone if it fits none.
  Index vertex() const {
    constexpr float kMaxChi2 = 12;
    return chi2_ < kMaxChi2 ? vertex_ : kNone;
  }
  /// Returns the chi2 against the nearest seed vertex, or against the beam if there is none.
  float chi2() const { return chi2_; }

 private:
  /// The cube of 1 / (1 + chi2 / ndf) has the shape of Student's t distribution, with ndf = 5 in one dimension and ndf
  /// = 4 in two.
  static float cube(float x) { return x * x * x; }

  float prompt_, displaced_, chi2_;
  Index vertex_ = kNone;
};

}  // namespace twintrack::its
