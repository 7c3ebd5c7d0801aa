// Maximises the likelihood of the Kalman filter's innovations by Fisher scoring. The unknowns of the mean path form a
// linear least-squares problem, and those of the noise are variance components.
#include "validation/calibration/calibration.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/base/messages.hpp"
#include "io/config/description.hpp"
#include "validation/calibration/innovations.hpp"

namespace twintrack::calibration {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The gates on innovations, in standard deviations. The first is wide, to admit tracks if the description is far off.
constexpr double kFirstGate = 30, kLastGate = 3.5;
/// A described value within this many errors of the fitted one is not contradicted.
constexpr double kCompatible = 3;

MatrixXd inverse_of(const MatrixXd& matrix) {
  return matrix.ldlt().solve(MatrixXd::Identity(matrix.rows(), matrix.cols()));
}

/// The gradient of the log-likelihood, and the Fisher information.
struct Score {
  VectorXd gradient;
  MatrixXd information;

  explicit Score(Eigen::Index size) : gradient(VectorXd::Zero(size)), information(MatrixXd::Zero(size, size)) {}
};

/// One pass over the tracks.
struct Pass {
  Score path, noise;  ///< the noise's score is for relative changes
  std::vector<std::size_t> layer_hits;
  std::vector<std::size_t> departures;  ///< for each layer, the tracks that go on from it to another
  std::size_t tracks = 0, ended_early = 0;
  /// The variance of a unit Gaussian inside the gate. Expecting it keeps the cut from biasing the noise.
  double gated_variance;

  Pass(std::span<const TrueTrack> all, const Model& model, double gate)
      : path(kPathUnknowns),
        noise(model.noise.size()),
        layer_hits(model.detector.layers.size()),
        departures(layer_hits.size()),
        gated_variance(1 - gate * std::sqrt(2 / std::numbers::pi) * std::exp(-gate * gate / 2) /
                               std::erf(gate / std::numbers::sqrt2)) {
    for (const TrueTrack& track : all) {
      const Innovations innovations = follow(track, model, gate);
      add(innovations);
      for (std::size_t hit = 0; hit < innovations.hits; ++hit) {
        const std::uint32_t layer = track.hits[hit].layer;
        ++layer_hits[layer];
        if (hit + 1 < innovations.hits && track.hits[hit + 1].layer != layer) ++departures[layer];
      }
      if (innovations.hits < 2) continue;
      ++tracks;
      if (innovations.hits < track.hits.size()) ++ended_early;
    }
  }

