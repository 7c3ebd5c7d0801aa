// Draws the report's plots, timings and event display. Text reaches the page only as text nodes.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const rounded = (value, digits = 3) => String(Number(value.toPrecision(digits)));
const key = (style, ...children) => html("span", { class: `key ${style}` }, html("i", {}), ...children);

/** Each run's label and data; null for data that cannot be read, such as a foreign file's timings. */
function runsOf(kind) {
  return [...document.querySelectorAll(`.${kind}-data`)].map((node) => {
    try {
      return { label: node.dataset.label, data: JSON.parse(node.textContent) };
    } catch {
      return { label: node.dataset.label, data: null };
    }
  });
}

// Plots. A point is {from, to, value, low, high}.

function makeScale(low, high, start, end, log, tickCount) {
  const warp = log ? Math.log : (value) => value;
  const scale = (value) => start + ((end - start) * (warp(value) - warp(low))) / (warp(high) - warp(low));
  scale.ticks = [];
  if (log) {
    const factors = high / low > 100 ? [1] : [1, 2, 5];
    for (let power = -2; power < 10; ++power) scale.ticks.push(...factors.map((factor) => factor * 10 ** power));
  } else {
    const rough = (high - low) / tickCount, decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
    for (let i = Math.ceil(low / step); i * step <= high; ++i) scale.ticks.push(i * step);
  }
  scale.ticks = scale.ticks.filter((tick) => tick >= low && tick <= high);
  return scale;
}

