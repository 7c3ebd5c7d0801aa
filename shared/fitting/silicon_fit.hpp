// The fit of a silicon track, from its hits to its row.
#pragma once

#include "shared/fitting/silicon_path.hpp"
#include "shared/fitting/stored_track.hpp"

namespace twintrack {

enum class FitPasses { kInwards, kBoth };

/// Fits a silicon track, drops its outliers, and returns its row. See SiliconPath for `Hits`, Hypothesis for
/// `usual_pt`, and TrackFit for `seen`.
template <FitPasses kPasses, class Hits>
[[gnu::always_inline, gnu::flatten]] inline TrackRow fit_silicon(const Hits& hits, const FitModel& model,
                                                                 const FitEvent& event, float usual_pt,
                                                                 SiliconPrediction* seen) {
  const SiliconPath<Hits> path(hits, model, event.field, usual_pt);
  TrackFit fitter(path, seen, kPasses == FitPasses::kBoth ? Direction::kOutwards : Direction::kInwards);
  const auto scattering_ratio = [&](float chi2, std::int32_t ndf) {
    return model.species.scattering_ratio(path.momentum(), model.mass, chi2, ndf);
  };
  // A slow proton has a large chi2 at every hit, so the cut grows with the scattering of the other hits. No hit is
  // dropped if too few would remain to tell which one is wrong.
  const auto is_outlier = [&](float chi2, const auto& pass) {
    constexpr std::int32_t kLeastNdf = 3;
    const std::int32_t ndf = fitter.ndf_of(pass) - 2;
    return ndf >= kLeastNdf && chi2 > model.max_outlier_chi2 * scattering_ratio(math::max(pass.chi2 - chi2, 0.0F), ndf);
  };
  Fit fit = kPasses == FitPasses::kBoth ? fitter.run(model.max_outlier_chi2, is_outlier) : fitter.run_inwards();

  const float ratio = scattering_ratio(fit.chi2, fit.ndf);
  scale_scattering(fit.inner.covariance, ratio);
  scale_scattering(fit.outer.covariance, ratio);
  MaterialRates rates = fitter.filter.rates;
  rates.scattering *= ratio;
  Index first = 0;
  while (fit.flags == kHasOutliers && seen[first].is_dropped()) ++first;
  TrackRow row = stored_track(fit, hits[first].layer, rates, model, event);
  row.head.hit_count = hits.size;
  return row;
}

}  // namespace twintrack
