#include "validation/calibration/innovations.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>

#include "validation/simulation/material.hpp"

namespace twintrack::calibration {
namespace {

using Eigen::Vector3d;

/// At a smaller cosine of incidence, the path through a sensor is not known.
constexpr double kLeastCosine = 0.03;

struct Ray {
  Vector3d position, direction;
};

/// Material that a track may cross without a hit.
struct Obstacle {
  MaterialSurface surface;
  int unknown;  ///< the index in Model::noise that replaces the surface's thickness, or NoiseSource::kKnown

  bool is_disc() const { return surface.shape == Shape::kDisc; }

  /// Returns the fraction of a step at which it crosses the surface, or infinity. The step's ends are given as (r, z).
  double crossing(const Eigen::Vector2d& from, const Eigen::Vector2d& to) const {
    const int across = is_disc() ? 1 : 0, along = 1 - across;
    const double share = (surface.position - from[across]) / (to[across] - from[across]);
    const double v = from[along] + share * (to[along] - from[along]);
    const bool crosses = share > 0 && share <= 1 && v >= surface.min_v && v <= surface.max_v;
    return crosses ? share : std::numeric_limits<double>::infinity();
  }
};

std::vector<Obstacle> obstacles_of(const TrueTrack& track, const Model& model) {
  const Detector& detector = model.detector;
  std::vector<Obstacle> obstacles;
  if (detector.beam_pipe.radius > 0) {
    obstacles.push_back({{Shape::kBarrel, detector.beam_pipe.radius, -kMaxLength, kMaxLength}, model.pipe_index()});
  }
  for (const MaterialSurface& surface : detector.passive) obstacles.push_back({surface, NoiseSource::kKnown});
  for (std::uint32_t index = 0; index < detector.layers.size(); ++index) {
    if (std::ranges::count(track.hits, index, &TrueHit::layer) != 0) continue;
    const Layer& layer = detector.layers[index];
    obstacles.push_back({layer.is_disc()
                             ? MaterialSurface{Shape::kDisc, layer.z, layer.min_radius, layer.max_radius}
                             : MaterialSurface{Shape::kBarrel, layer.radius, -layer.half_length, layer.half_length},
                         noise_index(index, kThickness)});
  }
  return obstacles;
}

/// The Kalman filter for one track. In place of a covariance, it keeps the derivatives of its state's error with
/// respect to every source of noise.
class Follower {
 public:
  Follower(const TrueTrack& track, const Model& model, double gate)
      : track_(track), model_(model), gate_(gate), obstacles_(obstacles_of(track, model)) {
    const Particle& particle = track.particle;
    const Vector3d momentum(particle.px, particle.py, particle.pz);
    momentum_ = momentum.norm();
    ray_ = {{particle.vx, particle.vy, particle.vz}, momentum / momentum_};
    const auto columns = static_cast<Eigen::Index>(kPathUnknowns + 5 + 4 * track.hits.size() + 2 * obstacles_.size());
    errors_.setZero(6, columns);
    result_.derivatives.setZero(static_cast<Eigen::Index>(2 * track.hits.size()), columns);

    // Files round the truth. A vertex at exactly the origin may be one that the file does not give.
    constexpr double kPositionRounding = 1e-4, kAngleRounding = 1e-5;
    const Vector3d vertex_error = ray_.position.isZero(0) ? Vector3d(0.01, 0.01, 0.1) * model.length
                                                          : Vector3d::Constant(kPositionRounding).eval();
    for (int axis = 0; axis < 3; ++axis) errors_(axis, add_source(NoiseSource::kKnown, 0)) = vertex_error[axis];
    add_kink(kAngleRounding, NoiseSource::kKnown, 0);
  }

  Innovations run() {
    for (const TrueHit& hit : track_.hits) {
      const Vector3d normal = to_eigen(hit.plane.normal());
      if (!reach(to_eigen(hit.plane.centre), normal) || !measure(hit, normal, kVarianceU)) break;
      ++result_.hits;
      if (model_.detector.layers[hit.layer].coordinates == 2 && !measure(hit, normal, kVarianceV)) break;
      const int unknown = noise_index(hit.layer, kThickness);
      if (!cross_material(model_.noise[unknown], normal, unknown)) break;
    }
    return std::move(result_);
  }