function drawPanel(canvas, x, top, bottom, series, range, tickCount) {
  const y = makeScale(range[0], range[1], bottom, top, false, tickCount);
  const clipped = (value) => Math.max(top, Math.min(bottom, y(value)));
  const [left, right] = x.span;
  for (const tick of x.ticks) canvas.append(svg("path", { class: "grid", d: `M${x(tick)} ${top}V${bottom}` }));
  for (const tick of y.ticks) {
    canvas.append(
      svg("path", { class: "grid", d: `M${left} ${y(tick)}H${right}` }),
      svg("text", { x: left - 4, y: y(tick) + 3, "text-anchor": "end" }, rounded(tick, 4)));
  }
  for (const [run, points] of [...series.entries()].reverse()) {
    for (const point of points) {
      const from = x(point.from), to = x(point.to);
      const d = `M${from} ${y(point.value)}H${to}M${(from + to) / 2} ${clipped(point.low)}V${clipped(point.high)}`;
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

/** With a second series, the ratio to it goes below. `curve` is a function to draw beside the points. */
function plot(title, axis, series, curve) {
  const points = series.flat();
  if (points.length === 0) return [];
  const edges = points.flatMap((point) => [point.from, point.to]);
  const x = makeScale(Math.min(...edges), Math.max(...edges), 42, 302, axis.log, 6);
  x.span = [42, 302];
  const bottom = series.length > 1 ? 186 : 136;
  const canvas = svg("svg", { viewBox: `0 0 320 ${bottom + 28}`, role: "img", "aria-label": title });

  const [low, highest] = rangeOf(points), high = Math.max(highest, curve ? curve(0) : 0);
  const margin = 0.08 * (high - low) || 1;
  const y = drawPanel(canvas, x, 6, 136, series, [low > high / 2 ? low - margin : Math.min(low, 0), high + margin], 5);
  if (curve) {
    const steps = Array.from({ length: 101 }, (_, i) => i / 10 - 5);
    canvas.append(svg("path", { class: "gauss", d: "M" + steps.map((at) => `${x(at)} ${y(curve(at))}`).join("L") }));
  }
  if (series.length > 1) {
    const ratios = ratiosOf(series[0], series[1]);
    const [least, most] = rangeOf(ratios), reach = 1.15 * Math.max(0.01, most - 1, 1 - least);
    drawPanel(canvas, x, 142, bottom, [ratios], [Math.max(0, 1 - reach), 1 + reach], 4);
    canvas.append(svg("text", { transform: "translate(313 164) rotate(-90)", "text-anchor": "middle" }, "ratio"));
  }
  for (const tick of x.ticks) {
    canvas.append(svg("text", { x: x(tick), y: bottom + 12, "text-anchor": "middle" }, rounded(tick)));
  }
  canvas.append(svg("text", { x: 302, y: bottom + 25, "text-anchor": "end" }, axis.label));
  return [html("figure", {}, html("figcaption", {}, title), canvas)];
}

const AXES = {
  pt: { name: "pT", label: "pT [GeV]", log: true },
  eta: { name: "η", label: "η" },
  phi: { name: "φ", label: "φ" },
  occupancy: { name: "occupancy", label: "hits in the readout frame", log: true },
};
const PARAMETERS = {
  perigee: { d0_mm: "d0", z0_mm: "z0", phi: "φ", theta: "θ", q_over_p: "q/p" },
  parameters: { y_mm: "y", z_mm: "z", sin_phi: "sin φ", tan_lambda: "tan λ", q_over_pt: "q/pT" },
};
const counted = (count) => ({ value: count, low: count - Math.sqrt(count), high: count + Math.sqrt(count) });

function drawPhysics(runs) {
  const plots = document.getElementById("plots");
  const binned = (title, figure, axis) => {
    const series = runs.map(({ data }) => data.bins[axis]
      .filter((bin) => bin.from !== null && bin[figure])
      .map((bin) => ({ from: bin.from, to: bin.to, ...(figure === "tracks" ? counted(bin.tracks) : bin[figure]) })));
    plots.append(...plot(`${title} against ${AXES[axis].name}`, AXES[axis], series));
  };
  plots.before(html("p", {}, ...runs.map((run, i) => key(`run${i}`, run.label))));
  const figures = "efficiency" in runs[0].data ? { efficiency: "Efficiency", fake: "Fakes", cloned: "Clones" } : {};
  for (const [figure, title] of Object.entries({ ...figures, tracks: "Tracks" })) {
    for (const axis of Object.keys(AXES)) binned(title, figure, axis);
  }
  for (const axis of ["pt", "eta"]) binned("Relative pT resolution", "pt_resolution", axis);
  for (const state of Object.keys(PARAMETERS)) drawPulls(runs, state, plots);
}

function drawPulls(runs, state, plots) {
  for (const [parameter, name] of Object.entries(PARAMETERS[state])) {
    const errors = runs[0].data[state][parameter];
    if (errors.pull_width === null) continue;
    const width = 10 / errors.pull_counts.length, total = errors.pull_counts.reduce((sum, count) => sum + count);
    const series = runs.map(({ data }) => data[state][parameter]).map((run) => run.pull_width === null ? [] :
      run.pull_counts.map((count, i) => ({ from: i * width - 5, to: (i + 1) * width - 5, ...counted(count) })));
    const gauss = (at) => (total * width * Math.exp((-at * at) / 2)) / Math.sqrt(2 * Math.PI);
    const title = `Pull of ${name}: mean ${errors.pull_mean.toFixed(2)}, width ${errors.pull_width.toFixed(2)}, ` +
      `core ${errors.pull_core_width?.toFixed(2) ?? "-"}`;
    const label = `(fit − truth) / σ; resolution ${rounded(errors.resolution)}${parameter.endsWith("_mm") ? " mm" : ""}`;
    plots.append(...plot(title, { label }, series, gauss));
  }
}

// Timings.

function drawTimings(runs) {
  const section = document.getElementById("timings");
  const timed = runs.map((run, index) => ({ ...run, index, stages: run.data?.stage_seconds ?? {} }))
    .filter((run) => Object.keys(run.stages).length > 0);
  if (timed.length === 0) return section.append(html("p", {}, "There are none: give --timing to twintrack run."));
  for (const { label, data } of timed.filter((run) => run.data.hits_per_second)) {
    section.append(html("p", {}, `${label} on ${data.device}: ${rounded(data.hits_per_second / 1e6)} M hits/s and ` +
      `${rounded(data.events_per_second)} events/s, from host memory to host memory.`));
  }
  section.append(html("p", {}, "The stages are timed in a pass that waits for every kernel, and so is slower."));
  const table = html("table", { class: "numbers" }, html("tr", {}, html("th", {}),
    ...timed.flatMap((run) => [html("th", {}, `${run.label} [ms]`), html("th", {})]),
    ...(timed.length > 1 ? [html("th", {}, `${timed[1].label} / ${timed[0].label}`)] : [])));
  for (const stage of new Set(timed.flatMap((run) => Object.keys(run.stages)))) {
    const seconds = timed.map((run) => Number(run.stages[stage] ?? 0));
    const cells = timed.flatMap((run, i) => {
      const share = (100 * seconds[i]) / Math.max(...Object.values(run.stages));
      return [html("td", {}, (1e3 * seconds[i]).toFixed(2)),
        html("td", { class: `share run${run.index}` }, html("div", { style: `width: ${share}%` }))];
    });
    if (timed.length > 1) cells.push(html("td", {}, seconds[0] && seconds[1] ? rounded(seconds[1] / seconds[0], 2) : "-"));
    table.append(html("tr", {}, html("td", {}, stage), ...cells));
  }
  section.append(table);
}

// The event display.

function projected(flat, project) {
  const points = [];
  for (let i = 0; i < flat.length; i += 3) points.push(project(flat[i], flat[i + 1], flat[i + 2]));
  return points;
}

function makeZoomable(view, home) {
  let box = home;
  const show = (next) => view.setAttribute("viewBox", (box = next).join(" "));
  const zoom = (event, factor) => {
    event.preventDefault();
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(view.getScreenCTM().inverse());
    show([at.x + (box[0] - at.x) * factor, at.y + (box[1] - at.y) * factor, box[2] * factor, box[3] * factor]);
  };
  view.addEventListener("wheel", (event) => event.ctrlKey && zoom(event, event.deltaY > 0 ? 1.25 : 0.8));
  view.addEventListener("dblclick", (event) => (event.shiftKey ? show(home) : zoom(event, 0.5)));
  view.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    const { a, d } = view.getScreenCTM();
    show([box[0] - event.movementX / a, box[1] - event.movementY / d, box[2], box[3]]);
  });
  show(home);
}

function drawView(data, kinds, names, project, aspect) {
  const hits = projected(data.hits, project);
  const range = (i) => hits.reduce(([low, high], hit) => [Math.min(low, hit[i]), Math.max(high, hit[i])],
    hits.length > 0 ? [hits[0][i], hits[0][i]] : [0, 0]);
  const [[left, right], [top, bottom]] = [range(0), range(1)];
  const width = right - left + 1, height = bottom - top + 1;
  const view = svg("svg", { preserveAspectRatio: aspect, role: "img", "aria-label": names.join(" against ") },
    svg("path", { class: "hit", d: hits.map((hit) => `M${hit}h0`).join("") }),
    ...kinds.map((kind) =>
      svg("path", { class: kind, d: data.kinds[kind].lines.map((line) => "M" + projected(line, project).join("L")).join("") })));
  makeZoomable(view, [left - 0.03 * width, top - 0.03 * height, 1.06 * width, 1.06 * height]);
  const caption = `${names[0]} (${Math.round(-bottom)} to ${Math.round(-top)} mm) against ` +
    `${names[1]} (${Math.round(left)} to ${Math.round(right)} mm)`;
  return html("figure", {}, html("figcaption", {}, caption), view);
}

function drawDisplay({ label, data }) {
  const section = document.getElementById("display");
  const titles = {
    track: "tracks", matched: "matched tracks", refitted: "same hits, other fit", differing: "new, or with other hits",
    lost: `only in ${label}`, missed: "missed particles", fake: "fake tracks",
  };
  const kinds = Object.keys(titles).filter((kind) => kind in data.kinds);
  const toggle = (kind, title, total, shown) => {
    const box = html("input", { type: "checkbox", checked: "", name: kind });
    box.addEventListener("change", () => {
      for (const path of section.querySelectorAll(`path.${kind}`)) path.style.display = box.checked ? "" : "none";
    });
    return key(kind, html("label", {}, box, ` ${title}: ${total}${shown < total ? ` (${shown} shown)` : ""}`));
  };
  section.append(
    html("p", {}, `Event ${data.event}${data.frames > 1 ? `, readout frame ${data.frame} of ${data.frames}` : ""}. ` +
      "Double-click or Ctrl and the wheel zoom, dragging moves, and Shift with a double-click resets."),
    html("p", {}, toggle("hit", "hits", data.hit_total, data.hits.length / 3),
      ...kinds.map((kind) => toggle(kind, titles[kind], data.kinds[kind].total, data.kinds[kind].lines.length))),
    html("div", { class: "views" },
      drawView(data, kinds, ["y", "x"], (x, y) => [x, -y], "xMidYMid"),
      drawView(data, kinds, ["r", data.has_z ? "z" : "time × drift velocity"],
        (x, y, z) => [z, -Math.round(10 * Math.hypot(x, y)) / 10], "none")));
}

if (document.getElementById("physics")) {
  drawPhysics(runsOf("score"));
  drawTimings(runsOf("timing"));
  runsOf("display").forEach(drawDisplay);
}
document.body.dataset.drawn = "true";
