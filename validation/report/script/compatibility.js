// Tests whether two series could come from one distribution. It takes them for independent samples, so on the same
// events it errs towards "compatible".

/** Below this p-value a plot fails. A report of 50 plots from independent samples then has a false alarm in 20. */
const LEAST_P = 1e-3;

/** The chance of a larger chi2, by Wilson and Hilferty's cube root and an approximation of the Gaussian's tail. */
function chanceAbove(chi2, ndf) {
  const spread = 2 / (9 * ndf), z = (Math.cbrt(chi2 / ndf) - 1 + spread) / Math.sqrt(spread), size = Math.abs(z);
  const tail = Math.exp((-z * z) / 2) / (Math.sqrt(2 * Math.PI) * (0.661 * size + 0.339 * Math.sqrt(size * size + 5.51)));
  return z > 0 ? tail : 1 - tail;
}

/** The bins that either series has, as pairs in which an absent point is undefined. */
function binPairs([tested, baseline]) {
  const starts = [...new Set([...tested, ...baseline].map((point) => point.from))].sort((a, b) => a - b);
  return starts.map((from) => [tested, baseline].map((points) => points.find((point) => point.from === from)));
}

/** Neighbouring bins are joined until they hold ten entries, so that each term follows a chi2. */
function termsOfCounts(pairs) {
  const terms = [];
  let a = 0, b = 0;
  pairs.forEach(([tested, baseline], i) => {
    a += tested?.count ?? 0;
    b += baseline?.count ?? 0;
    if (a + b < (i + 1 < pairs.length ? 10 : 1)) return;
    terms.push((a - b) ** 2 / (a + b));
    a = b = 0;
  });
  return terms;
}

/** Twice the logarithm of the likelihood ratio. A bin in which all or none pass tests nothing. */
function termsOfShares(pairs) {
  const likelihood = (passed, total) =>
    [passed, total - passed].reduce((sum, count) => sum + (count > 0 ? count * Math.log(count / total) : 0), 0);
  return pairs.filter(([a, b]) => a && b && likelihood(a.passed + b.passed, a.total + b.total) < 0).map(([a, b]) =>
    2 * (likelihood(a.passed, a.total) + likelihood(b.passed, b.total) - likelihood(a.passed + b.passed, a.total + b.total)));
}

/** A width from a handful of entries has no Gaussian error, so it is left out. */
function termsOfWidths(pairs) {
  const error = (point) => (point.high - point.low) / 2;
  return pairs.filter((pair) => pair.every((point) => point && error(point) > 0 && error(point) < 0.2 * point.value))
    .map(([a, b]) => (a.value - b.value) ** 2 / (error(a) ** 2 + error(b) ** 2));
}

/** {chi2, ndf, p} for a plot of two series; undefined if it has one. */
function testCompatibility(series) {
  if (series.length < 2) return undefined;
  const first = series.flat()[0];
  const terms = ("count" in first ? termsOfCounts : "total" in first ? termsOfShares : termsOfWidths)(binPairs(series));
  const chi2 = Math.max(0, terms.reduce((sum, term) => sum + term, 0));
  return { chi2, ndf: terms.length, p: chi2 < 1e-9 ? 1 : chanceAbove(chi2, terms.length) };
}
