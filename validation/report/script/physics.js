// Chooses the physics plots, and puts those whose two sides disagree first. Each is {title, axes, series}.

const AXES = {
  pt: { name: "pT", label: "pT [GeV]", log: true },
  eta: { name: "η", label: "η" },
  phi: { name: "φ", label: "φ" },
  occupancy: { name: "occupancy", label: "hits in the readout frame", log: true },
};
const SPECTRA = {
  pt: { ...AXES.pt, title: "Tracks per GeV of pT", logY: true },
  eta: { ...AXES.eta, title: "Tracks per unit of η" },
  phi: { ...AXES.phi, title: "Tracks per radian of φ" },
  hits: { title: "Tracks by their number of hits", label: "hits" },
  chi2_per_ndf: { title: "Tracks per unit of χ²/ndf", label: "χ²/ndf" },
  abs_d0: { title: "Tracks per mm of transverse impact parameter", label: "|d0| [mm]", log: true, logY: true },
  z0: { title: "Tracks per mm of z0", label: "z0 [mm]" },
  dedx: { title: "Tracks per unit of dE/dx", label: "truncated mean of dE/dx", log: true, logY: true },
  vertex_z: { title: "Vertices per mm of z", label: "z [mm]" },
  vertex_tracks: { title: "Vertices by their number of tracks", label: "tracks", logY: true },
  k0s_mass: { title: "Decays per GeV around the K0s", label: "mass as π⁺π⁻ [GeV]" },
  lambda_mass: { title: "Decays per GeV around the Λ", label: "mass as pπ [GeV]" },
};
const PARAMETERS = {
  perigee: { d0_mm: "d0", z0_mm: "z0", phi: "φ", theta: "θ", q_over_p: "q/p" },
  parameters: { y_mm: "y", z_mm: "z", sin_phi: "sin φ", tan_lambda: "tan λ", q_over_pt: "q/pT" },
};

/** Counts in the bins between `edges`, divided by the bins' widths unless `perBin` is set. */
function histogram({ edges, counts }, perBin) {
  return counts.map((count, i) => {
    const width = perBin ? 1 : edges[i + 1] - edges[i], error = Math.sqrt(count);
    return { from: edges[i], to: edges[i + 1], count, value: count / width, low: (count - error) / width, high: (count + error) / width };
  });
}

const pointsOf = (bins, figure) =>
  bins.filter((bin) => bin.from !== null && bin[figure]).map((bin) => ({ from: bin.from, to: bin.to, ...bin[figure] }));

function spectrumPlots(runs) {
  return Object.entries(SPECTRA).map(([name, axes]) =>
    ({ title: axes.title, axes, series: runs.map(({ data }) => (name in data.spectra ? histogram(data.spectra[name]) : [])) }));
}

function findingPlots(runs) {
  const binned = (title, figure, axis) => ({
    title: `${title} against ${AXES[axis].name}`, axes: AXES[axis], series: runs.map(({ data }) => pointsOf(data.bins[axis], figure)),
  });
  const widths = { pt_core_width: "Relative pT resolution", d0_core_width_mm: "d0 resolution in mm", z0_core_width_mm: "z0 resolution in mm" };
  return [
    binned("Efficiency, also below the cut,", "turn_on", "pt"),
    ...["eta", "phi", "occupancy"].map((axis) => binned("Efficiency", "efficiency", axis)),
    ...Object.entries({ fake: "Fakes", cloned: "Clones" })
      .flatMap(([figure, title]) => Object.keys(AXES).map((axis) => binned(title, figure, axis))),
    {
      title: "Efficiency for secondaries", axes: { label: "radius of their origin [mm]", log: true },
      series: runs.map(({ data }) => pointsOf(data.secondaries, "efficiency").map((point) => ({ ...point, from: point.from || 0.5 }))),
    },
    ...Object.entries(widths).flatMap(([figure, title]) => ["pt", "eta"].map((axis) => binned(`${title} (68%)`, figure, axis))),
  ];
}