  void add(const Innovations& innovations) {
    const auto rows = static_cast<Eigen::Index>(innovations.values.size());
    const Eigen::Map<const VectorXd> values(innovations.values.data(), rows);
    const auto by_path = innovations.derivatives.topLeftCorner(rows, kPathUnknowns);
    path.gradient += by_path.transpose().lazyProduct(values);
    path.information += by_path.transpose().lazyProduct(by_path);

    for (std::size_t i = 0; i < innovations.sources.size(); ++i) {
      const NoiseSource& source = innovations.sources[i];
      if (source.unknown == NoiseSource::kKnown) continue;
      const Eigen::Index moved = rows - source.first_row;
      const auto column = [&](std::size_t index) {
        return innovations.derivatives.col(kPathUnknowns + static_cast<int>(index)).segment(source.first_row, moved);
      };
      const double estimate = column(i).dot(values.tail(moved));
      noise.gradient[source.unknown] +=
          source.power * (estimate * estimate - gated_variance * column(i).squaredNorm()) / 2;
      for (std::size_t k = 0; k <= i; ++k) {
        const NoiseSource& other = innovations.sources[k];
        if (other.unknown == NoiseSource::kKnown) continue;
        const double overlap = column(i).dot(column(k)), shared = source.power * other.power * overlap * overlap / 2;
        noise.information(source.unknown, other.unknown) += shared;
        if (k != i) noise.information(other.unknown, source.unknown) += shared;
      }
    }
  }
};

/// The path's unknowns when only some of the field's terms are free, and the others are zero.
struct PathFit {
  std::vector<int> terms;
  VectorXd path = VectorXd::Zero(kPathUnknowns);
  double error = 0;  ///< error of the first term
  double cost = 0;   ///< the chi2 up to a constant, with a penalty for each term
};

PathFit fit_path(const Score& score, const Model& model, std::vector<int> terms) {
  constexpr double kTermPrice = 12;  // a term must be significant at 3.5 standard deviations
  // Loose priors constrain what the tracks leave open: the terms to near zero, and the loss factor to near 1.
  constexpr double kTermPrior = 3, kLossPrior = 0.5;
  const VectorXd target = score.gradient + score.information.lazyProduct(model.path);
  std::vector<int> free = terms;
  free.push_back(kLossFactor);
  MatrixXd information = score.information(free, free);
  VectorXd right = target(free);
  const Eigen::Index last = right.size() - 1;
  for (Eigen::Index i = 1; i < last; ++i) information(i, i) += 1 / (kTermPrior * kTermPrior);
  information(last, last) += 1 / (kLossPrior * kLossPrior);
  right[last] += 1 / (kLossPrior * kLossPrior);

  const MatrixXd covariance = inverse_of(information);
  VectorXd solution = covariance.lazyProduct(right);
  solution += covariance.lazyProduct(VectorXd(right - information.lazyProduct(solution)));  // iterative refinement
  PathFit fit{std::move(terms)};
  fit.path(free) = solution;
  fit.error = std::sqrt(covariance(0, 0));
  fit.cost = kTermPrice * static_cast<double>(last) - right.dot(solution);
  if (fit.terms[0] == kDescribedMap) fit.cost -= kTermPrice;  // keep it unless another is clearly better
  return fit;
}

/// Chooses among a uniform field, the described map and expansions of every order.
PathFit choose_field(const Score& score, const Model& model, const std::vector<int>& terms_so_far) {
  constexpr double kLoyalty = 2;  // chi2 bonus for the last choice, so that it does not flip between passes
  PathFit best = fit_path(score, model, terms_so_far);
  best.cost -= kLoyalty;
  const auto consider = [&](std::vector<int> terms) {
    PathFit fit = fit_path(score, model, std::move(terms));
    if (fit.cost < best.cost) best = std::move(fit);
  };
  if (!model.detector.field_map.shares.empty()) consider({kDescribedMap});
  // Magnets are nearly symmetric in z, so the odd terms may end before the even ones.
  for (int even = 0; even <= kHighestOrder; even += 2) {
    for (int odd = -1; odd <= std::min(even + 1, kHighestOrder); odd += 2) {
      std::vector<int> terms;
      for (int n = 0; n <= kHighestOrder; ++n) {
        if (n <= (n % 2 == 0 ? even : odd)) terms.push_back(n);
      }
      consider(std::move(terms));
    }
  }
  return best;
}

/// Estimates the true field over the events' nominal one, as the median over circles through the vertex and two hits.
double rough_field_share(std::span<const TrueTrack> tracks) {
  std::vector<double> shares;
  for (const TrueTrack& track : tracks) {
    const Particle& particle = track.particle;
    const Vector3f vertex{particle.vx, particle.vy, particle.vz};
    const Vector2 a = chord_between(vertex, track.hits[(track.hits.size() - 1) / 2].plane.centre),
                  b = chord_between(vertex, track.hits.back().plane.centre);
    const double clockwise = 2.0 * b.cross(a) / (a.length() * b.length() * chord_between(a, b).length());
    const double share =
        clockwise * std::hypot(particle.px, particle.py) / (kUnitCurvature * particle.charge * track.field);
    if (std::isfinite(share)) shares.push_back(share);
  }
  std::ranges::sort(shares);
  return shares.empty() ? 1 : shares[shares.size() / 2];
}

/// The starting model. It takes the description's values, but never so little noise that no track would pass the gate.
Model first_model(const Detector& detector, std::span<const TrueTrack> tracks) {
  constexpr float kLeastSigma = 0.005F, kLeastThickness = 0.001F;
  Model model{detector, 0, VectorXd::Zero(kPathUnknowns), VectorXd(kNoiseKinds * detector.layers.size() + 1)};
  for (const TrueTrack& track : tracks) {
    for (const TrueHit& hit : track.hits) model.length = std::max<double>(model.length, hit.plane.centre.length());
  }
  model.path[0] = rough_field_share(tracks);
  model.path[kLossFactor] = 1;
  for (std::size_t i = 0; i < detector.layers.size(); ++i) {
    const Layer& layer = detector.layers[i];
    model.noise[noise_index(i, kVarianceU)] = math::square(std::max(layer.sigma_u, kLeastSigma));
    model.noise[noise_index(i, kVarianceV)] = math::square(std::max(layer.sigma_v, kLeastSigma));
    model.noise[noise_index(i, kThickness)] = std::max(layer.x_over_x0, kLeastThickness);
  }
  model.noise[model.pipe_index()] = std::max(detector.beam_pipe.x_over_x0, kLeastThickness);
  return model;
}

/// Turns a fitted noise term into an Estimate. `fitted` is the described quantity to the given power, and has this
/// relative error.
Estimate noise_estimate(double described, double fitted, double relative_error, double power) {
  constexpr double kLargestError = 0.4;
  const double value = std::pow(fitted, 1 / power), error = value * relative_error / power;
  if (relative_error < kLargestError) return {described, value, error, Outcome::kMeasured};
  if (std::pow(described, power) > fitted * (1 + kCompatible * relative_error)) {
    return {described, value, error, Outcome::kUpperLimit};
  }
  return {described, described, error, Outcome::kKept};
}

/// Samples the fitted field on a grid, scaled to `field` at the origin. The grid ends with the hits, as nothing is
/// known of the field beyond them.
FittedMap sample_map(const Model& model, std::span<const TrueTrack> tracks, double field) {
  constexpr double kMostCellsInZ = 30, kMostCellsInR = 10, kLeastShare = 0.02, kMostShare = 5;
  FittedMap map{1, -1, 1, {}, {}};
  for (const TrueTrack& track : tracks) {
    for (const TrueHit& hit : track.hits) {
      map.max_radius = std::max<double>(map.max_radius, std::ceil(hit.plane.centre.transverse().length()));
      map.min_z = std::min<double>(map.min_z, std::floor(hit.plane.centre.z));
      map.max_z = std::max<double>(map.max_z, std::ceil(hit.plane.centre.z));
    }
  }
  const double span = map.max_z - map.min_z, spacing = std::max(span / kMostCellsInZ, map.max_radius / kMostCellsInR);
  const auto cells = [spacing](double length) { return std::max(static_cast<int>(std::lround(length / spacing)), 2); };
  const int cells_in_r = cells(map.max_radius), cells_in_z = cells(span);
  for (int i = 0; i <= cells_in_r; ++i) {
    map.bz.emplace_back(), map.br.emplace_back();
    for (int k = 0; k <= cells_in_z; ++k) {
      const Eigen::Vector3d share =
          model.field({map.max_radius * i / cells_in_r, 0, map.min_z + span * k / cells_in_z}) / model.path[0];
      map.bz.back().push_back(field * std::clamp(share.z(), kLeastShare, kMostShare));
      map.br.back().push_back(field * std::clamp(share.x(), -kMostShare, kMostShare));
    }
  }
  return map;
}

/// Fills in the result's field. `nominal` is the field of the events for which the description is written.
void describe_field(const Model& model, const PathFit& fit, std::span<const TrueTrack> tracks, double nominal,
                    Calibration& result) {
  const double described = model.detector.field;
  Estimate& field = result.field;
  field = {described, nominal * fit.path[fit.terms[0]], std::abs(nominal) * fit.error, Outcome::kMeasured};
  result.field_terms = static_cast<int>(fit.terms.size());
  if (fit.terms[0] == kDescribedMap) {
    result.field_form = FieldForm::kDescribedMap;
  } else if (std::abs(field.value) < kCompatible * field.error) {
    field.value = 0;
  } else if (fit.terms.size() > 1) {
    result.field_form = FieldForm::kFittedMap;
    result.map = sample_map(model, tracks, field.value);
    return;
  }
  // A magnet's setting is usually known better than tracks can tell.
  if (!(std::abs(nominal * fit.path[fit.terms[0]] - described) > kCompatible * field.error)) {
    field.value = described;
    field.outcome = Outcome::kKept;
  }
}

void describe_noise(const Model& model, const Pass& pass, const VectorXd& errors, Calibration& result) {
  constexpr std::size_t kLeastDepartures = 10;
  const auto estimate = [&](double described, int index, double power) {
    return noise_estimate(described, model.noise[index], errors[index], power);
  };
  for (std::size_t i = 0; i < model.detector.layers.size(); ++i) {
    const Layer& layer = model.detector.layers[i];
    result.layers.push_back({pass.layer_hits[i], estimate(layer.sigma_u, noise_index(i, kVarianceU), 2),
                             estimate(layer.sigma_v, noise_index(i, kVarianceV), 2),
                             estimate(layer.x_over_x0, noise_index(i, kThickness), 1)});
    // Kinks between overlapping sensors alone cannot measure the thickness: they miss the layer's supports, and the
    // sensors are too close for the thin-scatterer model.
    if (pass.departures[i] < kLeastDepartures) result.layers.back().x_over_x0 = {layer.x_over_x0, layer.x_over_x0};
  }
  Estimate& pipe = result.beam_pipe = estimate(model.detector.beam_pipe.x_over_x0, model.pipe_index(), 1);
  if (std::abs(pipe.value - pipe.described) < kCompatible * pipe.error) {
    pipe.value = pipe.described;
    pipe.outcome = Outcome::kKept;
  }
}

/// Iterates the fit until it settles. `nominal` is the field of the events for which the description is written.
Calibration maximise(const Detector& detector, std::span<const TrueTrack> tracks, double nominal,
                     const std::string& origin) {
  constexpr int kMostPasses = 40;
  constexpr double kSettled = 0.2;  // the largest step that counts as converged, in errors
  constexpr double kLeastStep = -0.8, kMostStep = 100, kLargeStep = 2;  // relative changes of the noise
  Model model = first_model(detector, tracks);
  const VectorXd first_noise = model.noise;
  PathFit fit{{0}};
  double gate = kFirstGate;
  for (int number = 1;; ++number) {
    Pass pass(tracks, model, gate);
    // A prior as strong as two measurements keeps each unknown positive, and fixes one that nothing measures.
    pass.noise.gradient.array() += (first_noise - model.noise).array() / (first_noise + model.noise).array();
    pass.noise.information.diagonal().array() += 1;
    const MatrixXd covariance = inverse_of(pass.noise.information);
    const VectorXd step = covariance.lazyProduct(pass.noise.gradient), errors = covariance.diagonal().cwiseSqrt();
    model.noise.array() *= 1 + step.array().max(kLeastStep).min(kMostStep);

    fit = choose_field(pass.path, model, fit.terms);
    const VectorXd moved = fit.path - model.path;
    model.path = fit.path;
    const bool settled = gate == kLastGate && (step.array().abs() < kSettled * errors.array()).all() &&
                         moved.dot(pass.path.information.lazyProduct(moved)) < 1;
    if (step.maxCoeff() < kLargeStep) gate = std::max(gate / 3, kLastGate);
    if (!settled && number < kMostPasses) continue;

    Calibration result;
    result.tracks = pass.tracks;
    result.ended_early = pass.ended_early;
    result.converged = settled;
    describe_noise(model, pass, errors, result);
    describe_field(model, fit, tracks, nominal, result);
    // The noise grows until it explains anything, so false truth shows as more than a radiation length in a layer.
    // Momenta in MeV show as a field that no magnet has.
    const auto is_opaque = [](const Estimate& thickness) { return !(thickness.value <= 1); };
    if (2 * pass.tracks < tracks.size() || !(std::abs(result.field.value) <= io::kMaxField) ||
        is_opaque(result.beam_pipe) || std::ranges::any_of(result.layers, is_opaque, &LayerEstimates::x_over_x0)) {
      io::refuse(
          "{}: the hits do not follow their particles; check the truth's IDs, vertices, charges and momenta, "
          "which must be in GeV and have their azimuth",
          origin);
    }
    return result;
  }
}

}  // namespace

Calibration calibrate(const Detector& detector, std::span<const TrueTrack> tracks, const std::string& origin) {
  // Events may have fields of their own. The description is for those with its field, or else for the first.
  auto example = std::ranges::find(tracks, detector.field, &TrueTrack::field);
  if (example == tracks.end() || detector.field == 0) {
    example = std::ranges::find_if(tracks, [](const TrueTrack& track) { return track.field != 0; });
  }
  if (example != tracks.end()) return maximise(detector, tracks, example->field, origin);
  // The field is fitted as a multiple of the nominal one. If that is zero, use 1 T, so that a field can still show.
  std::vector<TrueTrack> in_one_tesla(tracks.begin(), tracks.end());
  for (TrueTrack& track : in_one_tesla) track.field = 1;
  return maximise(detector, in_one_tesla, 1, origin);
}

}  // namespace twintrack::calibration
