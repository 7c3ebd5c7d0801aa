// The adaptive fit of all vertices at once, in three dimensions. Tracks are weighted by how well they fit each vertex.
#pragma once

#include <array>

#include "shared/vertexing/mixture.hpp"

namespace twintrack::vertexing {

struct FittedVertex {
  Place place;
  Vector2 offset;                   ///< from the beam [mm]
  float size;                       ///< the sum of its tracks' weights
  std::array<float, 6> covariance;  ///< xx, xy, yy, xz, yz, zz [mm^2]
  bool is_given = false;            ///< by the user, so its errors are independent of the tracks'
};
using FittedVertices = ByPlace<FittedVertex>;

/// By how much a line misses a vertex.
struct Miss {
  float weighted_d, weighted_z;  ///< the residuals of d0 and z0, times their inverse covariance [1/mm]
  float chi2;

  Miss(const Line& line, const ImpactMatrix& precision, const FittedVertex& vertex) {
    const float d = line.d0 - line.heading.cross(vertex.offset);
    const float z = (line.z0 - vertex.place.z) + line.tan_lambda * line.heading.dot(vertex.offset);
    weighted_d = precision.dd * d + precision.dz * z;
    weighted_z = precision.dz * d + precision.zz * z;
    chi2 = d * weighted_d + z * weighted_z;
  }

  /// The vertex's claim on the track: its size times Student's t density, but for a factor that all vertices share.
  float claim(const FittedVertex& vertex) const {
    return vertex.size * math::square(math::square(math::square(1 / (1 + chi2 / kStudentDegrees))));
  }
  /// The weight against being an outlier, which is a half at `max_chi2`.
  float inlier_weight(float max_chi2) const { return 1 / (1 + math::exp((chi2 - max_chi2) / 2)); }
};

/// A crossing's track in one iteration.
struct WeighedLine {
  Line line;
  ImpactMatrix precision;  ///< [1/mm^2]
  float claims;            ///< of all vertices
};

/// One item for each candidate, and one for each crossing.
struct StartFit {
  FittedTracks tracks;
  Crossings crossings;
  Candidates candidates;
  WeighedLine* lines;
  FittedVertex* vertices;

  void operator()(Index i) const {
    if (i < candidates.count.value()) vertices[i] = {candidates[i].place, {0, 0}, candidates[i].size, {}};
    if (i < crossings.count.value()) tracks.find_line(crossings.items[i].track, lines[i].line);
  }
};

/// One item for each crossing.
struct SumClaims {
  Crossings crossings;
  FittedVertices vertices;
  float slack;  ///< how far the vertices may still be from their x and y [mm]
  WeighedLine* lines;

  Origin origin(Index i) const { return crossings.items[i].place.origin(); }
  template <class Work>
  void operator()(Index i, Work& work) const {
    const Crossing crossing = crossings.items[i];
    const Line line = lines[i].line;
    const ImpactMatrix precision = line.widened(slack).inverse();
    float claims = 0;
    for (const Index k : metered(vertices.around(crossing.place, kReach * crossing.sigma), work)) {
      claims += Miss(line, precision, vertices[k]).claim(vertices[k]);
    }
    lines[i].precision = precision;
    lines[i].claims = claims;
  }
};

/// The normal equations for a step of a vertex. Few tracks at small angles make them too ill-conditioned for floats.
struct NormalEquations {
  double xx = 0, xy = 0, yy = 0, xz = 0, yz = 0, zz = 0;  ///< the information matrix [1/mm^2]
  double x = 0, y = 0, z = 0;                             ///< the right-hand side [1/mm]

  void add_beam(Vector2 offset, double spread) {
    const double information = 1 / (spread * spread);
    xx += information, yy += information;
    x -= information * offset.x, y -= information * offset.y;
  }

  /// The derivatives of d0 by the vertex's position are (dx, dy, 0), and those of z0 are (zx, zy, 1).
  void add_track(const Line& line, const ImpactMatrix& precision, const Miss& miss, double weight) {
    const double dx = -line.heading.y, dy = line.heading.x;
    const double zx = -line.tan_lambda * dy, zy = line.tan_lambda * dx;
    const double g_dd = weight * precision.dd, g_dz = weight * precision.dz, g_zz = weight * precision.zz;
    const double d_by_x = g_dd * dx + g_dz * zx, z_by_x = g_dz * dx + g_zz * zx;
    const double d_by_y = g_dd * dy + g_dz * zy, z_by_y = g_dz * dy + g_zz * zy;
    xx += dx * d_by_x + zx * z_by_x, xy += dy * d_by_x + zy * z_by_x, yy += dy * d_by_y + zy * z_by_y;
    xz += z_by_x, yz += z_by_y, zz += g_zz;
    const double d = weight * miss.weighted_d, along = weight * miss.weighted_z;
    x += dx * d + zx * along, y += dy * d + zy * along, z += along;
  }

  /// xx, xy, yy, xz, yz, zz.
  std::array<double, 6> inverse() const {
    const double a = yy * zz - yz * yz, b = xz * yz - xy * zz, c = xy * yz - yy * xz;
    const double scale = 1 / (xx * a + xy * b + xz * c);
    return {a * scale,
            b * scale,
            (xx * zz - xz * xz) * scale,
            c * scale,
            (xy * xz - xx * yz) * scale,
            (xx * yy - xy * xy) * scale};
  }
};

/// One item for each vertex.
struct FitVertices {
  Crossings crossings;
  const WeighedLine* lines;
  FittedVertices vertices;
  Settings settings;
  FittedVertex* moved;

  Origin origin(Index k) const { return vertices[k].place.origin(); }
  template <class Work>
  void operator()(Index k, Work& work) const {
    // A vertex is held this loosely in any case, so that parallel tracks leave the equations solvable.
    constexpr double kLoose = 100;  // [mm]
    const FittedVertex own = vertices[k];
    NormalEquations sums{.zz = 1 / (kLoose * kLoose)};
    sums.add_beam(own.offset, settings.beam_constraint ? settings.beam_spread : kLoose);
    float size = 0, missing = 0;
    crossings.visit_near(own.place, 0, work, [&](Index i, const Crossing& crossing) {
      if (!crossing.reaches(own.place.z)) return;
      const WeighedLine& track = lines[i];
      const Miss miss(track.line, track.precision, own);
      const float claim = miss.claim(own);
      if (!(claim > 0)) return;
      const float weight = claim / math::max(track.claims, claim) * miss.inlier_weight(settings.max_chi2);
      sums.add_track(track.line, track.precision, miss, weight);
      size += weight;
      missing += weight * (1 - weight) * math::square(miss.weighted_z);
    });

    const std::array<double, 6> c = sums.inverse();
    const Vector2 across{static_cast<float>(c[0] * sums.x + c[1] * sums.y + c[3] * sums.z),
                         static_cast<float>(c[1] * sums.x + c[2] * sums.y + c[4] * sums.z)};
    const auto along = static_cast<float>(c[3] * sums.x + c[4] * sums.y + c[5] * sums.z);
    // Doubt about which tracks are its own costs information on z (Louis's formula). At most the error doubles.
    constexpr double kMostLost = 0.75;
    sums.zz -= math::min(double{missing}, kMostLost / c[5]);
    const std::array<double, 6> widened = sums.inverse();
    FittedVertex fitted{own.place.moved(limited_step(vertices, k, along)), own.offset + across, size, {}};
    for (Index i = 0; i < widened.size(); ++i) fitted.covariance[i] = static_cast<float>(widened[i]);
    moved[k] = fitted;
  }
};

}  // namespace twintrack::vertexing