function pullPlots(runs, state) {
  return Object.entries(PARAMETERS[state]).flatMap(([parameter, name]) => {
    const all = runs.map(({ data }) => data[state][parameter]), errors = all.find((own) => own.pull_width !== null);
    if (errors === undefined) return [];
    const bins = errors.pull_counts.length, total = errors.pull_counts.reduce((sum, count) => sum + count);
    const edges = Array.from({ length: bins + 1 }, (_, i) => (10 * i) / bins - 5);
    const label = `(fit − truth) / σ; resolution (68%) ${rounded(errors.core_width)}${parameter.endsWith("_mm") ? " mm" : ""}`;
    return [{
      title: `Pull of ${state === "perigee" ? "" : "inner "}${name}: core ${errors.pull_core_width.toFixed(2)}, ` +
        `${(100 * errors.pull_tails).toFixed(1)}% beyond 3`,
      axes: { label, curve: (at) => ((10 * total) / bins) * Math.exp((-at * at) / 2) / Math.sqrt(2 * Math.PI) },
      series: all.map((own) => (own.pull_width === null ? [] : histogram({ edges, counts: own.pull_counts }, true))),
    }];
  });
}

/** Where the tracks of a pairing differ, and by how much its values do. */
function pairingPlots(pairing) {
  const shares = Object.entries(pairing.bins).map(([axis, { edges, tracks, differing }]) => ({
    title: `Share of differing tracks against ${AXES[axis].name}`, axes: AXES[axis],
    series: [tracks.flatMap((total, i) => (total === 0 ? [] : [{
      from: edges[i], to: edges[i + 1], value: differing[i] / total,
      low: (differing[i] - Math.sqrt(differing[i])) / total, high: Math.min(1, (differing[i] + Math.sqrt(differing[i])) / total),
    }]))],
  }));
  const changes = Object.entries(pairing.parameters).filter(([name, own]) => own.pulls && !/^(sigma_.*|[xyzq]|ndf)$/.test(name))
    .map(([name, own]) => ({ title: `Change of ${name}`, axes: { label: "(B − A) / σ", logY: true }, series: [histogram(own.pulls, true)] }));
  return [...shares, ...changes];
}

/** The plots as elements, without those that have nothing to show. */
function figuresOf(plots) {
  const tested = plots.filter(({ series }) => series.flat().some((point) => point.value > 0)).map((own) => {
    // A side that lacks a quantity altogether, as a CSV lacks dE/dx, does not disagree about it.
    return { ...own, test: own.series.every((points) => points.length > 0) ? testCompatibility(own.series) : undefined };
  });
  const failing = tested.filter(({ test }) => test?.p < LEAST_P).sort((a, b) => a.test.p - b.test.p);
  const others = tested.filter((own) => !failing.includes(own) && new Set(own.series.flat().map((point) => point.from)).size > 1);
  return [...failing, ...others].map((own) => {
    const figure = plot(own.title, own.axes, own.series), fails = failing.includes(own);
    if (own.test === undefined) return figure;
    const { chi2, ndf, p } = own.test;
    figure.classList.add(fails ? "bad" : "good");
    figure.firstChild.append(html("small", {}, `${fails ? "incompatible" : "compatible"}: χ² ${rounded(chi2)} for ${ndf} bins, ` +
      `p ${p < 1e-9 ? "< 1e-9" : `= ${rounded(p, 2)}`}`));
    return figure;
  });
}

function drawPhysics(runs, pairing) {
  const grid = document.getElementById("plots");
  const withTruth = "efficiency" in runs[0].data;
  const figures = figuresOf([...(withTruth ? findingPlots(runs) : []), ...spectrumPlots(runs),
    ...(withTruth ? Object.keys(PARAMETERS).flatMap((state) => pullPlots(runs, state)) : [])]);
  grid.before(html("p", {}, ...runs.map((run, i) => key(`run${i}`, run.label))));
  grid.append(...figures);
  const count = (style) => grid.querySelectorAll(`figure.${style}`).length;
  if (runs.length > 1) {
    grid.before(html("p", { id: "incompatible" }, `${count("bad")} of ${count("bad") + count("good")} compared plots are ` +
      `incompatible, with p below ${LEAST_P}.${count("bad") > 0 ? " They come first." : ""}`));
  }
  if (pairing) document.getElementById("pairing").append(html("div", { class: "plots" }, ...figuresOf(pairingPlots(pairing))));
}
