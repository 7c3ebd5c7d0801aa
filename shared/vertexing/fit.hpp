// The adaptive fit of all vertices at once, in three dimensions. Tracks are weighted by how well they fit each vertex.
#pragma once

#include <array>

#include "shared/vertexing/mixture.hpp"

namespace twintrack::vertexing {

struct FittedVertex {
  Place place;
  Vector2 offset;                   ///< the transverse position relative to the beam [mm]
  float size;                       ///< the sum of its tracks' weights
  std::array<float, 6> covariance;  ///< xx, xy, yy, xz, yz, zz [mm^2]
  bool is_given = false;            ///< the user gave the vertex, so its errors are independent of the tracks'
};
using FittedVertices = ByPlace<FittedVertex>;

/// The residual between a track and a vertex.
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

  /// Returns the vertex's unnormalised probability of having made the track: its size times Student's t density,
  /// without the factor that all vertices share.
  float claim(const FittedVertex& vertex) const {
    return vertex.size * math::square(math::square(math::square(1 / (1 + chi2 / kStudentDegrees))));
  }
  /// Returns the weight that suppresses outliers, which falls from 1 to 0 and is a half at `max_chi2`.
  float inlier_weight(float max_chi2) const { return 1 / (1 + math::exp((chi2 - max_chi2) / 2)); }
};

/// The normal equations for one step of a vertex's fit. With few tracks at small angles, they are too ill-conditioned
/// for single precision.
template <class Sum>
struct Equations {
  Sum xx{}, xy{}, yy{}, xz{}, yz{}, zz{};  ///< the information matrix [1/mm^2]
  Sum x{}, y{}, z{};                       ///< the right-hand side [1/mm]
};

/// The sums over a vertex's tracks in one iteration.
struct TrackSums : Equations<ExactSum> {
  ExactSum size;
  ExactSum missing;  ///< the information on z that is lost as tracks are shared with other vertices [1/mm^2]

  /// Adds one track. The derivatives of d0 with respect to the vertex's position are (dx, dy, 0), and those of z0 are
  /// (zx, zy, 1).
  template <class Atomics>
  void add(const Line& line, const ImpactMatrix& precision, const Miss& miss, double weight) {
    const auto add_to = [](ExactSum& sum, double term) { sum.add<Atomics>(term); };
    const double dx = -line.heading.y, dy = line.heading.x;
    const double zx = -line.tan_lambda * dy, zy = line.tan_lambda * dx;
    const double g_dd = weight * precision.dd, g_dz = weight * precision.dz, g_zz = weight * precision.zz;
    const double d_by_x = g_dd * dx + g_dz * zx, z_by_x = g_dz * dx + g_zz * zx;
    const double d_by_y = g_dd * dy + g_dz * zy, z_by_y = g_dz * dy + g_zz * zy;
    add_to(xx, dx * d_by_x + zx * z_by_x);
    add_to(xy, dy * d_by_x + zy * z_by_x);
    add_to(yy, dy * d_by_y + zy * z_by_y);
    add_to(xz, z_by_x), add_to(yz, z_by_y), add_to(zz, g_zz);
    const double d = weight * miss.weighted_d, along = weight * miss.weighted_z;
    add_to(x, dx * d + zx * along), add_to(y, dy * d + zy * along), add_to(z, along);
    add_to(size, weight);
    add_to(missing, (1 - weight) * along * miss.weighted_z);
  }
};

/// Starts the fit. Item i turns candidate i into a vertex, and reads the Line of crossing i, where these exist.
struct StartFit {
  FittedTracks tracks;
  Crossings crossings;
  Candidates candidates;
  Line* lines;
  FittedVertex* vertices;
  TrackSums* sums;

  void operator()(Index i) const {
    if (i < candidates.count.value()) vertices[i] = {candidates[i].place, {0, 0}, candidates[i].size, {}}, sums[i] = {};
    if (i < crossings.count.value()) tracks.find_line(crossings[i].track, lines[i]);
  }
};

/// Shares each crossing's track among the vertices near it, and adds it to their sums.
template <class Atomics>
struct WeighTracks {
  Crossings crossings;
  const Line* lines;
  FittedVertices vertices;
  float slack;  ///< the uncertainty that the vertices' x and y still have in this iteration [mm]
  float max_chi2;
  TrackSums* sums;  ///< must be zero on entry

  Origin origin(Index i) const { return crossings[i].place.origin(); }
  template <class Work>
  void operator()(Index i, Work& work) const {
    constexpr float kNegligible = 1e-6F;
    const Line line = lines[i];
    const ImpactMatrix precision = line.widened(slack).inverse();
    const Range near = vertices.around(crossings[i].place, crossings[i].reach());
    float claims = 0;
    for (const Index k : metered(near, work)) claims += Miss(line, precision, vertices[k]).claim(vertices[k]);
    for (const Index k : metered(near, work)) {
      const Miss miss(line, precision, vertices[k]);
      const float claim = miss.claim(vertices[k]);
      if (!(claim > 0)) continue;
      const float weight = claim / claims * miss.inlier_weight(max_chi2);
      if (weight > kNegligible) sums[k].add<Atomics>(line, precision, miss, weight);
    }
  }
};

struct NormalEquations : Equations<double> {
  explicit NormalEquations(const TrackSums& s)
      : Equations{s.xx.value(), s.xy.value(), s.yy.value(), s.xz.value(), s.yz.value(),
                  s.zz.value(), s.x.value(),  s.y.value(),  s.z.value()} {}

  void add_beam(Vector2 offset, double spread) {
    const double information = 1 / (spread * spread);
    xx += information, yy += information;
    x -= information * offset.x, y -= information * offset.y;
  }

  /// Returns the inverse of the information matrix, as xx, xy, yy, xz, yz, zz.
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

/// Solves each vertex's normal equations, and moves it by one step.
struct FitVertices {
  FittedVertices vertices;
  TrackSums* of_tracks;  ///< each vertex's sums, which are reset to zero
  Settings settings;
  FittedVertex* moved;

  void operator()(Index k) const {
    // Every vertex has at least this loose constraint, so that the equations stay solvable for parallel tracks.
    constexpr double kLoose = 100;  // [mm]
    const FittedVertex own = vertices[k];
    NormalEquations sums(of_tracks[k]);
    const float size = of_tracks[k].size.rounded();
    const double missing = of_tracks[k].missing.value();
    of_tracks[k] = {};
    sums.zz += 1 / (kLoose * kLoose);
    sums.add_beam(own.offset, settings.beam_constraint ? settings.beam_spread : kLoose);

    const std::array<double, 6> c = sums.inverse();
    const Vector2 across{static_cast<float>(c[0] * sums.x + c[1] * sums.y + c[3] * sums.z),
                         static_cast<float>(c[1] * sums.x + c[2] * sums.y + c[4] * sums.z)};
    const auto along = static_cast<float>(c[3] * sums.x + c[4] * sums.y + c[5] * sums.z);
    // Uncertainty about which tracks belong to the vertex reduces the information on z (Louis's formula). The loss is
    // capped so that the error at most doubles.
    constexpr double kMostLost = 0.75;
    sums.zz -= math::min(missing, kMostLost / c[5]);
    const std::array<double, 6> widened = sums.inverse();
    FittedVertex fitted{own.place.moved(limited_step(vertices, k, along)), own.offset + across, size, {}};
    for (Index i = 0; i < widened.size(); ++i) fitted.covariance[i] = static_cast<float>(widened[i]);
    moved[k] = fitted;
  }
};

}  // namespace twintrack::vertexing
