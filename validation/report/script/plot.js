// Draws one plot. A point is {from, to, value, low, high}.

function makeScale(low, high, start, end, log, tickCount) {
  const warp = log ? Math.log : (value) => value;
  const scale = (value) => start + ((end - start) * (warp(value) - warp(low))) / (warp(high) - warp(low));
  scale.ticks = [];
  if (log) {
    const factors = high / low > 100 ? [1] : [1, 2, 5];
    const step = high / low > 1e7 ? 2 : 1;
    for (let power = -8; power < 12; power += step) scale.ticks.push(...factors.map((factor) => factor * 10 ** power));
  } else {
    const rough = (high - low) / tickCount, decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
    for (let i = Math.ceil(low / step); i * step <= high; ++i) scale.ticks.push(i * step);
  }
  scale.ticks = scale.ticks.filter((tick) => tick >= low && tick <= high);
  return scale;
}

const tickText = (tick) => (tick !== 0 && Math.abs(Math.log10(Math.abs(tick)) - 0.75) > 4 ? tick.toExponential(1).replace(".0e", "e") : rounded(tick, 4));

function drawPanel(canvas, x, top, bottom, series, range, tickCount, log) {
  const y = makeScale(range[0], range[1], bottom, top, log, tickCount);
  const clipped = (value) => y(Math.max(range[0], Math.min(range[1], value)));
  const [left, right] = x.span;
  for (const tick of x.ticks) canvas.append(svg("path", { class: "grid", d: `M${x(tick)} ${top}V${bottom}` }));
  for (const tick of y.ticks) {
    canvas.append(
      svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }),
      svg("text", { x: left - 4, y: y(tick) + 3, "text-anchor": "end" }, tickText(tick)));
  }
  for (const [run, points] of [...series.entries()].reverse()) {
    for (const point of points) {
      const from = x(point.from), to = x(point.to);
      const d = `M${from} ${clipped(point.value)}H${to}M${(from + to) / 2} ${clipped(point.low)}V${clipped(point.high)}`;
      const hint = `${rounded(point.from)} to ${rounded(point.to)}: ${rounded(point.value, 4)}`;
      canvas.append(svg("path", { class: `run${run}`, d }, svg("title", {}, hint)));
    }
  }
  canvas.append(svg("rect", { class: "frame", x: left, y: top, width: right - left, height: bottom - top }));
  return y;
}

/** Holds every value and the usual error bar, so that a bin with one entry does not set the scale. */
function rangeOf(points) {
  const usual = points.map((point) => point.high - point.low).sort((a, b) => a - b)[points.length >> 1];
  return [Math.min(...points.map((point) => Math.max(point.low, point.value - usual))),
    Math.max(...points.map((point) => Math.min(point.high, point.value + usual)))];
}

function ratiosOf(tested, baseline) {
  return tested.flatMap((point) => {
    const other = baseline.find((candidate) => candidate.from === point.from)?.value;
    return other ? [{ ...point, value: point.value / other, low: point.low / other, high: point.high / other }] : [];
  });
}

/**
 * `axes` has the horizontal `label`, and may have `log`, `logY` and a `curve` to draw beside the points. With a second
 * series, the ratio to it goes below.
 */
function plot(title, axes, allSeries) {
  const series = allSeries.map((points) => points.filter((point) => !axes.logY || point.value > 0));
  const points = series.flat(), curve = axes.curve;
  const hasRatio = series.length > 1 && series.every((own) => own.length > 0);
  const edges = points.flatMap((point) => [point.from, point.to]);
  const x = makeScale(Math.min(...edges), Math.max(...edges), 42, 302, axes.log, 6);
  x.span = [42, 302];
  const bottom = hasRatio ? 186 : 136;
  const canvas = svg("svg", { viewBox: `0 0 320 ${bottom + 28}`, role: "img", "aria-label": title });

  const [low, highest] = rangeOf(points), high = Math.max(highest, curve ? curve(0) : 0);
  const margin = 0.08 * (high - low) || 1;
  const range = axes.logY ? [Math.min(...points.map((point) => point.value)) / 3, 3 * high]
    : [low > high / 2 ? low - margin : Math.min(low, 0), high + margin];
  const y = drawPanel(canvas, x, 6, 136, series, range, 5, axes.logY);
  if (curve) {
    const steps = Array.from({ length: 101 }, (_, i) => i / 10 - 5);
    canvas.append(svg("path", { class: "gauss", d: "M" + steps.map((at) => `${x(at)} ${y(curve(at))}`).join("L") }));
  }
  if (hasRatio) {
    const ratios = ratiosOf(series[0], series[1]);
    const [least, most] = rangeOf(ratios), reach = 1.15 * Math.max(0.01, most - 1, 1 - least);
    drawPanel(canvas, x, 142, bottom, [ratios], [Math.max(0, 1 - reach), 1 + reach], 4);
    canvas.append(svg("text", { transform: "translate(313 164) rotate(-90)", "text-anchor": "middle" }, "ratio"));
  }
  for (const tick of x.ticks) {
    canvas.append(svg("text", { x: x(tick), y: bottom + 12, "text-anchor": "middle" }, tickText(tick)));
  }
  canvas.append(svg("text", { x: 302, y: bottom + 25, "text-anchor": "end" }, axes.label));
  return html("figure", {}, html("figcaption", {}, title), canvas);
}