 private:
  int columns() const { return kPathUnknowns + static_cast<int>(result_.sources.size()); }

  /// Adds a source of noise, and returns its column.
  int add_source(int unknown, double power) {
    result_.sources.push_back({unknown, power, static_cast<int>(result_.values.size())});
    return columns() - 1;
  }

  void add_kink(double width, int unknown, double power) {
    const Vector3d sideways = ray_.direction.unitOrthogonal();
    errors_.col(add_source(unknown, power)).tail<3>() = width * sideways;
    errors_.col(add_source(unknown, power)).tail<3>() = width * ray_.direction.cross(sideways);
  }

  /// The curvature in the event's nominal field [1/mm].
  double curvature() const { return kUnitCurvature * track_.particle.charge * track_.field / momentum_; }

  /// One Runge-Kutta-Nystrom step of the length s.
  Ray stepped(double s) const {
    const auto& [x, d] = ray_;
    const Vector3d k1 = d.cross(curvature() * model_.field(x));
    const Vector3d middle = curvature() * model_.field(x + s / 2 * d + s * s / 8 * k1);
    const Vector3d k2 = (d + s / 2 * k1).cross(middle), k3 = (d + s / 2 * k2).cross(middle);
    const Vector3d k4 = (d + s * k3).cross(curvature() * model_.field(x + s * d + s * s / 2 * k3));
    return {x + s * d + s * s / 6 * (k1 + k2 + k3), (d + s / 6 * (k1 + 2 * k2 + 2 * k3 + k4)).normalized()};
  }

  /// Moves to the end of a step of the length s. The errors are propagated along a helix in the field at its middle.
  void move_to(const Ray& end, double s) {
    const Model::FieldTerms terms = curvature() * model_.field_terms((ray_.position + end.position) / 2);
    const Vector3d field = terms.lazyProduct(model_.path.head<kFieldTerms>());
    for (int column = 0; column < columns(); ++column) {
      const Vector3d angle = errors_.col(column).tail<3>();
      const Vector3d first = angle.cross(s * field), second = first.cross(s * field);
      errors_.col(column).head<3>() += s * (angle + first / 2 + second / 6);
      errors_.col(column).tail<3>() += first + second / 2;
    }
    const Vector3d direction = (ray_.direction + end.direction) / 2;
    for (int column = 0; column < kPathUnknowns; ++column) {
      const Vector3d turn =
          s * direction.cross(column == kLossFactor ? Vector3d(lost_share_ * field) : Vector3d(terms.col(column)));
      errors_.col(column).head<3>() += s / 2 * turn;
      errors_.col(column).tail<3>() += turn;
    }
    ray_ = end;
  }

  /// Takes a step, or the part of it up to the first obstacle. Returns false if the particle ends there.
  bool advance(double s) {
    const Ray end = stepped(s);
    const auto rz = [](const Vector3d& point) { return Eigen::Vector2d(point.head<2>().norm(), point.z()); };
    const auto share_of = [from = rz(ray_.position), to = rz(end.position)](const Obstacle& obstacle) {
      return obstacle.crossing(from, to);
    };
    const auto first = std::ranges::min_element(obstacles_, {}, share_of);
    if (first == obstacles_.end() || share_of(*first) > 1) {
      move_to(end, s);
      return true;
    }
    const Obstacle obstacle = *first;
    obstacles_.erase(first);
    const double part = s * share_of(obstacle);
    move_to(stepped(part), part);
    const Vector3d radial(ray_.position.x(), ray_.position.y(), 0);
    const bool is_known = obstacle.unknown == NoiseSource::kKnown;
    return cross_material(is_known ? obstacle.surface.x_over_x0 : model_.noise[obstacle.unknown],
                          obstacle.is_disc() ? Vector3d(0, 0, 1) : radial.normalized(), obstacle.unknown,
                          obstacle.surface.loss_ratio);
  }

  /// Moves to the plane through a hit. Returns false if the particle does not get there.
  bool reach(const Vector3d& hit, const Vector3d& normal) {
    constexpr double kLongestTurn = 0.15, kLongestShare = 0.1;  // step limits: [rad], and fraction of Model::length
    constexpr double kArrived = 0.2;                            // a shorter distance counts as straight [mm]
    const double longest = std::min(kLongestShare * model_.length,
                                    kLongestTurn / std::abs(curvature() * model_.field(ray_.position).norm()));
    for (std::size_t steps_left = 40 + obstacles_.size(); steps_left > 0; --steps_left) {
      double s = longest;
      if ((hit - ray_.position).dot(ray_.direction) < longest) {
        const double cosine = normal.dot(ray_.direction);
        if (std::abs(cosine) < kLeastCosine) return false;
        s = std::clamp(normal.dot(hit - ray_.position) / cosine, -longest, longest);
        if (std::abs(s) < kArrived) return true;
      }
      if (!advance(s)) return false;
    }
    return false;
  }

  /// Applies scattering and energy loss. Returns false if the particle loses so much that its momentum is uncertain.
  bool cross_material(double x_over_x0, const Vector3d& normal, int unknown, double loss_ratio = 1) {
    constexpr double kMostLoss = 0.1, kNudge = 1.05;
    const double path = x_over_x0 / std::max(std::abs(normal.dot(ray_.direction)), kLeastCosine), mass = track_.mass;
    if (path == 0) return true;
    const double width = simulation::scattering_width(momentum_, mass, path);
    const double wider = simulation::scattering_width(momentum_, mass, kNudge * path);
    add_kink(width, unknown, 2 * std::log(wider / width) / std::log(kNudge));
    const double energy_loss = simulation::stopping_power(momentum_, mass) * path * simulation::kSiliconRadiationLength;
    const double share = loss_ratio * energy_loss * std::hypot(momentum_, mass) / (momentum_ * momentum_);
    lost_share_ += share;
    momentum_ *= 1 - model_.path[kLossFactor] * share;
    return share < kMostLoss;
  }

  /// Does the Kalman update with one coordinate. Returns false if that lies beyond the gate.
  bool measure(const TrueHit& hit, const Vector3d& normal, NoiseKind kind) {
    const Vector3d axis = to_eigen(kind == kVarianceU ? hit.plane.u : hit.plane.v);
    const double own_error = kind == kVarianceU ? hit.sigma_u : hit.sigma_v;
    const int unknown = own_error > 0 ? NoiseSource::kKnown : noise_index(hit.layer, kind);
    // A displaced track meets the plane earlier or later.
    const Vector3d projection = axis - normal * (axis.dot(ray_.direction) / normal.dot(ray_.direction));
    const int own = add_source(unknown, 1), sources = columns() - kPathUnknowns;
    Eigen::RowVectorXd row = projection.transpose().lazyProduct(errors_.topLeftCorner(3, columns()));
    row[own] = own_error > 0 ? own_error : std::sqrt(model_.noise[unknown]);
    const double error = row.tail(sources).norm();
    const double innovation = projection.dot(to_eigen(hit.plane.centre) - ray_.position) / error;
    if (!(std::abs(innovation) < gate_)) return false;

    row /= error;
    const Eigen::Matrix<double, 6, 1> gain =
        errors_.middleCols(kPathUnknowns, sources).lazyProduct(row.tail(sources).transpose());
    ray_ = {ray_.position + innovation * gain.head<3>(), (ray_.direction + innovation * gain.tail<3>()).normalized()};
    errors_.leftCols(columns()) -= gain.lazyProduct(row);
    result_.derivatives.row(static_cast<Eigen::Index>(result_.values.size())).head(columns()) = row;
    result_.values.push_back(innovation);
    return true;
  }

  const TrueTrack& track_;
  const Model& model_;
  double gate_;
  std::vector<Obstacle> obstacles_;  ///< the obstacles not yet crossed
  Ray ray_;
  double momentum_ = 0;    ///< [GeV]
  double lost_share_ = 0;  ///< fraction of the momentum lost so far, at a loss factor of 1
  /// The true position and direction minus `ray_`, as derivatives with the columns of Innovations::derivatives.
  Eigen::Matrix<double, 6, Eigen::Dynamic> errors_;
  Innovations result_;
};

}  // namespace

Innovations follow(const TrueTrack& track, const Model& model, double gate) {
  return Follower(track, model, gate).run();
}

}  // namespace twintrack::calibration
